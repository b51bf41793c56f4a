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

from extractors.findings import Page
from kg.crawl.archive import Archive, DamagedArchiveError, Scrub, Status, Visit, digest_of, instant, scrubbed, timestamp
from kg.crawl.fetcher import Fetcher
from kg.crawl.guard import Failure, FetchError
from kg.crawl.local import read_local, stamp_of
from kg.crawl.rendering import Renderer
from kg.crawl.sites import bare_host, is_local, is_under, site_key, site_name
from kg.crawl.spider import Crawl, crawl_site
from kg.crawl.warc import Capture
from kg.progress import log
from kg.settings import Settings, load_settings
from ontologies.errors import InputError, ServiceError

Result = TypeVar("Result")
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

    async def fetch() -> Crawl:
        async with Fetcher(settings) as fetcher, Renderer(fetcher) as renderer:
            return await crawl_site(name, fetcher, renderer)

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
    and `scrub` edits every body before it is stored.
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
            if before and before.stamp == stamp and before.status == "read":
                return before
            captures = read_local(Path(site), self.settings)
        except (InputError, OSError) as error:
            return self.failed(site, before, FetchError("down", str(error).rstrip(".")))
        if is_under(captures[0].page.url, self.forbidden):
            return self.failed(site, None, FetchError("forgotten", "its domain was forgotten on request"))
        visit = Visit(site, captures[0].page.url, "read", None, instant(), timestamp(), stamp=stamp)
        return self._keep(visit, captures, before, self._known(before))

    async def crawl_all(self, due: list[tuple[str, Visit | None]], advance: Callable[[int], None]) -> list[Visit]:
        # Hosts take turns, or a chain's many pages would keep every task waiting on one host.
        turns: defaultdict[str, Iterator[int]] = defaultdict(count)
        queue, visits = iter(sorted(due, key=lambda entry: next(turns[bare_host(entry[0])]))), []

        async def work(fetcher: Fetcher, renderer: Renderer) -> None:
            for site, before in queue:
                visits.append(await self._crawl(site, before, fetcher, renderer))
                advance(1)

        async with Fetcher(self.settings, self.forbidden) as fetcher, Renderer(fetcher) as renderer:
            await asyncio.gather(*(work(fetcher, renderer) for _ in range(min(len(due), self.settings.crawl_hosts))))
        return visits

    async def _crawl(self, site: str, before: Visit | None, fetcher: Fetcher, renderer: Renderer) -> Visit:
        known = await asyncio.to_thread(self._known, before) if before else []
        try:
            crawl = await crawl_site(site, fetcher, renderer, known)
        except FetchError as error:
            return await asyncio.to_thread(self.failed, site, before if known else None, error)
        status: Status = "script-only" if crawl.unrendered else "read"
        reason = "; ".join(filter(None, [crawl.unrendered, *crawl.skipped[:5]]))
        visit = Visit(site, crawl.captures[0].page.url, status, None, instant(), timestamp(), reason)
        return await asyncio.to_thread(self._keep, visit, crawl.captures, before, known)

    def _known(self, before: Visit | None) -> list[Capture]:
        try:
            return self.archive.captures(before.site) if before and before.digest else []
        except DamagedArchiveError:
            log.warning("The archive of %s was damaged, so the site is read again.", before and before.site)
            return []

    def _keep(self, visit: Visit, captures: list[Capture], before: Visit | None, known: list[Capture]) -> Visit:
        """A page that has not changed keeps its date, so that its evidence is the same from build to build."""
        earlier = {capture.page.url: capture.page for capture in known}
        kept = [
            replace(capture, page=old)
            if (old := earlier.get(capture.page.url)) and old.body == capture.page.body
            else capture
            for capture in (scrubbed(captures, self.scrub) if self.scrub else captures)
        ]
        if before and kept == known:
            return self.archive.save(replace(visit, digest=digest_of(kept), size=before.size))
        return self.archive.save(visit, kept)

    def failed(self, site: str, before: Visit | None, error: FetchError) -> Visit:
        now, reason = instant(), str(error)
        if error.kind == "forgotten":
            self.archive.forget(site)
            return Visit(site, site, "refused", None, now, reason=reason, forgotten=True)
        if before and before.digest and error.kind != "robots":
            down_since = None if error.kind == "refused" else before.down_since or now
            limit = instant(datetime.now(UTC) - timedelta(days=self.settings.crawl_grace_days))
            if down_since is None or down_since > limit:
                stale = replace(before, status="stale", checked=now, reason=reason, down_since=down_since)
                return self.archive.save(stale)
        return self.archive.save(Visit(site, site, STATUS_OF[error.kind], None, now, reason=reason), [])
