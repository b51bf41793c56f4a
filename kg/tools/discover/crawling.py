"""The focused crawl: take the best link, read its page, learn from it, until a budget ends."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import replace

from kg.core.progress import log, progress
from kg.core.urls import bare_host, is_local, is_under
from kg.sources.discovery.alerts import Alerts
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.scoring import Scorer
from kg.sources.discovery.session import Session
from kg.sources.discovery.visiting import Visitor
from kg.tools.discover.frontier import Frontier
from ontologies.errors import InputError

POLL_SECONDS = 0.25  # how soon a request to stop is seen
Visits = asyncio.Task[list[LogEntry]]


class FocusedCrawl:
    def __init__(self, session: Session, visitor: Visitor, max_seconds: float | None = None) -> None:
        self.session, self.crawl_log, self.visitor = session, session.crawl_log, visitor
        self._deadline = time.monotonic() + (math.inf if max_seconds is None else max_seconds)
        self._began = time.time()
        self._alerts: Alerts | None = None
        self._load()

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._deadline or self.crawl_log.get("stop", False)

    async def run(self, max_pages: int) -> None:
        """Crawls up to `max_pages`. A run that was killed is finished by the next one with the same budget."""
        last = self.crawl_log.get("run", {})
        if last.get("budget") != max_pages or last.get("ended"):
            last = {"budget": max_pages, "since": time.time()}
        self.crawl_log.put("run", last)
        spent, active = self.crawl_log.spent(last["since"]), dict[Visits, str]()
        with progress("Discovering", max_pages) as advance:
            advance(spent)
            try:
                while not self.is_over:
                    self._follow_edits(active)
                    self._launch(active, max_pages - spent)
                    if not active:
                        break
                    done, _ = await asyncio.wait(active, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                    for visits in [visits for visits in active if visits in done]:
                        del active[visits]
                        self._keep(visits.result())
                        advance(cost := int(visits.result()[-1].answered))
                        spent += cost
                        self.crawl_log.put("progress", {"spent": spent, "waiting": self.frontier.waiting})
            finally:
                for visits in active:
                    visits.cancel()
                await asyncio.gather(*active, return_exceptions=True)
        self.crawl_log.put("progress", {"spent": spent, "waiting": self.frontier.waiting + len(active)})
        self.crawl_log.put("run", last | {"ended": True})

    async def monitor(self, max_pages: int, after_round: Callable[[], object]) -> None:
        """Rounds without end: look again at the pages most likely to gain a good link, then crawl."""
        self._alerts = Alerts(self.session)
        while not self.is_over:
            for entry, _ in list(self.crawl_log.pages()):
                self._alert(entry)
            self._alerts.send()
            await self._revisit(max_pages)
            await self.run(max_pages)
            after_round()
            wake = time.monotonic() + self.session.settings.discovery_revisit
            while time.monotonic() < wake and not self.is_over:
                await asyncio.sleep(min(POLL_SECONDS, wake - time.monotonic()))

    def _load(self) -> None:
        self._revision = self.session.revision
        self.visitor.reload_forgotten()
        scorer = Scorer(self.session.profile, self.session.linking.known)
        threshold = scorer.threshold(self.session.examples())
        self.frontier = Frontier(scorer, threshold, self.session.settings, self.visitor.forbidden)
        self.frontier.replay(self.crawl_log.entries(links=True), self._began)

    def _follow_edits(self, active: dict[Visits, str]) -> None:
        if self.session.revision == self._revision:
            return
        try:
            self.session.linking.known.update(self.crawl_log.concepts())
            self.session.update()
            self._load()
        except InputError as error:
            self._revision = self.session.revision
            log.warning("%s The crawl goes on with the profile as it was.", error)
        for url in active.values():
            self.frontier.add(LogEntry(url, "fetching"))

    def _launch(self, active: dict[Visits, str], budget: int) -> None:
        # The paper's crawler reads each page before it picks the next.
        hosts = 1 if self.frontier.strategy == "dowser" else self.session.settings.discovery_hosts
        while len(active) < min(hosts, budget) and (link := self.frontier.take(set(map(bare_host, active.values())))):
            active[asyncio.create_task(self.visitor.visit(*link))] = link[0]

    def _keep(self, entries: list[LogEntry]) -> None:
        self.session.save_concepts()
        for entry in entries:
            if is_under(entry.url, self.visitor.forbidden) or entry.status == "forgotten":
                continue
            if (earlier := self.crawl_log.entry(entry.url)) and earlier.reading:  # reached again through a redirect
                continue
            if entry.reading and (original := self.frontier.duplicates.original_of(entry.reading.fingerprint)):
                entry = replace(entry, status="duplicate", reason=original)
            self.crawl_log.record(entry)
            self.frontier.add(entry)
            if self._alerts and self._alert(entry):
                self._alerts.send()

    def _alert(self, entry: LogEntry) -> bool:
        if not self._alerts or not entry.reading or entry.status != "read" or entry.mark is False:
            return False
        score = self.frontier.scorer.score(entry.reading)
        return score.value >= self.frontier.threshold and self._alerts.record(entry, entry.reading, score)

    async def _revisit(self, max_pages: int) -> None:
        """Examples, relevant pages and the pages that led to them; those seen longest ago first."""
        score, threshold = self.frontier.scorer.score, self.frontier.threshold
        pages = [(replace(entry, reading=None), score(reading).value) for entry, reading in self.crawl_log.pages()]
        good = [entry for entry, value in pages if entry.example or entry.mark or value >= threshold]
        wanted = {url for entry in good for url in (entry.url, entry.parent)}
        self._began = time.time()
        due = [
            entry
            for entry, _ in pages
            if entry.url in wanted and not is_local(entry.url) and entry.mark is not False
            if entry.checked <= self._began - self.session.settings.discovery_revisit
        ]
        for entry in sorted(due, key=lambda entry: entry.checked)[:max_pages]:
            if self.is_over:
                return
            outcomes = await self.visitor.visit(entry.url, entry.parent, again=True)
            self.session.save_concepts()
            if outcomes[0].reading:
                self.crawl_log.record(outcomes[0])
            else:  # what it said before still stands
                self.crawl_log.touch(entry.url)
        self._load()
