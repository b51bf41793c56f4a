"""Edits a page by what it says, whatever escapes spell it, and leaves every other byte as it is."""

import html
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote_to_bytes

Edit = tuple[int, int, str]  # start, end, replacement
Editor = Callable[[str], Iterable[Edit]]

# The last are the bytes of a page that is not in UTF-8.
_ESCAPE = re.compile(
    r"&(?:amp;)?#?\w{2,8};|%[CcDd][0-9A-Fa-f]%[89ABab][0-9A-Fa-f]|%[Ee]2(?:%[89ABab][0-9A-Fa-f]){2}|%[0-9A-Fa-f]{2}"
    r"|\\u[0-9A-Fa-f]{4}|\\[/nrt]|[\udc80-\udcff]"
)
_ESCAPE_OR_TAG = re.compile(rf'</?[a-zA-Z][^<>]{{0,500}}>|",\s*"(?:given|family)Name":\s*"|{_ESCAPE.pattern}')


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first stands."""
    kept, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= position:
            kept += [text[position:start], replacement]
            position = end
    return "".join([*kept, text[position:]])


def edited_as_read(text: str, editor: Editor, *, across_tags: bool = False) -> str:
    """`editor` sees the text with its escapes resolved and, if `across_tags`, a space for each tag."""
    pattern = _ESCAPE_OR_TAG if across_tags else _ESCAPE
    edits = list(editor(pattern.sub(lambda found: _character(found[0]), text)))
    if not edits:
        return text
    offsets: list[int] = []
    position = 0
    for found in pattern.finditer(text):
        offsets += range(position, found.start() + 1)
        position = found.end()
    offsets += range(position, len(text) + 1)
    return edited(text, ((offsets[start], offsets[end], replacement) for start, end, replacement in edits))


def _character(escape: str) -> str:
    """Always one, which keeps positions easy to map."""
    if escape[0] == "&":
        read = html.unescape(html.unescape(escape))
    elif escape[0] == "%":
        raw = unquote_to_bytes(escape)
        read = raw.decode("utf-8" if len(raw) > 1 else "cp1252", "replace")
    elif escape[0] == "\\":
        read = chr(int(escape[2:], 16)) if escape[1] == "u" else escape[1:].strip("nrt")
    else:
        read = bytes([ord(escape) & 0xFF]).decode("cp1252", "replace") if len(escape) == 1 else " "
    return read if len(read) == 1 else " "
