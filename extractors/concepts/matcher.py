"""Finds known phrases in a text, across inflection, word order, inserted words, coordination and misspelling."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise
from typing import Generic, TypeVar

from extractors.concepts.spelling import SYNONYMS, Speller
from extractors.concepts.words import ACTIONS, WORD, keys_of, phrase_key, spaced
from ontologies.text import fold

Value = TypeVar("Value")

REACH = 6  # words that may stand between a phrase's rarest word and another of its words
EXACT, COORDINATED, STRETCHED, REORDERED = 1.0, 0.9, 0.75, 0.6

_BREAK = re.compile(r"[.!?;:|•·()\[\]–—>»«\n]|\s-\s")
_LIST = re.compile(r"[,&/+]|\b(?:et|ou)\b", re.IGNORECASE)
_COMPLEMENT = re.compile(r"\s+(?:de|d|du|des|en|à|a|pour)\b", re.IGNORECASE)
_PLAIN_GAPS = frozenset((" ", "-", "/", " de ", " d'", " d’", " en ", " à ", " des ", " du ", " de la ", " de votre "))
_TIGHT = re.compile(r"\s*[-:/à]?\s*")
_NOT_MODIFIERS = keys_of("sans pas non ni qui que est sont nous vous je il elle on mais comme")


@dataclass(slots=True)
class Match(Generic[Value]):
    start: int
    end: int
    key: tuple[str, ...]  # the phrase that matched
    values: list[Value]
    positions: tuple[int, ...]  # of its words, among those of the `Scan`
    quality: float  # 1 as listed; less when coordinated, stretched or reordered


class Scan:
    """A text with the keys of its words, small words left out. Words are located only when one must be."""

    __slots__ = ("_all", "_ends", "_pieces", "_places", "distinct", "keys", "text")

    def __init__(self, text: str, speller: Speller) -> None:
        self.text = text
        self._pieces = spaced(text).split(" ")
        self._all = list(map(speller.__getitem__, self._pieces))
        self.keys = list(filter(None, self._all))
        self.distinct = set(self.keys)
        self._places: list[int] | None = None

    def span(self, index: int) -> tuple[int, int]:
        place = (self._places or self._locate())[index]
        return self._ends[place] + place, self._ends[place + 1] + place

    def stretch(self, first: int, last: int) -> tuple[int, int]:
        places = self._places or self._locate()
        first, last = places[first], places[last]
        return self._ends[first] + first, self._ends[last + 1] + last

    def between(self, first: int, second: int) -> str:
        places = self._places or self._locate()
        first, second = places[first], places[second]
        return self.text[self._ends[first + 1] + first : self._ends[second] + second]

    def _locate(self) -> list[int]:
        self._ends = list(accumulate(map(len, self._pieces), initial=0))  # were the pieces joined with no space
        self._places = list(compress(count(), self._all))
        return self._places


class PhraseMatcher(Generic[Value]):
    """Built from (phrase, value) pairs. Phrases that differ only by inflection share one match.

    `words` are further keys towards which misspellings are corrected.
    """

    def __init__(self, phrases: Iterable[tuple[str, Value]], words: Iterable[str] = ()) -> None:
        self._values: dict[tuple[str, ...], list[Value]] = {}
        self._literals: dict[str, list[tuple[str, Value]]] = {}
        for text, value in phrases:
            key = matching_key(text)
            if len(key) == 1 and len(parts := WORD.findall(text)) > 1 and not phrase_key(parts[0]):
                # "à emporter" says more than "emporter": its small word must be there.
                self._literals.setdefault(key[0], []).append((fold(" ".join(parts[:-1])), value))
            elif key:
                self._values.setdefault(key, []).append(value)
        counts = Counter(word for key in self._values for word in key)
        self._speller = Speller([*counts, *self._literals, *words])
        singles = {key[0]: values for key, values in self._values.items() if len(key) == 1}
        singles |= {word: [] for word in self._literals}
        # A phrase is filed under its two rarest words, with the set of its other words.
        longer: dict[str, dict[str, list[tuple[tuple[str, ...], frozenset[str] | None, list[Value]]]]] = {}
        for key, values in self._values.items():
            if len(key) > 1:
                rarest, second, *others = sorted(key, key=counts.__getitem__)
                filed = key, frozenset(others) if others else None, values
                longer.setdefault(rarest, {}).setdefault(second, []).append(filed)
        self._entries = {
            word: ((word,), singles.get(word), frozenset(longer.get(word, ())) or None, longer.get(word, {}))
            for word in (*singles, *longer)
        }

    def learn(self, texts: Iterable[str]) -> None:
        self._speller.learn(texts)

    def find(self, text: str) -> list[Match[Value]]:
        """Every match, nested ones included, in the order of their rarest words."""
        return self.matches(self.scan(text))

    def scan(self, text: str) -> Scan:
        return Scan(text, self._speller)

    def matches(self, scan: Scan) -> list[Match[Value]]:
        found: list[Match[Value]] = []
        keys, distinct, entries = scan.keys, scan.distinct, self._entries
        for index, entry in enumerate(map(entries.get, keys)):
            if entry is None:
                continue
            alone, values, partners, phrases = entry
            if values is not None and (values := values or self._with_lead(scan, index)):
                start, end = scan.span(index)
                found.append(Match(start, end, alone, values, (index,), EXACT))
            if partners is None or partners.isdisjoint(distinct):
                continue
            window = keys[index - REACH if index > REACH else 0 : index + REACH + 1]
            near = partners.intersection(window)
            for partner in sorted(near) if len(near) > 1 else near:
                for key, others, meanings in phrases[partner]:
                    if others and not (others <= distinct and others.issubset(window)):
                        continue
                    if placed := _place(key, scan, index):
                        positions, quality = placed
                        start, end = scan.stretch(positions[0], positions[-1])
                        found.append(Match(start, end, key, meanings, positions, quality))
        return found

    def _with_lead(self, scan: Scan, index: int) -> list[Value]:
        word = scan.keys[index]
        values = self._values.get((word,), [])
        start = scan.span(index)[0]
        before = " " + " ".join(WORD.findall(fold(scan.text[max(0, start - 20) : start])))
        return values + [value for lead, value in self._literals[word] if before.endswith(" " + lead)]


def matching_key(text: str) -> tuple[str, ...]:
    """Two phrases with the same matching key match the same texts."""
    return tuple(SYNONYMS.get(word, word) for word in phrase_key(text))


def _place(key: tuple[str, ...], scan: Scan, anchor: int) -> tuple[tuple[int, ...], float] | None:
    """Where the phrase's words stand around the anchor, and how well they hold together."""
    keys, pivot = scan.keys, key.index(scan.keys[anchor])
    first = anchor - pivot
    if len(key) == 2 and first >= 0 and tuple(keys[first : first + 2]) == key:  # by far the commonest case
        quality = _link(scan, first, first + 1)
        return ((first, first + 1), quality) if quality else _reordered(key, scan, anchor)
    positions = [anchor]
    try:
        for word in key[pivot + 1 :]:
            positions.append(keys.index(word, positions[-1] + 1, anchor + REACH + 1))
        for word in reversed(key[:pivot]):
            positions.insert(0, positions[0] - 1 - keys[max(0, anchor - REACH) : positions[0]][::-1].index(word))
    except ValueError:
        return _reordered(key, scan, anchor)
    quality = _link(scan, *positions) if len(key) == 2 else min(_link(scan, *pair) for pair in pairwise(positions))
    return (tuple(positions), quality) if quality else _reordered(key, scan, anchor)


