"""Finds the searched words in a text, and cuts a quotation around them."""

import re
from collections.abc import Iterable, Sequence

from kg.search.schema import FRENCH
from ontologies.text import fold

BEFORE, LENGTH = 60, 180  # characters
# One byte per character, so that a position in the folded bytes is a position in the text.
_FOLDING = bytes(
    ord(fold(chr(byte))[0]) if chr(byte).isalnum() and fold(chr(byte)).isascii() else 32 for byte in range(256)
)
_LIGATURES = re.compile("oe|ae")


def _folded(text: str) -> bytes:
    return b" " + text.encode("latin-1", "replace").translate(_FOLDING) + b" "


class Highlighter:
    def __init__(self, words: Iterable[str]) -> None:
        self.stems = set(FRENCH.analyze(" ".join(words)))
        # The stemmer may alter a stem's last letter ("chevaux" gives "cheval"), and a ligature is one character.
        starts = {stem[: max(len(stem) - 1, 3)] for stem in self.stems}
        starts |= {_LIGATURES.sub(" ", start) for start in starts}
        self.needles = [f" {start}".encode() for start in sorted(starts) if start.isascii() and start.strip()]

    def marks(self, text: str, most: int = 10) -> list[tuple[int, int]]:
        folded, found = _folded(text), set()
        for needle in self.needles:
            start, count = folded.find(needle), 0
            while start >= 0 and count < most:
                end = folded.find(b" ", start + len(needle)) - 1
                if end > start and self.stems.intersection(FRENCH.analyze(text[start:end])):
                    found.add((start, end))
                    count += 1
                start = folded.find(needle, start + 1)
        return sorted(found)

    def quote(self, pages: Sequence[str]) -> tuple[int, str] | None:
        """The first page that holds a word, and the passage around it."""
        for number, text in enumerate(pages):
            if marks := self.marks(text, most=1):
                return number, _around(text, *marks[0])
        return None


def _around(text: str, start: int, end: int) -> str:
    line_start = text.rfind("\n", 0, start) + 1
    line_end = len(text) if (found := text.find("\n", end)) < 0 else found
    first = line_start if start - line_start <= BEFORE else text.find(" ", start - BEFORE, start) + 1 or start
    last = line_end if line_end - first <= LENGTH else max(text.rfind(" ", end, first + LENGTH), end)
    return "… " * (first > line_start) + text[first:last] + " …" * (last < line_end)
