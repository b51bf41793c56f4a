"""How alike two names of firms are: `likeness` is a number that forgives slips, `agreement` a grade that does not."""

import re
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from extractors.matching.firm_names import COMMON, LEGAL_FORMS, FirmName

REORDERED = 0.98
PARTIAL = 0.88  # below a match: "Dupont" is part of too many names
OTHER_NUMBER = 0.85
_PARTIAL_SLIPS = 1.5  # the least that a missing word costs
_LENGTH_WEIGHT = 0.3  # of a partial likeness, the share that depends on how much of the longer name is shared
_SAME_WORD = 88  # of 100
_LONG_WORD = 10  # letters
_SHORTEST_SURNAME = _FEWEST_INITIALS = 3
_FORMS = sorted(LEGAL_FORMS)
_NUMBER = re.compile("[0-9]+")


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


def likeness(typed: FirmName, known: FirmName) -> float:
    """From 0 to 1. Each slip costs one letter's share of the typed name."""
    key, known_key = typed.key, known.key
    if not key or not known_key:
        return 0.0
    slip = 1 / (len(key) + 1)
    # A slip in a small word or a legal form makes a word that the key keeps.
    slips = min(
        OSA.distance(key, known_key),
        OSA.distance(typed.spaced, known.spaced),
        OSA.distance(typed.spaced, known.whole),
        OSA.distance(typed.whole, known.whole),
        *(1 + OSA.distance(shorter, known_key) for shorter in without_misspelt_form(typed)),
    )
    reordered = OSA.distance(_in_any_order(typed), _in_any_order(known))
    found = max(
        1 - slip * slips,
        # Small words that agree are evidence too: "Au Pied Nogr" is surer than "Pied Nogr".
        1 - OSA.distance(typed.joined, known.joined) / (len(typed.joined) + 1),
        REORDERED * (1 - slip * reordered),
        min(PARTIAL * _overlap(typed, known), 1 - _PARTIAL_SLIPS * slip),
    )
    return found if _NUMBER.findall(key) == _NUMBER.findall(known_key) else min(found, OTHER_NUMBER + found / 100)


def strangeness(typed: FirmName, known: FirmName) -> tuple[int, int]:
    """Parts names that are equally alike: by spacing, then because a letter is sooner lost or swapped than made up."""
    return OSA.distance(typed.spaced, known.spaced), sum(
        max(typed.key.count(letter) - known.key.count(letter), 0) for letter in set(typed.key)
    )


@lru_cache(maxsize=256)
def without_misspelt_form(name: FirmName) -> list[str]:
    """Its keys if the first or last word were a legal form with a slip."""
    if name.forms or len(name.words) <= 1:
        return []
    ends = ((name.words[0], name.words[1:]), (name.words[-1], name.words[:-1]))
    return ["".join(rest) for end, rest in ends if process.extractOne(end, _FORMS, scorer=OSA.distance, score_cutoff=1)]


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


def _in_any_order(name: FirmName) -> str:
    """Its key with the words sorted. Initials keep their order: "D L I" is not "D I L"."""
    return "".join(sorted(name.words, key=lambda word: word if len(word) > 1 else ""))


def _overlap(typed: FirmName, known: FirmName) -> float:
    """High when one name's words are all in the other, and higher the more of it they are."""
    shared = fuzz.token_set_ratio(" ".join(typed.words), " ".join(known.words)) / 100
    shorter, longer = sorted((len(typed.key), len(known.key)))
    return shared * (1 - _LENGTH_WEIGHT * (1 - shorter / longer))


def _has(word: str, others: Iterable[str]) -> bool:
    """Slips pass in long words and trades only: Martin is not Marin."""
    least = _SAME_WORD if len(word) >= _LONG_WORD or word in COMMON else 100
    return any(fuzz.ratio(word, other) >= least for other in others)


def _has_all(wanted: Iterable[str], others: Collection[str]) -> bool:
    return all(_has(word, others) for word in wanted)


def _initials(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words) if len(words) >= _FEWEST_INITIALS else ""
