"""Crawls and reads sites, shared out by domain so that one worker alone visits a host."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from extractors.model import SiteReading
from kg.core.locks import KeyedLocks
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.urls import domain_of, is_local, site_key
from kg.curation.privacy.forgotten import Forgotten
from kg.pipeline.readings import Readings
from kg.pipeline.workers import Workers, run_tasks
from kg.sources.crawl import Archive, Crawler, DamagedArchiveError, Preview, Visit, visit_sites
from kg.sources.crawl.archive import Scrub, forgotten_visit
from ontologies.errors import Message

SITES_PER_TASK = 50
FEWEST_PER_TASK = 4


@dataclass(frozen=True)
class SiteJob:
    """All that a worker needs to know."""

    readings: Readings
    settings: Settings
    forgotten: Forgotten
    since: str | None  # None: the archive as it is, with no visit

    @property
    def archive(self) -> Archive:
        return Archive(self.readings.storage)

    def visit(self, sites: list[str], advance: Callable[[int], None] = lambda steps: None) -> dict[str, Visit]:
        if self.since is None:
            return {site: self._archived(site) for site in sites}
        covered = {site: visit for site in sites if (visit := self.if_forgotten(site))}
        advance(len(covered))
        due, forbidden = [site for site in sites if site not in covered], self.forgotten.domains
        return covered | visit_sites(
            due, self.archive, self.settings, self.since, forbidden=forbidden, scrub=self.scrub, advance=advance
        )

    @property
    def scrub(self) -> Scrub | None:
        return self.forgotten.scrub_page if self.forgotten.has_contacts else None

    def if_forgotten(self, site: str) -> Visit | None:
        """Such a site leaves the archive too."""
        if not (self.forgotten.has_contacts and self.forgotten.covers(site)):
            return None
        self.archive.forget(site)
        return forgotten_visit(site, "it was forgotten on request")

    def _archived(self, site: str) -> Visit:
        if (visit := self.archive.visit(site)) is None:
            raise DamagedArchiveError(
                Message("The archive of %(site)s is missing or cut. `enseigne build` makes it again.", site=site)
            )
        return visit

    def is_read(self, visit: Visit) -> bool:
        if not visit.digest:
            self.readings.forget(visit.site)
        return not visit.digest or self.readings.is_fresh(visit)

    def read(self, visit: Visit) -> Visit:
        if not self.is_read(visit):
            try:
                self.readings.make(visit)
            except DamagedArchiveError as error:
                if self.since is None:
                    raise
                log.warning("%s", error)
                return self.read(self.visit([visit.site])[visit.site])
        return visit


def _process(job: SiteJob, sites: list[tuple[str, Visit | None]]) -> list[Visit]:
    visits = job.visit([site for site, visit in sites if visit is None])
    return [job.read(visit) for visit in [*visits.values(), *(visit for _, visit in sites if visit)]]


def _try_page(job: SiteJob, site: str, number: int) -> bool:
    job.readings.read(job.archive.pages(site)[number : number + 1])
    return True


def _read_without(job: SiteJob, visit: Visit, fatal: frozenset[int]) -> bool:
    job.readings.make(visit, fatal)
    return True


@dataclass
class Sites:
    """The sites handled so far in a build. A reading is loaded when asked for, so that memory stays flat."""

    job: SiteJob
    visits: dict[str, Visit] = field(default_factory=dict)

    def __getitem__(self, site: str) -> tuple[Visit, SiteReading | None]:
        visit = self.visits[site]
        stored = self.job.readings.get(site) if visit.digest else None
        return visit, stored.reading if stored else None

    def version(self, site: str) -> str:
        return str(self.job.readings.cache(self.visits[site].digest).key)

    def read(self, wanted: Iterable[str]) -> "Sites":
        wanted = list(dict.fromkeys(wanted))
        sites = [site for site in wanted if site not in self.visits]
        here = list(filter(self._is_visited_here, sites))
        with progress("Visiting sites", len(here)) as advance:
            visited = self.job.visit(here, advance)
        self.visits.update((site, visit) for site, visit in visited.items() if self.job.is_read(visit))
        due = [(site, visited.get(site)) for site in sites if site not in self.visits]
        with progress("Reading sites", len(due)) as advance:
            for batch in self._run(_tasks(due, self.job.settings.jobs)):
                self.visits.update((visit.site, visit) for visit in batch)
                advance(len(batch))
        return Sites(self.job, {site: self.visits[site] for site in wanted})

    @asynccontextmanager
    async def visiting(self) -> AsyncIterator["SiteVisitor"]:
        job = self.job
        async with AsyncExitStack() as stack:
            crawler = Crawler(job.archive, job.settings, job.since, forbidden=job.forgotten.domains, scrub=job.scrub)
            yield SiteVisitor(self, await stack.enter_async_context(crawler), Workers(job.settings, stack))

    def _is_visited_here(self, site: str) -> bool:
        if self.job.since is None:
            return True
        if self.job.settings.scheduler:
            return is_local(site)  # a cluster's workers crawl, but may not see this machine's files
        # One event loop crawls best. Copying files for the first time is work for the processes.
        return not is_local(site) or self.job.archive.visit(site) is not None

    def _run(self, tasks: list[list[tuple[str, Visit | None]]]) -> Iterator[list[Visit]]:
        for task, visits in run_tasks(partial(_process, self.job), tasks, self.job.settings):
            if visits is not None:
                yield visits
            elif len(task) > 1:
                yield from self._run([task[: len(task) // 2]])
                yield from self._run([task[len(task) // 2 :]])
            else:
                yield [self.read_around_fatal_pages(*task[0])]

    def read_around_fatal_pages(self, site: str, visit: Visit | None) -> Visit:
        job, visit = self.job, visit or self.job.visit([site])[site]
        pages = job.archive.pages(site)
        tried = run_tasks(partial(_try_page, job, site), range(len(pages)), job.settings)
        fatal = frozenset(number for number, survived in tried if not survived)
        if not dict(run_tasks(partial(_read_without, job, visit), [fatal], job.settings))[fatal]:
            job.readings.make(visit, fatal := frozenset(range(len(pages))))
        for number in sorted(fatal):
            log.warning("A worker died reading %s. That page is skipped.", pages[number].url)
        return visit


@dataclass(frozen=True)
class SiteVisitor:
    """Sites one by one, as a search comes to them. This process alone fetches, so that it can pace every server."""

    sites: Sites
    crawler: Crawler
    workers: Workers
    turns: KeyedLocks = field(default_factory=KeyedLocks)

    def archived(self, site: str) -> Visit | None:
        return self.sites.job.archive.visit(site)

    def is_at_hand(self, site: str) -> bool:
        visit = self.archived(site)
        return visit is not None and visit.digest is not None and visit.checked >= (self.sites.job.since or "")

    async def preview(self, site: str, pages: int, earlier: Preview | None) -> tuple[Preview, SiteReading | None]:
        job = self.sites.job
        if forgotten := job.if_forgotten(site):
            return Preview(forgotten, [], answered=False), None
        preview = await self.crawler.preview(site, pages, earlier)
        if not preview.captures:
            return preview, None
        reading = await self.workers.run(job.readings.glance, [capture.page for capture in preview.captures])
        return preview, reading or SiteReading()

    async def read(self, site: str, earlier: Preview | None) -> tuple[Visit, SiteReading | None]:
        job, visits = self.sites.job, self.sites.visits
        async with self.turns[site_key(site)]:
            # A verdict that is carried over has its archived visit there, which may be of any age.
            if site not in visits or (not is_local(site) and visits[site].checked < (job.since or "")):
                fetched = earlier if earlier and earlier.captures else None
                visit = job.if_forgotten(site) or await self.crawler.visit(site, fetched)
                visits[site] = visit if job.is_read(visit) else await self._read(visit)
        return self.sites[site]

    async def _read(self, visit: Visit) -> Visit:
        read = await self.workers.run(self.sites.job.read, visit)
        return read or await asyncio.to_thread(self.sites.read_around_fatal_pages, visit.site, visit)

    def discard(self, sites: Collection[str]) -> None:
        keys = set(map(site_key, sites))
        for site in sites:
            self.sites.job.archive.forget(site)
        for spelling in [site for site in self.sites.visits if site_key(site) in keys]:
            del self.sites.visits[spelling]


def _tasks(sites: list[tuple[str, Visit | None]], jobs: int) -> list[list[tuple[str, Visit | None]]]:
    by_domain = defaultdict(list)
    for site, visit in sites:
        # Once visited, a site's reading is free of any duty to its host.
        by_domain[site if visit else domain_of(site)].append((site, visit))
    size = max(FEWEST_PER_TASK, min(SITES_PER_TASK, len(sites) // (2 * jobs)))
    tasks: list[list[tuple[str, Visit | None]]] = []
    for members in by_domain.values():
        if not tasks or len(tasks[-1]) >= size:
            tasks.append([])
        tasks[-1] += members
    return tasks
