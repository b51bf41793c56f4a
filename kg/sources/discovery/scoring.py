"""A page's score against a profile, by the similarity of Noel et al. (2015): δ·Sim_C + (1−δ)·Sim_K."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from kg.sources.discovery.keywords import LANGUAGES, keys_of
from kg.sources.discovery.linkers import LinkedConcept
from kg.sources.discovery.profile import Profile
from kg.sources.discovery.reading import PageReading

Weights = Mapping[str, float]
Categories = Mapping[str, Set[str]]
SHOWN_TERMS = 8
UNSEEN_PAGES = 200  # imagined off-topic pages, so that a crawl which stays on topic does not discount its own topic
CONTRAST = 2.5  # times its usual weight, which a keyword must pass to count
LOWEST_THRESHOLD = 1e-3


def concept_shares(profile: Weights, page: Sequence[str], categories: Categories) -> dict[str, float]:
    """What each concept of the profile adds to equation 1. Weights are made to sum to 1, so Sim_C is at most 1."""
    total, shares = sum(profile.values()), {}
    for wanted, weight in profile.items():
        own = categories.get(wanted, frozenset())
        others = (categories.get(found, frozenset()) for found in page)
        if overlap := weight and sum(len(own & other) / max(len(own), len(other), 1) for other in others):
            shares[wanted] = weight / total * overlap / len(page)
    return shares


def keyword_shares(profile: Weights, page: Weights) -> dict[str, float]:
    """What each keyword adds to the cosine."""
    lengths = math.hypot(*profile.values()) * math.hypot(*page.values())
    return {key: weight * page[key] / lengths for key, weight in profile.items() if weight and page.get(key)}


def similarity(concepts: Weights, keywords: Weights, delta: float) -> float:
    """From the shares above. δ weighs the concepts, as in the paper's formula; its prose says the opposite."""
    return delta * sum(concepts.values()) + (1 - delta) * sum(keywords.values())


class PageScore(NamedTuple):
    value: float
    terms: list[tuple[str, float]]  # labels with their share of the value, largest first
    excluded: bool = False


class TermStatistics:
    """What the pages read so far say about a term, beyond its rarity in the language."""

    def __init__(self, readings: Iterable[PageReading] = ()) -> None:
        self._pages = UNSEEN_PAGES
        self._counts: Counter[str] = Counter()
        self._sums: Counter[str] = Counter()
        for reading in readings:
            self._pages += 1
            self._counts.update(reading.keywords.keys())
            self._sums.update(reading.keywords)
        self._idf = {key: self._factor(count) for key, count in self._counts.items()}

    def weighted(self, vector: Mapping[str, float]) -> Mapping[str, float]:
        if not self._idf:
            return vector
        unseen = self._factor(0)
        return {key: weight * self._idf.get(key, unseen) for key, weight in vector.items()}

    def contrasted(self, vector: Mapping[str, float]) -> Mapping[str, float]:
        """The vector, less what any page read so far says."""
        length = math.hypot(*vector.values()) or 1
        usual = {key: CONTRAST * self._sums[key] / self._pages for key in vector}
        return self.weighted({key: max(weight / length - usual[key], 0) for key, weight in vector.items()})

    def _factor(self, count: int) -> float:
        return math.sqrt(math.log(self._pages / (count + 0.5)))


class Scorer:
    def __init__(
        self, profile: Profile, concepts: Mapping[str, LinkedConcept], corpus: TermStatistics | None = None
    ) -> None:
        """`concepts` may go on growing as pages are read."""
        self.profile, self._known, self._statistics = profile, concepts, corpus or TermStatistics()
        self._labels: dict[str, str] = {}
        self.excluded = {name: [set(keys_of(text, name)) for text in profile.exclude] for name in LANGUAGES}
        self.keywords = {language: self._statistics.contrasted(self._vector(language)) for language in LANGUAGES}
        usable = [(iri, weight) for iri, weight in profile.heaviest(profile.concepts) if iri in concepts]
        self._concepts = dict(usable[: profile.concept_count])
        self._delta = profile.delta if self._concepts else 0

    def score(self, reading: PageReading) -> PageScore:
        found = [iri for iri in islice(reading.concepts, self.profile.concept_count) if iri in self._known]
        if any(keys and keys <= reading.keywords.keys() for keys in self.excluded[reading.language]) or any(
            iri in self.profile.exclude for iri in found
        ):
            return PageScore(0, [], excluded=True)
        categories = {iri: self._known[iri].categories for iri in (*self._concepts, *found)}
        concepts = concept_shares(self._concepts, found, categories)
        keywords = keyword_shares(self.keywords[reading.language], self._statistics.weighted(reading.keywords))
        terms: Counter[str] = Counter()
        for iri, share in concepts.items():
            terms.update({self._known[iri].label: self._delta * share})
        for key, share in keywords.items():
            terms.update({self._labels[key]: (1 - self._delta) * share})
        shown = [(label, round(float(share), 4)) for label, share in terms.most_common(SHOWN_TERMS) if share]
        return PageScore(similarity(concepts, keywords, self._delta), shown)

    def threshold(self, examples: Iterable[PageReading]) -> float:
        """The score from which a page counts as relevant."""
        usual = statistics.median([self.score(reading).value for reading in examples] or [0])
        return max(self.profile.threshold * usual, LOWEST_THRESHOLD)

    def _vector(self, language: str) -> dict[str, float]:
        vector: dict[str, float] = {}
        for text, weight in self.profile.heaviest(self.profile.keywords)[: self.profile.keyword_count]:
            for key in keys_of(text, language):
                vector.setdefault(key, weight)
                self._labels.setdefault(key, text)
        return vector
