"""How alike two names of firms are, from 0 to 1."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from kg.search.names import LEGAL_FORMS, name_words, typed_words

REORDERED = 0.98
SLIP_IN_FORM = 0.95  # a word that is one slip from a legal form may be one, or may tell two firms apart
PARTIAL = 0.88  # below a match: "Dupont" is part of too many names
OTHER_NUMBER = 0.85
_FORMS = sorted(LEGAL_FORMS)


@dataclass(frozen=True)
class Spellings:
    words: tuple[str, ...]
    key: str
    with_links: str  # a slip in "de" or "la" makes a word that the key would keep
    whole: str
    numbers: tuple[str, ...]
    forms: frozenset[str]


@lru_cache(maxsize=20_000)
def spellings(name: str) -> Spellings:
    words, typed = name_words(name), typed_words(name)
    key = "".join(words)
    with_links = "".join(word for word in typed if word not in LEGAL_FORMS) or key
    numbers = tuple(re.findall("[0-9]+", key))
    return Spellings(tuple(words), key, with_links, "".join(typed), numbers, LEGAL_FORMS.intersection(typed))


def without_misspelt_form(name: Spellings) -> list[str]:
    """Its keys if the first or last word were a legal form with a slip."""
    ends = ((name.words[0], name.words[1:]), (name.words[-1], name.words[:-1])) if len(name.words) > 1 else ()
    return ["".join(rest) for end, rest in ends if process.extractOne(end, _FORMS, scorer=OSA.distance, score_cutoff=1)]


def likeness(typed: Spellings, shorter_keys: list[str], known: Spellings) -> float:
    if not typed.key or not known.key:
        return 0.0
    found = max(
        _similar(typed.key, known.key),
        _similar(typed.with_links, known.with_links),
        _similar(typed.whole, known.whole) if typed.whole != typed.with_links else 0,
        _similar(typed.with_links, known.whole),
        REORDERED * _similar("".join(sorted(typed.words)), "".join(sorted(known.words))),
        PARTIAL * _overlap(typed, known),
        *(SLIP_IN_FORM * _similar(key, known.key) for key in shorter_keys),
    )
    return found if typed.numbers == known.numbers else min(found, OTHER_NUMBER + found / 100)


def stray_letters(typed: Spellings, known: Spellings) -> int:
    """Dropping or swapping a letter is a likelier slip than hitting one given wrong key."""
    return (Counter(typed.key) - Counter(known.key)).total()


def _similar(typed: str, known: str) -> float:
    return max(0.0, 1 - OSA.distance(typed, known) / (len(typed) + 1))


def _overlap(typed: Spellings, known: Spellings) -> float:
    """High when one name's words are all in the other, and higher the more of it they are."""
    shared = fuzz.token_set_ratio(" ".join(typed.words), " ".join(known.words)) / 100
    share = min(len(typed.key), len(known.key)) / max(len(typed.key), len(known.key))
    return shared * (0.7 + 0.3 * share)
