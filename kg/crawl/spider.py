"""One site's crawl: its home page and first-level pages, the most telling first."""

import heapq
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urljoin, urlsplit

from extractors.findings import Page
from kg.crawl.archive import timestamp
from kg.crawl.fetcher import Fetcher
from kg.crawl.guard import Failure, FetchError
from kg.crawl.outline import Outline, outline, sitemap_entries
from kg.crawl.priority import CONTACT, LEGAL, ORDINARY, priority
from kg.crawl.rendering import Renderer, RenderError
from kg.crawl.scope import folder_of, variants
from kg.crawl.sites import bare_host, clean_url, host_of, is_domain, site_key
from kg.crawl.warc import Capture

FRAME = -1
MAX_FORWARDS = 3
MAX_SITEMAPS = 3
SMALL_PAGE = 2000  # bytes; it may only forward to the real page
MAX_FAILURES_IN_A_ROW = 3
# Of the ways in which a site's variants failed, the one that says most about the site.
TELLING: list[Failure] = ["refused", "down", "absent"]


@dataclass
class Crawl:
    captures: list[Capture] = field(default_factory=list)  # home page first
    skipped: list[str] = field(default_factory=list)  # why each missing page is missing
    unrendered: str = ""  # why a script-only site was not rendered


async def crawl_site(site: str, fetcher: Fetcher, renderer: Renderer, known: Sequence[Capture] = ()) -> Crawl:
    """Raises `FetchError` if the home page cannot be read. `known` pages are asked for conditionally."""
    return await _Spider(site, fetcher, renderer, known).run()


