"""One URL fetched, archived and read."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Self

from extractors.html.limits import UnreadablePageError
from extractors.model import Page
from kg.core.clock import timestamp
from kg.core.storage import Storage
from kg.core.urls import is_local, site_key
from kg.curation.privacy.forgotten import Forgotten
from kg.sources.crawl import Archive, DamagedArchiveError, Visit
from kg.sources.crawl.archive import Capture
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import FetchError
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.reading import Reader
from kg.sources.discovery.session import Session
from ontologies.errors import Message


def archived_as(url: str) -> str:
    """The key of a lone page in the archive, which keeps whole sites under their home page's address."""
    return f"{url}{'&' if '?' in url else '?'}discovered"


def archived(archive: Archive, url: str) -> Capture | None:
    with suppress(DamagedArchiveError):
        return next(iter(archive.captures(archived_as(url))), None)
    return None


class Visitor:
    def __init__(self, session: Session) -> None:
        self.forgotten = Forgotten.of(session.workspace)
        self.archive = Archive(Storage.of(session.workspace, session.settings))
        self.forbidden = set(self.forgotten.domains)
        self._workspace = session.workspace
        self._fetcher = Fetcher(session.settings, self.forbidden)
        self.reader = Reader(session.settings, session.linking.frequencies)
        self._reading = ThreadPoolExecutor(1)  # a slow linker must not make other hosts' replies time out

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._reading.shutdown(cancel_futures=True)
        await self._fetcher.__aexit__()

    def reload_forgotten(self) -> None:
        self.forgotten = Forgotten.of(self._workspace)
        self.forbidden.update(self.forgotten.domains)

    async def visit(self, url: str, parent: str | None = None, *, again: bool = False) -> list[LogEntry]:
        """Fetches, archives and reads a URL. Its entry comes last, after a `moved` one if the URL redirected."""
        known = archived(self.archive, url) if again else None
        try:
            reply = await self._fetcher.get(url, known)
        except FetchError as error:
            answered = error.answered or error.kind == "unusable"
            return [LogEntry(url, error.kind, parent, reason=error.reason, answered=answered)]
        if self.forgotten.covers(reply.url):
            return [LogEntry(url, "forgotten", parent, reason=Message("it was forgotten on request"))]
        if known and reply.status == 304:
            capture = known
        else:
            page = Page(reply.url, reply.url, reply.body, timestamp(), reply.content_type)
            capture = Capture(page, reply.headers.get("etag"), reply.headers.get("last-modified"))
        entry = await self.read(capture, parent)
        moved = site_key(reply.url) != site_key(url)
        return [LogEntry(url, "moved", parent, reason=reply.url), entry] if moved else [entry]

    async def read(self, capture: Capture, parent: str | None = None) -> LogEntry:
        return await asyncio.get_running_loop().run_in_executor(self._reading, self._read, capture, parent)

    def _read(self, capture: Capture, parent: str | None) -> LogEntry:
        """Every page passes here, so this is where it loses what is forgotten."""
        page = capture.page
        page = replace(page, body=self.forgotten.scrub(page.body, page.url, page.content_type))
        entry = LogEntry(page.url, "read", parent)
        try:
            entry.reading = self.reader.read(page)
        except UnreadablePageError as error:
            return replace(entry, status="unusable", reason=error.message)
        if not is_local(page.url):
            visit = Visit(archived_as(page.url), page.url, "read", None, page.fetched, page.fetched)
            self.archive.save(visit, [replace(capture, page=page)])
        return entry
