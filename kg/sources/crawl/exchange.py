"""One request and its reply, over a connection to a checked address, within the caps on size and time."""

import asyncio
import ssl
import zlib
from dataclasses import dataclass
from functools import cache

import httpx

from kg.core.settings import Settings
from kg.sources.crawl.guard import FetchError

ADDRESSES_TRIED = 2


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


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class OriginConnection:
    """The connection to one origin. A pool for each is much faster in httpx than one pool for all."""

    def __init__(self, endpoints: list[tuple[str, int]], settings: Settings) -> None:
        self.endpoints, self.settings = endpoints[:ADDRESSES_TRIED], settings
        self.transport = httpx.AsyncHTTPTransport(verify=_certificates())

    async def get(self, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int) -> Reply:
        """The body is read only from a 2xx reply of one of these `types`; no types means any."""
        try:
            async with asyncio.timeout(self.settings.crawl_timeout):
                response = await self._send(httpx.URL(url), headers)
                try:
                    content_type = response.headers.get("content-type", "text/html").lower()
                    if response.is_success and types and not content_type.startswith(types):
                        raise FetchError("unusable", f"{url} is not a web page ({content_type[:60]})")
                    body = await _read(response, max_bytes) if response.is_success else await _discard(response)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise FetchError("down", f"{url} took more than {self.settings.crawl_timeout:g} s") from None
        except (httpx.ConnectError, ssl.SSLError) as error:
            raise FetchError("down", f"no connection to {url}: {error or 'refused'}") from None
        except (httpx.HTTPError, OSError) as error:
            raise InterruptedReplyError("down", f"{url} broke off: {error or type(error).__name__}") from None
        except zlib.error:
            raise FetchError("unusable", f"{url} is badly compressed") from None
        return Reply(url, response.status_code, response.headers, body[:max_bytes], len(body) > max_bytes)

    async def _send(self, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        address, port = self.endpoints[0]
        patience = self.settings.crawl_timeout / len(self.endpoints)
        request = httpx.Request(
            "GET",
            url.copy_with(host=address, port=port),
            headers={
                "Host": url.netloc.decode(),
                "User-Agent": self.settings.user_agent,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.5",
                "Accept-Language": "fr,en;q=0.5",
                "Accept-Encoding": "gzip",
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


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    """At most one byte past the cap. httpx's own decoder has no bound on what one chunk expands to."""
    compressed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate", "br", "zstd")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if compressed else None
    body, received = bytearray(), 0
    async for chunk in response.aiter_raw():
        received += len(chunk)
        body += inflater.decompress(chunk, max_bytes + 1 - len(body)) if inflater else chunk
        if len(body) > max_bytes or (inflater and inflater.eof and received > max_bytes):
            break
    return bytes(body[: max_bytes + 1])


async def _discard(response: httpx.Response) -> bytes:
    """Reads a short error or redirect page to its end, which keeps the connection usable."""
    received = 0
    async for chunk in response.aiter_raw():
        if (received := received + len(chunk)) > 65536:
            break
    return b""
