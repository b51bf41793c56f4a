"""How much a word tells of which firm is meant: "pharmacie" little, "Denpasar" nearly all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from math import log2

from extractors.matching.firm_names import COMMON
from extractors.text.wordlists import FIRST_NAMES, data_table, word_list
from ontologies.text import fold

GIVEN_NAMES = FIRST_NAMES | word_list("first_names") | word_list("ambiguous_first_names")
PEOPLES_NAMES = GIVEN_NAMES | word_list("surnames")
_BITS: dict[str, float] = data_table("linkage")["rarity"]


@dataclass(frozen=True)
class Rarity:
    """From how many of `firms` bear each word. With few firms or none, it is estimated from the language."""

    counts: Mapping[str, int] = field(default_factory=dict)
    firms: int = 0

    def bits(self, word: str, bearers: int = 0) -> float:
        """10 for a word that one firm in 1,024 bears, not counting the `bearers` that are being compared."""
        prior = _BITS["prior_firms"]
        others = max(self.counts.get(word, 0) - bearers, 0)
        return min(-log2((others + prior * 2 ** -_estimate(word)) / (self.firms + prior)), _BITS["most"])

    def is_frequent(self, word: str) -> bool:
        return self.bits(word, 1) < _BITS["frequent"]


def is_everyday(word: str) -> bool:
    """Whether French prose has the word, and not as someone's name."""
    return word in COMMON or (word in _prose() and word not in PEOPLES_NAMES)


@lru_cache(maxsize=50_000)
def _estimate(word: str) -> float:
    if word in COMMON:
        return _BITS["trade"]
    if word.isdigit():
        return _BITS["number"] + len(word)
    estimates = [_BITS["unknown"] + _BITS["per_letter"] * len(word)]
    if word in PEOPLES_NAMES:
        estimates.append(_BITS["first_name" if word in GIVEN_NAMES else "surname"])
    if frequency := _prose().get(word):
        estimates.append(max(_BITS["everyday_offset"] - log2(frequency), _BITS["everyday_least"]))
    return min(estimates)


@cache
def _prose() -> dict[str, float]:
    from wordfreq import get_frequency_dict  # slow to load

    # The commonest spelling of a folded word comes last, and stays.
    return {fold(word): share for word, share in reversed(get_frequency_dict("fr", "small").items())}
