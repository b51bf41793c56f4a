"""The polite, guarded HTTP client that every crawl goes through."""

import asyncio
import copy
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import httpx
from httpx import codes
from httpx_retries import Retry
from protego import Protego

from kg.core.files import allow_open_files
from kg.core.http import BUSY, HTTP_PORT, HTTPS_PORT
from kg.core.settings import Settings
from kg.core.urls import bare_host, clean_url, host_of, is_under
from kg.sources.crawl.archive import HTML_TYPES, Capture
from kg.sources.crawl.bodies import OVERSIZE, lightened
from kg.sources.crawl.challenges import challenger
from kg.sources.crawl.connection import LONGEST_QUOTED, InterruptedReplyError, OriginConnection, Reply, SilenceError
from kg.sources.crawl.guard import ChallengeError, Endpoint, FetchError, TurnedAwayError, checked_endpoints
from kg.sources.crawl.pacing import HostPace, Recent, ServerPace
from ontologies.errors import Message

REDIRECTS = {301, 302, 303, 307, 308}
TURNED_AWAY = {401, 403, 451}
ROBOTS_PATH = "/robots.txt"
ROBOTS_BYTES = 512 * 1024
ROBOTS_REDIRECTS = 5
ROBOTS_SECONDS = 24 * 3600
BRIEFLY = 300  # seconds for which an address, a silence or a failed robots.txt is remembered
MAX_IDLE_CONNECTIONS = 100
OTHER_OPEN_FILES = 512  # archives, tables and pipes to workers


class _Robots(NamedTuple):
    until: float
    rules: Protego | FetchError
    origin: str  # where they were found, after redirects


@dataclass
class _Host(HostPace):
    """What has been learnt of a host, under all its variants."""

    robots: dict[str, _Robots] = field(default_factory=dict)  # by origin
    robots_turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    endpoints: dict[str, tuple[float, list[Endpoint]]] = field(default_factory=dict)  # by origin, and until when
    silences: dict[Endpoint, tuple[float, FetchError]] = field(default_factory=dict)
    has_answered: bool = False
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)  # only those that redirects have set


