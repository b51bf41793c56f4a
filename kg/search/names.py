"""The terms by which a name is indexed, and by which typed words look for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from extractors.matching.firm_names import FirmName, typed_words
from extractors.text.morphology import SMALL_WORDS
from extractors.text.wordlists import word_group

_ELIDED = ("l", "d")
_OF, _PARTICLES = word_group("search", "of"), word_group("search", "particles")
_MAC = re.compile("^mac")  # people write either
_TO_THE = ["a", "l"]


class NameTerms(NamedTuple):
    """For "SARL Le K&Z Conseil":"""

    words: tuple[str, ...]  # k, z, conseil, kz
    key: str  # kzconseil
    spelling: str  # =sarllekzconseil, which tells it from "K Z Conseil SAS"
    forms: frozenset[str]  # sarl
    head: tuple[str, ...]  # the words before any "de", which say what it is: the "Bar de la Mairie" is no town hall


@lru_cache(maxsize=20_000)
def name_terms(name: str) -> NameTerms:
    typed = typed_words(name)
    joined = join_initials(typed)
    parts = FirmName.of(name)
    whole = parts if joined == typed else FirmName.of(" ".join(joined))
    runs = [run for run in _runs(typed) if len(run) > 1]
    initials = [*runs, *(run[1:] for run in runs if run[0] in _ELIDED and len(run) > 2)]
    glued = [first + second for first, second in pairwise(typed) if first in _PARTICLES]
    words = dict.fromkeys([*parts.words, *whole.words, *glued, *("".join(run) for run in initials if run != _TO_THE)])
    head = tuple(takewhile(lambda word: word not in _OF, parts.plain))
    return NameTerms(tuple(words), _MAC.sub("mc", whole.key), "=" + "".join(typed), whole.forms, head)


def join_initials(words: Sequence[str]) -> list[str]:
    """As "J P Q" is "JPQ". "à l'" is left as it is."""
    joined: list[str] = []
    for are_letters, group in groupby(words, _is_letter):
        run = list(group)
        joined += ["".join(run)] if are_letters and not SMALL_WORDS.issuperset(run) else run
    return joined


def _runs(words: Iterable[str]) -> Iterator[list[str]]:
    return (list(group) for are_letters, group in groupby(words, _is_letter) if are_letters)


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha()
