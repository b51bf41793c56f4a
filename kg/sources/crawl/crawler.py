"""One long-lived crawler for many tasks: a first look at a lead, and the full visit of a site."""

import asyncio
from collections.abc import Collection
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from kg.core.clock import instant
from kg.core.settings import Settings
from kg.core.urls import is_local, is_under
from kg.sources.crawl.archive import Archive, Capture, Scrub, Visit, digest_of
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import FetchError, TurnedAwayError
from kg.sources.crawl.keeping import Keeper, crawled_visit, failed_visit
from kg.sources.crawl.local import read_local
from kg.sources.crawl.rendering import ScriptRenderer
from kg.sources.crawl.spider import CrawlPlan, SiteCrawl, Spider
from ontologies.errors import InputError


@dataclass(frozen=True)
class Preview:
    """A site's first pages, kept nowhere. Without any, the visit says why."""

    visit: Visit
    captures: list[Capture] = field(default_factory=list)  # home page first
    answered: bool = False  # some server replied, if only with an error
    turned_away: bool = False  # by a 401, a 403, a 451 or a bot challenge
    rendered: bool = False
    unrendered: str = ""


class Crawler:
    """`async with Crawler(archive, settings) as crawler`. Its calls may be cancelled; `crawl_hosts` run at once.

    Web sites checked at or after `since` are not visited again. `forbidden` domains are neither requested nor kept,
    and `scrub` edits every page before it is returned or stored.
    """

    def __init__(
        self,
        archive: Archive,
        settings: Settings,
        since: str | datetime | None = None,
        *,
        forbidden: Collection[str] = frozenset(),
        scrub: Scrub | None = None,
    ) -> None:
        self.archive, self.settings, self.since = archive, settings, instant(since) if since else None
        self._keeper = Keeper(archive, settings, frozenset(forbidden), scrub)
        self._fetcher = Fetcher(settings, self._keeper.forbidden)
        self._renderer = ScriptRenderer(self._fetcher)
        self._places, self._resources = asyncio.Semaphore(settings.crawl_hosts), AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._resources.enter_async_context(self._fetcher)
        await self._resources.enter_async_context(self._renderer)
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._resources.aclose()

    async def preview(self, site: str, pages: int = 2, earlier: Preview | None = None) -> Preview:
        """The home page, then the legal notice, then the contact page; failing those, the next most telling."""
        try:
            if is_local(site):
                crawl = await asyncio.to_thread(self._read_files, site)
            else:
                async with self._places:
                    crawl = await self._crawl(site, CrawlPlan(preview=pages, begun=_begun(earlier)))
            captures = self._scrubbed(crawl.captures)
        except FetchError as error:
            answered = error.answered or error.kind == "robots"
            return Preview(failed_visit(site, error), [], answered, isinstance(error, TurnedAwayError))
        visit = replace(crawled_visit(site, crawl), digest=digest_of(captures))
        return Preview(visit, captures, not is_local(site), rendered=crawl.rendered, unrendered=crawl.unrendered)

    async def visit(self, site: str, earlier: Preview | None = None) -> Visit:
        """Brings the site's archive up to date. A failure is the visit's status."""
        keeper = self._keeper
        async with self._places:
            before = await asyncio.to_thread(self.archive.visit, site)
            if visit := await asyncio.to_thread(keeper.standing, site, before, self.since):
                return visit
            known = await asyncio.to_thread(keeper.known, before)
            plan = CrawlPlan(known, begun=_begun(earlier))
            if before and known:
                plan = replace(plan, doubted=before.doubted, detours=before.detours, brief=keeper.may_be_brief(before))
            try:
                crawl = await self._crawl(site, plan)
            except FetchError as error:
                return await asyncio.to_thread(keeper.failed, site, before if known else None, error)
            return await asyncio.to_thread(keeper.settle, site, crawl, before, known)

    async def _crawl(self, site: str, plan: CrawlPlan) -> SiteCrawl:
        return await Spider(site, self._fetcher, self._renderer, plan).run()

    def _read_files(self, site: str) -> SiteCrawl:
        """All of them, since they cost no request."""
        try:
            return SiteCrawl(read_local(Path(site), self.settings))
        except (InputError, OSError) as error:
            raise FetchError("down", str(error).rstrip(".")) from None

    def _scrubbed(self, captures: list[Capture]) -> list[Capture]:
        pages = [capture.page for capture in captures]
        scrubbed = list(map(self._keeper.scrub, pages)) if self._keeper.scrub else pages
        if not scrubbed[0] or is_under(pages[0].url, self._keeper.forbidden):
            raise FetchError("forgotten", "it was forgotten on request")
        return [replace(capture, page=page) for capture, page in zip(captures, scrubbed, strict=True) if page]


def _begun(earlier: Preview | None) -> SiteCrawl:
    if not earlier or not earlier.captures:
        return SiteCrawl()
    return SiteCrawl(earlier.captures, rendered=earlier.rendered, unrendered=earlier.unrendered)
