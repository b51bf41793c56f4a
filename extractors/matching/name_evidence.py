"""What a typed name says for and against an establishment, once the words left unpaired are accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from extractors.matching.firm_names import name_parts, trade_words
from extractors.matching.name_alignment import Alignment, Word, Words, align, spelt, telling, words_of
from extractors.matching.rarity import GIVEN_NAMES, Rarity
from extractors.text.wordlists import data_table, split_words
from ontologies.codes.naf import in_rev2
from ontologies.text import words

_TABLE = data_table("linkage")
_COST, _ADDED, _DROPPED, _DIFFERENCES = (_TABLE[name] for name in ("spelling", "added", "dropped", "differences"))
_DESCRIPTORS = frozenset(split_words(_TABLE["words"]["descriptors"]))
_MORE_TRADES = {code: split_words(names) for code, names in _TABLE["trades"].items()}
_TRADES = frozenset(words(" ".join([*data_table("trade_words")["by_activity"].values(), *_TABLE["trades"].values()])))
_HARMLESS = ("town", "own_trade", "descriptor")
# SIRENE's older fields hold 38 or 40 characters, and a name cut there may have lost a space or a short word.
_REGISTRY_WIDTHS = range(35, 41)
_NARROWEST_LIST = 20  # characters
_WHOLE = -1.25  # a name whose differences cost no more is the whole name
_NEARNESS = 0.5  # the most that the letters in common add, to rank names that are otherwise as bad


@dataclass(frozen=True)
class Surroundings:
    """What may explain a word that one name has and the other lacks."""

    town: frozenset[str]
    street: frozenset[str]
    activity: str | None  # a NAF subclass
    rarity: Rarity

    def kind_of(self, word: Word) -> str:
        text = word.text
        if text in self.town:
            return "town"
        if text.removesuffix("s") in _own_trades(self.activity or ""):
            return "own_trade"
        if text in _DESCRIPTORS:
            return "descriptor"
        if word.is_initials:
            return "initials"
        if text in _TRADES:
            return "other_trade"
        if text in self.street:
            return "street"
        return "first_name" if text in GIVEN_NAMES else "frequent" if self.rarity.is_frequent(text) else "distinctive"


class NameEvidence(NamedTuple):
    shared: float  # the rarity of what the names have in common
    cost: float  # of their differences; never above 0
    name: str  # the establishment's that fits best
    is_whole: bool = False  # nothing that tells firms apart is added, dropped or changed
    names_trade: bool = False  # the row adds the establishment's trade

    @property
    def merit(self) -> float:
        """Which of two readings to keep."""
        return float(self.cost + min(self.shared, _TABLE["rivals"]["whole_name"]) / 2)


def name_evidence(typed: str, names: Sequence[str], around: Surroundings) -> NameEvidence:
    """For the name that fits best, or the two that the row joins."""
    return max(_readings(typed, names, around), key=lambda one: one.merit)


def _readings(typed: str, names: Sequence[str], around: Surroundings) -> Iterator[NameEvidence]:
    distinct = list({spelt(telling(words_of(name))): name for name in reversed(names)}.values())[::-1]
    for name in distinct:
        others = [other for other in distinct if other != name]
        yield (whole := _compared(typed, name, others, around))
        if not whole.shared or whole.is_whole:
            continue
        pairs = [(typed, part, "part") for part in name_parts(name)[1:]]
        pairs += [(part, name, "other_aside" if others else "aside") for part in name_parts(typed)[1:]]
        for one, other, kind in pairs:
            found = _compared(one, other, (), around)
            yield NameEvidence(found.shared, found.cost + _COST[kind], name)


def _compared(typed: str, name: str, others: Sequence[str], around: Surroundings) -> NameEvidence:
    ours, theirs = words_of(typed), words_of(name)
    found = align(ours, theirs, around.rarity)
    if not found.shared:
        nearness = OSA.normalized_similarity(spelt(telling(ours)), spelt(telling(theirs)))
        return NameEvidence(0, _TABLE["rivals"]["worst_name"] + _NEARNESS * nearness, name)
    _allow_for_cuts(found, typed, name)
    options = [(found.shared, found.cost, found.typed, 0.0)]
    for other in others if telling(found.typed) else ():
        rest = align(found.typed, words_of(other), around.rarity)
        if rest.shared:
            _allow_for_cuts(rest, typed, other)
            # What the row has said once stands for both names.
            lacking = [word for word in rest.known if all(word.text != said.text for said in ours)]
            second = _DIFFERENCES["second_name"] * _differences([], lacking, around)
            second = (
                min(second, _differences(rest.typed, lacking, around) - _differences(rest.typed, [], around))
                if telling(rest.typed)
                else second
            )
            options.append((found.shared + rest.shared, found.cost + rest.cost, rest.typed, second))
    cost, shared, added = max(
        (cost + second + _differences(added, found.known, around), shared, added)
        for shared, cost, added, second in options
    )
    kinds = [around.kind_of(word) for word in telling(added)]
    is_a_trade = len(telling(theirs)) == 1 and telling(theirs)[0].text in _TRADES
    return NameEvidence(shared, cost, name, cost >= _WHOLE and not is_a_trade, "own_trade" in kinds)


def _allow_for_cuts(found: Alignment, typed: str, name: str) -> None:
    """A name that ran out of room may stop within a word, and lacks those that follow."""
    ours, theirs = words_of(typed), words_of(name)
    if len(name) in _REGISTRY_WIDTHS and (tail := _beyond(theirs, found.known, found.typed, found.places)):
        found.pair(tail, theirs[-1:], _COST["cut"], 0)
    places = [(known, typed) for typed, known in found.places]
    if len(typed) >= _NARROWEST_LIST and len(name) > len(typed):
        tail = _beyond(ours, found.typed, found.known, places)
        if tail and ours[-1] in found.typed:
            found.pair(ours[-1:], tail, _COST["cut_by_the_list"], 0)


def _beyond(cut: Words, unpaired: Words, longer: Words, places: list[tuple[int, int]]) -> Words:
    """The words of the longer name from where the other stops, if that one agrees up to there."""
    if not places or any(word != cut[-1] for word in telling(unpaired)):
        return ()
    last = max(places, key=lambda pair: pair[1])[0]
    tail = [word for word in longer if word.place > last]
    if cut[-1] in telling(unpaired) and not any(word.text.startswith(cut[-1].text) for word in tail[:3]):
        return ()
    return tail if telling(tail) else ()


def _differences(added: Words, dropped: Words, around: Surroundings) -> float:
    more, fewer = ([around.kind_of(word) for word in telling(side)] for side in (added, dropped))
    worst, *further = sorted(_DROPPED[kind] for kind in fewer) or [0]
    cost: float = sum(_ADDED[kind] for kind in more) + worst + _DIFFERENCES["further"] * sum(further)
    if more and fewer:
        odd = [any(kind not in _HARMLESS for kind in kinds) for kinds in (more, fewer)]
        if all(odd):
            return float(min(cost, _DIFFERENCES["contradiction"]))
        cost += _DIFFERENCES["replaced"] * any(odd)
    return cost


@cache
def _own_trades(activity: str) -> frozenset[str]:
    codes = in_rev2(activity) if activity else []
    starts = {code[:length] for code in codes for length in range(2, len(code) + 1)}
    found = (word for start in starts for word in (*trade_words(start), *_MORE_TRADES.get(start, ())))
    return frozenset(word.removesuffix("s") for word in words(" ".join(found)))
