"""A reply's bytes into a page that can be kept: decompressed within a bound, and brought under the size cap."""

import io
import re

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError

OVERSIZE = 5  # times the size cap: the most that is read of a page, in the hope that it is mostly not text
GZIP_MAGIC = b"\x1f\x8b"
LONGEST_EMPTY_STREAM = 32  # bytes
UNSUPPORTED = {"compress", "x-compress", "dcb", "dcz", "aes128gcm"}  # other unknown names are mistakes, such as utf-8
_PLAIN = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|\?xml|!--)", re.IGNORECASE)
_CODE = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(style|script)\b(?![^<>]{0,200}ld\+json).*?(?:</\1[^<>]{0,20}>|\Z)", re.IGNORECASE | re.DOTALL
)
_LONG_VALUE = re.compile(rb"""="[^"<]{2000,}+"|='[^'<]{2000,}+'""")  # embedded pictures and drawings
SHORT_CODE = 2000  # bytes; a short script may forward to the real page


class BadEncodingError(ValueError):
    """The body is not what its Content-Encoding says, or that encoding cannot be read."""


def decompressed(body: bytes, encoding: str, most: int) -> bytes:
    """At most one byte past `most`, however far it would expand.

    Servers mislabel gzip, and archivers keep the header of a body that they have decompressed.
    """
    if not encoding or _PLAIN.match(body):
        return body[: most + 1]
    if encoding.lower() in UNSUPPORTED:
        raise BadEncodingError(encoding)
    if body.startswith(GZIP_MAGIC) and "," not in encoding:
        encoding = "gzip"
    try:
        plain = HTTPResponse(io.BytesIO(body), {"content-encoding": encoding}, preload_content=False).read(most + 1)
    except DecodeError:
        raise BadEncodingError(encoding) from None
    if not plain and len(body) > LONGEST_EMPTY_STREAM:
        raise BadEncodingError(encoding)
    return plain


def lightened(page: bytes, cap: int) -> tuple[bytes, bool]:
    """A page past the cap loses its styles, scripts and embedded pictures, then its end. True if it lost its end."""
    if len(page) > cap:
        page = _CODE.sub(lambda code: code[0] if len(code[0]) < SHORT_CODE else b"<script></script>", page)
        page = _LONG_VALUE.sub(b'=""', page)
    if len(page) <= cap:
        return page, False
    # Before a tag, so that no character or phone number is left in half.
    return page[: max(page.rfind(b"<", 0, cap), 0)], True
