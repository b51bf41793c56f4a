"""Millions of short ASCII names on disk, mapped into memory: whether one is there, and which ones hold a word.

The names are one sorted text. Beside it are the places of the four-letter groups that start at its even bytes, so that
any word of five letters has one indexed group, wherever it stands.
"""

import mmap
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ALPHABET = b"\n-.0123456789abcdefghijklmnopqrstuvwxyz"
GRAM, STRIDE = 4, 2
SHORTEST_WORD = GRAM + STRIDE - 1
NAMES, PLACES, STARTS = "names.txt", "places.u32", "starts.u32"
_CODES = np.zeros(256, np.uint32)
_CODES[list(ALPHABET)] = range(len(ALPHABET))


def write_index(names: Iterable[bytes], folder: Path) -> int:
    """Returns how many there are. The work goes one first letter at a time, which keeps memory near the text's size."""
    by_letter: defaultdict[int, bytearray] = defaultdict(bytearray)
    for name in names:
        by_letter[name[0]] += name + b"\n"
    count = 0
    with (folder / NAMES).open("wb") as file:
        file.write(b"\n")
        for letter in sorted(by_letter):
            count += len(ordered := sorted(set(bytes(by_letter.pop(letter)).split())))
            file.write(b"\n".join(ordered) + b"\n")
    text = np.fromfile(folder / NAMES, np.uint8)
    counts, of_a_letter = [np.zeros(1, np.int64)], len(ALPHABET) ** (GRAM - 1)
    with (folder / PLACES).open("wb") as file:
        for letter in ALPHABET:
            places = np.flatnonzero(text[: 1 - GRAM : STRIDE] == letter).astype(np.uint32) * np.uint32(STRIDE)
            grams = _grams(text, places) % of_a_letter
            places[np.argsort(grams, kind="stable")].tofile(file)
            counts.append(np.bincount(grams, minlength=of_a_letter))
    np.concatenate(counts).cumsum().astype(np.uint32).tofile(folder / STARTS)
    return count


def _grams(text: NDArray[np.uint8], places: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The number of the group of letters at each place."""
    grams = np.zeros(len(places), np.uint32)
    for offset in range(GRAM):
        grams = grams * np.uint32(len(ALPHABET)) + _CODES[text[places + offset]]
    return grams


class NameIndex:
    """What `write_index` wrote. A missing or cut file raises an OSError or a ValueError."""

    def __init__(self, folder: Path) -> None:
        self._text, places, starts = (_mapped(folder / name) for name in (NAMES, PLACES, STARTS))
        self._bytes = np.frombuffer(self._text, np.uint8)
        self._places, self._starts = np.frombuffer(places, np.uint32), np.frombuffer(starts, np.uint32)
        indexed = len(range(0, len(self._text) + 1 - GRAM, STRIDE))
        if len(self._starts) != len(ALPHABET) ** GRAM + 1 or not self._starts[-1] == len(self._places) == indexed:
            raise ValueError(f"The index in {folder} is cut.")

    def __contains__(self, name: str) -> bool:
        wanted, end = name.encode(), len(self._text)
        place = bisect_left(range(end), wanted, lo=1, key=self._name_at)
        return place < end and self._name_at(place) == wanted

    def holding(self, word: str, most: int) -> list[str] | None:
        """The names that hold the word; None if it is too short to be looked for, or if more than `most` do."""
        letters = np.frombuffer(word.encode(), np.uint8)
        if len(letters) < SHORTEST_WORD:
            return None
        grams = _grams(letters, np.arange(len(letters) + 1 - GRAM, dtype=np.uint32))
        firsts, ends = self._starts[grams], self._starts[grams + 1]
        found = []
        for parity in range(STRIDE):
            rarest = parity + STRIDE * int(np.argmin((ends - firsts)[parity::STRIDE]))
            places = self._places[firsts[rarest] : ends[rarest]].astype(np.int64) - rarest
            places = places[(places >= 0) & (places + len(letters) <= len(self._bytes))]
            for offset, letter in enumerate(letters):
                places = places[self._bytes[places + offset] == letter]
            found += places.tolist()
        return sorted({self._name_at(place).decode() for place in found}) if len(found) <= most else None

    def _name_at(self, place: int) -> bytes:
        return self._text[self._text.rfind(b"\n", 0, place) + 1 : self._text.find(b"\n", place)]


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