class Fetcher:
    """`async with Fetcher(settings) as fetcher: await fetcher.get(url)`, from any number of tasks.

    One request at a time goes to a host, with a delay between two, and a few to a server address. Every hop of a
    redirect passes the address guard, the forbidden domains and robots.txt.
    """

    def __init__(self, settings: Settings, forbidden: Collection[str] = frozenset()) -> None:
        allow_open_files(settings.crawl_hosts + MAX_IDLE_CONNECTIONS + 2 * settings.dns_lookups + OTHER_OPEN_FILES)
        self.settings, self.forbidden = settings, forbidden
        self.token = settings.user_agent.replace("/", " ").partition(" ")[0]
        self._hosts = Recent(lambda: _Host(settings.crawl_delay))
        self._servers = Recent(lambda: ServerPace(settings.crawl_server_requests, settings.crawl_delay))
        self._dns = ThreadPoolExecutor(settings.dns_lookups)
        self._idle: dict[str, OriginConnection] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._dns.shutdown(wait=False, cancel_futures=True)
        while self._idle:
            await self._idle.popitem()[1].transport.aclose()

    async def get(self, url: str, known: Capture | None = None, types: tuple[str, ...] = HTML_TYPES) -> Reply:
        """A 2xx reply, or a 304 if `known` is still current. Anything else raises `FetchError`."""
        seconds, cap, max_redirects = 0.0, self.settings.crawl_max_bytes, self.settings.crawl_max_redirects
        if not (target := clean_url(url)):
            raise FetchError("unusable", Message("%(url)s is not a web address", url=url[:LONGEST_QUOTED]))
        cookies, most = self._host(target).cookies, cap * OVERSIZE if types == HTML_TYPES else cap
        for _ in range(max_redirects + 1):
            if not (await self.robots(target)).can_fetch(target, self.token):
                raise FetchError("robots", Message("robots.txt forbids %(url)s", url=target))
            conditions = _conditions(known) if known and known.page.url == target else {}
            reply = await self._request(target, conditions | _cookie_header(cookies, target), types, most)
            seconds += reply.seconds
            _stop_at_challenge(reply)
            if reply.status in REDIRECTS:
                target = _redirected(reply, cookies)
            elif not codes.is_success(reply.status) and not (reply.status == codes.NOT_MODIFIED and conditions):
                raise _refusal(reply)
            elif reply.cut:
                reason = Message("%(url)s is larger than %(most)s bytes", url=target, most=most)
                raise FetchError("unusable", reason, answered=True)
            else:
                body, cut = lightened(reply.body, cap)
                return replace(reply, body=body, cut=cut, seconds=seconds)
        reason = Message("%(url)s redirects more than %(most)s times", url=url, most=max_redirects)
        raise FetchError("unusable", reason, answered=True)

    async def robots(self, url: str) -> Protego:
        """The rules of the URL's origin. While they cannot be read, nothing there may be fetched (RFC 9309)."""
        if isinstance(rules := (await self._robots_of(url)).rules, FetchError):
            raise copy.copy(rules)
        return rules

    async def allows(self, url: str) -> bool:
        rules = (await self._robots_of(url)).rules
        return isinstance(rules, Protego) and bool(rules.can_fetch(url, self.token))

    async def usual_variant(self, url: str) -> str:
        """The URL under the `www` and scheme that its robots.txt redirects to, which spares the same redirect."""
        origin = (await self._robots_of(url)).origin
        return origin + url.removeprefix(_origin(url)) if bare_host(origin) == bare_host(url) else url

    def wait_for(self, url: str) -> float:
        """Seconds until the URL's host takes a request, for callers that would rather pick another."""
        return self._host(url).wait

    def _host(self, url: str) -> _Host:
        return self._hosts[bare_host(url)]

    async def _robots_of(self, url: str) -> _Robots:
        host, origin = self._host(url), _origin(url)
        async with host.robots_turn:
            if origin not in host.robots or host.robots[origin].until < time.monotonic():
                try:
                    found = await self._read_robots(origin)
                except FetchError as error:
                    found = _Robots(time.monotonic() + BRIEFLY, copy.copy(error), origin)  # less its traceback
                for each in {origin, found.origin}:
                    self._host(each).robots[each] = found
                    if isinstance(found.rules, Protego):
                        self._host(each).delay = max(self._host(each).delay, found.rules.crawl_delay(self.token) or 0)
                return found
        return host.robots[origin]

    async def _read_robots(self, origin: str) -> _Robots:
        url, cookies = origin + ROBOTS_PATH, self._host(origin).cookies
        for _ in range(ROBOTS_REDIRECTS + 1):
            reply = await self._request(url, _cookie_header(cookies, url), (), ROBOTS_BYTES)
            if reply.status >= codes.INTERNAL_SERVER_ERROR or reply.status == codes.TOO_MANY_REQUESTS:
                _stop_at_challenge(reply)
                raise _refusal(reply)
            if reply.status not in REDIRECTS:
                break
            url = _redirected(reply, cookies)
        body = (reply.body.rpartition(b"\n")[0] if reply.cut else reply.body) if codes.is_success(reply.status) else b""
        is_its_own = reply.status not in REDIRECTS and url == _origin(url) + ROBOTS_PATH
        rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        return _Robots(time.monotonic() + ROBOTS_SECONDS, rules, _origin(url) if is_its_own else origin)

    async def _request(self, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int) -> Reply:
        if is_under(url, self.forbidden):
            raise FetchError("forgotten", Message("%(host)s was forgotten on request", host=host_of(url)))
        host = self._host(url)
        async with host.turn:
            seconds, tries_left = 0.0, self.settings.crawl_retries
            while True:
                try:
                    reply = await self._exchange(host, url, headers, types, max_bytes)
                except InterruptedReplyError:
                    if not tries_left:
                        raise
                else:
                    seconds += reply.seconds
                    if reply.status in BUSY:
                        self._back_off(host, reply)
                    if reply.status not in BUSY or not tries_left or challenger(reply.headers, reply.body):
                        return replace(reply, seconds=seconds)
                tries_left -= 1

    async def _exchange(
        self, host: _Host, url: str, headers: dict[str, str], types: tuple[str, ...], max_bytes: int
    ) -> Reply:
        origin, started = _origin(url), time.monotonic()
        if (wait := host.wait) > self.settings.crawl_max_wait:
            reason = Message(
                "%(host)s asks for a wait of %(seconds)s s, more than crawl_max_wait",
                host=host_of(url),
                seconds=round(wait),
            )
            raise FetchError("down", reason)
        endpoints = await self._endpoints(host, origin)
        connection = self._idle.pop(origin, None) or OriginConnection(endpoints, self.settings)
        try:
            await asyncio.sleep(host.wait)
            async with self._servers[connection.endpoints[0][0]].turn() as queued:
                reply = await connection.get(url, headers, types, max_bytes)
            host.has_answered = True
            return replace(reply, seconds=time.monotonic() - started - queued)
        except SilenceError as error:
            if not host.has_answered:
                host.silences[endpoints[0]] = time.monotonic() + BRIEFLY, copy.copy(error)
            raise
        finally:
            host.last = time.monotonic()
            self._idle[origin] = connection
            if len(self._idle) > MAX_IDLE_CONNECTIONS:
                await self._idle.pop(next(iter(self._idle))).transport.aclose()

    async def _endpoints(self, host: _Host, origin: str) -> list[Endpoint]:
        """A port that has just kept silent is not waited for again under the host's other name."""
        until, endpoints = host.endpoints.get(origin, (0, []))
        if not endpoints or until < time.monotonic():
            parts = urlsplit(origin)
            port = parts.port or (HTTPS_PORT if parts.scheme == "https" else HTTP_PORT)
            endpoints = await checked_endpoints(host_of(origin), port, self.settings, self._dns)
            host.endpoints[origin] = time.monotonic() + BRIEFLY, endpoints
        if (silence := host.silences.get(endpoints[0])) and silence[0] > time.monotonic():
            raise copy.copy(silence[1])
        return endpoints

    def _back_off(self, host: _Host, reply: Reply) -> None:
        pause = max(2 * host.delay, self.settings.service_backoff)
        if reply.status in (codes.TOO_MANY_REQUESTS, codes.SERVICE_UNAVAILABLE):
            host.delay = max(host.delay, min(pause, self.settings.crawl_max_wait))
        with suppress(ValueError, OverflowError):
            pause = Retry().parse_retry_after(reply.headers.get("retry-after", ""))
        host.closed_until = time.monotonic() + pause


