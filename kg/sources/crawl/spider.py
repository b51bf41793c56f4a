"""One site's crawl: its home page and first-level pages, the most telling first."""

import heapq
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count
from urllib.parse import urljoin, urlsplit

from extractors.model import Page
from kg.core.clock import timestamp
from kg.core.urls import bare_host, clean_url, host_of, is_domain, site_key
from kg.sources.crawl import links
from kg.sources.crawl.archive import Capture
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import ChallengeError, Failure, FetchError
from kg.sources.crawl.rendering import RenderError, ScriptRenderer
from kg.sources.crawl.revisits import reads_the_same, tells_the_same
from kg.sources.crawl.stand_ins import InnerPages
from ontologies.text import short_digest

FRAME = -1
NOWHERE = ""
MAX_FORWARDS = 3
MAX_SITEMAPS = 3
SMALL_PAGE = 2000  # bytes; it may only forward to the real page
MAX_FAILURES_IN_A_ROW = 3
REFUSALS_IN_A_PREVIEW = 2  # the bare name may be a host's default page while `www` is the site
# Of the ways in which a site's variants failed, the one that says most about the site.
TELLING: list[Failure] = ["refused", "down", "absent"]


@dataclass
class SiteCrawl:
    """The pages that one crawl kept, and why others are missing."""

    captures: list[Capture] = field(default_factory=list)  # home page first
    skipped: list[str] = field(default_factory=list)  # why each missing page is missing
    rendered: bool = False  # its home page was
    brief: bool = False  # some known pages were kept without being asked for
    unrendered: str = ""  # why a script-only site was not rendered
    kept: dict[str, str] = field(default_factory=dict)  # URL -> why its earlier copy is among the captures
    foreign: list[str] = field(default_factory=list)  # URLs that answered with something that is not the site's
    detours: dict[str, str] = field(default_factory=dict)  # a link's mark -> that of its page, or NOWHERE

    def chosen(self, fresh: Capture, known: Capture | None, pages: InnerPages, doubted: bool) -> Capture | None:
        """Which copy of an inner page stands, if any. It is not yet among the captures."""
        if known and known.page.body == fresh.page.body:
            return fresh
        if known and pages.stands_in(known.page, fresh.page):
            self.kept[known.page.url] = f"{known.page.name} no longer looks like a page of the site"
            return known
        if pages.is_foreign(fresh.page, doubted):
            self.foreign.append(fresh.page.url)
            self.skipped.append(f"{fresh.page.name} does not look like a page of the site")
            return None
        return fresh


@dataclass(frozen=True)
class CrawlPlan:
    """What a crawl starts from, and how far it goes."""

    known: Sequence[Capture] = ()  # from the archive, home page first; they are asked for conditionally
    doubted: Collection[str] = ()  # URLs that are read again only once they have some of the site
    brief: bool = False  # while the key pages tell the same, the other known pages are not asked for
    detours: Mapping[str, str] = field(default_factory=dict)  # of the last crawl
    preview: int | None = None  # only this many pages, with as few requests as can be
    begun: SiteCrawl = field(default_factory=SiteCrawl)  # a preview just made, whose pages are not asked for again


