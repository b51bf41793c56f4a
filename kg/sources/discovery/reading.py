"""A page reduced to what scoring and the crawl strategies need."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import trafilatura

from extractors.html.document import Document, parse
from extractors.model import Page
from extractors.text.wordlists import data_table
from kg.core.settings import Settings
from kg.core.urls import bare_host
from kg.sources.crawl.links import outline
from kg.sources.discovery.duplicates import fingerprint
from kg.sources.discovery.keywords import Chunker, chunker, language_of
from ontologies.text import WORD, fold

MAX_TEXT = 50_000  # characters of a page that are scored
THIN_TEXT = 400  # below this, as on many home pages, the menus say more than the main text
CONTEXT = 150  # characters on each side of an anchor
LONGEST_LABEL = 200  # of a title or an anchor
ADDRESS_WORDS, SHAPE_WORDS = 20, 3
_EXTENSION = re.compile(r"\.\w{2,5}$")
_LIST_OF_SITES = re.compile(data_table("discovery")["list_of_sites"])
_DEAD_END = re.compile(data_table("discovery")["dead_end"])
_SHARING = re.compile(data_table("discovery")["sharing"])


class Outlink(NamedTuple):
    url: str
    anchor: list[str]  # stems of its text, its host and the end of its path
    context: list[str]  # stems around it
    traits: list[str]  # where it stands and how it is written
    hint: int  # 1 if it promises other sites, -1 if it promises nothing


@dataclass
class PageReading:
    title: str
    language: str
    keywords: dict[str, float]
    labels: dict[str, str]
    concepts: dict[str, float] = field(default_factory=dict)  # IRI -> frequency, commonest first
    fingerprint: list[int] = field(default_factory=list)
    links: list[Outlink] = field(default_factory=list)


@dataclass(frozen=True)
class Reader:
    settings: Settings
    concepts: Callable[[str, str], dict[str, float]]  # from a text and its language

    def read(self, page: Page) -> PageReading:
        """The page's keywords, concepts and links. Raises `UnreadablePageError` past the extractors' limits."""
        document = parse(page)
        text = main_text(page)
        if len(text) < THIN_TEXT:
            text = "\n".join(block.text for block in document.blocks if block.zone != "cookie")
        text = f"{document.meta.get('description', '')}\n{text}"
        reading = self.read_text(text, document.title, document.language)
        reading.links = list(_outlinks(document, self._chunker(reading.language)))
        return reading

    def read_text(self, text: str, title: str = "", declared_language: str = "") -> PageReading:
        text, title = (unicodedata.normalize("NFC", part) for part in (text[:MAX_TEXT], title[:LONGEST_LABEL]))
        language = language_of(text, declared_language)
        found = self._chunker(language).keywords(text, title)
        concepts = self.concepts(f"{title}\n{text}", language)
        return PageReading(title, language, found.weights, found.labels, concepts, fingerprint(text))

    def _chunker(self, language: str) -> Chunker:
        return chunker(language, self.settings.discovery_spacy_models.get(language))


def main_text(page: Page) -> str:
    return trafilatura.extract(page.body, fast=True, favor_recall=True, include_comments=False) or ""


def _outlinks(document: Document, words: Chunker) -> Iterator[Outlink]:
    url = document.page.url
    found = outline(document.page)
    placed = {link.text[:LONGEST_LABEL]: link for link in reversed(document.links)}
    targets = found.links | dict.fromkeys(filter(None, [found.forward, *found.frames]), document.title)
    for target, text in targets.items():
        link = placed.get(text) if text else None
        line = document.blocks[link.block] if link and link.block < len(document.blocks) else None
        context = ""
        if line and line.zone == "main":
            start = max(line.text.find(text), 0)
            before, after = line.text[max(start - CONTEXT, 0) : start], line.text[start + len(text) :][:CONTEXT]
            context = f"{line.heading[:CONTEXT]} {before} {after}"
        external = bare_host(target) != bare_host(url)
        anchor = words.stems(f"{text} {_address_words(target, external)}")
        traits = [f"zone {link.zone if link else ''} {external}", shape_of(text)]
        around = words.stems(context)
        yield Outlink(target, list(dict.fromkeys(anchor)), list(dict.fromkeys(around)), traits, _hint(target, text))


def _hint(url: str, anchor: str) -> int:
    text = fold(anchor)
    return -1 if _DEAD_END.match(text) or _SHARING.search(url) else 1 if _LIST_OF_SITES.match(text) else 0


def _address_words(url: str, external: bool) -> str:
    parts = urlsplit(url)
    name = _EXTENSION.sub("", unquote(parts.path).rstrip("/").rpartition("/")[2])
    host = (parts.hostname or "").removeprefix("www.").rpartition(".")[0] if external else ""
    return " ".join(WORD.findall(f"{host} {name}")[:ADDRESS_WORDS])


def shape_of(anchor: str) -> str:
    """The case of its first words, AAA for "Edgar Allan Poe": pages of one kind are often named alike."""
    initials = (word[0] for word in anchor.split()[:SHAPE_WORDS])
    return "".join("0" if letter.isdigit() else "A" if letter.isupper() else "a" for letter in initials)