def _stop_at_challenge(reply: Reply) -> None:
    if service := challenger(reply.headers, reply.body):
        reason = Message("%(url)s shows a bot challenge (%(service)s)", url=reply.url, service=service)
        raise ChallengeError("down", reason, answered=True)


def _refusal(reply: Reply) -> FetchError:
    reason = Message("%(url)s answered %(status)s", url=reply.url, status=reply.status)
    if reply.status in TURNED_AWAY:
        return TurnedAwayError("down", reason, answered=True)
    return FetchError("absent" if reply.status in (codes.NOT_FOUND, codes.GONE) else "down", reason, answered=True)


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _redirected(reply: Reply, cookies: httpx.Cookies) -> str:
    """Where it leads. Some sites redirect to themselves until their cookie comes back."""
    if "location" not in reply.headers or not (target := clean_url(reply.headers["location"], reply.url)):
        reason = Message("%(url)s redirects to something that is not a web address", url=reply.url)
        raise FetchError("unusable", reason, answered=True)
    given = [("set-cookie", cookie) for cookie in reply.headers.get_list("set-cookie") if cookie.isascii()]
    cookies.extract_cookies(httpx.Response(reply.status, headers=given, request=httpx.Request("GET", reply.url)))
    return target


def _cookie_header(cookies: httpx.Cookies, url: str) -> dict[str, str]:
    header = httpx.Request("GET", url, cookies=cookies).headers.get("cookie") if cookies else None
    return {"Cookie": header} if header else {}


def _conditions(known: Capture) -> dict[str, str]:
    headers = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}
