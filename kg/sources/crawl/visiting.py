"""Brings the archive up to date with a batch of sites."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from extractors.model import Page
from kg.core.clock import instant, timestamp
from kg.core.progress import log
from kg.core.settings import Settings, load_settings
from kg.core.urls import bare_host, is_local, is_under, site_key, site_name
from kg.sources.crawl.archive import (
    Archive,
    Capture,
    DamagedArchiveError,
    Scrub,
    Status,
    Visit,
    digest_of,
    forgotten_visit,
)
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import Failure, FetchError
from kg.sources.crawl.local import read_local, stamp_of
from kg.sources.crawl.rendering import ScriptRenderer
from kg.sources.crawl.spider import SiteCrawl, Spider
from kg.sources.crawl.stand_ins import Change, InnerPages, site_change
from ontologies.errors import InputError, ServiceError

Result = TypeVar("Result")
STAND_IN = "what it answers no longer looks like the site"
REASONS_KEPT = 5
STATUS_OF: dict[Failure, Status] = {
    "down": "unreachable",
    "absent": "absent",
    "unusable": "absent",
    "robots": "robots",
    "refused": "refused",
    "forgotten": "refused",
}


def load_site(site: str | Path, settings: Settings | None = None) -> list[Page]:
    """The pages of any SITE, home page first. Nothing is stored."""
    settings, name = settings or load_settings(), site_name(str(site))
    if is_local(name):
        return [capture.page for capture in read_local(Path(name), settings)]

    async def fetch() -> SiteCrawl:
        async with Fetcher(settings) as fetcher, ScriptRenderer(fetcher) as renderer:
            return await Spider(name, fetcher, renderer, (), ()).run()

    try:
        crawl = run(fetch())
    except FetchError as error:
        raise ServiceError(f"{site} could not be read: {error}.") from None
    if crawl.unrendered:
        log.warning("%s: %s.", site, crawl.unrendered)
    return [capture.page for capture in crawl.captures]


def visit_sites(
    sites: Iterable[str],
    archive: Archive,
    settings: Settings,
    since: str | datetime | None = None,
    *,
    forbidden: Collection[str] = frozenset(),
    scrub: Scrub | None = None,
    advance: Callable[[int], None] = lambda steps: None,
) -> dict[str, Visit]:
    """One visit for each site, which `site_name` has named. A site's failure is its visit's status.

    Web sites checked at or after `since` are not fetched again. `forbidden` domains are neither requested nor kept,
    and `scrub` edits every page before it is stored.
    """
    visitor = _Visitor(archive, settings, frozenset(forbidden), scrub)
    start = since and instant(since)
    keys = {site: site_key(site) for site in sites}
    visits, due = {}, []
    for key, site in {key: site for site, key in keys.items()}.items():
        before = archive.visit(site)
        if is_under(before.url if before else site, visitor.forbidden):
            visits[key] = visitor.failed(site, None, FetchError("forgotten", "its domain was forgotten on request"))
        elif is_local(site):
            visits[key] = visitor.read_files(site, before)
        elif before and start and before.checked >= start and not visitor.was_held_back(before):
            visits[key] = before
        else:
            due.append((site, before))
            continue
        advance(1)
    if due:
        visits |= {site_key(visit.site): visit for visit in run(visitor.crawl_all(due, advance))}
    return {site: replace(visits[key], site=site) for site, key in keys.items()}


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` that also works where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


@dataclass(frozen=True)
class _Visitor:
    archive: Archive
    settings: Settings
    forbidden: frozenset[str]
    scrub: Scrub | None

    @staticmethod
    def was_held_back(visit: Visit) -> bool:
        """Our own guards stopped it, and the options may have changed since."""
        return visit.status == "refused" or (visit.status == "stale" and not visit.down_since)

    def read_files(self, site: str, before: Visit | None) -> Visit:
        try:
            stamp = f"{stamp_of(Path(site))} {self.settings.local_max_pages} {self.settings.crawl_max_bytes}"
            if before and before.stamp == stamp and before.status == "read" and not before.kept:
                return before
            captures = read_local(Path(site), self.settings)
        except (InputError, OSError) as error:
            return self.failed(site, before, FetchError("down", str(error).rstrip(".")))
        if is_under(captures[0].page.url, self.forbidden):
            return self.failed(site, None, FetchError("forgotten", "its domain was forgotten on request"))
        known = self._known(before)
        return self._settle(site, _against(captures, known), before, known, stamp)

    async def crawl_all(self, due: list[tuple[str, Visit | None]], advance: Callable[[int], None]) -> list[Visit]:
        # Hosts take turns, or a chain's many pages would keep every task waiting on one host.
        turns: defaultdict[str, Iterator[int]] = defaultdict(count)
        queue, visits = iter(sorted(due, key=lambda entry: next(turns[bare_host(entry[0])]))), []

        async def work(fetcher: Fetcher, renderer: ScriptRenderer) -> None:
            for site, before in queue:
                visits.append(await self._crawl(site, before, fetcher, renderer))
                advance(1)

        async with Fetcher(self.settings, self.forbidden) as fetcher, ScriptRenderer(fetcher) as renderer:
            await asyncio.gather(*(work(fetcher, renderer) for _ in range(min(len(due), self.settings.crawl_hosts))))
        return visits

    async def _crawl(self, site: str, before: Visit | None, fetcher: Fetcher, renderer: ScriptRenderer) -> Visit:
        known = await asyncio.to_thread(self._known, before) if before else []
        try:
            crawl = await Spider(site, fetcher, renderer, known, before.doubted if before else ()).run()
        except FetchError as error:
            return await asyncio.to_thread(self.failed, site, before if known else None, error)
        return await asyncio.to_thread(self._settle, site, crawl, before, known)

    def _settle(
        self, site: str, crawl: SiteCrawl, before: Visit | None, known: list[Capture], stamp: str | None = None
    ) -> Visit:
        """Good copies stand against what does not look like the site, until their grace ends."""
        if self.scrub and not self.scrub(crawl.captures[0].page):
            return self.failed(site, None, FetchError("forgotten", "it was forgotten on request"))
        now, change = instant(), Change.OTHER_SITE
        if before and known:
            fresh = [capture.page for capture in crawl.captures if capture.page.url not in crawl.kept]
            change = site_change([capture.page for capture in known], fresh or [crawl.captures[0].page])
            if change is Change.STAND_IN and self._in_grace(before.down_since or now):
                return self.failed(site, before, FetchError("down", STAND_IN))
        since = {url: before.kept.get(url, now) for url in crawl.kept} if before else {}
        kept = {url: start for url, start in since.items() if change is Change.SAME_SITE and self._in_grace(start)}
        dropped = crawl.kept.keys() - kept.keys()
        captures = [crawl.captures[0], *(each for each in crawl.captures[1:] if each.page.url not in dropped)]
        reason = "; ".join(filter(None, [crawl.unrendered, *[*crawl.kept.values(), *crawl.skipped][:REASONS_KEPT]]))
        status: Status = "script-only" if crawl.unrendered else "read"
        doubted = sorted({*crawl.foreign, *dropped}) if change is Change.SAME_SITE else []
        visit = Visit(site, captures[0].page.url, status, None, now, timestamp(), reason)
        return self._keep(replace(visit, stamp=stamp, kept=kept, doubted=doubted), captures, before, known)

    def _in_grace(self, since: str) -> bool:
        return since > instant(datetime.now(UTC) - timedelta(days=self.settings.crawl_grace_days))

    def _known(self, before: Visit | None) -> list[Capture]:
        try:
            return self.archive.captures(before.site) if before and before.digest else []
        except DamagedArchiveError:
            log.warning("The archive of %s was damaged, so the site is read again.", before and before.site)
            return []

    def _keep(self, visit: Visit, captures: list[Capture], before: Visit | None, known: list[Capture]) -> Visit:
        """A page that has not changed keeps its date, so that its evidence is the same from build to build."""
        earlier, kept = {capture.page.url: capture.page for capture in known}, []
        for capture in captures:
            if page := self.scrub(capture.page) if self.scrub else capture.page:
                old = earlier.get(page.url)
                kept.append(replace(capture, page=old if old and old.body == page.body else page))
        if before and kept == known:
            return self.archive.save(replace(visit, digest=digest_of(kept), size=before.size))
        return self.archive.save(visit, kept)

    def failed(self, site: str, before: Visit | None, error: FetchError) -> Visit:
        now, reason = instant(), str(error)
        if error.kind == "forgotten":
            self.archive.forget(site)
            return forgotten_visit(site, reason)
        if before and before.digest and error.kind != "robots":
            # Our own guards say nothing of the site: they neither start the grace nor end it.
            down_since = before.down_since or (None if error.kind == "refused" else now)
            if error.kind == "refused" or self._in_grace(down_since or now):
                stale = replace(before, status="stale", checked=now, reason=reason, down_since=down_since)
                return self.archive.save(stale)
        return self.archive.save(Visit(site, site, STATUS_OF[error.kind], None, now, reason=reason), [])


def _against(captures: list[Capture], known: list[Capture]) -> SiteCrawl:
    """A local site's files, of which each changed one is judged as a fetched page is."""
    crawl, earlier = SiteCrawl(captures[:1]), {capture.page.name: capture for capture in known[1:]}
    pages = InnerPages(captures[0].page, known[0].page if known else None)
    for capture in captures[1:]:
        old = earlier.get(capture.page.name)
        crawl.captures += filter(None, [crawl.chosen(capture, old, pages, doubted=False) if old else capture])
    return crawl
