"""One walk of the DOM that yields a page's lines of text and its links, each with where it stands."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, cast, get_args
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from extractors.html.limits import MAX_DEPTH, too_deep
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


class Block(Struct, gc=False):
    """A line as a browser would show it: block elements, cells and <br> end one."""

    text: str
    tag: str  # the nearest block element: h1, p, li, td, div, option...
    zone: Zone
    heading: str  # the last heading before it in its zone; "" for none
    paragraph: int  # lines parted only by <br> share it
    linked: bool = False  # all its text is inside links


class Link(Struct, gc=False):
    href: str  # as written
    text: str
    zone: Zone
    block: int  # index of the line it is in; for a link without text, of the next line


@dataclass(slots=True)
class Template:
    """The menus, headers and footers met on a site's earlier pages, so that each is walked once.

    Later pages get their lines again, but not their links.
    """

    parts: dict[tuple[Zone, str], list[Block]] = field(default_factory=dict)
    data: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # JSON-LD, by its source
    paragraphs: int = 0


HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCK, _CONTAINER, _BREAK, _ANCHOR, _SKIPPED = range(5)  # any other element is inline
_TAGS = {
    _BLOCK: data_table("html")["line_ending"],
    _CONTAINER: " ".join(ZONE_TAGS),
    _BREAK: "br",
    _ANCHOR: "a",
    _SKIPPED: data_table("html")["skipped"],
}


def _tag_id(tag: str) -> int:
    parser = LexborHTMLParser("<p>text<!--comment-->")
    node = next((node for node in parser.tags("p")[0].iter(True) if node.tag == tag), None)
    return (node or parser.create_node(tag)).tag_id


# A node's number is read several times faster than its name.
_TREATMENT = {_tag_id(tag): (treatment, tag) for treatment, tags in _TAGS.items() for tag in tags.split()}
_TEXT_NODE = _tag_id("-text")
_NO_HEADINGS: dict[Zone, str] = dict.fromkeys(get_args(Zone), "")
_GLUED = re.compile(r"[a-zà-ÿ][A-ZÀ-Ý0-9]|\d[A-ZÀ-Ý]")
_MAILBOX = re.compile(r"[\w.+-]+@[\w.-]+\.[a-z]{2,}\s*$")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ue000-\uf8ff\x00-\x08\x0e-\x1b]")
POSTCODE_DIGITS = 5
_LONGEST_MAILBOX = 80
_TEMPLATE_DEPTH = 25  # comparing text at every depth would be quadratic


def _needs_space(left: str, right: str) -> bool:
    """Styling often parts two inline elements that the markup does not: "Hugo" and "38000", but not "B" and "ar"."""
    last, first = left[-1], right[0]
    if ("@" in left and _MAILBOX.search(left[-_LONGEST_MAILBOX:])) or (
        "@" in right and len(left) > 2 and _MAILBOX.match(right)
    ):
        return True
    if last.isdigit() and first.isdigit():
        return any(
            len(end) == POSTCODE_DIGITS and end.isdigit() for end in (left[-POSTCODE_DIGITS:], right[:POSTCODE_DIGITS])
        )
    if last.isdigit() and first.islower():
        return not right.startswith(("er", "e ", "ème", "eme", "h")) and right != "e"
    return bool(_GLUED.match(last + first)) or (left[-2:].rjust(2).isalpha() and first.isupper())


class Walker:
    """Reads one page's body into `blocks` and `links`."""

    def __init__(self, template: Template) -> None:
        self.blocks: list[Block] = []
        self.links: list[Link] = []
        self._template = template
        self._parts: list[str] = []
        self._unlinked = False
        self._paragraph = template.paragraphs
        self._headings = _NO_HEADINGS.copy()

    def read(self, body: LexborNode) -> None:
        self._walk(body.first_child, "body", "main", 0, False)
        self._end_line("body", "main")
        self._template.paragraphs = self._paragraph + 1
        self._promote_wrappers()

    def _walk(self, node: LexborNode | None, block: str, zone: Zone, depth: int, linked: bool) -> None:
        """A node and its next siblings. Following them is quicker than the parser's iterators."""
        if depth > MAX_DEPTH:
            raise too_deep()
        parts = self._parts
        while node is not None:
            if node.is_empty_text_node:  # indentation, which is nearly half the nodes
                if parts:
                    parts.append(" ")
            elif (number := node.tag_id) == _TEXT_NODE:
                text = node.text_content or " "
                if parts and text[0].isalnum() and parts[-1][-1].isalnum() and _needs_space(parts[-1], text):
                    parts.append(" ")
                parts.append(text)
                if not (linked or text.isspace()):
                    self._unlinked = True
            elif number not in _TREATMENT:
                if (child := node.first_child) is not None:
                    self._walk(child, block, zone, depth + 1, linked)
            else:
                treatment, tag = _TREATMENT[number]
                if treatment <= _CONTAINER:
                    if parts:
                        self._end_line(block, zone)
                    self._paragraph += 1
                    if (child := node.first_child) is not None:
                        inner = zone if treatment == _BLOCK else zone_of(node, tag, zone)
                        if block in HEADINGS:
                            tag = block
                        if inner != zone and inner in CHROME and depth < _TEMPLATE_DEPTH:
                            self._template_part(node, tag, inner, depth, linked)
                        else:
                            self._walk(child, tag, inner, depth + 1, linked)
                            if parts:
                                self._end_line(tag, inner)
                        self._paragraph += 1
                elif treatment == _ANCHOR:
                    self._anchor(node, block, zone, depth)
                elif treatment == _BREAK and parts:
                    self._end_line(block, zone)
            node = node.next

    def _template_part(self, node: LexborNode, tag: str, zone: Zone, depth: int, linked: bool) -> None:
        key, line = (zone, node.text()), len(self.blocks)
        if known := self._template.parts.get(key):
            self.blocks += known
            return
        self._walk(node.first_child, tag, zone, depth + 1, linked)
        self._end_line(tag, zone)
        self._template.parts[key] = self.blocks[line:]

    def _anchor(self, node: LexborNode, block: str, zone: Zone, depth: int) -> None:
        attributes, parts = node.attributes, self._parts
        href = attributes.get("href")
        if parts and parts[-1][-1].isalnum():
            parts.append(" ")
        line, start = len(self.blocks), len(parts)
        self._walk(node.first_child, block, zone, depth + 2, href is not None)  # two frames of the stack
        if href:
            text = self.blocks[line].text if len(self.blocks) > line else " ".join("".join(parts[start:]).split())
            self.links.append(Link(href.strip(), text or attributes.get("title") or "", zone, line))

    def _end_line(self, tag: str, zone: Zone) -> None:
        parts = self._parts
        text = "".join(parts).strip()
        parts.clear()
        if not text.isprintable() or "  " in text:
            text = " ".join(text.split())
            if not text.isprintable():
                text = " ".join(_INVISIBLE.sub("", text).split())
        if text:
            if not text.isascii():
                text = normalize("NFC", text)
            self.blocks.append(Block(text, tag, zone, self._headings[zone], self._paragraph, not self._unlinked))
            if tag in HEADINGS:
                self._headings[zone] = text
        self._unlinked = False

    def _promote_wrappers(self) -> None:
        """Some builders wrap a whole page in a <form> or a "sidebar" element: what it holds is the main text."""
        if not any(block.zone == "main" for block in self.blocks):
            self.blocks = [replace(b, zone="main") if b.zone in ("form", "aside") else b for b in self.blocks]
