"""From a site's pages to the concepts asserted of its owner, the phrases recognised and those set aside."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractors.concepts.activities import (
    ACCEPTED,
    AssertedConcept,
    ScoredActivity,
    asserted_activities,
    rank_activities,
)
from extractors.concepts.aggregation import PhraseUse, Support, aggregate, as_wholesaler, best_occurrence, share_out
from extractors.concepts.features import FeatureExtractor, declared_codes
from extractors.concepts.matching.candidates import PhraseIndex
from extractors.concepts.matching.occurrences import Occurrence, SiteOccurrences, find_occurrences
from extractors.concepts.matching.passages import passages
from extractors.concepts.matching.tfidf import SiteSimilarity
from extractors.concepts.mentions import mentions
from extractors.concepts.model import ModelWeights, SecondaryFeatures, shipped_weights
from extractors.concepts.offers import Offer, OfferScorer
from extractors.html.document import Document
from extractors.model import Assertion, Evidence, Mention, Rejection
from ontologies.vocabulary import Vocabulary

MOST_GUESSES = 6  # the subclasses that a site is most similar to compete, named or not
MOST_REJECTIONS = 25
NAMED_PER_AMOUNT, SUREST_NAMED = 0.05, 0.95  # the confidence in a concept that no model scores


class ScoredConcepts(NamedTuple):
    """All that competes on a site, asserted or not."""

    site: SiteOccurrences
    supports: dict[str, Support]
    activities: list[ScoredActivity]
    asserted: list[AssertedConcept]  # the activities that are, each followed by its specialities
    offers: dict[str, Offer]


class ConceptReader:
    """Reads the concepts of one vocabulary in sites. It is slow to make and quick to use again."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.weights: ModelWeights = shipped_weights()
        self._vocabulary = vocabulary
        self._index = PhraseIndex(vocabulary)
        self._offers = OfferScorer(vocabulary, self._index.relations, self._index.curated)

    def read(self, documents: Sequence[Document]) -> tuple[list[Assertion], list[Mention], list[Rejection]]:
        """The concepts asserted, best first; the phrases that name concepts; and the activities set aside."""
        site, supports, activities, asserted, offers = self.score(documents)
        asserted = [*asserted, *self._offers.asserted(offers)]
        asserted += _simply_named(supports, {each.concept for each in asserted})
        iris = {each.concept for each in asserted}
        return (
            [_assertion(each) for each in asserted],
            mentions(site, supports, activities, iris, self._index.relations),
            _rejections(activities, [*site.disowned, *site.excluded], iris) + _legal_pages(documents),
        )

    def score(self, documents: Sequence[Document]) -> ScoredConcepts:
        """Every activity, product and job that competes, with its features and confidence."""
        index, relations = self._index, self._index.relations
        site = find_occurrences(passages(documents), index)
        bag = site.bag()
        similarity, wanted = SiteSimilarity(index.tfidf, bag), index.is_counted[bag.words]
        counted = dict(zip(index.matcher.keys(bag.words[wanted]), bag.weights[wanted].tolist(), strict=True))
        nearest = [index.subclasses[place] for place in similarity.nearest(MOST_GUESSES)] if index.curated else []
        supports = aggregate(site, index, counted, nearest)
        subclasses = [s for s in supports.values() if s.candidate.scheme == "naf" and s.candidate.scored]
        for support in subclasses:
            support.tfidf = similarity.total(support.candidate.official)
            support.commonness = index.tfidf.commonness(support.candidate.official)
        share_out(subclasses)
        subclasses = as_wholesaler(subclasses, relations)
        extractor = FeatureExtractor(self._vocabulary, relations, similarity, counted)
        activities = rank_activities(subclasses, extractor, declared_codes(documents, relations), self.weights)
        asserted = list(asserted_activities(activities, site, similarity, relations))
        offers = self._offers.score(asserted, supports, similarity, self.weights)
        return ScoredConcepts(site, supports, activities, asserted, offers)


def _simply_named(supports: dict[str, Support], asserted: set[str]) -> Iterator[AssertedConcept]:
    """Concepts of users' own schemes, and specialities of asserted products and jobs: a label is enough."""
    for iri, support in supports.items():
        official = support.candidate
        if official.scored and (official.scheme == "naf" or iri not in asserted):
            continue
        by_concept: dict[str, list[PhraseUse]] = defaultdict(list)
        for use in support.naming:
            if use.candidate.concept not in asserted and (use.candidate.kind == "name" or support.cues):
                by_concept[use.candidate.concept].append(use)
        for concept, uses in by_concept.items():
            confidence = min(SUREST_NAMED, ACCEPTED + NAMED_PER_AMOUNT * sum(use.amount for use in uses))
            yield AssertedConcept(concept, official.scheme, official.code, confidence, best_occurrence(uses))


def _assertion(asserted: AssertedConcept) -> Assertion:
    page = asserted.occurrence.passage.documents[0].page
    extractor = f"concepts/{asserted.extractor}"
    evidence = Evidence(page.url, asserted.occurrence.quote, page.fetched, extractor, round(asserted.confidence, 2))
    return Assertion(asserted.concept, asserted.scheme, asserted.code, evidence)


def _rejections(activities: list[ScoredActivity], refused: list[Occurrence], asserted: set[str]) -> list[Rejection]:
    """One for each activity that was named and not asserted, the nearest misses first."""
    reasons: dict[str, tuple[Occurrence, str]] = {}
    for occurrence in sorted(refused, key=lambda occurrence: bool(occurrence.passage.aside)):
        for each in occurrence.candidates:
            if each.scheme == "naf" and each.kind in ("name", "ambiguous") and each.official not in asserted:
                reasons.setdefault(each.code, (occurrence, occurrence.reason))
    for activity in activities[:MOST_REJECTIONS]:
        support = activity.support
        if support.naming and not activity.asserted and support.candidate.code not in reasons:
            reasons[support.candidate.code] = best_occurrence(support.naming), _doubt(activity)
    ordered = sorted(reasons.items(), key=lambda item: (bool(item[1][0].passage.aside), not item[1][0].reason))
    return [
        Rejection("activity", f"{found.text} ({code})", reason, found.passage.documents[0].page.url, found.quote)
        for code, (found, reason) in ordered[:MOST_REJECTIONS]
    ]


def _doubt(activity: ScoredActivity) -> str:
    if not activity.support.named:
        why = "an ambiguous phrase, with too little on the site to support this sense"
    elif isinstance(activity.features, SecondaryFeatures) and not activity.features.cooccurrence:
        why = "mentioned in passing, and unrelated to the site's main activity"
    else:
        why = "mentioned too little"
    return f"{why} (confidence {activity.confidence:.2f})"


def _legal_pages(documents: Sequence[Document]) -> list[Rejection]:
    reason = "legal pages speak of hosts, insurers and cookies, so they are not read for activities"
    return [Rejection("activity", d.title or d.page.name, reason, d.page.url) for d in documents if d.role == "legal"]
