"""The archive: for each site, one WARC and one small record of the last visit."""

import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import BinaryIO, Literal
from urllib.parse import quote, unquote

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParserException
from warcio.warcwriter import WARCWriter

from extractors.html.limits import MAX_BYTES
from extractors.model import Page
from kg.core.clock import instant
from kg.core.storage import Storage
from kg.core.urls import is_local, site_key
from kg.sources.crawl.bodies import BadEncodingError, decompressed
from ontologies.errors import EnseigneError

FOLDER = "archive"
DIGEST_LENGTH, CODE_LENGTH, LABEL_LENGTH = 32, 16, 60  # characters; the last two make a file's name
TO_THE_SECOND = len("2026-01-31T12:00:00")
NAME_FIELD = "Enseigne-Page-Name"
HTML_TYPES = ("text/html", "application/xhtml+xml")
Scrub = Callable[[Page], Page | None]  # None for a page that may not be kept at all
Status = Literal[
    "read",
    "script-only",  # fetched, but its text is written by scripts that were not run
    "stale",  # not read this time; the pages of `last_read` are kept
    "unreachable",  # down, too slow, garbled, or it turned the crawler away
    "absent",  # no such name, page or file, or nothing that is a web page
    "robots",
    "refused",  # by our own guards: a private address, --offline, a forgotten domain
]


class WarcError(ValueError):
    """The file is cut, or is no WARC."""


@dataclass(frozen=True, slots=True)
class Capture:
    """A page, with what lets the next visit ask whether it has changed."""

    page: Page
    etag: str | None = None
    modified: str | None = None


class DamagedArchiveError(EnseigneError):
    """A site's WARC is not what its record says. The next visit makes it again."""


@dataclass(frozen=True)
class Visit:
    """How the last visit to a site went."""

    site: str
    url: str  # of the home page, after redirects
    status: Status
    digest: str | None  # changes with the pages; None when there are none
    checked: str
    last_read: str | None = None
    reason: str = ""
    down_since: str | None = None
    stamp: str | None = None  # sizes and dates of a local site's files
    size: int = 0  # of the WARC
    forgotten: bool = False  # it is, or leads to, a domain that was removed on request
    kept: dict[str, str] = field(default_factory=dict)  # inner pages whose earlier copy stands: URL -> since when
    doubted: list[str] = field(default_factory=list)  # inner pages left out as not the site's
    detours: dict[str, str] = field(default_factory=dict)  # links that gave no page of their own: see `SiteCrawl`
    oldest_check: str | None = None  # when its other pages were last asked for, if this visit kept to the key ones

    @property
    def stale_since(self) -> str | None:
        """The day from which the site, or one of its pages, has not answered as itself."""
        return min(filter(None, [self.down_since, *self.kept.values()]), default="").partition("T")[0] or None


def forgotten_visit(site: str, reason: str) -> Visit:
    return Visit(site, site, "refused", None, instant(), reason=reason, forgotten=True)


def digest_of(captures: Sequence[Capture]) -> str:
    digest = hashlib.sha256()
    for capture in captures:
        digest.update(f"{capture.page.url} {len(capture.page.body)}\n".encode())
        digest.update(capture.page.body)
    return digest.hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True)
class Archive:
    storage: Storage

    def visit(self, site: str) -> Visit | None:
        """The last visit; None if there was none, or if its files are damaged."""
        visit = self._record(f"{_stem(site)}.json")
        if visit and visit.digest and self.storage.size(f"{_stem(site)}.warc.gz") != visit.size:
            return None
        return visit and replace(visit, site=site)

    def visits(self) -> Iterator[Visit]:
        records = (self._record(name) for name in self.storage.list(FOLDER) if name.endswith(".json"))
        return filter(None, records)

    def pages(self, site: str) -> list[Page]:
        """Home page first; empty if the site has none."""
        return [capture.page for capture in self.captures(site)]

    def captures(self, site: str) -> list[Capture]:
        content = self.storage.read(name := f"{_stem(site)}.warc.gz")
        if content is None:
            return []
        try:
            return list(read_warc(gzip.GzipFile(fileobj=io.BytesIO(content))))  # type: ignore[arg-type]
        except WarcError as error:
            self.forget(site)
            raise DamagedArchiveError(f"{name}, the archive of {site}, was dropped: {error}. Build again.") from None

    def save(self, visit: Visit, captures: Sequence[Capture] | None = None) -> Visit:
        """Records a visit. `captures` replaces the site's pages; None leaves them as they are."""
        stem = _stem(visit.site)
        if captures:
            content = b"".join(map(_warc_member, captures))
            self.storage.write(f"{stem}.warc.gz", content)
            visit = replace(visit, digest=digest_of(captures), size=len(content))
        elif captures is not None:
            self.storage.delete(f"{stem}.warc.gz")
            visit = replace(visit, digest=None, size=0)
        self.storage.write(f"{stem}.json", json.dumps(vars(visit)).encode())
        return visit

    def forget(self, site: str) -> None:
        for name in (reading_name(site), f"{_stem(site)}.warc.gz", f"{_stem(site)}.json"):
            self.storage.delete(name)

    def _record(self, name: str) -> Visit | None:
        try:
            return Visit(**json.loads(self.storage.read(name) or b""))
        except (ValueError, TypeError):
            return None