class _Spider:
    def __init__(self, site: str, fetcher: Fetcher, renderer: Renderer, known: Sequence[Capture]) -> None:
        self.site, self.fetcher, self.renderer, self.settings = site, fetcher, renderer, fetcher.settings
        self.known = {site_key(capture.page.url): capture for capture in known}
        self.crawl, self.seconds, self.rendering = Crawl(), 0.0, False
        self.queue: list[tuple[int, int, str]] = []
        self.order = count()
        self.queued: set[str] = set()
        self.scope, self.root, self.has_legal = "", "", False
        self.copied_from: set[str] = set()

    async def run(self) -> Crawl:
        home, found = await self._home()
        url = home.page.url
        self.scope = bare_host(url) + folder_of(self.site if bare_host(self.site) == bare_host(url) else url)
        if not self._inside(url):
            self.scope = bare_host(url) + folder_of(url)
        self.root = urljoin(url, "/" + self.scope.partition("/")[2])
        if not is_domain(host_of(url)):
            self.copied_from = {bare_host(url), bare_host(found.canonical or url)}
        self.crawl.captures.append(home)
        self.queued.add(site_key(url))
        self._follow(found, first_level=True)
        if not {LEGAL, CONTACT} <= {rank for rank, _, _ in self.queue}:
            await self._read_sitemaps(url)
        await self._read_queue(splash=found.is_shell)
        return self.crawl

    async def _home(self) -> tuple[Capture, Outline]:
        home = await self._first_answer()
        found = outline(home.page.url, home.page.body)
        for _ in range(MAX_FORWARDS):
            # A lone frame from another host is how registrars forward a domain.
            framed = found.is_shell and len(found.frames) == 1 and not found.links
            target = found.forward or (found.frames[0] if framed else None)
            if not target or site_key(target) == site_key(home.page.url):
                break
            try:
                home = await self._fetch(target)
            except FetchError as error:
                if error.kind == "forgotten" or (found.is_shell and found.forward):
                    raise
                break
            found = outline(home.page.url, home.page.body)
        if found.script_only:
            try:
                home = await self.renderer.render(home)
                self.rendering, found = True, outline(home.page.url, home.page.body)
            except RenderError as error:
                self.crawl.unrendered = f"its text is written by scripts, and {error}"
        return home, found

    async def _first_answer(self) -> Capture:
        urls = variants(self.site)
        if earlier := next(iter(self.known.values()), None):
            urls.sort(key=lambda url: urljoin(url, "/") != urljoin(earlier.page.url, "/"))
        failures = []
        for url in urls:
            try:
                return await self._fetch(url)
            except FetchError as error:
                # The server has spoken: asking under another name would only get round its answer.
                if error.kind in ("forgotten", "robots", "unusable"):
                    raise
                failures.append(error)
        answered = [error for error in failures if error.answered]
        raise min(answered or failures, key=lambda error: TELLING.index(error.kind))

    async def _fetch(self, url: str) -> Capture:
        known = self.known.get(site_key(url))
        reply = await self.fetcher.get(url, known)
        self.seconds += reply.seconds
        if known and reply.status == 304:
            return known
        page = Page(reply.url, reply.url, reply.body, timestamp(), reply.content_type)
        return Capture(page, reply.headers.get("etag"), reply.headers.get("last-modified"))

    def _inside(self, url: str) -> bool:
        return f"{bare_host(url)}{urlsplit(url).path}/".startswith(self.scope)

    def _add(self, url: str, rank: int) -> None:
        if not self._inside(url) and bare_host(url) in self.copied_from:
            # A copy served by address, often from a subfolder, still links as if it were at home.
            url = self.root + url.split("/", 3)[3]
        if self._inside(url) and (key := site_key(url)) not in self.queued:
            self.queued.add(key)
            self.has_legal |= rank == LEGAL
            heapq.heappush(self.queue, (rank, next(self.order), url))

    def _rank(self, url: str, anchor: str = "") -> int:
        return priority(
            urlsplit(url)._replace(scheme="", netloc="").geturl().removeprefix(urlsplit(self.root).path), anchor
        )

    def _follow(self, found: Outline, first_level: bool) -> None:
        for frame in found.frames:
            self._add(frame, FRAME if first_level else ORDINARY)
        if found.forward:
            self._add(found.forward, ORDINARY)
        for url, anchor in found.links.items():
            if (rank := self._rank(url, anchor)) == LEGAL or first_level:
                self._add(url, rank)

    async def _read_sitemaps(self, home: str) -> None:
        """Finds the pages that menus made of scripts hide."""
        try:
            declared = list((await self.fetcher.robots(home)).sitemaps)
            sitemaps = [url for url in declared if clean_url(url) and bare_host(url) == bare_host(home)]
            sitemaps = sitemaps or [f"{self.root}sitemap.xml"]
            for _ in range(MAX_SITEMAPS):
                if not sitemaps:
                    break
                reply = await self.fetcher.get(sitemaps.pop(0), types=())
                self.seconds += reply.seconds
                urls, is_index = sitemap_entries(reply.body, self.settings.crawl_max_bytes)
                if is_index:
                    own = (url for url in urls if bare_host(url) == bare_host(home))
                    sitemaps += sorted(own, key=lambda url: "page" not in url)
                    continue
                for url in urls:
                    if (rank := self._rank(url)) <= CONTACT:
                        self._add(url, rank)
                    elif "/" not in site_key(url).removeprefix(self.scope):
                        self._add(url, rank + ORDINARY)
        except FetchError:
            return

    async def _read_queue(self, splash: bool) -> None:
        """Behind a `splash` home page, the first ordinary page is the real one."""
        captures, failures = self.crawl.captures, 0
        seen = {site_key(captures[0].page.url), captures[0].page.body}
        for _ in range(2 * self.settings.crawl_max_pages):
            if not self.queue or len(captures) >= self.settings.crawl_max_pages:
                break
            rank, _, url = heapq.heappop(self.queue)
            started = time.monotonic()
            spent = self.seconds + self.fetcher.wait_for(url) > self.settings.crawl_site_seconds
            try:
                if spent or failures >= MAX_FAILURES_IN_A_ROW:
                    raise FetchError("down", f"{url} was left, as the site is too slow or keeps failing")
                capture, failures = await self._fetch(url), 0
            except FetchError as error:
                self.crawl.skipped.append(str(error))
                self.seconds += time.monotonic() - started if error.kind != "absent" else 0
                failures += error.kind == "down" and not error.answered
                if error.kind != "down" or not (earlier := self.known.get(site_key(url))):
                    continue
                capture = earlier
            page = capture.page
            if site_key(page.url) in seen or not self._inside(page.url):
                continue
            # Deeper pages matter only for a legal notice that the home page does not link to.
            opens = rank == FRAME or (splash and rank > CONTACT)
            splash &= not opens
            if opens or self.rendering or not self.has_legal or len(page.body) < SMALL_PAGE:
                found = outline(page.url, page.body)
                if self.rendering and found.script_only:
                    capture = await self._rendered(capture)
                self._follow(found, first_level=opens)
            if capture.page.body not in seen:
                seen |= {site_key(page.url), capture.page.body}
                captures.append(capture)

    async def _rendered(self, capture: Capture) -> Capture:
        started = time.monotonic()
        try:
            return await self.renderer.render(capture)
        except RenderError as error:
            self.crawl.skipped.append(f"{capture.page.url}: {error}")
            return capture
        finally:
            self.seconds += time.monotonic() - started