class Spider:
    """Its key pages are the home page, its frames, the legal notice and the contact page."""

    def __init__(self, site: str, fetcher: Fetcher, renderer: ScriptRenderer, plan: CrawlPlan) -> None:
        self.site, self.fetcher, self.renderer, self.settings = site, fetcher, renderer, fetcher.settings
        self.plan, self.brief = plan, plan.brief
        self.known_home, self.doubted = plan.known[0] if plan.known else None, set(map(site_key, plan.doubted))
        self.known, self.fetched = _by_key(plan.known), _by_key(plan.begun.captures)
        self.crawl = SiteCrawl(rendered=plan.begun.rendered, unrendered=plan.begun.unrendered)
        self.seconds, self.failures = 0.0, 0
        self.queue: list[tuple[int, int, str]] = []
        self.order = count()
        self.queued: set[str] = set()
        self.scope, self.root = "", ""
        self.missing = {links.LEGAL, links.CONTACT}  # the ranks of which no page has been seen yet
        self.copied_from: set[str] = set()

    async def run(self) -> SiteCrawl:
        """Raises `FetchError` if the home page cannot be read."""
        try:
            home, found = await self._home()
        except FetchError as error:
            raise await self._as_outage(error, self.known_home) from None
        url = home.page.url
        asked = self.site if bare_host(self.site) == bare_host(url) else url
        self.scope = bare_host(url) + links.folder_of(asked)
        if not self._inside(url):
            self.scope = bare_host(url) + links.folder_of(url)
        self.root = urljoin(url, "/" + self.scope.partition("/")[2])
        if not is_domain(host_of(url)):
            self.copied_from = {bare_host(url), bare_host(found.canonical or url)}
        self.crawl.captures.append(home)
        self.queued.add(site_key(url))
        self._follow(found, first_level=True)
        self._compare(self.known_home, home)
        if self.missing and not self.plan.preview and (self.brief or not await self._read_sitemaps(url)):
            self._add_unlinked()
        await self._read_queue(splash=found.is_shell)
        return self.crawl

    async def _home(self) -> tuple[Capture, links.Outline]:
        if begun := self.plan.begun.captures:
            return begun[0], links.outline(begun[0].page)
        home = await self._first_answer()
        found = links.outline(home.page)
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
            found = links.outline(home.page)
        if found.script_only:
            try:
                home = await self.renderer.render(home)
                self.crawl.rendered, found = True, links.outline(home.page)
            except RenderError as error:
                self.crawl.unrendered = f"its text is written by scripts, and {error}"
        return home, found

    async def _first_answer(self) -> Capture:
        urls = links.variants(self.site)
        if earlier := self.known_home:
            urls.sort(key=lambda url: urljoin(url, "/") != urljoin(earlier.page.url, "/"))
        failures: list[FetchError] = []
        tried = set()
        for variant in urls:
            try:
                if (url := await self.fetcher.usual_variant(variant)) not in tried:
                    tried.add(url)
                    return await self._fetch(url)
            except FetchError as error:
                # The server has spoken: asking under another name would only get round its answer.
                if error.kind in ("forgotten", "robots", "unusable") or isinstance(error, ChallengeError):
                    raise
                failures.append(error)
            if self.plan.preview and sum(error.answered for error in failures) >= REFUSALS_IN_A_PREVIEW:
                break
        answered = [error for error in failures if error.answered]
        raise min(answered or failures, key=lambda error: TELLING.index(error.kind))

    async def _fetch(self, url: str) -> Capture:
        if (key := site_key(url)) in self.fetched:
            return self.fetched[key]
        known = self.known.get(key)
        reply = await self.fetcher.get(url, known)
        self.seconds += reply.seconds
        if known and reply.status == HTTPStatus.NOT_MODIFIED:
            return known
        if reply.cut:
            self.crawl.skipped.append(f"only the first {len(reply.body):,} bytes of {reply.url} were read")
        page = Page(reply.url, reply.url, reply.body, timestamp(), reply.content_type)
        if known and reads_the_same(known.page, page):
            page = known.page
        return Capture(page, reply.headers.get("etag"), reply.headers.get("last-modified"))

    def _compare(self, known: Capture | None, fresh: Capture | None) -> None:
        """A key page that came, went or tells something else makes the visit a full one."""
        if self.brief and (known or fresh):
            self.brief = bool(known and fresh and tells_the_same(known.page, fresh.page))

    async def _as_outage(self, error: FetchError, known: Capture | None) -> FetchError:
        """Challenges often stand at an address that robots.txt forbids. That is no ban on the page itself."""
        if error.kind == "robots" and known and await self.fetcher.allows(known.page.url):
            return FetchError("down", f"{known.page.url} redirects to a page that robots.txt forbids", answered=True)
        return error

    def _inside(self, url: str) -> bool:
        return f"{bare_host(url)}{urlsplit(url).path}/".startswith(self.scope)

    def _add(self, url: str, rank: int) -> None:
        if not self._inside(url) and bare_host(url) in self.copied_from:
            # A copy served by address, often from a subfolder, still links as if it were at home.
            url = self.root + url.split("/", 3)[3]
        if self._inside(url) and (key := site_key(url)) not in self.queued:
            self.queued.add(key)
            self.missing.discard(rank)
            heapq.heappush(self.queue, (rank, next(self.order), url))

    def _rank(self, url: str, anchor: str = "") -> int:
        address = urlsplit(url)._replace(scheme="", netloc="").geturl()
        return links.priority(address.removeprefix(urlsplit(self.root).path), anchor)

    def _follow(self, found: links.Outline, first_level: bool) -> None:
        for frame in found.frames:
            self._add(frame, FRAME if first_level and (found.is_shell or not self.plan.preview) else links.ORDINARY)
        if found.forward:
            self._add(found.forward, links.ORDINARY)
        sought = {links.LEGAL, *self.missing}
        for url, anchor in found.links.items():
            if (rank := self._rank(url, anchor)) in sought or first_level:
                self._add(url, rank)

    def _add_unlinked(self) -> None:
        """The known pages that only a sitemap gave, for the day when it fails."""
        if self.known_home:
            linked = set(map(site_key, links.outline(self.known_home.page).links))
            for key, capture in self.known.items():
                if key not in linked and capture is not self.known_home:
                    self._add(capture.page.url, self._rank(capture.page.url))

    async def _read_sitemaps(self, home: str) -> bool:
        """Finds the pages that menus made of scripts hide. False if a sitemap is down, or answers with no entry."""
        try:
            declared = list((await self.fetcher.robots(home)).sitemaps)
            sitemaps = [url for url in declared if clean_url(url) and bare_host(url) == bare_host(home)]
            sitemaps = sitemaps or [f"{self.root}sitemap.xml"]
            for _ in range(MAX_SITEMAPS):
                if not sitemaps:
                    break
                reply = await self.fetcher.get(sitemaps.pop(0), types=())
                self.seconds += reply.seconds
                urls, is_index = links.sitemap_entries(reply.body, self.settings.crawl_max_bytes)
                if not urls:
                    return False
                if is_index:
                    own = (url for url in urls if bare_host(url) == bare_host(home))
                    sitemaps += sorted(own, key=lambda url: "page" not in url)
                    continue
                for url in urls:
                    if (rank := self._rank(url)) <= links.CONTACT:
                        self._add(url, rank)
                    elif "/" not in site_key(url).removeprefix(self.scope):
                        self._add(url, rank + links.ORDINARY)
        except FetchError as error:
            return error.kind in ("absent", "robots")
        return True

    async def _read_queue(self, splash: bool) -> None:
        """Behind a `splash` home page, the first ordinary page is the real one."""
        captures = self.crawl.captures
        seen = {site_key(captures[0].page.url), captures[0].page.body}
        pages = InnerPages(captures[0].page, self.known_home.page if self.known_home else None)
        most = min(self.plan.preview or self.settings.crawl_max_pages, self.settings.crawl_max_pages)
        for _ in range(most if self.plan.preview else 2 * most):
            if not self.queue or len(captures) >= most:
                break
            rank, _, url = heapq.heappop(self.queue)
            # Deeper pages matter only for a legal notice or a contact page that the home page does not link to.
            opens = rank == FRAME or (splash and rank > links.CONTACT)
            capture, known = await self._linked(url, is_key=opens or rank <= links.CONTACT)
            if capture and site_key(capture.page.url) not in seen:
                capture = self.crawl.chosen(capture, known, pages, site_key(url) in self.doubted)
            if not capture:
                continue
            page = capture.page
            is_new = site_key(page.url) not in seen and self._inside(page.url)
            splash &= not (is_new and opens)
            if is_new and (opens or self.crawl.rendered or self.missing or len(page.body) < SMALL_PAGE):
                self._follow(links.outline(page), first_level=opens)
            if not is_new or page.body in seen:
                self.crawl.detours[_mark(url)] = NOWHERE
                continue
            if site_key(page.url) != site_key(url):
                self.crawl.detours[_mark(url)] = _mark(page.url)
            seen |= {site_key(page.url), page.body}
            captures.append(capture)

    async def _linked(self, url: str, is_key: bool) -> tuple[Capture | None, Capture | None]:
        """The page behind a link, and its known copy. A brief visit takes links to lead where they last did."""
        if self.brief and (target := self.plan.detours.get(_mark(url))) is not None:
            self.crawl.brief = True
            if target == NOWHERE:
                self.crawl.detours[_mark(url)] = NOWHERE
                return None, None
            url = next((each.page.url for each in self.plan.known if _mark(each.page.url) == target), url)
        known = self.known.get(site_key(url))
        if self.brief and known and not is_key and await self.fetcher.allows(url):
            self.crawl.brief = True
            return known, known
        capture = await self._inner(url, known)
        if is_key:
            self._compare(known, capture)
        return capture, known

    async def _inner(self, url: str, known: Capture | None) -> Capture | None:
        """A page that fails keeps its `known` copy, unless the site says that it is gone or closed to robots."""
        started = time.monotonic()
        spent = self.seconds + self.fetcher.wait_for(url) > self.settings.crawl_site_seconds
        try:
            if spent or self.failures >= MAX_FAILURES_IN_A_ROW:
                raise FetchError("down", f"{url} was left, as the site is too slow or keeps failing")
            capture, self.failures = await self._fetch(url), 0
        except FetchError as failure:
            self.seconds += time.monotonic() - started if failure.kind != "absent" else 0
            self.failures += failure.kind == "down" and not failure.answered
            if isinstance(failure, ChallengeError):
                self.failures = MAX_FAILURES_IN_A_ROW
            error = await self._as_outage(failure, known)
            if not known or error.kind in ("robots", "forgotten") or (error.kind == "absent" and error.answered):
                self.crawl.skipped.append(str(error))
                if error.answered and error.kind != "down":
                    self.crawl.detours[_mark(url)] = NOWHERE
                return None
            self.crawl.kept[known.page.url] = str(error)
            return known
        if self.crawl.rendered and links.outline(capture.page).script_only:
            return await self._rendered(capture)
        return capture

    async def _rendered(self, capture: Capture) -> Capture:
        started = time.monotonic()
        try:
            return await self.renderer.render(capture)
        except RenderError as error:
            self.crawl.skipped.append(f"{capture.page.url}: {error}")
            return capture
        finally:
            self.seconds += time.monotonic() - started


def _mark(url: str) -> str:
    """It stands for an address in the visit's record, which `forget` does not edit: an address may name a person."""
    return short_digest(site_key(url))


def _by_key(captures: Sequence[Capture]) -> dict[str, Capture]:
    return {site_key(capture.page.url): capture for capture in captures}
