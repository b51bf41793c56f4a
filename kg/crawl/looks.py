"""What a page shows, in the form in which two copies of it are compared."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from extractors.blocks import HEADINGS, Block
from extractors.contacts import read_contacts
from extractors.document import Document
from extractors.findings import Page, SiteReading
from extractors.site import parse_pages
from extractors.zones import CHROME
from kg.crawl.notices import plain_words
from ontologies.text import words

Detail = tuple[str, str]  # a kind and a value
Lines = dict[str, Block]  # by their text

_CLOSED = re.compile(rb"</(?:html|body)", re.IGNORECASE)


class Look:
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
        """Its lines, less the menus, header and footer, and those of the `frame` that other pages have too."""
        return {text: block for text, block in self.lines.items() if text not in frame and block.zone not in CHROME}

    def details(self, lines: Lines) -> set[Detail]:
        """The contact details that these of its lines give as the site's own."""
        return details_of(read_contacts([replace(self.document, blocks=list(lines.values()), links=[], items=[])]))


def reading_of(looks: Sequence[Look]) -> SiteReading:
    return read_contacts(parse_pages([look.page for look in looks])[0])


def details_of(reading: SiteReading) -> set[Detail]:
    kinds = reading.contacts_by_kind()
    contacts = ((kind, each) for kind in ("siren", "phone", "fax", "email") for each in kinds[kind])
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