def reading_name(site: str) -> str:
    """Where what was read from a site is kept. It quotes the pages, so it is forgotten with them."""
    return f"readings{_stem(site).removeprefix(FOLDER)}.reading"


def _stem(site: str) -> str:
    key = site_key(site)
    code = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:CODE_LENGTH]
    label = re.split(r"[\\/]", key)[-1 if is_local(site) else 0]
    return f"{FOLDER}/{code[:2]}/{code}-{re.sub(r'[^a-z0-9.-]+', '_', label.lower())[:LABEL_LENGTH]}"


def _warc_member(capture: Capture) -> bytes:
    page, output = capture.page, io.BytesIO()
    writer = WARCWriter(output, gzip=False, warc_version="1.1")
    fields = {"WARC-Date": page.fetched}
    if page.name != page.url:
        fields[NAME_FIELD] = quote(page.name)
    # The body is stored decompressed, so only the headers that remain true of it are kept.
    headers = {
        "Content-Type": page.content_type,
        "Content-Length": str(len(page.body)),
        "ETag": capture.etag,
        "Last-Modified": capture.modified,
    }
    http = StatusAndHeaders("200 OK", [(name, value) for name, value in headers.items() if value], protocol="HTTP/1.1")
    from_file = NAME_FIELD in fields
    record = writer.create_warc_record(
        page.url,
        "resource" if from_file else "response",
        payload=io.BytesIO(page.body),
        length=len(page.body),
        warc_content_type=page.content_type if from_file else "",
        warc_headers_dict=fields,
        http_headers=None if from_file else http,
    )
    writer.write_record(record)
    return gzip.compress(output.getvalue(), compresslevel=1, mtime=0)  # warcio's own level is the slowest


def read_warc(stream: BinaryIO, max_bytes: int | None = None) -> Iterator[Capture]:
    """The HTML pages of an uncompressed stream. A body past `max_bytes` is cut one byte later."""
    try:
        for record in ArchiveIterator(_Strict(stream)):
            if capture := _capture(record, max_bytes):
                yield capture
    except (ArchiveLoadFailed, StatusAndHeadersParserException) as error:
        raise WarcError("it is not in the WARC format") from error


class _Strict:
    """warcio takes gzip's EOFError for the end of the file, which would hide a cut."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream, self.tell = stream, stream.tell

    def read(self, size: int = -1) -> bytes:
        try:
            return self.stream.read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise WarcError("it is cut or corrupt") from error


def _capture(record: ArcWarcRecord, max_bytes: int | None) -> Capture | None:
    fields, http = record.rec_headers, record.http_headers
    if record.rec_type not in ("response", "resource") or (http and http.get_statuscode() != "200"):
        return None
    content_type = (http or fields).get_header("Content-Type") or "text/html"
    url = fields.get_header("WARC-Target-URI")
    if not url or not content_type.lower().startswith(HTML_TYPES):
        return None
    chunked = http and "chunked" in (http.get_header("Transfer-Encoding") or "").lower()
    stream = ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream
    body = stream.read(None if max_bytes is None else max_bytes + 1)
    while record.raw_stream.read(io.DEFAULT_BUFFER_SIZE):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise WarcError("it is cut or corrupt")
    if encoding := http and http.get_header("Content-Encoding"):
        try:
            body = decompressed(body, encoding, max_bytes or MAX_BYTES)
        except BadEncodingError:
            raise WarcError(f"{url} is badly compressed ({encoding})") from None
    name = unquote(fields.get_header(NAME_FIELD) or "") or url
    page = Page(url, name, body, (fields.get_header("WARC-Date") or "")[:TO_THE_SECOND] + "Z", content_type)
    return Capture(page, http and http.get_header("ETag"), http and http.get_header("Last-Modified"))
