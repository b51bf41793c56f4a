"""What a visit leaves in the archive: the new pages, or good copies that stand in for them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kg.core.clock import instant, timestamp
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import is_local, is_under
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
from kg.sources.crawl.guard import Failure, FetchError, NotAPageError
from kg.sources.crawl.local import read_local, stamp_of
from kg.sources.crawl.spider import SiteCrawl
from kg.sources.crawl.stand_ins import Change, InnerPages, site_change
from ontologies.errors import InputError

STAND_IN = "what it answers no longer looks like the site"
REASONS_KEPT = 5
STATUS_OF: dict[Failure, Status] = {
    "down": "unreachable",
    "absent": "absent",
    "unusable": "unreachable",
    "robots": "robots",
    "refused": "refused",
    "forgotten": "refused",
}


def crawled_visit(site: str, crawl: SiteCrawl) -> Visit:
    reason = "; ".join(filter(None, [crawl.unrendered, *[*crawl.kept.values(), *crawl.skipped][:REASONS_KEPT]]))
    status: Status = "script-only" if crawl.unrendered else "read"
    return Visit(site, crawl.captures[0].page.url, status, None, instant(), timestamp(), reason)


def failed_visit(site: str, error: FetchError) -> Visit:
    if error.kind == "forgotten":
        return forgotten_visit(site, str(error))
    status = "absent" if isinstance(error, NotAPageError) else STATUS_OF[error.kind]
    return Visit(site, site, status, None, instant(), reason=str(error))


@dataclass(frozen=True)
class Keeper:
    archive: Archive
    settings: Settings
    forbidden: frozenset[str]
    scrub: Scrub | None

    def standing(self, site: str, before: Visit | None, since: str | None) -> Visit | None:
        """The visit, if it takes no request: the site is forgotten, on disk, or already visited `since`."""
        if is_under(before.url if before else site, self.forbidden):
            return self.failed(site, None, FetchError("forgotten", "its domain was forgotten on request"))
        if is_local(site):
            return self._read_files(site, before)
        return before if before and since and before.checked >= since and not _was_held_back(before) else None

    def _read_files(self, site: str, before: Visit | None) -> Visit:
        try:
            stamp = f"{stamp_of(Path(site))} {self.settings.local_max_pages} {self.settings.crawl_max_bytes}"
            if before and before.stamp == stamp and before.status == "read" and not before.kept:
                return before
            captures = read_local(Path(site), self.settings)
        except (InputError, OSError) as error:
            return self.failed(site, before, FetchError("down", str(error).rstrip(".")))
        if is_under(captures[0].page.url, self.forbidden):
            return self.failed(site, None, FetchError("forgotten", "its domain was forgotten on request"))
        known = self.known(before)
        return self.settle(site, _against(captures, known), before, known, stamp)

    def settle(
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
        doubted = sorted({*crawl.foreign, *dropped}) if change is Change.SAME_SITE else []
        oldest_check = _oldest_check(before) if before and crawl.brief else None
        visit = replace(
            crawled_visit(site, crawl),
            stamp=stamp,
            kept=kept,
            doubted=doubted,
            detours=crawl.detours,
            oldest_check=oldest_check,
        )
        return self._keep(visit, captures, before, known)

    def may_be_brief(self, before: Visit) -> bool:
        """All its pages were asked for lately, and none was in doubt."""
        due = timestamp(datetime.now(UTC) - timedelta(days=self.settings.crawl_refresh_days))
        return before.status == "read" and not before.kept and not before.doubted and _oldest_check(before) > due

    def _in_grace(self, since: str) -> bool:
        return since > instant(datetime.now(UTC) - timedelta(days=self.settings.crawl_grace_days))

    def known(self, before: Visit | None) -> list[Capture]:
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
            return failed_visit(site, error)
        if before and before.digest and error.kind != "robots":
            # Our own guards say nothing of the site: they neither start the grace nor end it.
            down_since = before.down_since or (None if error.kind == "refused" else now)
            if error.kind == "refused" or self._in_grace(down_since or now):
                stale = replace(before, status="stale", checked=now, reason=reason, down_since=down_since)
                return self.archive.save(stale)
        return self.archive.save(failed_visit(site, error), [])


def _against(captures: list[Capture], known: list[Capture]) -> SiteCrawl:
    """A local site's files, of which each changed one is judged as a fetched page is."""
    crawl, earlier = SiteCrawl(captures[:1]), {capture.page.name: capture for capture in known[1:]}
    pages = InnerPages(captures[0].page, known[0].page if known else None)
    for capture in captures[1:]:
        old = earlier.get(capture.page.name)
        crawl.captures += filter(None, [crawl.chosen(capture, old, pages, doubted=False) if old else capture])
    return crawl


def _was_held_back(visit: Visit) -> bool:
    """Our own guards stopped it, and the options may have changed since."""
    return visit.status == "refused" or (visit.status == "stale" and not visit.down_since)


def _oldest_check(visit: Visit) -> str:
    return visit.oldest_check or visit.last_read or ""
