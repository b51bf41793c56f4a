"""A text cut into words, numbered across synonyms and slips. Arrays do the work of a loop over a site's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from extractors.text.morphology import WORD, stem
from extractors.text.wordlists import data_table
from ontologies.text import Folded, flatten

SYNONYMS = {
    stem(word): stem(group.split()[0]) for group in data_table("morphology")["synonyms"] for word in group.split()
}
SMALL, UNLISTED = 0, 1  # the numbers of small words, and of words that have none of their own
SHORTEST_CORRECTED, LONGEST_WORD = 7, 40
CONFUSED_LETTERS = [set(letters) for letters in ("ae", "mn", "scz", "iy", "gj")]
_OUTLINE_START = 4  # letters
REMEMBERED_WORDS = 200_000
Indices = NDArray[np.intp]
_SPACE, _STOP = ord(" "), ord("\n")
_STOPS = "\n.!?;|•·()[]–—>»«"
_TABLE_SIZE = ord(max(_STOPS)) + 2  # its last entry, a space, serves for all that lies beyond


@lru_cache(maxsize=50_000)
def plain_key(word: bytes) -> str:
    """The key of a word in plain letters, a byte each."""
    text = word[: LONGEST_WORD + 1].decode("latin-1")
    if word.isdigit():
        return text
    key = stem.__wrapped__(text)  # cached here
    return SYNONYMS.get(key, key)


class Speller(dict[bytes, int]):
    """`speller[word]` is the number of the word's key, corrected if it is one slip away from a listed key.

    The words of `prose` are numbered too, and taken as correctly spelt, but nothing is corrected towards them.
    """

    def __init__(self, listed: Iterable[str], prose: Iterable[bytes] = ()) -> None:
        keys = dict.fromkeys(["", " ", *listed, *SYNONYMS.values()])  # the first two: `SMALL` and `UNLISTED`
        self._alike: dict[str, list[str]] = defaultdict(list)
        for key in sorted({*keys, *SYNONYMS}):
            for outline in _outlines(key) if len(key) >= SHORTEST_CORRECTED else ():
                self._alike[outline].append(key)
        spelt = {word: plain_key.__wrapped__(word) for word in prose}
        self.word_keys = np.array(list(keys | dict.fromkeys(spelt.values())), object)
        self.numbers: dict[str, int] = {key: number for number, key in enumerate(self.word_keys.tolist())}
        self.update(zip(spelt, map(self.numbers.__getitem__, spelt.values()), strict=True))

    def __missing__(self, word: bytes) -> int:
        if len(word) > LONGEST_WORD:
            return UNLISTED
        if len(self) >= REMEMBERED_WORDS:
            self.clear()
        key = plain_key(word)
        if len(key) >= SHORTEST_CORRECTED and key not in self.numbers:
            key = self._corrected(key)
        number = self[word] = self.numbers.get(key, UNLISTED)
        return number

    def _corrected(self, key: str) -> str:
        for outline in _outlines(key):
            for known in self._alike.get(outline, ()):
                if -1 <= len(known) - len(key) <= 1 and OSA.distance(key, known) == 1:
                    return SYNONYMS.get(known, known) if _is_slip(key, known) else key
        return key


def _outlines(key: str) -> tuple[str, str]:
    """One slip spoils the start of a word or its end, never both.

    Words that differ in their first two letters or their last are different words: "ouverture", "couverture".
    """
    return f"{key[:_OUTLINE_START]} {key[-1]}", f"{key[:2]} {key[-2:]}"


def _is_slip(written: str, meant: str) -> bool:
    """A letter dropped, added, swapped or confused with one that sounds alike; "pointure" is not "peinture"."""
    if len(written) != len(meant):
        return True
    changed = [{a, b} for a, b in zip(written, meant, strict=True) if a != b]
    return len(changed) == 2 or any(changed[0] <= letters for letters in CONFUSED_LETTERS)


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
