"""The polite, guarded HTTP client that every crawl goes through."""

import asyncio
import ssl
import time
import zlib
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import urlsplit

import httpx
from httpx import codes
from httpx_retries import Retry
from protego import Protego

from kg.core.files import allow_open_files
from kg.core.http import BUSY, GZIP_OR_ZLIB, HTTP_PORT, HTTPS_PORT, certificates
from kg.core.settings import Settings
from kg.core.urls import bare_host, clean_url, host_of, is_under
from kg.sources.crawl.archive import HTML_TYPES, Capture
from kg.sources.crawl.guard import FetchError, checked_endpoints
from ontologies.errors import Message

ADDRESSES_TRIED = 2
REDIRECTS = {301, 302, 303, 307, 308}
ROBOTS_BYTES = 512 * 1024
ROBOTS_REDIRECTS = 5
ROBOTS_SECONDS = 24 * 3600
FAILED_ROBOTS_SECONDS = 300
MAX_IDLE_CONNECTIONS = 100
OTHER_OPEN_FILES = 512  # archives, tables and pipes to workers
LONGEST_DISCARDED = 65_536  # bytes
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


class OriginConnection:
    """The connection to one origin. A pool for each is much faster in httpx than one pool for all."""

    def __init__(self, endpoints: list[tuple[str, int]], settings: Settings) -> None:
        self.endpoints, self.settings = endpoints[:ADDRESSES_TRIED], settings
        self.transport = httpx.AsyncHTTPTransport(verify=certificates())

    async def get(self, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int) -> Reply:
        """The body is read only from a 2xx reply of one of these `types`; no types means any."""
        try:
            async with asyncio.timeout(self.settings.crawl_timeout):
                response = await self._send(httpx.URL(url), headers)
                try:
                    content_type = response.headers.get("content-type", "text/html").lower()
                    if response.is_success and types and not content_type.startswith(types):
                        shown = content_type[:LONGEST_QUOTED]
                        reason = Message("%(url)s is not a web page (%(type)s)", url=url, type=shown)
                        raise FetchError("unusable", reason)
                    body = await _read(response, max_bytes) if response.is_success else await _discard(response)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            reason = Message("%(url)s took more than %(seconds)s s", url=url, seconds=self.settings.crawl_timeout)
            raise FetchError("down", reason) from None
        except (httpx.ConnectError, ssl.SSLError) as error:
            reason = Message("no connection to %(url)s: %(cause)s", url=url, cause=str(error) or "refused")
            raise FetchError("down", reason) from None
        except (httpx.HTTPError, OSError) as error:
            reason = Message("%(url)s broke off: %(cause)s", url=url, cause=str(error) or type(error).__name__)
            raise InterruptedReplyError("down", reason) from None
        except zlib.error:
            raise FetchError("unusable", Message("%(url)s is badly compressed", url=url)) from None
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
    inflater = zlib.decompressobj(GZIP_OR_ZLIB) if compressed else None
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
        if (received := received + len(chunk)) > LONGEST_DISCARDED:
            break
    return b""


@dataclass
class _Host:
    """`www` and scheme variants are one server, so they share one pace."""

    delay: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    last: float = float("-inf")  # when its last reply ended
    closed_until: float = float("-inf")


