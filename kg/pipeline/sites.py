"""Crawls and reads sites, shared out by domain so that one worker alone visits a host."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from extractors.model import SiteReading
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.urls import domain_of, is_local
from kg.curation.privacy.forgotten import Forgotten
from kg.pipeline.readings import Readings
from kg.pipeline.workers import run_tasks
from kg.sources.crawl import Archive, DamagedArchiveError, Visit, visit_sites
from kg.sources.crawl.archive import forgotten_visit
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
        scrub = self.forgotten.scrub_page if self.forgotten.has_contacts else None
        covered = set(filter(self.forgotten.covers, sites)) if scrub else set()
        for site in covered:
            self.archive.forget(site)
        advance(len(covered))
        due, forbidden = [site for site in sites if site not in covered], self.forgotten.domains
        return {site: forgotten_visit(site, "it was forgotten on request") for site in covered} | visit_sites(
            due, self.archive, self.settings, self.since, forbidden=forbidden, scrub=scrub, advance=advance
        )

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
                yield [self._read_around_fatal_pages(*task[0])]

    def _read_around_fatal_pages(self, site: str, visit: Visit | None) -> Visit:
        job, visit = self.job, visit or self.job.visit([site])[site]
        pages = job.archive.pages(site)
        tried = run_tasks(partial(_try_page, job, site), range(len(pages)), job.settings)
        fatal = frozenset(number for number, survived in tried if not survived)
        if not dict(run_tasks(partial(_read_without, job, visit), [fatal], job.settings))[fatal]:
            job.readings.make(visit, fatal := frozenset(range(len(pages))))
        for number in sorted(fatal):
            log.warning("A worker died reading %s. That page is skipped.", pages[number].url)
        return visit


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
