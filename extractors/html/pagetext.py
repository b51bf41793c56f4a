"""A page's lines as one string that patterns scan in a single pass, and the hits that they find in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, compress

from msgspec import Struct

from extractors.html.blocks import CHROME, HEADINGS, POSTCODE_DIGITS, Block, Link
from extractors.html.document import Document
from extractors.model import Evidence, PostalAddress, Role
from ontologies.text import Folded

_QUOTE_MARGIN = 120  # characters, like the next five
_LONGEST_DESCRIPTION = 500
_LINK_REACH = 2000  # how far into its line a link's text is sought
_EXAMPLE_REACH = 14
_FIGURE_REACH = 120
_NUMBER_TAIL = 6  # what a number's pattern may read after its last digit
_CONTEXT_LINES = 2  # repeated lines that are kept beside someone's details
_EXAMPLE = re.compile(r"\b(?:ex|(?<!par )exemple|format|e\.g)[ .:]{1,4}\Z")
_REPEATED_RUN = re.compile(rb"\x00+")
_FIGURE = re.compile("[0-9@]")
_DETAILS = re.compile(r"[@0-9](?:(?<=@)|\d[ .]?\d\d[ .]?\d)")
_ZEROED = bytes.maketrans(b"123456789+", b"0" * 10)
_DIGITS_NEARBY = re.compile(rb"0(?:[^0]{0,6}+0){4,}+")


@lru_cache(maxsize=2)
def zeroed(flat: str) -> bytes:
    """With every digit and "+" as "0". A pattern that starts with one known byte skips ahead ten times faster."""
    return flat.encode("latin-1", "replace").translate(_ZEROED)


@lru_cache(maxsize=2)
def _digit_runs(flat: str) -> list[tuple[int, int, int]]:
    return [(*run.span(), run[0].count(b"0")) for run in _DIGITS_NEARBY.finditer(zeroed(flat))]


def find_numbers(pattern: re.Pattern[str], flat: str, digits: int) -> list[re.Match[str]]:
    """Matches of a pattern of at least so many digits (five or more), sought only where they stand close together."""
    spans = ((start, end + _NUMBER_TAIL) for start, end, held in _digit_runs(flat) if held >= digits)
    return [match for span in spans for match in pattern.finditer(flat, *span)]


class PageText:
    """The kept lines of a page, joined. Every offset is one of `text` and `flat`, which `Folded` describes."""

    def __init__(self, document: Document, kept: Sequence[int], links: Sequence[Link]) -> None:
        self.document = document
        self.blocks = [document.blocks[index] for index in kept]
        # On sites that scripts draw, the description may be the only text there is.
        description = document.meta.get("description", "")[:_LONGEST_DESCRIPTION]
        if _DETAILS.search(description) or not document.blocks:
            self.blocks.append(Block(description, "meta", "aside", "", -1))
        lines = [block.text for block in self.blocks]
        self.folded = Folded("\n" + "\n".join(lines) + "\n")
        self.text, self.flat = self.folded.text, self.folded.flat
        if self.folded.ends:
            lines = self.text[1:-1].split("\n")
        self.starts = list(accumulate([len(line) + 1 for line in lines], initial=1))
        self._kept = kept
        self.links = links  # those that may give a contact

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset, 1, len(self.blocks)) - 1

    def block_at(self, offset: int) -> Block:
        return self.blocks[self.line_at(offset)]

    def flat_line(self, line: int) -> str:
        return self.flat[self.starts[line] : self.starts[line + 1] - 1]

    def locate(self, link: Link) -> tuple[int, int] | None:
        """Where a link's text stands; None if its line was read on an earlier page."""
        if not self.document.blocks:
            return 1, 1
        index = min(link.block, len(self.document.blocks) - 1)
        line = bisect_right(self._kept, index) - 1
        if line < 0 or self._kept[line] != index:
            return None
        start, text = self.starts[line], Folded(link.text).text if self.folded.ends else link.text
        found = self.text.find(text, start, min(self.starts[line + 1], start + _LINK_REACH)) if text else -1
        return (found, found + len(text)) if found >= 0 else (start, start)

    def quote(self, start: int, end: int) -> str:
        """The lines that hold a span, cut at whole words if they are long."""
        first, last = self.starts[self.line_at(start)], self.starts[self.line_at(max(start, end - 1)) + 1] - 1
        if start - first > _QUOTE_MARGIN:
            first = self.text.find(" ", start - _QUOTE_MARGIN, start) + 1 or start
        if last - end > _QUOTE_MARGIN:
            last = max(end, self.text.rfind(" ", end, end + _QUOTE_MARGIN))
        return self.folded.written(first, last).replace("\n", " ")

    def example(self, offset: int) -> str:
        """The fault of a value that a form shows as a model."""
        return "given as an example" if _EXAMPLE.search(self.flat, max(0, offset - _EXAMPLE_REACH), offset) else ""

    def find_all(self, *needles: str, end: int | None = None) -> Iterator[int]:
        """Offsets of plain strings in the flat text: far quicker than a pattern with many first letters."""
        find = self.flat[:end].find
        for needle in needles:
            offset = find(needle)
            while offset >= 0:
                yield offset
                offset = find(needle, offset + len(needle))