class Fetcher:
    """`async with Fetcher(settings) as fetcher: await fetcher.get(url)`, from any number of tasks.

    One request at a time goes to a host, with a delay between two. Every hop of a redirect passes the address
    guard, the forbidden domains and robots.txt.
    """

    def __init__(self, settings: Settings, forbidden: Collection[str] = frozenset()) -> None:
        allow_open_files(settings.crawl_hosts + MAX_IDLE_CONNECTIONS + 2 * settings.dns_lookups + OTHER_OPEN_FILES)
        self.settings, self.forbidden = settings, forbidden
        self.token = settings.user_agent.replace("/", " ").partition(" ")[0]
        self._hosts: defaultdict[str, _Host] = defaultdict(lambda: _Host(settings.crawl_delay))
        self._dns = ThreadPoolExecutor(settings.dns_lookups)
        self._idle: dict[str, OriginConnection] = {}
        self._robots: dict[str, tuple[float, Protego | FetchError]] = {}
        self._robots_turn: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._dns.shutdown(wait=False)
        while self._idle:
            await self._idle.popitem()[1].transport.aclose()

    async def get(self, url: str, known: Capture | None = None, types: tuple[str, ...] = HTML_TYPES) -> Reply:
        """A 2xx reply, or a 304 if `known` is still current. Anything else raises `FetchError`."""
        seconds, max_bytes, max_redirects = 0.0, self.settings.crawl_max_bytes, self.settings.crawl_max_redirects
        if not (target := clean_url(url)):
            raise FetchError("unusable", Message("%(url)s is not a web address", url=url[:LONGEST_QUOTED]))
        for _ in range(max_redirects + 1):
            if not (await self.robots(target)).can_fetch(target, self.token):
                raise FetchError("robots", Message("robots.txt forbids %(url)s", url=target))
            conditions = _conditions(known) if known and known.page.url == target else {}
            reply = await self._request(target, conditions, types, max_bytes)
            seconds += reply.seconds
            if reply.status in REDIRECTS:
                target = _location(reply)
            elif reply.cut:
                reason = Message("%(url)s is larger than %(most)s bytes", url=target, most=max_bytes)
                raise FetchError("unusable", reason)
            elif codes.is_success(reply.status) or (reply.status == codes.NOT_MODIFIED and conditions):
                return replace(reply, seconds=seconds)
            else:
                raise _refusal(reply)
        raise FetchError("unusable", Message("%(url)s redirects more than %(most)s times", url=url, most=max_redirects))

    async def robots(self, url: str) -> Protego:
        """The rules of the URL's origin. While they cannot be read, nothing there may be fetched (RFC 9309)."""
        origin = _origin(url)
        async with self._robots_turn[origin]:
            if origin not in self._robots or self._robots[origin][0] < time.monotonic():
                try:
                    self._robots[origin] = time.monotonic() + ROBOTS_SECONDS, await self._read_robots(origin)
                except FetchError as error:
                    self._robots[origin] = time.monotonic() + FAILED_ROBOTS_SECONDS, error
        if isinstance(rules := self._robots[origin][1], FetchError):
            raise FetchError(rules.kind, rules.reason, rules.answered)
        return rules

    def wait_for(self, url: str) -> float:
        """Seconds until the URL's host takes a request, for callers that would rather pick another."""
        host = self._hosts[bare_host(url)]
        return max(host.last + host.delay - time.monotonic(), host.closed_until - time.monotonic(), 0)

    async def _read_robots(self, origin: str) -> Protego:
        url, text = f"{origin}/robots.txt", ""
        for _ in range(ROBOTS_REDIRECTS + 1):
            reply = await self._request(url, {}, (), ROBOTS_BYTES)
            if reply.status >= codes.INTERNAL_SERVER_ERROR or reply.status == codes.TOO_MANY_REQUESTS:
                raise _refusal(reply)
            if reply.status not in REDIRECTS:
                text = (reply.body.rpartition(b"\n")[0] if reply.cut else reply.body).decode("utf-8-sig", "replace")
                break
            url = _location(reply)
        rules = Protego.parse(text)
        host = self._hosts[bare_host(origin)]
        host.delay = max(host.delay, rules.crawl_delay(self.token) or 0)
        return rules

    async def _request(self, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int) -> Reply:
        if is_under(url, self.forbidden):
            raise FetchError("forgotten", Message("%(host)s was forgotten on request", host=host_of(url)))
        host = self._hosts[bare_host(url)]
        async with host.turn:
            started, tries_left = time.monotonic(), self.settings.crawl_retries
            while True:
                try:
                    reply = await self._exchange(host, url, headers, types, max_bytes)
                except InterruptedReplyError:
                    if not tries_left:
                        raise
                else:
                    if reply.status in BUSY:
                        self._back_off(host, reply)
                    if reply.status not in BUSY or not tries_left:
                        return replace(reply, seconds=time.monotonic() - started)
                tries_left -= 1

    async def _exchange(
        self, host: _Host, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int
    ) -> Reply:
        origin, parts, name = _origin(url), urlsplit(url), host_of(url)
        if (wait := self.wait_for(url)) > self.settings.crawl_max_wait:
            reason = Message(
                "%(host)s asks for a wait of %(seconds)s s, more than crawl_max_wait", host=name, seconds=round(wait)
            )
            raise FetchError("down", reason)
        port = parts.port or (HTTPS_PORT if parts.scheme == "https" else HTTP_PORT)
        connection = self._idle.pop(origin, None) or OriginConnection(
            await checked_endpoints(name, port, self.settings, self._dns), self.settings
        )
        try:
            await asyncio.sleep(self.wait_for(url))
            return await connection.get(url, headers, types, max_bytes)
        finally:
            host.last = time.monotonic()
            self._idle[origin] = connection
            if len(self._idle) > MAX_IDLE_CONNECTIONS:
                await self._idle.pop(next(iter(self._idle))).transport.aclose()

    def _back_off(self, host: _Host, reply: Reply) -> None:
        pause = max(2 * host.delay, self.settings.service_backoff)
        if reply.status in (codes.TOO_MANY_REQUESTS, codes.SERVICE_UNAVAILABLE):
            host.delay = max(host.delay, min(pause, self.settings.crawl_max_wait))
        with suppress(ValueError, OverflowError):
            pause = Retry().parse_retry_after(reply.headers.get("retry-after", ""))
        host.closed_until = time.monotonic() + pause


def _refusal(reply: Reply) -> FetchError:
    reason = Message("%(url)s answered %(status)s", url=reply.url, status=reply.status)
    return FetchError("absent" if reply.status in (codes.NOT_FOUND, codes.GONE) else "down", reason, answered=True)


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _location(reply: Reply) -> str:
    if "location" in reply.headers and (target := clean_url(reply.headers["location"], reply.url)):
        return target
    raise FetchError("unusable", Message("%(url)s redirects to something that is not a web address", url=reply.url))


def _conditions(known: Capture) -> dict[str, str]:
    headers = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}
