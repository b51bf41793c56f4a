"""What a typed name says for and against an establishment, once the words left unpaired are accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from extractors.matching.firm_names import name_parts, trade_words
from extractors.matching.name_alignment import IN_FULL, Alignment, Word, Words, align, spelt, telling, words_of
from extractors.matching.rarity import GIVEN_NAMES, Rarity, is_everyday
from extractors.text.wordlists import data_table, split_words
from ontologies.codes.naf import in_rev2
from ontologies.text import words

_TABLE = data_table("linkage")
_COST, _ADDED, _DROPPED, _DIFFERENCES = (_TABLE[name] for name in ("spelling", "added", "dropped", "differences"))
_DESCRIPTORS, _OTHER_BODIES = (set(split_words(_TABLE["words"][name])) for name in ("descriptors", "other_bodies"))
_MORE_TRADES = {code: split_words(names) for code, names in _TABLE["trades"].items()}
_TRADES = frozenset(words(" ".join([*data_table("trade_words")["by_activity"].values(), *_TABLE["trades"].values()])))
_HARMLESS = {"town", "own_trade", "descriptor"}
# SIRENE's older fields hold 38 or 40 characters, and a name cut there may have lost a last space.
_REGISTRY_WIDTHS = range(37, 41)
_SQUEEZED = range(34, 41)
_MOST_PARTS = 3
_NARROWEST_LIST = 20  # characters


@dataclass(frozen=True)
class Surroundings:
    """What may explain a word that one name has and the other lacks."""

    town: frozenset[str]
    department: frozenset[str]  # its number too
    street: frozenset[str]
    activity: str | None  # a NAF subclass
    rarity: Rarity

    def kinds_of(self, unpaired: Words) -> list[str]:
        """Keys of [added] and [dropped]."""
        kinds: list[str] = []
        for word in telling(unpaired):
            kind = self._kind_of(word)
            kinds.append("district" if kinds[-1:] == ["town"] and kind in ("everyday", "distinctive") else kind)
        return kinds

    def _kind_of(self, word: Word) -> str:
        text = word.text
        meanings = {text, text.removesuffix("s"), *IN_FULL.get(text, ())}
        if text in self.town:
            return "town"
        if text in self.department:
            return "district"
        if meanings & _own_trades(self.activity or ""):
            return "own_trade"
        if meanings & _DESCRIPTORS:
            return "descriptor"
        if meanings & _OTHER_BODIES:
            return "other_body"
        if word.is_initials and text not in IN_FULL:
            return "number" if word.is_number else "initials"
        if meanings & _TRADES:
            return "other_trade"
        if text in self.street:
            return "street"
        if text in GIVEN_NAMES:
            return "first_name"
        return "everyday" if is_everyday(text) or self.rarity.is_frequent(text) else "distinctive"


class NameEvidence(NamedTuple):
    shared: float  # the rarity of what the names have in common
    cost: float  # of their differences; never above 0
    name: str  # the establishment's that fits best
    is_whole: bool = False  # nothing that tells firms apart is added, dropped or changed
    names_trade: bool = False  # the row adds the establishment's trade
    is_double: bool = False  # it gives two of its names

    @property
    def merit(self) -> float:
        """Which of two readings to keep."""
        shared = min(self.shared, _TABLE["rivals"]["whole_name"]) * _DIFFERENCES["worth_of_shared"]
        return float(self.cost + shared + _TABLE["preferences"]["both_names"] * (self.is_double and self.is_whole))


def name_evidence(typed: str, names: Sequence[str], around: Surroundings) -> NameEvidence:
    """For the name that fits best, or the two that the row joins."""
    return max(_readings(typed, names, around), key=lambda one: one.merit)


def _readings(typed: str, names: Sequence[str], around: Surroundings) -> Iterator[NameEvidence]:
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(spelt(telling(words_of(name))), name)
    for name in distinct.values():
        others = [other for other in distinct.values() if other != name]
        yield (whole := _compared(typed, name, others, around))
        if not whole.shared or whole.is_whole:
            continue
        yield from _cut(typed, name, around.rarity)
        pairs = [(typed, part, "part") for part in name_parts(name)[1:][:_MOST_PARTS]]
        pairs += [(part, name, "other_aside" if others else "aside") for part in name_parts(typed)[1:][:_MOST_PARTS]]
        for one, other, kind in pairs:
            found = _compared(one, other, (), around)
            yield NameEvidence(found.shared, found.cost + _COST[kind], name)


def _compared(typed: str, name: str, others: Sequence[str], around: Surroundings) -> NameEvidence:
    ours, theirs = words_of(typed), words_of(name)
    found = align(ours, theirs, around.rarity, len(name) in _SQUEEZED)
    if not found.shared:  # the letters in common still rank it among others as bad
        nearness = OSA.normalized_similarity(spelt(telling(ours)), spelt(telling(theirs)))
        return NameEvidence(0, _TABLE["rivals"]["worst_name"] + nearness, name)
    is_a_trade = spelt(telling(theirs)) in _TRADES

    def evidence(shared: float, cost: float, unpaired: Words) -> NameEvidence:
        added = around.kinds_of(unpaired)
        cost += _differences(added, around.kinds_of(found.known))
        return NameEvidence(shared, cost, name, cost >= _DIFFERENCES["whole"] and not is_a_trade, "own_trade" in added)

    options = [evidence(found.shared, found.cost, found.typed)]
    for other in others if telling(found.typed) else ():
        rest = align(found.typed, words_of(other), around.rarity)
        if rest.shared:
            both = evidence(found.shared + rest.shared, found.cost + _second(rest, ours, around), rest.typed)
            options.append(both._replace(is_double=True))
    return max(options, key=lambda one: one.cost)


def _second(found: Alignment, said: Words, around: Surroundings) -> float:
    """The cost of a second name. A word that the row has said once stands for both names."""
    texts = {word.text for word in said}
    dropped = around.kinds_of([word for word in found.known if word.text not in texts])
    added = around.kinds_of(found.typed)
    share = 1 if added else _DIFFERENCES["second_name"]
    return float(found.cost + share * (_differences(added, dropped) - _differences(added, [])))


def _cut(typed: str, name: str, rarity: Rarity) -> Iterator[NameEvidence]:
    """A name that ran out of room may stop within a word, and lacks those that follow."""
    by_registry = len(name) in _REGISTRY_WIDTHS
    by_list = _NARROWEST_LIST <= len(typed) < len(name)
    for applies, cut, full in ((by_registry, name, typed), (by_list, typed, name)):
        start, whole = words_of(cut), words_of(full)
        if not (applies and start[1:]):
            continue
        last = start[-1].text
        for at in (at for at, word in enumerate(whole) if at and word.text.startswith(last)):
            is_within = whole[at].text != last
            lost = telling(whole[at + 1 :])
            # What follows a whole word may be all that tells two firms apart: "2", "Nord".
            if whole[at].text.isdigit() if is_within else all(word.is_initials for word in lost):
                continue
            ours, theirs = (whole[:at], start[:-1]) if cut is name else (start[:-1], whole[:at])
            found = align(ours, theirs, rarity, by_registry)
            if not telling([*found.typed, *found.known]):
                kind = "cut_after_a_word" if not is_within else "cut" if cut is name else "cut_by_the_list"
                yield NameEvidence(found.shared, found.cost + _COST[kind], name)


def _differences(added: Sequence[str], dropped: Sequence[str]) -> float:
    cost = _total([_ADDED[kind] for kind in added]) + _total([_DROPPED[kind] for kind in dropped])
    if not (added and dropped):
        return cost
    if not _HARMLESS.issuperset(added) and not {"town", "descriptor"}.issuperset(dropped):
        return float(min(cost, _DIFFERENCES["contradiction"]))
    return float(cost + _DIFFERENCES["replaced"] * (not _HARMLESS.issuperset([*added, *dropped])))


def _total(costs: list[float]) -> float:
    worst, *further = sorted(costs) or [0]
    return float(worst + _DIFFERENCES["further"] * sum(further))


@cache
def _own_trades(activity: str) -> frozenset[str]:
    codes = in_rev2(activity) if activity else []
    starts = {code[:length] for code in codes for length in range(2, len(code) + 1)}
    return frozenset(
        words(" ".join(word for start in starts for word in (*trade_words(start), *_MORE_TRADES.get(start, ()))))
    )