class SiteText:
    """A site's pages. A run of lines that earlier pages showed (menu, footer) is left out of the later ones."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.pages: list[PageText] = []
        self._lines: list[set[str]] = []
        self.new_lines: dict[str, str] = {}
        shown: set[str] = set()
        followed: set[str] = set()
        for document in documents:
            lines = [block.text for block in document.blocks]
            is_new = [line not in shown for line in lines]
            self.new_lines[document.page.url] = "\n".join(dict.fromkeys(compress(lines, is_new)))
            if document.role in ("legal", "contact"):
                is_new = [new or block.zone not in CHROME for new, block in zip(is_new, document.blocks, strict=True)]
            links = _unread_links(document, is_new, followed)
            for link in links:
                if link.block < len(lines) and link.href.lower().startswith(("tel:", "mailto:")):
                    is_new[link.block] = True  # each branch's page has its own "Nous écrire"
            followed.update([link.href for link in links])
            kept = _outside_runs(bytes(is_new), document.blocks)
            self._lines.append(set(lines))
            shown |= self._lines[-1]
            self.pages.append(PageText(document, kept, links))

    def pages_showing(self, line: str) -> int:
        return sum(line in lines for lines in self._lines)


def _unread_links(document: Document, is_new: list[bool], followed: set[str]) -> list[Link]:
    """Relative links give no contact, Cloudflare's apart."""
    return [
        link
        for link in document.links
        if (":" in link.href or "email-protection" in link.href or "//" in link.href)
        and (link.href not in followed or link.block >= len(is_new) or is_new[link.block])
    ]


def _outside_runs(is_new: bytes, blocks: Sequence[Block]) -> list[int]:
    """The indices to keep: new lines, and two on either side of those that may be part of someone's details."""
    kept: list[int] = []
    start = 0
    for run in _REPEATED_RUN.finditer(is_new):
        first, last = run.span()
        after_details = first > 0 and _may_join(blocks[first - 1], blocks[first])
        before_details = last < len(blocks) and _may_join(blocks[last], blocks[last - 1])
        first, last = first + _CONTEXT_LINES * after_details, last - _CONTEXT_LINES * before_details
        if first < last:
            kept += range(start, first)
            start = last
    return [*kept, *range(start, len(is_new))]


def _may_join(new: Block, repeated: Block) -> bool:
    """Whether a new line needs its repeated neighbour: as its label, or as the rest of its address."""
    if new.zone != repeated.zone:
        return False
    introduces = repeated.tag in HEADINGS or repeated.text.endswith(":")
    return introduces or repeated.text[:POSTCODE_DIGITS].isdigit() or bool(_FIGURE.search(new.text, 0, _FIGURE_REACH))


class FieldMatch(Struct, gc=False):
    """One occurrence of a value. Structured data has no span: it brings its quotation and its role."""

    kind: str  # the name of a FactKind
    value: str
    page: PageText
    start: int = -1
    end: int = -1
    source: str = "text"
    quote: str = ""
    siret: str | None = None
    address: PostalAddress | None = None
    fault: str = ""  # why it is no fact: a placeholder, a wrong check digit
    role: Role = "own"
    weight: float = 0.0  # how strongly its context says so
    reason: str = ""
    party: str = ""  # whose it is, if another's: "the host"
    holder: str = ""  # in structured data, the person whose it is
    card: int = -1  # hits of one page that are printed as one party's details share it

    def quotation(self) -> str:
        return self.quote or self.page.quote(self.start, self.end)

    def evidence(self, confidence: float) -> Evidence:
        page = self.page.document.page
        return Evidence(page.url, self.quotation(), page.fetched, f"{self.kind}/{self.source}", confidence)
