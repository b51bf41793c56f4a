"""A site as distinct lines of text, each weighed by where it stands."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args
from urllib.parse import unquote

from msgspec import Struct

from extractors.html.blocks import Block, Zone
from extractors.html.document import Document
from extractors.text.patterns import PatternFile
from ontologies.text import flatten

_FILE = PatternFile("concepts/passages")
HEAD_WEIGHTS, TAG_WEIGHTS, _PAGE = (_FILE.table[key] for key in ("head", "headings", "page"))
ZONE_WEIGHTS = dict.fromkeys(get_args(Zone), 1.0) | _FILE.table["zones"]
OPENING_LINES = 3
LISTED_LENGTH, _SENTENCE_LENGTH, _LONGEST_HEADING = 45, 25, 60  # characters

_SIDE_PAGE = _FILE.compile(r"\b<SIDE_PAGES>\b")
_SHOWCASE = _FILE.compile(
    r"^\W*(nos|mes|les|quelques|parmi nos)?\s*(principaux |principales |derniers |dernieres )?<SHOWCASE_TITLES>\b"
    "|<SHOWCASE_WORDS>"
)
_IN_BANNER = "in a cookie banner"
_HEADLINES = frozenset(("title", "description", "h1"))
_TITLES = frozenset(("title", *TAG_WEIGHTS))
_CAMEL_HUMP = re.compile(r"(?<=[a-zé])(?=[A-Z])")


class Passage(Struct, eq=False, gc=False):
    """One distinct line of a site."""

    text: str
    offset: int  # where it starts, once a site's passages are joined into one text, a line each
    documents: list[Document]  # each page that shows it, the weightiest first
    weight: float
    headline: bool  # the home page's title, description or main heading
    listed: bool  # a heading, a menu entry or a short item: the way sites list their services
    aside: str = ""  # why nothing in it counts
    displayed: bool = True  # not a title or a meta tag


def passages(documents: Sequence[Document]) -> list[Passage]:
    """The lines of all pages but the legal ones. A repeated line comes once, so that no menu outweighs the content."""
    found: dict[str, Passage] = {}
    offset = 0
    for document in documents:
        if document.role == "legal":
            continue
        home = document.role == "home"
        scale = 1.0 if home else _PAGE["side" if _SIDE_PAGE.search(_path(document)) else "inner"]
        opening, heading, local_scale = OPENING_LINES if home else 0, "", scale
        for block in (*_head(document), *document.blocks):
            text, zone, tag = block.text, block.zone, block.tag
            if len(text) < 2:
                continue
            if block.heading is not heading:
                heading = block.heading
                local_scale = scale * _PAGE["showcase"] if _is_showcase(heading) else scale
            weight, displayed = local_scale * ZONE_WEIGHTS[zone], tag not in HEAD_WEIGHTS
            if not displayed:
                weight *= HEAD_WEIGHTS[tag] * (1.0 if home else _PAGE["inner_head"])
            elif zone == "main" or zone == "header":
                weight *= TAG_WEIGHTS.get(tag, 1.0)
                if opening and tag != "h1" and len(text) > _SENTENCE_LENGTH:
                    weight, opening = weight * (1 + _PAGE["opening"] * opening / OPENING_LINES), opening - 1
            if text not in found:
                listed, aside = len(text) < LISTED_LENGTH or tag in _TITLES, _IN_BANNER if zone == "cookie" else ""
                found[text] = Passage(
                    text, offset, [document], weight, home and tag in _HEADLINES, listed, aside, displayed
                )
                offset += len(text) + 1
            elif zone != "cookie":
                known = found[text]
                known.weight = max(known.weight, weight)
                if known.documents[-1] is not document:
                    known.documents.append(document)
                known.aside = ""
                known.displayed |= displayed
    return list(found.values())


def _head(document: Document) -> list[Block]:
    title = document.title if " " in document.title else _CAMEL_HUMP.sub(" ", document.title)
    description = document.meta.get("description") or document.meta.get("og:description", "")
    texts = {"title": title, "description": description, "keywords": document.meta.get("keywords", "")}
    return [Block(text, tag, "main", "", -1) for tag, text in texts.items()]


@lru_cache(maxsize=256)
def _is_showcase(heading: str) -> bool:
    return len(heading) < _LONGEST_HEADING and bool(_SHOWCASE.search(flatten(heading)))


def _path(document: Document) -> str:
    return flatten(re.sub(r"^\w+://[^/]*", "", unquote(document.page.name))).replace("_", "-")
