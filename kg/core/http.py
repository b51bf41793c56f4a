"""The HTTP client for outside services: one User-Agent, retries, the proxy, and the offline guard."""

import ipaddress
import json
import ssl
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx_retries import Retry, RetryTransport

from kg.core.settings import Settings
from ontologies.errors import Message, OfflineError, ServiceError

QUICK_SECONDS = 8
QUICK_RETRIES = 2
HTTP_PORT, HTTPS_PORT = 80, 443
GZIP = zlib.MAX_WBITS | 16  # as zlib names that format
BUSY = (429, 500, 502, 503, 504)  # the statuses that are worth another try


class ServiceRules(NamedTuple):
    """The settings that a request follows, for a worker process that has no others."""

    offline: bool
    user_agent: str
    service_timeout: float
    service_retries: int
    service_backoff: float


def waiting_rules(settings: Settings, seconds: float) -> ServiceRules:
    """For a request that a visitor waits for, which may rightly take these `seconds`, and is tried again only once."""
    timeout, retries = max(settings.service_timeout, seconds), min(settings.service_retries, 1)
    return ServiceRules(settings.offline, settings.user_agent, timeout, retries, settings.service_backoff)


class UnexpectedReply(ServiceError):
    """The reply has the right shape, but lacks what it was expected to hold."""


@cache
def certificates() -> ssl.SSLContext:
    """The trusted authorities. Loading them takes longer than most requests."""
    return httpx.create_ssl_context()


def is_loopback(host: str) -> bool:
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def reachable(url: str, settings: Settings | ServiceRules) -> bool:
    """Whether the settings allow a request to this URL. Optional services are skipped when they do not."""
    return not settings.offline or is_loopback(urlsplit(url).hostname or "")


def check_reachable(name: str, url: str, settings: Settings | ServiceRules) -> None:
    if not reachable(url, settings):
        host = urlsplit(url).hostname
        raise OfflineError(Message("%(name)s is at %(host)s, which --offline forbids.", name=name, host=host))


def proxy_for(url: str) -> str | None:
    """From `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, else from the system's settings. Never for loopback."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class _Routes(httpx.BaseTransport):
    """Sends each request directly or through its proxy: httpx ignores the environment once it is given a transport."""

    def __init__(self) -> None:
        self._transports: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if (proxy := proxy_for(str(request.url))) not in self._transports:
            try:
                self._transports[proxy] = httpx.HTTPTransport(verify=certificates(), proxy=proxy)
            except (ValueError, ImportError, httpx.InvalidURL):  # their messages would show its password
                advice = "must read http://host:port or http://user:password@host:port"
                raise ServiceError(f"{request.url.scheme.upper()}_PROXY {advice}.") from None
        return self._transports[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


@contextmanager
def service_client(
    name: str, rules: Settings | ServiceRules, quick: bool = False, pause: float = 0
) -> Iterator[httpx.Client]:
    """A client whose failures, `raise_for_status` and unreadable JSON included, become a `ServiceError`.

    A `quick` one gives up within seconds, unless the user has chosen how long to wait. With a `pause`, it tries
    again only once, after that many seconds, and never after a time-out: the server may still be at work.
    """
    hurried = quick and isinstance(rules, Settings) and "service_timeout" not in rules.model_fields_set
    retry = Retry(
        total=min(rules.service_retries, QUICK_RETRIES) if hurried else rules.service_retries,
        retry_on_exceptions=[httpx.NetworkError, httpx.RemoteProtocolError] if hurried else None,
        backoff_factor=rules.service_backoff,
        allowed_methods=["GET", "HEAD", "POST"],  # every POST that we send is a query
        status_forcelist=BUSY,
    )
    if pause:
        # The first wait is twice the factor.
        retry = retry.copy_with(
            total=min(retry.total, 1),
            retry_on_exceptions=[httpx.ConnectError],
            backoff_factor=pause / 2,
            backoff_jitter=0,
        )
    try:
        with httpx.Client(
            transport=RetryTransport(_Routes(), retry),
            headers={"User-Agent": rules.user_agent},
            timeout=QUICK_SECONDS if hurried else rules.service_timeout,
            follow_redirects=True,
            event_hooks={"request": [lambda request: check_reachable(name, str(request.url), rules)]},
        ) as client:
            yield client
    except httpx.HTTPStatusError as error:
        status, reason = error.response.status_code, error.response.reason_phrase
        failure = Message("%(name)s answered %(status)s %(reason)s.", name=name, status=status, reason=reason)
        raise ServiceError(failure) from error
    except httpx.RequestError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        if proxy_for(str(error.request.url)):
            failure = Message("%(name)s could not be reached through the proxy: %(cause)s.", name=name, cause=cause)
        else:
            failure = Message("%(name)s could not be reached: %(cause)s.", name=name, cause=cause)
        raise ServiceError(failure) from error
    except httpx.InvalidURL as error:
        raise ServiceError(Message("%(name)s has a malformed address: %(cause)s", name=name, cause=error)) from error
    except json.JSONDecodeError as error:
        raise ServiceError(Message("%(name)s sent an empty or cut reply.", name=name)) from error


def require(names: Sequence[str], given: Collection[str], what: str) -> None:
    """Raises a `ServiceError` unless `what`, a part of a reply, has all these keys or columns."""
    if missing := [name for name in names if name not in given]:
        raise ServiceError(f"{what} lacks {', '.join(missing)}.")
