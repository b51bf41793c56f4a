"""One walk of the DOM that yields a page's lines of text and its links, each with where it stands."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from selectolax.lexbor import LexborNode

from extractors.limits import MAX_DEPTH, too_deep
from extractors.obfuscation import cloudflare_email

Zone = Literal["main", "nav", "header", "footer", "aside", "cookie", "form", "review"]


@dataclass(slots=True)
class Block:
    """A line as a browser would show it: block elements, cells and <br> end one."""

    text: str
    tag: str  # the nearest block element: h1, p, li, td, div, option...
    zone: Zone
    heading: str  # the last heading before it in its zone; "" for none
    paragraph: int  # lines parted only by <br> share it
    linked: bool = False  # all its text is inside links


@dataclass(slots=True)
class Link:
    href: str  # as written
    text: str
    zone: Zone
    block: int  # index of the line it is in; for a link without text, of the next line


HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_SKIPPED = frozenset(
    [
        "script",
        "style",
        "svg",
        "template",
        "noscript",
        "iframe",
        "canvas",
        "video",
        "audio",
        "textarea",
        "head",
        "-comment",
    ]
)
_BLOCK_TAGS = HEADINGS | frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "button",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "label",
        "legend",
        "li",
        "main",
        "marquee",
        "menu",
        "nav",
        "ol",
        "option",
        "p",
        "pre",
        "section",
        "select",
        "summary",
        "table",
        "td",
        "th",
        "tr",
        "ul",
    ]
)
_TAG_ZONES: dict[str, Zone] = {"nav": "nav", "footer": "footer", "header": "header", "aside": "aside", "form": "form"}
_CONTAINERS = frozenset(["div", "section", "ul", "aside", "dialog", "td", "table", "article"])
_ZONE_NAMES = re.compile(
    r"(?<![a-z])(?:(?P<cookie>cookies?(?:banner|bar|notice|consent)?|tarteaucitron\w*|cmplz|axeptio|didomi|consent)"
    r"|(?P<footer>footer|colophon|pied)|(?P<nav>nav|navbar|navigation|breadcrumbs?|(?:main|mobile|top|sub)[-_]?menu)"
    r"|(?P<review>testimonials?|temoignages?|reviews?|avis|comments?)|(?P<aside>sidebar)"
    r"|(?P<header>(?:site|main)[-_]header|masthead|top[-_]?bar))(?![a-z])"
)
_NOT_A_ZONE = re.compile(
    r"(?:card|modal|entry|post|panel|box|item|has|with|no|is)[-_]+\S+|\S*(?:policy|page|layout)\S*"
)
_GLUED = re.compile(r"[a-zà-ÿ][A-ZÀ-Ý0-9]|\d[A-ZÀ-Ý]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ue000-\uf8ff\x00-\x08\x0e-\x1b]")


@lru_cache(maxsize=8192)
def _named_zone(names: str) -> Zone | None:
    match = _ZONE_NAMES.search(_NOT_A_ZONE.sub("", names.lower()))
    return match.lastgroup if match else None  # type: ignore[return-value]


def _needs_space(left: str, right: str) -> bool:
    """Styling often parts two inline elements that the markup does not: "Hugo" and "38000", but not "B" and "ar"."""
    last, first = left[-1], right[0]
    if not (last.isalnum() and first.isalnum()):
        return False
    if last.isdigit() and first.isdigit():
        return left[-5:].rjust(5).isdigit() or right[:5].ljust(5).isdigit()
    if last.isdigit() and first.islower():
        return not right.startswith(("er", "e ", "ème", "eme", "h")) and right != "e"
    return bool(_GLUED.match(last + first)) or (left[-2:].rjust(2).isalpha() and first.isupper())


class Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.links: list[Link] = []
        self._parts: list[str] = []
        self._unlinked = False
        self._paragraph = 0
        self._headings: dict[Zone, str] = {}

    def read(self, body: LexborNode) -> None:
        self._walk(body, "body", "main", 0, False)
        self._end_line("body", "main")
        self._promote_wrappers()

    def _walk(self, parent: LexborNode, block: str, zone: Zone, depth: int, linked: bool) -> None:
        if depth > MAX_DEPTH:
            raise too_deep()
        parts = self._parts
        node = parent.first_child
        while node is not None:
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and not text.isspace():
                    if parts and text[0] != " " and _needs_space(parts[-1], text):
                        parts.append(" ")
                    parts.append(text)
                    if not linked:
                        self._unlinked = True
                elif parts:
                    parts.append(" ")
            elif tag in _BLOCK_TAGS:
                if parts:
                    self._end_line(block, zone)
                self._paragraph += 1
                inner = self._zone(node, tag, zone) if tag in _CONTAINERS or tag in _TAG_ZONES else zone
                self._walk(node, block if block in HEADINGS else tag, inner, depth + 1, linked)
                if parts:
                    self._end_line(block if block in HEADINGS else tag, inner)
                self._paragraph += 1
            elif tag == "br":
                if parts:
                    self._end_line(block, zone)
            elif tag == "a":
                self._anchor(node, block, zone, depth)
            elif tag not in _SKIPPED:
                if tag == "span" and (hidden := node.attrs.get("data-cfemail")):
                    parts.append(f" {cloudflare_email(hidden)} ")
                else:
                    self._walk(node, block, zone, depth + 1, linked)
            node = node.next

    def _anchor(self, node: LexborNode, block: str, zone: Zone, depth: int) -> None:
        attributes, parts = node.attributes, self._parts
        href = attributes.get("href")
        if parts and parts[-1][-1].isalnum():
            parts.append(" ")
        line, start = len(self.blocks), len(parts)
        if hidden := attributes.get("data-cfemail"):
            parts.append(f" {cloudflare_email(hidden)} ")
        else:
            self._walk(node, block, zone, depth + 1, href is not None)
        if href:
            text = self.blocks[line].text if len(self.blocks) > line else " ".join("".join(parts[start:]).split())
            self.links.append(Link(href.strip(), text or attributes.get("title") or "", zone, line))

    @staticmethod
    def _zone(node: LexborNode, tag: str, zone: Zone) -> Zone:
        if zone in ("cookie", "footer", "review"):
            return zone
        attributes = node.attributes
        names = attributes.get("class") or ""
        if identifier := attributes.get("id"):
            names = f"{names} {'masthead' if identifier == 'header' else identifier}"
        return (_named_zone(names) if names else None) or _TAG_ZONES.get(tag, zone)

    def _end_line(self, tag: str, zone: Zone) -> None:
        text = " ".join("".join(self._parts).split())
        if not text.isprintable():
            text = " ".join(_INVISIBLE.sub("", text).split())
        if text:
            heading = self._headings.get(zone, "")
            self.blocks.append(Block(text, tag, zone, heading, self._paragraph, not self._unlinked))
            if tag in HEADINGS:
                self._headings[zone] = text
        self._parts.clear()
        self._unlinked = False

    def _promote_wrappers(self) -> None:
        """Some builders wrap a whole page in a <form> or a "sidebar" element: what it holds is the main text."""
        if any(block.zone == "main" for block in self.blocks):
            return
        for block in self.blocks:
            if block.zone in ("form", "aside"):
                block.zone = "main"
