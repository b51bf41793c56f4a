"""Scores a phrase: how many of the trade's sites use it, how few others do, and whether it is of the kind wanted."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import wordfreq

from extractors.text.morphology import WORD, keys_of, stem
from extractors.text.phrase_matcher import matching_key
from kg.tools.workbench.mining import french
from kg.tools.workbench.mining.counting import Key, PhraseCounts, Usage

Kind = Literal["activity", "product", "job"]
_VAGUE = keys_of(french.DATA["vague"])
_SPREAD, _PARTICULARITY = french.DATA["spread"], french.DATA["particularity"]
_ACTIVITY, _PRODUCT, _JOB = french.DATA["activity"], french.DATA["product"], french.DATA["job"]


@dataclass(frozen=True)
class Contrast:
    """How many sites of other trades use each phrase and word."""

    sites: int
    counts: Counter[Key]

    @classmethod
    def of(cls, texts: Iterable[str], found: PhraseCounts) -> "Contrast":
        wanted, counts, sites = {*found.phrases, *((word,) for word in found.words)}, Counter[Key](), 0
        sizes = {len(key) for key in wanted}
        for text in texts:
            lines = map(matching_key, text.split("\n"))
            runs = (key[start : start + size] for key in lines for size in sizes for start in range(len(key)))
            counts.update(wanted.intersection(runs))
            sites += 1
        return cls(sites, counts)

    def particularity(self, key: Key, share: float, probability: float) -> float:
        """From 0 to 1, for something that this `share` of the trade's sites use, and any text with that probability."""
        prior = _PARTICULARITY["language_sites"]
        elsewhere = (self.counts[key] + prior * probability) / (self.sites + prior)
        return float(share / (share + _PARTICULARITY["elsewhere"] * elsewhere))


def scores(found: PhraseCounts, contrast: Contrast, kind: Kind, label_words: Collection[str]) -> dict[Key, float]:
    """The score of each phrase of that kind, but those that are always completed, as "salle" is by "de bains"."""
    ranked = {}
    for key, usage in found.phrases.items():
        words = [word for word in WORD.findall(usage.variants[0]) if stem(word)]
        fit = _FITS[kind](words, usage, key[0] in label_words)
        if fit and usage.complete:
            ranked[key] = fit * _spread(usage, found.sites) * _particularity(key, words, found, contrast)
    return ranked


def _spread(usage: Usage, sites: int) -> float:
    """How many sites agree on a phrase; saying it often counts for little."""
    votes = usage.sites - _SPREAD["complete"] * (usage.sites - usage.complete)
    agreed = (votes - _SPREAD["first_site"]) / (sites - _SPREAD["first_site"])
    repeated = _SPREAD["repeated"] * math.log(usage.occurrences / usage.sites)
    stressed = _SPREAD["said_once"] + repeated + _SPREAD["listed"] * usage.listed / usage.sites
    return float(agreed ** _SPREAD["exponent"] * min(1, stressed))


def _particularity(key: Key, words: list[str], found: PhraseCounts, contrast: Contrast) -> float:
    """The phrase must be rare elsewhere, and rest on a word that the trade shares: "toiture", not "rapide"."""
    expected = (_PARTICULARITY["site_words"] * wordfreq.word_frequency(word, "fr", "small") for word in words)
    probabilities = [1 - math.exp(-count) for count in expected]
    together = math.prod(probabilities) / len(words) ** 2
    phrase = contrast.particularity(key, found.phrases[key].sites / found.sites, together)
    telling = []
    for word, probability in zip(key, probabilities, strict=False):
        share = found.words[word] / found.sites
        is_everyday = word in french.DEEDS and probability > _PARTICULARITY["everyday"]
        weight = _PARTICULARITY["weak_word"] if word in _VAGUE or is_everyday else 1
        telling.append(weight * math.sqrt(share) * contrast.particularity((word,), share, probability) ** 2)
        if is_everyday and len(key) == 1:
            phrase *= _PARTICULARITY["lone_deed"]
    if _VAGUE.intersection(key):
        phrase *= _PARTICULARITY["vague_phrase"]
    return float(phrase * max(telling) * _PARTICULARITY["long_phrase"] ** max(0, len(key) - 2))


def _as_activity(words: list[str], usage: Usage, in_label: bool) -> float:
    head, whole, listed = words[0], usage.whole / usage.sites, usage.listed / usage.sites
    if not french.is_deed(head) and any(map(french.is_person, words[:2])):
        return 0
    if stem(head) in french.DEEDS:
        return 1 if len(words) > 1 else 0 if stem(head) in french.LIGHT_NOUNS else _ACTIVITY["lone_deed"]
    if french.is_deed(head) and not head.endswith("s"):  # a plural counts events: "infiltrations"
        weights = _ACTIVITY["ends_like_deed"]
        return float(weights["base"] + weights["whole"] * whole + weights["listed"] * min(1, 2 * listed))
    weights = _ACTIVITY["plain_noun"]
    named = weights["in_label"] if in_label else weights["base"] + weights["whole"] * whole
    return named + weights["listed"] * listed if whole else 0


def _as_product(words: list[str], usage: Usage, in_label: bool) -> float:
    if french.is_deed(words[0]) or french.is_person(words[0]):
        return 0
    fit = 1 if len(words) > 1 else _PRODUCT["one_word"]
    return fit * _PRODUCT["participle"] if words[-1].endswith(("é", "ée", "és", "ées")) else fit


def _as_job(words: list[str], usage: Usage, in_label: bool) -> float:
    return _JOB["base"] + _JOB["whole"] * usage.whole / usage.sites if french.is_person(words[0]) else 0


_FITS = {"activity": _as_activity, "product": _as_product, "job": _as_job}
