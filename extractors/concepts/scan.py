"""A text cut into words. A whole site is scanned at once, so that arrays do the work of a loop over its words."""

import numpy as np
from numpy.typing import NDArray

from extractors.concepts.spelling import Speller
from extractors.concepts.words import WORD
from ontologies.text import fold

Indices = NDArray[np.intp]

_SPACE, _STOP = ord(" "), ord("\n")


def _letters() -> NDArray[np.uint32]:
    """For each character, its plain letter if it belongs in a word, a line feed if it ends a clause, else a space."""
    table = np.full(0xFB06, _SPACE, "<u4")
    for character in filter(WORD.match, map(chr, (*range(0x370), *range(0xFB00, 0xFB05)))):
        table[ord(character)] = ord(plain if len(plain := fold(character)) == 1 else character)
    table[[ord(character) for character in "\n.!?;|•·()[]–—>»«"]] = _STOP
    return table


_LETTERS = _letters()


class Scan:
    """The keys of a text's words, small words left out, and where each word starts and ends."""

    __slots__ = ("clauses", "ends", "keys", "offsets", "starts", "text")

    def __init__(self, text: str, speller: Speller) -> None:
        letters = _LETTERS.take(np.frombuffer(f" {text} ".encode("utf-32-le", "replace"), "<u4"), mode="clip")
        in_word = letters > _SPACE
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
        keys = list(map(speller.__getitem__, letters.tobytes().decode("utf-32-le").split()))
        kept = np.fromiter(map(len, keys), np.intp, len(keys)).nonzero()[0] * 2
        self.text = text
        self.keys = list(filter(None, keys))
        self.offsets: Indices = edges[kept]
        self.starts: list[int] = self.offsets.tolist()
        self.ends: list[int] = edges[kept + 1].tolist()
        self.clauses: Indices = (letters == _STOP).nonzero()[0].searchsorted(self.offsets, "right")

    def word(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def between(self, first: int, second: int) -> str:
        return self.text[self.ends[first] : self.starts[second]]
