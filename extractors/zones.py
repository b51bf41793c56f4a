"""Which part of a page an element opens, by its tag or by the names that themes give it."""

import re
from functools import lru_cache
from typing import Literal, cast

from selectolax.lexbor import LexborNode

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
_NAMES = re.compile(
    r"(?<![a-z])(?:(?P<cookie>cookies?(?:banner|bar|notice|consent)?|tarteaucitron\w*|cmplz|axeptio|didomi|consent)"
    r"|(?P<footer>footer|colophon|pied)|(?P<nav>nav|navbar|navigation|breadcrumbs?|(?:main|mobile|top|sub)[-_]?menu)"
    r"|(?P<review>testimonials?|temoignages?|reviews?|avis|comments?)|(?P<aside>sidebar)"
    r"|(?P<header>(?:site|main)[-_]header|masthead|top[-_]?bar))(?![a-z])"
)
# "card-footer" is no page footer, nor "has-sidebar" a sidebar.
_MISLEADING = re.compile(
    r"(?<![a-z])(?:card|modal|entry|post|panel|box|item|has|with|without|no|is|sticky|under|after|below)[-_]+\S+"
    r"|(?<!\S)(?!page[-_]footer)\S*(?:policy|page|layout|offset)\S*"
)
_LONGEST_NAMES = 300


_may_name_a_zone = lru_cache(maxsize=16384)(_NAMES.search)  # single classes recur far more than lists of them


@lru_cache(maxsize=16384)
def _named_zone(names: str) -> Zone | None:
    names = names[:_LONGEST_NAMES].lower()
    match = any(map(_may_name_a_zone, names.split())) and _NAMES.search(_MISLEADING.sub("", names))
    return cast(Zone, match.lastgroup) if match else None


def zone_of(node: LexborNode, tag: str, outer: Zone) -> Zone:
    if outer in _FINAL:
        return outer
    attributes = node.attributes
    names = attributes.get("class") or ""
    if identifier := attributes.get("id"):
        names = f"{names} {'masthead' if identifier == 'header' else identifier}"
    return (names and _named_zone(names)) or ZONE_TAGS[tag] or outer
