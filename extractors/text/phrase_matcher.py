"""Finds known phrases in a text, across inflection, word order, inserted words, coordination and misspelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from extractors.text.morphology import ACTIONS, WORD, keys_of, phrase_key, stem
from extractors.text.tokeniser import SYNONYMS, Indices, Scan, Speller, plain_words
from extractors.text.wordlists import data_table
from ontologies.text import flatten, fold

REACH = 6  # words that may stand between a phrase's rarest word and another of its words
EXACT, COORDINATED, STRETCHED, REORDERED = 1.0, 0.9, 0.75, 0.6

_BREAK = re.compile(r"[.!?;:|•·()\[\]–—>»«\n-](?:(?<!-)|(?<= -) )")
_LIST = re.compile(r" ?[,&/+]| (?:et|ou|ET|OU|Et|Ou)\b")
_COMPLEMENT = re.compile(r"\s+(?:de|d|du|des|en|à|a|pour)\b", re.IGNORECASE)
_PLAIN_GAPS = frozenset((" ", "-", "/", " de ", " d'", " d’", " en ", " à ", " des ", " du ", " de la ", " de votre "))
_TIGHT = re.compile(r" *[-:/à]? *")
_NOT_MODIFIERS = keys_of(data_table("morphology")["not_modifiers"])


def place(key: tuple[str, ...], scan: Scan, anchor: int) -> tuple[tuple[int, ...], float] | None:
    """Where the phrase's words stand around the anchor, and how well they hold together."""
    keys, pivot = scan.keys, key.index(scan.keys[anchor])
    positions = [anchor]
    try:
        for word in key[pivot + 1 :]:
            positions.append(keys.index(word, positions[-1] + 1, anchor + REACH + 1))
        for word in reversed(key[:pivot]):
            positions.insert(0, positions[0] - 1 - keys[max(0, anchor - REACH) : positions[0]][::-1].index(word))
    except ValueError:
        return _reordered(key, scan, anchor)
    quality = min([link(scan, *pair) for pair in pairwise(positions)])
    return (tuple(positions), quality) if quality else _reordered(key, scan, anchor)


def link(scan: Scan, first: int, second: int) -> float:
    """How surely the second word completes the first; 0 if it does not."""
    gap = scan.between(first, second)
    if gap in _PLAIN_GAPS:
        return EXACT
    head, inserted = scan.keys[first], scan.keys[first + 1 : second]
    if not _NOT_MODIFIERS.isdisjoint(inserted) or (len(inserted) > 2 and head not in ACTIONS) or _BREAK.search(gap):
        return 0.0
    listed = _LIST.search(gap)
    if not inserted:
        return EXACT if not listed else 0.0 if head in ACTIONS else STRETCHED
    if not listed:
        if head in ACTIONS:  # "réfection complète de toiture", "pose de vos nouvelles fenêtres"
            return STRETCHED if len(inserted) <= 2 and ACTIONS.isdisjoint(inserted) else 0.0
        return STRETCHED if len(inserted) == 1 and scan.between(first, first + 1).isspace() else 0.0
    last_gap = scan.between(second - 1, second)
    if head in ACTIONS and ACTIONS.issuperset(inserted):  # "pose et réparation de gouttières"
        return 0.0 if _LIST.search(last_gap) else COORDINATED
    if ACTIONS.isdisjoint(inserted) and _LIST.search(last_gap):
        if _COMPLEMENT.match(gap):  # "pose de gouttières et de chéneaux"
            return COORDINATED if len(inserted) <= 2 else STRETCHED
        if len(inserted) == 1 and scan.between(first, first + 1).isspace() and _LIST.fullmatch(last_gap.rstrip()):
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


Value = TypeVar("Value")
Key = tuple[str, ...]

_AROUND = np.array([step for distance in range(1, REACH + 1) for step in (distance, -distance)])
_SIEVE = 131_071  # flags, by remainder, that spare most pairs of words a binary search
_LEAD_REACH = 20  # characters before a word, in which its small words are sought
_AT_ONCE = 20_000  # anchors; each takes a row of neighbours


class Match(Struct, Generic[Value], gc=False):
    start: int
    end: int
    values: list[Value]
    positions: tuple[int, ...]  # of its words, among those of the `Scan`
    quality: float  # 1 as listed; less when coordinated, stretched or reordered


