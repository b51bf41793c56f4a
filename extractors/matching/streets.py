"""When two spellings are one street. The types and abbreviations are in `data/fr/streets.toml`."""

import re
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache

from rapidfuzz import fuzz, process

from extractors.matching.numerals import in_digits, spelled_out
from extractors.text.wordlists import data_table, split_words, word_group
from ontologies.text import words


def _in_full(table: str) -> dict[str, str]:
    return {short: full for full, shorts in data_table("streets")[table].items() for short in split_words(shorts)}


KINDS = frozenset(data_table("streets")["types"])
STREET_TYPES = _in_full("types")  # by INSEE's abbreviation
LINKS = word_group("addresses", "street_links")
_TITLES = _in_full("titles")
_SPELLINGS = STREET_TYPES | _in_full("variants")
_ANY_SPELLING = "|".join(sorted(_SPELLINGS, key=len, reverse=True))
_SPELLING = re.compile(rf"^(?:{_ANY_SPELLING})\b")
_HOUSE = re.compile(rf"^\d+ ?(?:bis|ter|[a-z])? (?=(?:{'|'.join(sorted(KINDS))}|{_ANY_SPELLING}) )")
_TYPES = {kind.replace("-", " ") for kind in KINDS | set(_SPELLINGS.values())} - {"grande rue"}  # that is a name
_TYPE_AND_NAME = re.compile(rf"({'|'.join(sorted(_TYPES))}) (.+)")
_DATE = re.compile(rf"(.*\d (?:{'|'.join(sorted(word_group('addresses', 'months')))}))(?: (\d+))?")
_DIGIT = re.compile(r"\d")

# Likenesses, out of 100.
SAME_STREET = 86
_SHORT_DATE = 99
_PART_OF_NAME = 92
_OTHER_TYPE_PENALTY = 6
_LETTER_BONUS, _MOST_BONUS = 0.1, 7  # of two streets that a line holds, the longer is meant
_SHORTLISTED, _SHORTLIST_SIZE = 65, 40
_SHORTEST_PART = 5  # letters


class Tolerance(Flag):
    """What may differ between two spellings of a street, beside abbreviations, typing errors and first names."""

    STRICT = 0
    OTHER_TYPE = auto()  # "rue Pasteur" for "avenue Pasteur"
    TRAILING_WORDS = auto()  # "rue Pasteur bâtiment C"
    MISSING_WORDS = auto()  # "Leclerc" for "Leclerc de Hauteclocque"


@lru_cache(maxsize=4096)
def street_key(street: str) -> str:
    """One spelling: "AV. DU GAL LECLERC" and "Avenue Général-Leclerc" both give "avenue general leclerc"."""
    plain = _HOUSE.sub("", " ".join(words(street)))  # some lists leave the number in the street's column
    expanded = _SPELLING.sub(lambda found: _SPELLINGS[found[0]], plain).replace("-", " ")
    return " ".join(in_digits([_TITLES.get(word, word) for word in expanded.split() if word not in LINKS]))


def house_number(written: str | None) -> str:
    """Its first number: "12" of "012 bis" and of "12-14". Empty if it has none."""
    found = re.search(r"[1-9]\d*", written or "")
    return found[0] if found else ""


def same_street(one: str | None, other: str | None, tolerance: Tolerance = Tolerance.STRICT) -> bool:
    return street_likeness(one, other, tolerance) >= SAME_STREET


def street_likeness(one: str | None, other: str | None, tolerance: Tolerance = Tolerance.STRICT) -> float:
    """Out of 100, for two names as written. From `SAME_STREET` on, they are one street."""
    keys = street_key(one or ""), street_key(other or "")
    return max(_likeness(*keys, tolerance), _likeness(*keys[::-1], tolerance)) if all(keys) else 0


def closest_street(key: str, streets: Sequence[str]) -> str | None:
    """Of the keys of all a commune's streets, the one that `key` most likely means; none if two are as likely."""
    name = _type_and_name(key)[1]
    shortlist = set(filter(_DIGIT.search, streets))  # few, and "9" is nothing like "nuef"
    for spelling in {name, " ".join(spelled_out(name.split()))}:
        close = process.extract(
            spelling, streets, scorer=fuzz.partial_ratio, score_cutoff=_SHORTLISTED, limit=_SHORTLIST_SIZE
        )
        shortlist.update(street for street, _, _ in close)
    # A street of the right type would be in the list, and would win.
    tolerance = Tolerance.OTHER_TYPE | Tolerance.TRAILING_WORDS
    scores = {street: _likeness(key, street, tolerance) for street in shortlist}
    best = max([SAME_STREET, *scores.values()])
    found = [street for street, score in scores.items() if score == best]
    return found[0] if len(found) == 1 else None


def _type_and_name(key: str) -> tuple[str, str]:
    parts = _TYPE_AND_NAME.fullmatch(key)
    return (parts[1], parts[2]) if parts else ("", key)


def _likeness(typed: str, official: str, tolerance: Tolerance) -> float:
    if typed == official:
        return 100
    (kind, name), (official_kind, official_name) = _type_and_name(typed), _type_and_name(official)
    trailing = Tolerance.TRAILING_WORDS in tolerance and f" {official} " in f" {typed} "
    if official_kind and (trailing or typed.endswith(f" {official}")):  # after a building's name
        return _PART_OF_NAME + min(len(official) * _LETTER_BONUS, _MOST_BONUS)
    if kind and official_kind and kind != official_kind and Tolerance.OTHER_TYPE not in tolerance:
        return 0
    penalty = _OTHER_TYPE_PENALTY if kind != official_kind else 0
    if _same_date(name, official_name):
        return _SHORT_DATE - penalty
    shorter, longer = sorted((name.split(), official_name.split()), key=len)
    numbers = [[word for word in words if word.isdigit()] for words in (shorter, longer)]
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    if Tolerance.MISSING_WORDS in tolerance and set(shorter) < set(longer) and len(" ".join(shorter)) >= _SHORTEST_PART:
        return _PART_OF_NAME - penalty
    if numbers[0] != numbers[1]:
        # A number may hide in a word: "Châteauneuf" for "Château Neuf", "Troi Moulins".
        spelled = ["".join(spelled_out(words)) for words in (shorter, longer)]
        return 0 if abs(len(spelled[0]) - len(spelled[1])) > 1 else fuzz.ratio(*spelled) - penalty
    score = max(fuzz.ratio(name, official_name), fuzz.token_sort_ratio(name, official_name))
    return max(score - penalty, _PART_OF_NAME if kind == official_kind and _same_surname(shorter, longer) else 0)


def _same_surname(shorter: list[str], longer: list[str]) -> bool:
    """First names and titles come and go, or shrink to initials; the surname stays."""
    initials = {word[0] for word in longer}
    return shorter[-1] == longer[-1] and all(word in longer or word in initials for word in shorter)


def _same_date(one: str, other: str) -> bool:
    """The date "8 mai 1945" is also written "8 mai 45" and "8 mai"."""
    first, second = _DATE.fullmatch(one), _DATE.fullmatch(other)
    if not (first and second and first[1] == second[1]):
        return False
    shorter, longer = sorted((first[2] or "", second[2] or ""), key=len)
    return longer.endswith(shorter)
