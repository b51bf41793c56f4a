"""Finds the searched words in a text, and cuts a quotation around them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ontologies.text import fold

BEFORE, LENGTH = 60, 180  # characters
_PASSAGES_TRIED = 10  # per page
# One byte per character, so that a position in the folded bytes is a position in the text.
_LETTERS = (fold(chr(byte)) for byte in range(256))
_FOLDING = bytes(
    ord(letter) if len(letter) == 1 and letter.isascii() and letter.isalnum() else 32 for letter in _LETTERS
)


def _folded(text: str) -> bytes:
    return f" {text} ".replace("œ", "o").replace("Œ", "o").encode("latin-1", "replace").translate(_FOLDING)


class Highlighter:
    """Each group holds the folded spellings of one word."""

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        self.groups = [
            {f" {one} ".encode() for word in group for one in (word, word.replace("oe", "o"))} for group in groups
        ]
        self.needles = set().union(*self.groups)

    def marks(self, text: str) -> list[tuple[int, int]]:
        return sorted(_found(_folded(text), self.needles))

    def quote(self, pages: Sequence[str]) -> tuple[int, str] | None:
        """A page's number and a passage of it: the first with all the words, or else the first with the most."""
        best, most = None, 0
        for number, text in enumerate(pages):
            folded = _folded(text)
            for group in self.groups:
                for start, end in islice(_found(folded, group), _PASSAGES_TRIED):
                    near = folded[max(start - BEFORE, 0) : end + BEFORE]
                    held = sum(any(needle in near for needle in needles) for needles in self.groups)
                    if held == len(self.groups):
                        return number, _around(text, start, end)
                    if held > most:
                        best, most = (number, _around(text, start, end)), held
        return best


def _found(folded: bytes, needles: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    for needle in sorted(needles):
        start = folded.find(needle)
        while start >= 0:
            yield start, start + len(needle) - 2
            start = folded.find(needle, start + 1)


def _around(text: str, start: int, end: int) -> str:
    line_start = text.rfind("\n", 0, start) + 1
    line_end = len(text) if (found := text.find("\n", end)) < 0 else found
    first = line_start if start - line_start <= BEFORE else text.find(" ", start - BEFORE, start) + 1 or start
    last = line_end if line_end - first <= LENGTH else max(text.rfind(" ", end, first + LENGTH), end)
    return "… " * (first > line_start) + text[first:last] + " …" * (last < line_end)
