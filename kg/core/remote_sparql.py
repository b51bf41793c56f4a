"""Remote SPARQL endpoints, under the same rules on proxies and `--offline` as the other services."""

import json
from collections.abc import Callable, Sequence
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import BaseHandler, ProxyHandler, Request, build_opener

from SPARQLWrapper import GET, JSON, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed, SPARQLWrapperException

from kg.core.http import check_reachable, proxy_for
from kg.core.settings import Settings
from ontologies.errors import ServiceError


class _Guard(BaseHandler):
    def __init__(self, check: Callable[[str], None]) -> None:
        self._check = check

    def default_open(self, request: Request) -> None:
        self._check(request.full_url)


class Endpoint(SPARQLWrapper):
    """SPARQLWrapper's own opener would hand a request for loopback to the proxy, and follow any redirect."""

    def __init__(self, url: str, form: str, agent: str, check: Callable[[str], None] = lambda url: None) -> None:
        """`check` is given each address, redirects included, before it is asked."""
        super().__init__(url, returnFormat=form, agent=agent)
        self._opener = build_opener(_Guard(check), ProxyHandler(None if proxy_for(url) else {}))

    def _query(self) -> tuple[HTTPResponse, str]:
        try:
            return self._opener.open(self._createRequest(), timeout=self.timeout), self.returnFormat
        except HTTPError as error:
            if error.code == 400:
                raise QueryBadFormed(error.read()) from None
            raise


def select(
    name: str, url: str, query: str, columns: Sequence[str], settings: Settings, method: str = GET
) -> list[dict[str, str]]:
    """The rows of a SELECT in which every column is bound."""
    endpoint = Endpoint(url, JSON, settings.user_agent, lambda asked: check_reachable(name, asked, settings))
    endpoint.setTimeout(max(1, round(settings.service_timeout)))
    endpoint.setMethod(method)
    endpoint.setQuery(query)
    try:
        with endpoint.query().response as reply:
            bindings = json.load(reply)["results"]["bindings"]
        return [{column: binding[column]["value"] for column in columns} for binding in bindings]
    except (OSError, HTTPException, SPARQLWrapperException) as error:
        raise ServiceError(f"{name} failed: {str(error).splitlines()[0].rstrip('. ')}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ServiceError(f"{name} sent something other than SPARQL results.") from error
