"""A site as distinct lines of text, each weighed by where it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from extractors.document import Document
from extractors.pagetext import flatten

TITLE, DESCRIPTION, KEYWORDS = 8.0, 3.0, 0.5
TAG_WEIGHTS = {"h1": 4.0, "h2": 2.0, "h3": 2.0, "h4": 1.5, "h5": 1.5, "h6": 1.5}
ZONE_WEIGHTS = {"nav": 2.0, "header": 1.3, "form": 0.5, "review": 0.15, "aside": 0.7}
INNER_TITLE, INNER_PAGE, SIDE_PAGE = 0.25, 0.5, 0.12
OPENING, OPENING_LINES = 0.8, 3  # a home page starts by saying who its owner is
SHOWCASE = 0.15  # under a heading such as "Nos clients"

_SIDE_PAGE = re.compile(
    r"\b(?:blog|actualites?|actus?|news|articles?|references?|partenaires?|liens|clients|portfolio|temoignages?|avis"
    r"|recrutement|emplois?|tourisme|alentours|environs|a.visiter|a.voir|region|agenda|recettes?|histoire|historique)\b"
)
LISTED_LENGTH = 45

_UNSEEN = frozenset(("title", "description", "keywords"))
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


@dataclass(slots=True, eq=False)
class Passage:
    text: str
    documents: list[Document]  # each page that shows it, the weightiest first
    weight: float
    headline: bool  # the home page's title, description or main heading
    listed: bool  # a heading, a menu entry or a short item: the way sites list their services
    aside: str = ""  # why nothing in it counts
    displayed: bool = True  # not a title or a meta tag
    offset: int = 0  # where it starts, once a site's passages are joined into one text


def passages(documents: Sequence[Document]) -> list[Passage]:
    """A line that many pages repeat comes once, so that a menu does not outweigh the content."""
    found: dict[str, Passage] = {}
    for document in documents:
        home = document.role == "home"
        for text, weight, tag, aside in _lines(document) if document.role != "legal" else ():
            known = found.get(text)
            if known is None:
                listed = len(text) < LISTED_LENGTH or tag in _TITLES
                found[text] = Passage(
                    text, [document], weight, home and tag in _HEADLINES, listed, aside, tag not in _UNSEEN
                )
            elif not aside:
                if weight > known.weight:
                    known.weight = weight
                if known.documents[-1] is not document:
                    known.documents.append(document)
                known.aside, known.displayed = "", known.displayed or tag not in _UNSEEN
    return list(found.values())


def _lines(document: Document) -> list[tuple[str, float, str, str]]:
    """Text, weight, tag, and why it does not count."""
    home = document.role == "home"
    scale = 1.0 if home else SIDE_PAGE if _SIDE_PAGE.search(_path(document)) else INNER_PAGE
    head_scale, meta = 1.0 if home else scale * INNER_TITLE, document.meta
    title = document.title if " " in document.title else _CAMEL_HUMP.sub(" ", document.title)
    lines = [
        (title, TITLE * head_scale, "title", ""),
        (meta.get("description") or meta.get("og:description", ""), DESCRIPTION * head_scale, "description", ""),
        (meta.get("keywords", ""), KEYWORDS * head_scale, "keywords", ""),
    ]
    opening, heading, showcase = OPENING_LINES if home else 0, "", 1.0
    for block in document.blocks:
        text, zone, tag = block.text, block.zone, block.tag
        if len(text) > 1:
            if block.heading is not heading:
                heading = block.heading
                showcase = SHOWCASE if len(heading) < 60 and _is_showcase(heading) else 1.0
            weight = scale * showcase * ZONE_WEIGHTS.get(zone, 1.0)
            if zone == "main" or zone == "header":
                weight *= TAG_WEIGHTS.get(tag, 1.0)
                if opening and tag != "h1" and len(text) > 25:
                    weight, opening = weight * (1 + OPENING * opening / OPENING_LINES), opening - 1
            lines.append((text, weight, tag, "in a cookie banner" if zone == "cookie" else ""))
    return lines


@lru_cache(maxsize=256)
def _is_showcase(heading: str) -> bool:
    flat = flatten(heading)
    return bool(_SHOWCASE_TITLE.match(flat) or _SHOWCASE_WORDS.search(flat))


def _path(document: Document) -> str:
    return flatten(re.sub(r"^\w+://[^/]*", "", unquote(document.page.name))).replace("_", "-")
