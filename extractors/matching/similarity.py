"""How alike two names of firms are, from 0 to 1."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from extractors.matching.firm_names import name_words, typed_words
from ontologies.legal_forms import LEGAL_FORMS

REORDERED = 0.98
PARTIAL = 0.88  # below a match: "Dupont" is part of too many names
OTHER_NUMBER = 0.85
_FORMS = sorted(LEGAL_FORMS)


@dataclass(frozen=True)
class Spellings:
    words: tuple[str, ...]
    key: str
    spaced: str  # with its small words: a slip in "de" or "la" makes a word that the key would keep
    whole: str
    numbers: tuple[str, ...]
    forms: frozenset[str]


@lru_cache(maxsize=20_000)
def spellings(name: str) -> Spellings:
    words, typed = name_words(name), typed_words(name)
    key = "".join(words)
    spaced = " ".join(word for word in typed if word not in LEGAL_FORMS) or key
    numbers = tuple(re.findall("[0-9]+", key))
    return Spellings(tuple(words), key, spaced, " ".join(typed), numbers, LEGAL_FORMS.intersection(typed))


def without_misspelt_form(name: Spellings) -> list[str]:
    """Its keys if the first or last word were a legal form with a slip."""
    if name.forms or len(name.words) < 2:
        return []
    ends = ((name.words[0], name.words[1:]), (name.words[-1], name.words[:-1]))
    return ["".join(rest) for end, rest in ends if process.extractOne(end, _FORMS, scorer=OSA.distance, score_cutoff=1)]


def likeness(typed: Spellings, shorter_keys: list[str], known: Spellings) -> float:
    """Each slip costs one letter's share of the typed name."""
    if not typed.key or not known.key:
        return 0.0
    slip = 1 / (len(typed.key) + 1)
    slips = min(
        OSA.distance(typed.key, known.key),
        OSA.distance(typed.spaced, known.spaced),
        OSA.distance(typed.spaced, known.whole),
        OSA.distance(typed.whole, known.whole),
        *(1 + OSA.distance(key, known.key) for key in shorter_keys),
    )
    reordered = OSA.distance("".join(sorted(typed.words)), "".join(sorted(known.words)))
    found = max(
        1 - slip * slips,
        REORDERED * (1 - slip * reordered),
        min(PARTIAL * _overlap(typed, known), 1 - 1.5 * slip),
    )
    return found if typed.numbers == known.numbers else min(found, OTHER_NUMBER + found / 100)


def strangeness(typed: Spellings, known: Spellings) -> tuple[int, int]:
    """Parts names that are equally alike: by spacing, then because a letter is sooner lost or swapped than made up."""
    return OSA.distance(typed.spaced, known.spaced), (Counter(typed.key) - Counter(known.key)).total()


def _overlap(typed: Spellings, known: Spellings) -> float:
    """High when one name's words are all in the other, and higher the more of it they are."""
    shared = fuzz.token_set_ratio(" ".join(typed.words), " ".join(known.words)) / 100
    share = min(len(typed.key), len(known.key)) / max(len(typed.key), len(known.key))
    return shared * (0.7 + 0.3 * share)
