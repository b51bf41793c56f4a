"""The HTTP client for outside services: one User-Agent, retries, and the offline guard."""

import ipaddress
import json
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from httpx_retries import Retry, RetryTransport

from kg.settings import Settings
from ontologies.errors import OfflineError, ServiceError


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


@contextmanager
def service_client(name: str, settings: Settings) -> Iterator[httpx.Client]:
    """A client whose failures, `raise_for_status` and unreadable JSON included, become a `ServiceError`."""

    def guard(request: httpx.Request) -> None:
        if not reachable(str(request.url), settings):
            raise OfflineError(f"{name} is at {request.url.host}, which --offline forbids.")

    retry = Retry(
        total=settings.service_retries,
        backoff_factor=settings.service_backoff,
        allowed_methods=["GET", "HEAD", "POST"],  # every POST that we send is a query
        status_forcelist=[429, 500, 502, 503, 504],
    )
    try:
        with httpx.Client(
            transport=RetryTransport(retry=retry),
            headers={"User-Agent": settings.user_agent},
            timeout=settings.service_timeout,
            follow_redirects=True,
            event_hooks={"request": [guard]},
        ) as client:
            yield client
    except httpx.HTTPStatusError as error:
        raise ServiceError(f"{name} answered {error.response.status_code} {error.response.reason_phrase}.") from error
    except httpx.HTTPError as error:
        raise ServiceError(f"{name} could not be reached: {error or type(error).__name__}.") from error
    except json.JSONDecodeError as error:
        raise ServiceError(f"{name} sent an empty or cut reply.") from error
