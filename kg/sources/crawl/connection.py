"""One HTTP exchange with an address that has been checked, within bounds of time and size."""

import asyncio
import ssl
from contextlib import suppress
from dataclasses import dataclass

import httpx

from kg.core.http import certificates
from kg.core.settings import Settings
from kg.sources.crawl.bodies import BadEncodingError, decompressed
from kg.sources.crawl.challenges import LONGEST_CHALLENGE
from kg.sources.crawl.guard import Endpoint, FetchError, NotAPageError
from ontologies.errors import Message

ADDRESSES_TRIED = 2
CONNECT_SHARE = 0.4  # of `crawl_timeout`, for each address
LONGEST_QUOTED = 100  # characters of a header or an address, in a message


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # after redirects
    status: int
    headers: httpx.Headers
    body: bytes
    cut: bool = False  # the body went past the size cap
    seconds: float = 0  # spent on the host, its delay included

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", "text/html"))


class InterruptedReplyError(FetchError):
    """The connection broke after it was made, which is worth another try."""


class SilenceError(FetchError):
    """The time ran out."""


class OriginConnection:
    """The connection to one origin. A pool for each is much faster in httpx than one pool for all."""

    def __init__(self, endpoints: list[Endpoint], settings: Settings) -> None:
        self.endpoints, self.settings = endpoints[:ADDRESSES_TRIED], settings
        self.transport = httpx.AsyncHTTPTransport(verify=certificates())

    async def get(self, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int) -> Reply:
        """A 2xx reply must be of one of these `types`; no types means any."""
        timeout = self.settings.crawl_timeout
        try:
            async with asyncio.timeout(timeout):
                response = await self._send(httpx.URL(url), headers)
                try:
                    _check_type(url, response, types)
                    body = await _read(response, max_bytes) if response.is_success else await _read_error(response)
                finally:
                    await response.aclose()
        except httpx.ConnectTimeout:
            reason = Message("%(url)s took more than %(seconds)s s", url=url, seconds=timeout * CONNECT_SHARE)
            raise SilenceError("down", reason) from None
        except (TimeoutError, httpx.TimeoutException):
            raise SilenceError(
                "down", Message("%(url)s took more than %(seconds)s s", url=url, seconds=timeout)
            ) from None
        except (httpx.ConnectError, ssl.SSLError) as error:
            reason = Message("no connection to %(url)s: %(cause)s", url=url, cause=str(error) or "refused")
            raise FetchError("down", reason) from None
        except (httpx.HTTPError, OSError) as error:
            reason = Message("%(url)s broke off: %(cause)s", url=url, cause=str(error) or type(error).__name__)
            raise InterruptedReplyError("down", reason) from None
        except BadEncodingError:
            raise FetchError("unusable", Message("%(url)s is badly compressed", url=url), answered=True) from None
        return Reply(url, response.status_code, response.headers, body[:max_bytes], len(body) > max_bytes)

    async def _send(self, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        address, port = self.endpoints[0]
        patience = self.settings.crawl_timeout * CONNECT_SHARE
        request = httpx.Request(
            "GET",
            url.copy_with(host=address, port=port),
            headers={
                "Host": url.netloc.decode(),
                "User-Agent": self.settings.user_agent,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.5",
                "Accept-Language": "fr,en;q=0.5",
                "Accept-Encoding": "gzip, br, zstd",
                **headers,
            },
            # The certificate is still checked against the name.
            extensions={"sni_hostname": url.raw_host.decode(), "timeout": {"connect": patience}},
        )
        try:
            return await self.transport.handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if len(self.endpoints) == 1:
                raise
            self.endpoints = self.endpoints[1:]
            return await self._send(url, headers)


def _check_type(url: str, response: httpx.Response, types: tuple[str, ...]) -> None:
    content_type = response.headers.get("content-type", "text/html").lower()
    if response.is_success and types and not content_type.startswith(types):
        reason = Message("%(url)s is not a web page (%(type)s)", url=url, type=content_type[:LONGEST_QUOTED])
        raise NotAPageError("unusable", reason, answered=True)


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    """At most one byte past the cap. httpx's own decoder has no bound on what one chunk expands to."""
    received = bytearray()
    async for chunk in response.aiter_raw():
        received += chunk
        if len(received) > max_bytes:
            break
    return decompressed(bytes(received), response.headers.get("content-encoding", ""), max_bytes)


async def _read_error(response: httpx.Response) -> bytes:
    """It may be a challenge; and reading a short one to its end keeps the connection usable."""
    with suppress(BadEncodingError):
        return await _read(response, LONGEST_CHALLENGE)
    return b""
