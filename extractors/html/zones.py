"""Which part of a page an element opens, by its tag or by the names that themes give it."""

import re
from functools import lru_cache
from typing import Literal, cast

from selectolax.lexbor import LexborNode

from extractors.text.wordlists import data_table

Zone = Literal["main", "nav", "header", "footer", "aside", "cookie", "form", "review"]
CHROME = frozenset(("nav", "header", "footer"))
ZONE_TAGS: dict[str, Zone | None] = {
    "nav": "nav",
    "footer": "footer",
    "header": "header",
    "aside": "aside",
    "form": "form",
    **dict.fromkeys(("div", "section", "ul", "dialog", "td", "table", "article")),
}
_FINAL = frozenset(("cookie", "footer", "review"))
_NAMED: dict[Zone, str] = data_table("html")["zones"]
_NAMES = re.compile(
    "(?<![a-z])(?:{})(?![a-z])".format(
        "|".join(f"(?P<{zone}>{'|'.join(names.split()).replace('-', '[-_]?')})" for zone, names in _NAMED.items())
    )
)
# A name cannot match without one of these words, and a set tells that several times faster than the pattern.
_ENDINGS = frozenset(
    form.encode()
    for name in " ".join(_NAMED.values()).split()
    for form in (name.rpartition("-")[2], name.replace("-", ""))
)
_LETTERS_ONLY = bytes(ord(chr(byte).lower()) if bytes([byte]).isalpha() else ord(" ") for byte in range(256))
# "card-footer" is no page footer, nor "has-sidebar" a sidebar.
_MISLEADING = re.compile(
    r"(?<![a-z])(?:card|modal|entry|post|panel|box|item|has|with|without|no|is|sticky|under|after|below)[-_]+\S+"
    r"|(?<!\S)(?!page[-_]footer)\S*(?:policy|page|layout|offset)\S*"
)
_LONGEST_NAMES = 300


@lru_cache(maxsize=16384)
def _named_zone(names: str) -> Zone | None:
    names = names[:_LONGEST_NAMES]
    if _ENDINGS.isdisjoint(names.encode("ascii", "replace").translate(_LETTERS_ONLY).split()):
        return None
    match = _NAMES.search(_MISLEADING.sub("", names.lower()))
    return cast(Zone, match.lastgroup) if match else None


def zone_of(node: LexborNode, tag: str, outer: Zone) -> Zone:
    """The zone of what an element holds, given the zone that it stands in."""
    if outer in _FINAL:
        return outer
    attributes = node.attributes
    names = attributes.get("class")
    if "id" in attributes:
        names = f"{names or ''} {'masthead' if attributes['id'] == 'header' else attributes['id'] or ''}"
    return (names and _named_zone(names)) or ZONE_TAGS[tag] or outer
