"""A text cut into words. A whole site is scanned at once, so that arrays do the work of a loop over its words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from extractors.text.morphology import WORD
from extractors.text.spelling import UNLISTED, Speller, plain_key
from ontologies.text import Folded, flatten

Indices = NDArray[np.intp]

_SPACE, _STOP = ord(" "), ord("\n")
_STOPS = "\n.!?;|•·()[]–—>»«"
_TABLE_SIZE = ord(max(_STOPS)) + 2  # its last entry, a space, serves for all that lies beyond


def _letters() -> NDArray[np.uint8]:
    """For each character, its folding if it belongs in a word, a line feed if it ends a clause, else a space."""
    table = np.full(_TABLE_SIZE, _SPACE, np.uint8)
    for character in filter(WORD.match, map(chr, range(_TABLE_SIZE))):
        letter = flatten(character)
        table[ord(character)] = ord(letter if len(letter) == 1 and letter.isalnum() else "_")
    table[[ord(character) for character in _STOPS]] = _STOP
    return table


_LETTERS = _letters()


def _plain(folded: Folded) -> NDArray[np.uint8]:
    return _LETTERS.take(np.frombuffer(f" {folded.text} ".encode("utf-32-le", "replace"), "<u4"), mode="clip")


def plain_words(text: str) -> list[bytes]:
    """As a `Scan` looks them up."""
    return _plain(Folded(text)).tobytes().split()


class Scan:
    """The keys and numbers of a text's words, small words left out, and where each word starts and ends."""

    __slots__ = ("clauses", "ends", "keys", "numbers", "offsets", "starts", "text")

    def __init__(self, text: str, speller: Speller) -> None:
        folded = Folded(text)
        letters = _plain(folded)
        in_word = letters > _SPACE
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
        stops = (letters[1:] == _STOP).nonzero()[0]
        if folded.ends:
            shifts = np.array(folded.shifts)
            edges, stops = (at - shifts[np.searchsorted(folded.ends, at, "right")] for at in (edges, stops))
        words = letters.tobytes().split()
        numbers = np.fromiter(map(speller.__getitem__, words), np.intp, len(words))
        kept = numbers.nonzero()[0]
        self.text = text
        self.numbers: Indices = numbers[kept]
        self.keys: list[str] = speller.word_keys[self.numbers].tolist()
        unlisted = (self.numbers == UNLISTED).nonzero()[0]
        for index, place in zip(unlisted.tolist(), kept[unlisted].tolist(), strict=True):
            self.keys[index] = plain_key(words[place])
        self.offsets: Indices = edges[::2][kept]
        # Few offsets are ever read, so views serve better than lists.
        self.starts: Sequence[int] = self.offsets.data
        self.ends: Sequence[int] = edges[1::2][kept].data
        self.clauses: Indices = stops.searchsorted(self.offsets)

    def word(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def between(self, first: int, second: int) -> str:
        return self.text[self.ends[first] : self.starts[second]]