class PhraseMatcher(Generic[Value]):
    """Built from (phrase, value) pairs. Phrases that differ only by inflection share one match.

    `words` are further keys, which are numbered too and towards which misspellings are corrected. The words of
    `prose` are only numbered.
    """

    def __init__(self, phrases: Iterable[tuple[str, Value]], words: Iterable[str] = (), prose: str = "") -> None:
        values: dict[Key, list[Value]] = {}
        self._literals: dict[str, list[tuple[str, Value]]] = {}
        for text, value in phrases:
            key = matching_key(text)
            if len(key) == 1 and len(parts := WORD.findall(text)) > 1 and not phrase_key(parts[0]):
                # "à emporter" says more than "emporter": its small word must be there.
                self._literals.setdefault(key[0], []).append((" " + fold(" ".join(parts[:-1])), value))
            elif key:
                values.setdefault(key, []).append(value)
        counts = Counter(word for key in values for word in key)
        self._speller = Speller([*counts, *self._literals, *words], dict.fromkeys(plain_words(prose)))
        self.numbering, self.size = self._speller.numbers, len(self._speller.word_keys)
        self._singles = {key[0]: found for key, found in values.items() if len(key) == 1}
        self._is_literal = self.among(self._literals)
        self._is_single = self.among(self._singles) & ~self._is_literal
        self._file({key: found for key, found in values.items() if len(key) > 1}, counts)

    def _file(self, longer: dict[Key, list[Value]], counts: Counter[str]) -> None:
        """A phrase is filed under one number made of its two rarest words, with the set of its other words."""
        filed: dict[int, list[tuple[Key, frozenset[str] | None, list[Value]]]] = defaultdict(list)
        size = self.size
        for key, values in longer.items():
            anchor, partner, *others = sorted(key, key=counts.__getitem__)
            pair = self.numbering[anchor] * size + self.numbering[partner]
            filed[pair].append((key, frozenset(others) if others else None, values))
        self._pairs = np.array([*sorted(filed), size * size], np.int64)
        self._sieve = np.zeros(_SIEVE, np.bool_)
        self._sieve[self._pairs % _SIEVE] = True
        self._filed = [filed[pair] for pair in sorted(filed)]
        self._is_anchor = np.isin(np.arange(size), self._pairs // size)
        self._is_partner = np.isin(np.arange(size), self._pairs[:-1] % size)

    def find(self, text: str) -> list[Match[Value]]:
        """Every match, nested ones included, in the order of the text."""
        return self.matches(self.scan(text))

    def scan(self, text: str) -> Scan:
        return Scan(text, self._speller)

    def keys(self, numbers: Indices) -> list[str]:
        return list(self._speller.word_keys[numbers].tolist())

    def among(self, keys: Iterable[str]) -> NDArray[np.bool_]:
        """For each number, whether it is that of one of these keys."""
        flags = np.zeros(self.size, np.bool_)
        flags[[self.numbering[key] for key in keys]] = True
        return flags

    def matches(self, scan: Scan) -> list[Match[Value]]:
        keys, starts, ends = scan.keys, scan.starts, scan.ends
        alone = self._is_single[scan.numbers].nonzero()[0].tolist()
        found = [Match(starts[at], ends[at], self._singles[keys[at]], (at,), EXACT) for at in alone]
        for at in self._is_literal[scan.numbers].nonzero()[0].tolist():
            if led := self._with_lead(scan, at):
                found.append(Match(starts[at], ends[at], led, (at,), EXACT))
        for anchor, pair, partner in self._neighbours(scan):
            first, last = (anchor, partner) if anchor < partner else (partner, anchor)
            window = keys[anchor - REACH if anchor > REACH else 0 : anchor + REACH + 1]
            for key, others, values in self._filed[pair]:
                if others:
                    if not others.issubset(window):
                        continue
                elif key[0] == keys[first] and (quality := link(scan, first, last)):  # by far the commonest case
                    found.append(Match(starts[first], ends[last], values, (first, last), quality))
                    continue
                elif last - first > 1 and window.count(keys[partner]) == 1:
                    continue  # no other placing is left to try
                if placed := place(key, scan, anchor):
                    positions, quality = placed
                    found.append(Match(starts[positions[0]], ends[positions[-1]], values, positions, quality))
        found.sort(key=attrgetter("start"))
        return found

    def _neighbours(self, scan: Scan) -> Iterator[tuple[int, int, int]]:
        """Where two words that a phrase is filed under share a clause: the anchor, the file, the nearest partner."""
        numbers = scan.numbers
        anchors = self._is_anchor[numbers].nonzero()[0]
        partners = np.full(len(numbers) + REACH, -1)  # the margin serves both ends
        partners[: len(numbers)] = np.where(self._is_partner[numbers], scan.clauses, -1)
        for start in range(0, len(anchors), _AT_ONCE):
            some = anchors[start : start + _AT_ONCE]
            row, column = (partners[some[:, None] + _AROUND] == scan.clauses[some][:, None]).nonzero()
            anchor = some[row]
            partner = anchor + _AROUND[column]
            pairs = numbers[anchor] * self.size + numbers[partner]
            likely = self._sieve[pairs % _SIEVE].nonzero()[0]
            anchor, partner, pairs = anchor[likely], partner[likely], pairs[likely]
            files = self._pairs.searchsorted(pairs)
            known = (self._pairs[files] == pairs).nonzero()[0]
            known = known[np.unique(anchor[known] * len(self._pairs) + files[known], return_index=True)[1]]
            yield from zip(anchor[known].tolist(), files[known].tolist(), partner[known].tolist(), strict=True)

    def _with_lead(self, scan: Scan, index: int) -> list[Value]:
        word, start = scan.keys[index], scan.starts[index]
        before = " " + " ".join(WORD.findall(fold(scan.text[max(0, start - _LEAD_REACH) : start].rpartition("\n")[2])))
        return self._singles.get(word, []) + [value for lead, value in self._literals[word] if before.endswith(lead)]


def matching_key(text: str) -> Key:
    """Two phrases with the same matching key match the same texts."""
    keys = filter(None, map(stem, map(flatten, WORD.findall(text))))
    return tuple([SYNONYMS.get(key, key) for key in keys])
