"""Scores a phrase: how many of the trade's sites use it, how few others do, and whether it is of the kind wanted."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import wordfreq

from extractors.text.morphology import WORD, normalise
from extractors.text.phrase_matcher import matching_key
from kg.tools.workbench import french
from kg.tools.workbench.harvest import Key, PhraseCounts, Usage

Kind = Literal["activity", "product", "job"]
SITE_WORDS = 1_000  # a site's length, to turn a word's frequency in French into the chance that a site has it
EVERYDAY = 0.003  # from this chance on, a deed is any trade's: "entretien", unlike "démoussage"
LANGUAGE_WEIGHT = 4  # French at large counts as this many sites of other trades
_VAGUE = frozenset(matching_key("complet total partiel général divers différent"))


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

    def particularity(self, key: Key, share: float, chance: float) -> float:
        """From 0 to 1, for something that this `share` of the trade's sites use, and any text by `chance`."""
        elsewhere = (self.counts[key] + LANGUAGE_WEIGHT * chance) / (self.sites + LANGUAGE_WEIGHT)
        return share / (share + 3 * elsewhere)


def scores(found: PhraseCounts, contrast: Contrast, kind: Kind, label_words: Collection[str]) -> dict[Key, float]:
    """A phrase that is always completed, as "salle" is by "de bains", is only a piece of a longer one."""
    ranked = {}
    for key, usage in found.phrases.items():
        words = [word for word in WORD.findall(usage.variants[0]) if normalise(word)]
        fit = _FITS[kind](words, usage, key[0] in label_words)
        if fit and usage.complete:
            ranked[key] = fit * _spread(usage, found.sites) * _particularity(key, words, found, contrast)
    return ranked


def _spread(usage: Usage, sites: int) -> float:
    """One site's phrase is its own until a second agrees; saying it often counts for little."""
    agreed = (0.5 * usage.sites + 0.5 * usage.complete - 0.7) / (sites - 0.7)
    repeated = min(1.0, 0.7 + 0.15 * math.log(usage.occurrences / usage.sites) + 0.15 * usage.listed / usage.sites)
    return math.pow(agreed, 0.7) * repeated


def _particularity(key: Key, words: list[str], found: PhraseCounts, contrast: Contrast) -> float:
    """The phrase must be rare elsewhere, and rest on a word that the trade shares: "toiture", not "rapide"."""
    chances = [1 - math.exp(-SITE_WORDS * wordfreq.word_frequency(word, "fr", "small")) for word in words]
    phrase = contrast.particularity(key, found.phrases[key].sites / found.sites, math.prod(chances) / len(words) ** 2)
    telling = []
    for word, chance in zip(key, chances, strict=False):
        share = found.words[word] / found.sites
        weight = 0.35 if word in _VAGUE or (word in french.DEEDS and chance > EVERYDAY) else 1.0
        telling.append(weight * math.sqrt(share) * contrast.particularity((word,), share, chance) ** 2)
    if len(key) == 1 and key[0] in french.DEEDS and chances[0] > EVERYDAY:
        phrase *= 0.3  # accepted by itself, "pose" would make a roofer of every fitter
    return phrase * max(telling) * (0.6 if _VAGUE.intersection(key) else 1.0) * 0.8 ** max(0, len(key) - 2)


def _as_activity(words: list[str], usage: Usage, in_label: bool) -> float:
    head, listed = words[0], usage.listed / usage.sites
    if any(map(french.is_person, words[:2] if not french.is_deed(head) else ())):
        return 0.0
    if normalise(head) in french.DEEDS:
        return 1.0 if len(words) > 1 else 0.0 if normalise(head) in french.LIGHT_NOUNS else 0.8
    if french.is_deed(head) and not head.endswith("s"):  # a plural counts events: "infiltrations"
        return 0.35 + 0.25 * usage.whole / usage.sites + 0.4 * min(1.0, 2 * listed)
    if not usage.whole:
        return 0.0
    # Many trades name their work by a plain noun, "droit du travail", but then they list it.
    return (0.6 if in_label else 0.04 + 0.1 * usage.whole / usage.sites) + 0.3 * listed


def _as_product(words: list[str], usage: Usage, in_label: bool) -> float:
    if french.is_deed(words[0]) or french.is_person(words[0]):
        return 0.0
    return (1.0 if len(words) > 1 else 0.7) * (0.6 if words[-1].endswith(("é", "ée", "és", "ées")) else 1.0)


def _as_job(words: list[str], usage: Usage, in_label: bool) -> float:
    return 0.5 + 0.5 * usage.whole / usage.sites if french.is_person(words[0]) else 0.0


_FITS = {"activity": _as_activity, "product": _as_product, "job": _as_job}
