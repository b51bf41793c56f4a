"""Finds known phrases in a text, across inflection, word order, inserted words, coordination and misspelling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from extractors.text.gapped_match import EXACT, REACH, link, place
from extractors.text.morphology import WORD, phrase_key, stem
from extractors.text.tokeniser import SYNONYMS, Indices, Scan, Speller, plain_words
from ontologies.text import flatten, fold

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
