"""The HTTP client for outside services: one User-Agent, retries, the proxy, and the offline guard."""

import ipaddress
import json
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx_retries import Retry, RetryTransport

from kg.core.settings import Settings
from ontologies.errors import Message, OfflineError, ServiceError

QUICK_SECONDS = 8
QUICK_RETRIES = 2


def is_loopback(host: str) -> bool:
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def reachable(url: str, settings: Settings) -> bool:
    """Whether the settings allow a request to this URL. Optional services are skipped when they do not."""
    return not settings.offline or is_loopback(urlsplit(url).hostname or "")


def check_reachable(name: str, url: str, settings: Settings) -> None:
    if not reachable(url, settings):
        raise OfflineError(
            Message("%(name)s is at %(host)s, which --offline forbids.", name=name, host=urlsplit(url).hostname)
        )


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
                self._transports[proxy] = httpx.HTTPTransport(proxy=proxy)
            except (ValueError, ImportError, httpx.InvalidURL):  # their messages would show its password
                variable = f"{request.url.scheme.upper()}_PROXY"
                raise ServiceError(
                    f"{variable} must read http://host:port or http://user:password@host:port."
                ) from None
        return self._transports[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


@contextmanager
def service_client(name: str, settings: Settings, quick: bool = False) -> Iterator[httpx.Client]:
    """A client whose failures, `raise_for_status` and unreadable JSON included, become a `ServiceError`.

    A `quick` one gives up within seconds, unless the user has chosen how long to wait.
    """
    hurried = quick and "service_timeout" not in settings.model_fields_set

    retry = Retry(
        total=min(settings.service_retries, QUICK_RETRIES) if hurried else settings.service_retries,
        retry_on_exceptions=[httpx.NetworkError, httpx.RemoteProtocolError] if hurried else None,
        backoff_factor=settings.service_backoff,
        allowed_methods=["GET", "HEAD", "POST"],  # every POST that we send is a query
        status_forcelist=[429, 500, 502, 503, 504],
    )
    try:
        with httpx.Client(
            transport=RetryTransport(_Routes(), retry),
            headers={"User-Agent": settings.user_agent},
            timeout=QUICK_SECONDS if hurried else settings.service_timeout,
            follow_redirects=True,
            event_hooks={"request": [lambda request: check_reachable(name, str(request.url), settings)]},
        ) as client:
            yield client
    except httpx.HTTPStatusError as error:
        raise ServiceError(
            Message(
                "%(name)s answered %(status)s %(reason)s.",
                name=name,
                status=error.response.status_code,
                reason=error.response.reason_phrase,
            )
        ) from error
    except httpx.RequestError as error:
        way = " through the proxy" if proxy_for(str(error.request.url)) else ""
        reason = str(error).rstrip(".") or type(error).__name__
        raise ServiceError(f"{name} could not be reached{way}: {reason}.") from error
    except httpx.InvalidURL as error:
        raise ServiceError(Message("%(name)s has a malformed address: %(cause)s", name=name, cause=error)) from error
    except json.JSONDecodeError as error:
        raise ServiceError(Message("%(name)s sent an empty or cut reply.", name=name)) from error
