"""How firmly a site bears a firm's name: a grade that forgives no slip. `linkage` is for names that people type."""

from collections.abc import Collection, Iterable
from enum import IntEnum

from rapidfuzz import fuzz

from extractors.matching.firm_names import COMMON, FirmName

_SAME_WORD = 88  # of 100
_LONG_WORD = 10  # letters
_SHORTEST_SURNAME = _FEWEST_INITIALS = 3


class NameMatch(IntEnum):
    """How firmly a name is borne. `agreement` gives the grades that two names tell; a site's text gives the others."""

    NONE = 0
    MENTIONED = 1  # somewhere in a text
    PARTLY = 2  # a distinctive word in common, such as a surname
    PROMINENT = 3  # again and again in a text
    ALIKE = 4  # the same distinctive words, but other words differ
    STATED = 5  # legal lines give the name
    WITHIN = 6  # one name is the other, with words for its trade or town
    SAME = 7


def agreement(name: FirmName, other: FirmName, towns: Collection[str] = ()) -> NameMatch:
    """How far `other` is `name`. The words of `towns` tell two firms apart no better than those of a trade."""
    ours, theirs = name.words, other.words
    covered, covers = _has_all(ours, theirs), _has_all(theirs, ours)
    if name.joined == other.joined or name.key == other.key or (covered and covers):
        return NameMatch.SAME
    keys, their_keys = distinctive_words(name, towns), distinctive_words(other, towns)
    if not keys:  # "Taxi Fontainebleau", "Garage du Centre": only the whole phrase counts
        phrase = len(ours) > 1 and f" {' '.join(ours)} " in f" {' '.join(theirs)} "
        return NameMatch.ALIKE if phrase and not their_keys else NameMatch.NONE
    shared = [word for word in keys if _has(word, theirs)]
    if "".join(keys) == "".join(their_keys) or (shared == keys and _has_all(their_keys, ours)):
        return NameMatch.WITHIN if covered or covers else NameMatch.ALIKE
    if shared == keys:
        return NameMatch.ALIKE if covered or len(keys) > 1 else NameMatch.PARTLY
    if _initials(ours) in their_keys or _initials(theirs) in keys:
        return NameMatch.ALIKE
    # Paul Martin and Jean Martin share a word too, but each has one that the other lacks.
    surname = 0 < len(their_keys) <= len(shared) and max(map(len, shared)) >= _SHORTEST_SURNAME
    return NameMatch.PARTLY if surname else NameMatch.NONE


def distinctive_words(name: FirmName, towns: Collection[str]) -> list[str]:
    """Those that are no trade, no number and none of `towns`."""
    return [word for word in name.key_words if word not in towns and not word.isdigit()]


def same_person(one: str, other: str) -> bool:
    """In any order, and whatever middle names the registry adds."""
    fewer, more = sorted((set(FirmName.of(name).words) for name in (one, other)), key=len)
    return len(fewer) > 1 and fewer <= more


def _has(word: str, others: Iterable[str]) -> bool:
    """Slips pass in long words and trades only: Martin is not Marin."""
    least = _SAME_WORD if len(word) >= _LONG_WORD or word in COMMON else 100
    return any(fuzz.ratio(word, other) >= least for other in others)


def _has_all(wanted: Iterable[str], others: Collection[str]) -> bool:
    return all(_has(word, others) for word in wanted)


def _initials(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words) if len(words) >= _FEWEST_INITIALS else ""
