"""A site as distinct lines of text, each weighed by where it stands."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args
from urllib.parse import unquote

from msgspec import Struct

from extractors.html.document import Block, Document, Zone
from extractors.html.pagetext import flatten

HEAD_WEIGHTS = {"title": 8.0, "description": 3.0, "keywords": 0.5}
TAG_WEIGHTS = {"h1": 4.0, "h2": 2.0, "h3": 2.0, "h4": 1.5, "h5": 1.5, "h6": 1.5}
ZONE_WEIGHTS = dict.fromkeys(get_args(Zone), 1.0) | {
    "nav": 2.0,
    "header": 1.3,
    "form": 0.5,
    "review": 0.15,
    "aside": 0.7,
}
INNER_TITLE, INNER_PAGE, SIDE_PAGE = 0.25, 0.5, 0.12
OPENING, OPENING_LINES = 0.8, 3  # a home page starts by saying who its owner is
SHOWCASE = 0.15  # under a heading such as "Nos clients"

_SIDE_PAGE = re.compile(
    r"\b(?:blog|actualites?|actus?|news|articles?|references?|partenaires?|liens|clients|portfolio|temoignages?|avis"
    r"|recrutement|emplois?|tourisme|alentours|environs|a.visiter|a.voir|region|agenda|recettes?|histoire|historique)\b"
)
LISTED_LENGTH = 45

_IN_BANNER = "in a cookie banner"
_HEADLINES = frozenset(("title", "description", "h1"))
_TITLES = frozenset(("title", *TAG_WEIGHTS))
_CAMEL_HUMP = re.compile(r"(?<=[a-zé])(?=[A-Z])")
_SHOWCASE_TITLE = re.compile(
    r"\W*(?:nos|mes|les|quelques|parmi nos)?\s*(?:principaux |principales |derniers |dernieres )?"
    r"(?:clients|references|partenaires|fournisseurs|temoignages|avis|actualites|articles|secteurs d.activite)\b"
)
_SHOWCASE_WORDS = re.compile(
    r"ont (?:fait )?confiance|aux alentours|a proximite|dans les environs|liens utiles"
    r"|ce que (?:disent|pensent)|pour qui\b"
)


class Passage(Struct, eq=False, gc=False):
    text: str
    offset: int  # where it starts, once a site's passages are joined into one text, a line each
    documents: list[Document]  # each page that shows it, the weightiest first
    weight: float
    headline: bool  # the home page's title, description or main heading
    listed: bool  # a heading, a menu entry or a short item: the way sites list their services
    aside: str = ""  # why nothing in it counts
    displayed: bool = True  # not a title or a meta tag


def passages(documents: Sequence[Document]) -> list[Passage]:
    """A line that many pages repeat comes once, so that a menu does not outweigh the content."""
    found: dict[str, Passage] = {}
    offset = 0
    for document in documents:
        if document.role == "legal":
            continue
        home = document.role == "home"
        scale = 1.0 if home else SIDE_PAGE if _SIDE_PAGE.search(_path(document)) else INNER_PAGE
        opening, heading, local_scale = OPENING_LINES if home else 0, "", scale
        for block in (*_head(document), *document.blocks):
            text, zone, tag = block.text, block.zone, block.tag
            if len(text) < 2:
                continue
            if block.heading is not heading:
                heading = block.heading
                local_scale = scale * SHOWCASE if len(heading) < 60 and _is_showcase(heading) else scale
            weight, displayed = local_scale * ZONE_WEIGHTS[zone], tag not in HEAD_WEIGHTS
            if not displayed:
                weight *= HEAD_WEIGHTS[tag] * (1.0 if home else INNER_TITLE)
            elif zone == "main" or zone == "header":
                weight *= TAG_WEIGHTS.get(tag, 1.0)
                if opening and tag != "h1" and len(text) > 25:
                    weight, opening = weight * (1 + OPENING * opening / OPENING_LINES), opening - 1
            if text not in found:
                listed, aside = len(text) < LISTED_LENGTH or tag in _TITLES, _IN_BANNER if zone == "cookie" else ""
                found[text] = Passage(
                    text, offset, [document], weight, home and tag in _HEADLINES, listed, aside, displayed
                )
                offset += len(text) + 1
            elif zone != "cookie":
                known = found[text]
                if weight > known.weight:
                    known.weight = weight
                if known.documents[-1] is not document:
                    known.documents.append(document)
                known.aside = ""
                known.displayed |= displayed
    return list(found.values())


def _head(document: Document) -> list[Block]:
    title = document.title if " " in document.title else _CAMEL_HUMP.sub(" ", document.title)
    description = document.meta.get("description") or document.meta.get("og:description", "")
    texts = title, description, document.meta.get("keywords", "")
    return [Block(text, tag, "main", "", -1) for text, tag in zip(texts, HEAD_WEIGHTS, strict=True)]


@lru_cache(maxsize=256)
def _is_showcase(heading: str) -> bool:
    flat = flatten(heading)
    return bool(_SHOWCASE_TITLE.match(flat) or _SHOWCASE_WORDS.search(flat))


def _path(document: Document) -> str:
    return flatten(re.sub(r"^\w+://[^/]*", "", unquote(document.page.name))).replace("_", "-")
