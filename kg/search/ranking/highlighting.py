"""Finds the searched words in a text, and quotes the passage around them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ontologies.text import Folded

BEFORE, LENGTH = 60, 180  # characters of a quotation
_PASSAGES_TRIED = 10  # per page
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


def _spaced(folded: Folded) -> bytes:
    """The folded text with a space on either side of every word."""
    return f" {folded.flat} ".encode("latin-1").translate(_WORDS_ONLY)


class Highlighter:
    """Finds the searched words in a text. Each group holds the folded spellings of one word."""

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        self.groups = [{f" {word} ".encode() for word in group} for group in groups]
        self.needles = set().union(*self.groups)

    def marks(self, text: str) -> list[tuple[int, int]]:
        """Where the text has any of the words."""
        folded = Folded(text)
        return sorted(folded.span(*span) for span in _found(_spaced(folded), self.needles))

    def quote(self, pages: Sequence[str]) -> tuple[int, str] | None:
        """A page's number and a passage of it: the first with all the words, or else the first with the most."""
        best, most = None, 0
        for number, text in enumerate(pages):
            folded = Folded(text)
            spaced = _spaced(folded)
            for group in self.groups:
                for start, end in islice(_found(spaced, group), _PASSAGES_TRIED):
                    near = spaced[max(start - BEFORE, 0) : end + BEFORE]
                    held = sum(any(needle in near for needle in needles) for needles in self.groups)
                    if held == len(self.groups):
                        return number, _around(text, *folded.span(start, end))
                    if held > most:
                        best, most = (number, _around(text, *folded.span(start, end))), held
        return best


def _found(spaced: bytes, needles: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    for needle in sorted(filter(spaced.__contains__, needles)):
        start = spaced.find(needle)
        while start >= 0:
            yield start, start + len(needle) - 2
            start = spaced.find(needle, start + 1)


def _around(text: str, start: int, end: int) -> str:
    line_start = text.rfind("\n", 0, start) + 1
    line_end = len(text) if (found := text.find("\n", end)) < 0 else found
    first = line_start if start - line_start <= BEFORE else text.find(" ", start - BEFORE, start) + 1 or start
    last = line_end if line_end - first <= LENGTH else max(text.rfind(" ", end, first + LENGTH), end)
    return "… " * (first > line_start) + text[first:last] + " …" * (last < line_end)
