"""Removal on request, in what discovery keeps outside the archive."""

from collections.abc import Collection
from dataclasses import replace

from extractors.html.document import decode
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import SOMEBODY, Forgotten
from kg.sources.crawl import Archive
from kg.sources.discovery.alerts import write_feed
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.leads import read_leads, write_leads
from kg.sources.discovery.reading import Reader
from kg.sources.discovery.session import FEED_FILE, Session, names_in
from kg.sources.discovery.visiting import archived, archived_as


def forget_discovered(workspace: Workspace, settings: Settings, sites: Collection[str] = ()) -> None:
    """Applies the workspace's forgotten list. `sites` are the `site_key`s of forgotten firms' websites."""
    forgotten = Forgotten.of(workspace)
    with workspace.deciding():
        leads = read_leads(workspace)
        theirs = {*sites, *(site_key(site) for siren, site, _ in leads if site and siren in forgotten.sirens)}
        removal = _Removal(forgotten, theirs, Archive(Storage.of(workspace, settings)))
        write_leads(workspace, [row for row in leads if not removal.covers(row[1] or "")])
    for name in names_in(workspace):
        with Session(workspace, settings, name) as session:
            removal.clean(session)


class _Removal:
    def __init__(self, forgotten: Forgotten, sites: Collection[str], archive: Archive) -> None:
        self.forgotten, self.sites, self.archive = forgotten, tuple(f"{site}/" for site in sites), archive

    def covers(self, url: str) -> bool:
        return self.forgotten.covers(url) or f"{site_key(url)}/".startswith(self.sites)

    def clean(self, session: Session) -> None:
        crawl_log = session.crawl_log
        for url in [entry.url for entry in crawl_log.entries()]:
            if not (entry := crawl_log.entry(url)):
                continue
            if self.covers(url) or self.covers(entry.example or ""):
                crawl_log.delete(url)
                self.archive.forget(archived_as(url))
            elif (cleaned := self._cleaned(self._read_again(entry, session.settings))) != entry:
                crawl_log.record(cleaned)
        for site, alert in crawl_log.alerts().items():
            kept = alert | {"title": self.forgotten.clean(alert["title"])}
            crawl_log.replace_alert(site, None if self.covers(alert["url"]) else kept)
        crawl_log.put("search", None)
        crawl_log.put("companies", None)
        session.update(examples=[example for example in session.profile.examples if not self.covers(example)])
        crawl_log.compact()
        if (session.folder / FEED_FILE).exists():
            write_feed(session)

    def _read_again(self, entry: LogEntry, settings: Settings) -> LogEntry:
        """Keywords are stems, in which no name can be told; the archived page has lost it already."""
        capture = archived(self.archive, entry.url) if self.forgotten.names else None
        if not (capture and entry.reading and SOMEBODY in decode(capture.page.body, capture.page.content_type)):
            return entry
        concepts = entry.reading.concepts
        return replace(entry, reading=Reader(settings, lambda text, language: concepts).read(capture.page))

    def _cleaned(self, entry: LogEntry) -> LogEntry:
        reading = entry.reading and replace(
            entry.reading,
            title=self.forgotten.clean(entry.reading.title),
            links=[link for link in entry.reading.links if not self.covers(link.url)],
        )
        parent = None if self.covers(entry.parent or "") else entry.parent
        return replace(entry, reading=reading, parent=parent, reason="" if self.covers(entry.reason) else entry.reason)
