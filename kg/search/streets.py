"""The streets in which the graph has an address."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.matching.streets import KINDS, SAME_STREET, Tolerance, street_key, street_likeness
from kg.search.columns import NONE, Array, Columns, unpacked
from kg.search.gazetteer import Gazetteer, Place
from kg.search.thesaurus import slips_allowed

SAME = 100  # the likeness of a street to itself
_DECIMALS = 6
_REMEMBERED = 1024


class StreetMatch(NamedTuple):
    position: int  # in the columns
    commune: str
    likeness: float


class Streets:
    def __init__(self, columns: Columns, gazetteer: Gazetteer) -> None:
        self.columns, self.gazetteer = columns, gazetteer
        self.place = lru_cache(maxsize=_REMEMBERED)(self._place)
        self.names = unpacked(columns.street_name_text)
        self._communes: list[str] = columns.communes[columns.street_commune].tolist()
        self._positions: dict[str, list[int]] = defaultdict(list)  # by key
        for position, key in enumerate(unpacked(columns.street_key_text)):
            self._positions[key].append(position)
        self._keys: dict[str, list[str]] = defaultdict(list)  # by word
        for key in self._positions:
            for word in set(key.split()):
                self._keys[word].append(key)

    def has_word(self, word: str) -> bool:
        return word in self._keys

    def addresses(self, rows: Array) -> list[str | None]:
        """Each row's number and street."""
        pairs = zip(self.columns.number[rows].tolist(), self.columns.street[rows].tolist(), strict=True)
        return [None if at == NONE else f"{number} " * (number != NONE) + self.names[at] for number, at in pairs]

    def exactly(self, text: str) -> list[StreetMatch]:
        return self._matches(street_key(text), SAME)

    def holding(self, text: str) -> list[StreetMatch]:
        """Those whose name ends in the text, which gives no type: "Serpenoise", "Saint-Louis"."""
        key = street_key(text)
        keys = self._keys.get(key.rpartition(" ")[2], ())
        return [match for one in keys if f" {one}".endswith(f" {key}") for match in self._matches(one, SAME_STREET)]

    def like(self, text: str) -> list[StreetMatch]:
        """Those that a text may mean, despite a slip, a first name left out or another type of street."""
        typed = street_key(text).split()
        if len(typed) < 2:
            return []
        found = []
        # The last word must be the street's, or the words that follow a street would be taken for slips.
        for key in {key for word in self._spellings(typed[-1]) for key in self._keys[word]}:
            is_part = set(typed[1:]) < set(key.split()[1:])
            tolerance = Tolerance.OTHER_TYPE | (Tolerance.MISSING_WORDS if is_part else Tolerance.STRICT)
            if (likeness := street_likeness(text, key, tolerance)) >= SAME_STREET:
                found += self._matches(key, likeness)
        return found

    def _place(self, positions: tuple[int, ...], number: int | None) -> Place:
        """A street that several communes have has no centre."""
        columns, codes = self.columns, frozenset(self._communes[position] for position in positions)
        rows = np.flatnonzero(np.isin(columns.street, positions))
        name = f"{number} " * (number is not None) + self.names[np.bincount(columns.street[rows]).argmax()]
        code, lon, lat = "", None, None
        if commune := self.gazetteer.known.commune(min(codes)) if len(codes) == 1 else None:
            code, name = commune.code, f"{name}, {commune.label}"
            rows = rows[columns.located[rows]]
            if number is not None and len(rows):
                gaps = abs(columns.number[rows] - number)
                rows = rows[gaps == gaps.min()]
            if len(rows):
                lon, lat = (round(float(np.median(axis[rows])), _DECIMALS) for axis in (columns.lon, columns.lat))
        return Place("street", code, name, codes, 1, lon=lon, lat=lat, streets=positions, number=number)

    def _matches(self, key: str, likeness: float) -> list[StreetMatch]:
        return [StreetMatch(at, self._communes[at], likeness) for at in self._positions.get(key, ())]

    def _spellings(self, word: str) -> Iterable[str]:
        """The registry cuts long names short, so the start of a word counts."""
        close = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips_allowed(word), limit=None)
        cut = (word[:length] for length in range(2, len(word)))
        return [*(spelling for spelling, _, _ in close), *filter(self.has_word, cut)]

    @cached_property
    def _words(self) -> list[str]:
        return [word for word in self._keys if word not in KINDS]
