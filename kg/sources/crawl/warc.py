"""Standard WARC, in and out."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO
from urllib.parse import quote, unquote

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParserException
from warcio.warcwriter import WARCWriter

from extractors.model import Page

NAME_FIELD = "Enseigne-Page-Name"
HTML_TYPES = ("text/html", "application/xhtml+xml")


class WarcError(ValueError):
    """The file is cut, or is no WARC."""


@dataclass(frozen=True, slots=True)
class Capture:
    """A page, with what lets the next visit ask whether it has changed."""

    page: Page
    etag: str | None = None
    modified: str | None = None


def write_warc(captures: Iterable[Capture]) -> bytes:
    return b"".join(map(_member, captures))


def _member(capture: Capture) -> bytes:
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
    body = record.content_stream().read(None if max_bytes is None else max_bytes + 1)
    while record.raw_stream.read(65536):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise WarcError("it is cut or corrupt")
    name = unquote(fields.get_header(NAME_FIELD) or "") or url
    page = Page(url, name, body, (fields.get_header("WARC-Date") or "")[:19] + "Z", content_type)
    return Capture(page, http and http.get_header("ETag"), http and http.get_header("Last-Modified"))
