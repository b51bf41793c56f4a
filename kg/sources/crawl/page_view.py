"""What a page shows, in the form in which two copies of it are compared."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from extractors.html.blocks import HEADINGS, Block
from extractors.html.document import Document
from extractors.html.zones import CHROME
from extractors.model import Page, SiteReading
from extractors.site import parse_pages, read_contacts
from extractors.text.morphology import stem
from kg.sources.crawl.notices import Notice, is_topical, notice_of, plain_words
from ontologies.text import words

Detail = tuple[str, str]  # a kind and a value
Lines = dict[str, Block]  # by their text

KEPT_SHARE = 0.5  # of its wording, for a page to be the same page
SHRUNK_SHARE = 0.4  # of its words or details, under which a page or a site has lost its substance
FEW_WORDS, SHORT_PAGE = 4, 40  # words
SCANT_WORDING = 20  # pairs of words
TOPIC_WORDS = 2  # in common, for two texts to be on one subject
SUBJECT_WORDS = 40
SHORTEST_TOPIC = 6  # letters
_CLOSED = re.compile(rb"</(?:html|body)", re.IGNORECASE)


class PageView:
    """A page's lines, parsed when first needed."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def document(self) -> Document:
        """Empty for a page that cannot be parsed. It is parsed as a home page, so that its path says nothing."""
        return next(iter(parse_pages([self.page])[0]), Document(self.page, "home", "", {}, [], [], [], ""))

    @cached_property
    def lines(self) -> Lines:
        return {block.text: block for block in self.document.blocks if block.zone != "cookie"}

    @property
    def is_closed(self) -> bool:
        """A page that dies while it is being written has no closing tag."""
        return bool(_CLOSED.search(self.page.body))

    def content(self, frame: Collection[str]) -> Lines:
        """Its lines, less those of the `frame`, another page of the site; without one, less its header and footer."""
        if frame:
            return {text: block for text, block in self.lines.items() if text not in frame and block.zone != "nav"}
        return {text: block for text, block in self.lines.items() if block.zone not in CHROME}

    def details(self, lines: Lines) -> set[Detail]:
        """The contact details that these of its lines give as the site's own."""
        return details_of(read_contacts([replace(self.document, blocks=list(lines.values()), links=[], items=[])]))

    def retains(self, old: "PageView", frame: Lines) -> bool:
        """The frame does not count: a notice may be shown inside it."""
        wording = word_pairs(old.content(frame)) or word_pairs(old.lines)
        if not wording:  # a frameset or a picture: only its title can be compared
            return bool(old.document.title) and old.document.title == self.document.title
        # A notice may well have the few words of a page that had little but a name or a heading.
        added = word_pairs(self.content(frame)) - word_pairs(old.lines) if len(wording) < SCANT_WORDING else ()
        return len(wording & word_pairs(self.lines)) >= KEPT_SHARE * (len(wording) + len(added))

    def is_cut(self, old: "PageView") -> bool:
        """It stops short of the good copy's last line, with little or nothing new."""
        if self.is_closed or not old.is_closed or not old.lines or next(reversed(old.lines)) in self.lines:
            return False
        added = [line for line in self.lines if line not in old.lines]
        return len(self.lines) - len(added) > 0 and (
            word_count(added) < FEW_WORDS or notice_of("\n".join(added)) is not None
        )

    def notice_in(self, lines: list[str], known_title: str = "") -> Notice | None:
        title = self.document.title
        return notice_of("\n".join(lines if title == known_title else [title, *lines]))


def reading_of(views: Sequence[PageView]) -> SiteReading:
    return read_contacts(parse_pages([view.page for view in views])[0])


def details_of(reading: SiteReading) -> set[Detail]:
    contacts = ((kind, each) for kind in ("siren", "phone", "fax", "email") for each in reading.of_kind(kind))
    addresses = (each for each in [*reading.addresses, *reading.address_candidates] if each.role == "own")
    return {(kind, each.value) for kind, each in contacts if each.role == "own"} | {
        ("address", " ".join(words(f"{each.street or each.text} {each.postcode or ''}"))) for each in addresses
    }


def heading_of(lines: Lines) -> list[str]:
    return next((words(text) for text, block in lines.items() if block.tag in HEADINGS), [])


def word_count(lines: Iterable[str]) -> int:
    return sum(len(line.split()) for line in lines)


def word_pairs(lines: Iterable[str]) -> set[tuple[str, str]]:
    """Figures are left out, so that a new phone number, price or date leaves a page as it was."""
    return {pair for line in lines for pair in pairwise(["", *filter(str.isalpha, plain_words(line))])}


def bear_name(reading: SiteReading, views: Sequence[PageView]) -> bool:
    text = " ".join(plain_words("\n".join(line for view in views for line in (view.document.title, *view.lines))))
    names = (" ".join(plain_words(name)) for name in reading.names[:2])
    return any(f" {name} " in f" {text} " for name in names if name.islower())


def topics(lines: Sequence[str]) -> set[str]:
    found = {word for line in lines for word in plain_words(line) if len(word) >= SHORTEST_TOPIC and word.isalpha()}
    return {stem(word, strictness="prefix") for word in found if is_topical(word)}


def subject_of(views: Sequence[PageView], reading: SiteReading) -> set[str]:
    """The topics that these pages dwell on, less the firm's name and address, which a notice may give too."""
    lines = dict.fromkeys(text for view in views for text in view.lines)
    counts = Counter(topic for line in lines for topic in sorted(topics([line])))
    # A long text has most everyday words somewhere.
    found = {topic for topic, _ in counts.most_common(SUBJECT_WORDS)} | topics([views[0].document.title])
    return found - topics([*reading.names[:1], *(address.text for address in reading.addresses)])
