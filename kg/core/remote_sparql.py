"""The one client for remote SPARQL endpoints: INSEE, DBpedia, Wikidata and an external store.

SPARQLWrapper speaks the protocol. Its requests leave through `service_client`, since its own opener has no retry,
would hand loopback to the proxy, and would follow a redirect past `--offline`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx
from SPARQLWrapper import GET, JSON, TURTLE, SPARQLWrapper

from kg.core.http import ServiceRules, service_client
from kg.core.settings import Settings
from ontologies.errors import ServiceError


class RemoteEndpoint(SPARQLWrapper):
    """An endpoint, under the rules of every service on User-Agent, retries, proxy, time-outs and `--offline`."""

    def __init__(self, name: str, url: str, rules: Settings | ServiceRules, method: str = GET) -> None:
        super().__init__(url, agent=rules.user_agent)
        self.name, self.rules = name, rules
        self.setMethod(method)
        self.setOnlyConneg(True)

    @contextmanager
    def reply(self, query: str, *, is_graph: bool = False) -> Iterator[httpx.Response]:
        """The reply, whatever its status: Turtle for a graph, else SPARQL results in JSON."""
        self.setQuery(query)
        self.queryType = "CONSTRUCT" if is_graph else "SELECT"  # its own guess is misled by a # in an IRI
        self.setReturnFormat(TURTLE if is_graph else JSON)
        with service_client(self.name, self.rules) as client:
            try:
                request = self._createRequest()
            except ValueError:
                raise httpx.InvalidURL("it must start with http:// or https://.") from None
            body = request.data if isinstance(request.data, bytes) else None
            yield client.request(request.get_method(), request.full_url, headers=request.headers, content=body)

    def select(self, query: str, columns: Sequence[str]) -> list[dict[str, str]]:
        """Each solution's values, by variable. These `columns` must be bound in all of them."""
        with self.reply(query) as reply:
            try:
                solutions = reply.raise_for_status().json()["results"]["bindings"]
                return [{name: solution[name]["value"] for name in (*columns, *solution)} for solution in solutions]
            except (ValueError, KeyError, TypeError) as error:
                raise ServiceError(f"{self.name} sent something other than SPARQL results.") from error
