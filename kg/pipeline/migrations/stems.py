"""Keys the pages of discovery's crawls by today's stems. Format 1 kept Snowball's."""

import sqlite3
from dataclasses import replace

from extractors.html.limits import UnreadablePageError
from extractors.model import Page
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.sources.crawl import Archive
from kg.sources.discovery.keywords import keys_of
from kg.sources.discovery.reading import PageReading, Reader
from kg.sources.discovery.session import Session, names_in
from kg.sources.discovery.visiting import archived
from ontologies.errors import InputError


def restem_crawls(workspace: Workspace, settings: Settings) -> None:
    archive = Archive(Storage.of(workspace, settings))
    reader = Reader(settings, concepts=lambda text, language: {})
    for name in names_in(workspace):
        try:
            with Session(workspace, settings, name) as session:
                for entry in list(session.crawl_log.entries(links=True)):
                    if old := entry.reading:
                        capture = archived(archive, entry.url)
                        new = _read_again(old, reader, capture.page) if capture else _from_labels(old)
                        session.crawl_log.record(replace(entry, reading=new))
        except (InputError, sqlite3.DatabaseError) as error:  # one damaged crawl must not keep the workspace shut
            log.warning("The profile %s could not be upgraded. Crawl it again with --fresh. %s", name, error)


def _read_again(old: PageReading, reader: Reader, page: Page) -> PageReading:
    """What a removal took out of the title and the links stays out."""
    try:
        new = reader.read(page)
    except UnreadablePageError:
        return _from_labels(old)
    linked = {link.url for link in old.links}
    links = [link for link in new.links if link.url in linked]
    return replace(new, title=old.title, concepts=old.concepts, links=links)


def _from_labels(reading: PageReading) -> PageReading:
    """For a page that cannot be read again. Its heaviest keywords, from which a profile is made, have their words."""
    keys = {key: next(iter(keys_of(label, reading.language)), key) for key, label in reading.labels.items()}
    return replace(
        reading,
        keywords={keys.get(key, key): weight for key, weight in reading.keywords.items()},
        labels={keys[key]: label for key, label in reading.labels.items()},
    )