def _link(scan: Scan, first: int, second: int) -> float:
    """How surely the second word completes the first; 0 if it does not."""
    gap = scan.between(first, second)
    if gap in _PLAIN_GAPS:
        return EXACT
    if _BREAK.search(gap):
        return 0.0
    head, inserted, listed = scan.keys[first], scan.keys[first + 1 : second], _LIST.search(gap)
    if not inserted:
        return EXACT if not listed else 0.0 if head in ACTIONS else STRETCHED
    if not _NOT_MODIFIERS.isdisjoint(inserted):
        return 0.0
    if not listed:
        if head in ACTIONS:  # "réfection complète de toiture", "pose de vos nouvelles fenêtres"
            return STRETCHED if len(inserted) <= 2 and ACTIONS.isdisjoint(inserted) else 0.0
        return STRETCHED if len(inserted) == 1 and scan.between(first, first + 1).isspace() else 0.0
    last_gap = scan.between(second - 1, second)
    if head in ACTIONS and ACTIONS.issuperset(inserted):  # "pose et réparation de gouttières"
        return 0.0 if _LIST.search(last_gap) else COORDINATED
    if ACTIONS.isdisjoint(inserted) and _LIST.search(last_gap):
        if _COMPLEMENT.match(gap):  # "pose de gouttières et de chéneaux"
            return COORDINATED if len(inserted) <= 2 else STRETCHED if head in ACTIONS else 0.0
        if len(inserted) == 1 and scan.between(first, first + 1).isspace() and _LIST.fullmatch(last_gap.strip()):
            return STRETCHED  # "peinture intérieure et extérieure"
    return 0.0


def _reordered(key: tuple[str, ...], scan: Scan, anchor: int) -> tuple[tuple[int, ...], float] | None:
    """The same words side by side in another order: "zingueur couvreur", "Toiture : pose", "gîte à louer"."""
    size = len(key)
    for start in range(max(0, anchor - size + 1), anchor + 1):
        written = scan.keys[start : start + size]
        if written[0] in key and sorted(written) == sorted(key) and tuple(written) != key:
            gaps = [scan.between(index, index + 1) for index in range(start, start + size - 1)]
            if all(_TIGHT.fullmatch(gap) or (size > 2 and _link_is_plain(gap)) for gap in gaps):
                return tuple(range(start, start + size)), REORDERED
    return None


def _link_is_plain(gap: str) -> bool:
    return not _BREAK.search(gap) and "," not in gap
