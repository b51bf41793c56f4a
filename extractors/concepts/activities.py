"""Decides which NAF subclasses and specialities a site's owner works in, how surely, and what to quote for each."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from extractors.concepts import model
from extractors.concepts.aggregation import MAJOR_SHARE, PhraseUse, Support, best_occurrence
from extractors.concepts.features import FeatureExtractor
from extractors.concepts.matching.candidates import NACE_CLASS, ConceptCandidate, Phrase
from extractors.concepts.matching.occurrences import Occurrence, SiteOccurrences
from extractors.concepts.matching.tfidf import SiteSimilarity
from extractors.text.phrase_matcher import EXACT, Match
from ontologies.relations import Relations

THRESHOLD = 0.5  # the confidence from which a concept is asserted
ACCEPTED = 0.7  # the least confidence in a phrase that an ontologist accepted
DOUBTFUL = 0.4  # the most confidence in an ambiguous word that nothing backs
STATED = 0.6  # the least confidence in a neighbouring trade that the site names outright
MOST_ACTIVITIES, SURPLUS = 6, 0.49  # and the most confidence in any further one
DECLARED = 2.0  # added to the ranker's score of a code that the site declares; not fitted, as few sites do
QUOTED_WORDS = 6  # the most telling ones, among which the quotation for an unnamed trade is chosen

# Of specialities.
LEAST_AMOUNT = 0.4  # about one sentence on an inner page
LEAST_PROFESSION_SHARE = 0.12
AMBIGUOUS_WORTH = 0.3
BASE_CONFIDENCE, CONFIDENCE_PER_AMOUNT = 0.7, 0.1  # as parts of the confidence in the subclass


class ScoredActivity(Struct, gc=False):
    """A subclass that competes, with the features that the ranker, then the main or the secondary model, read."""

    support: Support
    confidence: float
    ranker_features: model.RankerFeatures
    features: model.MainFeatures | model.SecondaryFeatures

    @property
    def asserted(self) -> bool:
        return self.confidence >= THRESHOLD


class AssertedConcept(Struct, frozen=True, gc=False):
    """A concept that is asserted, with the occurrence that is quoted for it."""

    concept: str
    scheme: str
    code: str
    confidence: float
    occurrence: Occurrence
    extractor: str = "phrase"  # or "wording": a trade that is never named; "implied": what goes with an activity
    share: float = 0.0  # a speciality's part in the evidence for its subclass


def rank_activities(
    supports: list[Support], extractor: FeatureExtractor, declared: set[str], weights: model.ModelWeights
) -> list[ScoredActivity]:
    """Every subclass that competes, the main activity first."""
    ranked = {support: extractor.ranker(support) for support in supports}
    if not ranked:
        return []
    probabilities = _softmax(ranked, declared, weights.ranker)
    main, *others = sorted(ranked, key=lambda support: (-probabilities[support], support.candidate.code))
    main_features = extractor.main(main, ranked[main], probabilities[main])
    ceiling = model.probability(main_features, weights.main)
    if not (main.named or main.in_headline or extractor.similarity.shares_several_words(main.candidate.official)):
        ceiling = min(ceiling, DOUBTFUL)
    activities = [ScoredActivity(main, ceiling, ranked[main], main_features)]
    if ceiling < THRESHOLD:
        ceiling = STATED  # which trade comes first is in doubt, yet one that is well named may be sure
    for support in others:
        features = extractor.secondary(support, ranked[support], probabilities[support], main)
        confidence = model.probability(features, weights.secondary)
        beside = features.stated and features.goes_with and not features.upstream
        if beside or (features.offered and features.cooccurrence):
            confidence = max(confidence, STATED)
        activities.append(ScoredActivity(support, min(confidence, ceiling), ranked[support], features))
    activities.sort(key=lambda activity: -activity.confidence)
    for rank, activity in enumerate(activities):
        if rank >= MOST_ACTIVITIES and activity.support.candidate.code[:NACE_CLASS] != main.candidate.code[:NACE_CLASS]:
            activity.confidence = min(activity.confidence, SURPLUS)
        if activity.support.accepted_by_user:
            activity.confidence = max(activity.confidence, ACCEPTED)
    return sorted(activities, key=lambda activity: -activity.confidence)


def _softmax(
    ranked: dict[Support, model.RankerFeatures], declared: set[str], weights: model.RankerFeatures
) -> dict[Support, float]:
    """The probability of each being the main activity."""
    odds = {
        support: math.exp(model.linear_score(features, weights) + DECLARED * (support.candidate.code in declared))
        for support, features in ranked.items()
    }
    total = math.fsum(odds.values())
    return {support: share / total for support, share in odds.items()}


def asserted_activities(
    activities: list[ScoredActivity], site: SiteOccurrences, similarity: SiteSimilarity, relations: Relations
) -> Iterator[AssertedConcept]:
    """Each subclass that is sure enough, quoted where it is best named, and followed by its specialities."""
    for activity in (each for each in activities if each.asserted):
        subclass, naming = activity.support.candidate, activity.support.naming
        quoted = best_occurrence(naming) if naming else _telling_line(subclass, similarity, site)
        extractor = "phrase" if naming else "wording"
        yield AssertedConcept(subclass.official, "naf", subclass.code, activity.confidence, quoted, extractor)
        yield from _specialities(activity, relations)


def _telling_line(subclass: ConceptCandidate, similarity: SiteSimilarity, site: SiteOccurrences) -> Occurrence:
    """The quotation for a trade that is never named: the line that holds its most telling words."""
    telling = similarity.telling_words(subclass.official)
    best = np.argsort(-telling.weights, kind="stable")[:QUOTED_WORDS]
    worth = dict(zip(telling.words[best].tolist(), telling.weights[best].tolist(), strict=True))
    numbers = site.own_numbers()
    held: dict[int, dict[int, int]] = {}  # by line, where each word stands
    for index in np.isin(numbers, list(worth)).nonzero()[0].tolist():
        if not site.passages[site.lines[index]].aside:
            held.setdefault(site.lines[index], {}).setdefault(numbers.item(index), index)
    line = max(held, key=lambda line: (sum(map(worth.__getitem__, held[line])), site.passages[line].weight))
    index, scan = held[line][max(held[line], key=worth.__getitem__)], site.scan
    phrase = Phrase(scan.word(index), [subclass])
    match = Match(scan.starts[index], scan.ends[index], [phrase], (index,), EXACT)
    return Occurrence(phrase, phrase.candidates, site.passages[line], match, min(1.0, site.passages[line].weight))


def _specialities(activity: ScoredActivity, relations: Relations) -> Iterator[AssertedConcept]:
    """Those of an asserted subclass that the site names enough, the best supported first."""
    subclass = activity.support.candidate
    by_concept: dict[str, list[PhraseUse]] = defaultdict(list)
    for use in activity.support.naming:
        by_concept[use.candidate.concept].append(use)
    amounts = {concept: sum(map(_worth, uses)) for concept, uses in by_concept.items()}
    separate = relations.has_trait(subclass.code, "SeparateProfessions")
    for concept in sorted(amounts.keys() - {subclass.official}, key=lambda concept: (-amounts[concept], concept)):
        amount, uses = amounts[concept], by_concept[concept]
        origins = {use.candidate.origin for use in uses if use.candidate.kind == "name"}
        share = amount / sum(amounts.values())
        apart = separate and (share < LEAST_PROFESSION_SHARE or not origins)
        if (amount >= LEAST_AMOUNT and not apart) or share > MAJOR_SHARE or "user" in origins:
            part = min(1.0, BASE_CONFIDENCE + CONFIDENCE_PER_AMOUNT * amount + share)
            confidence = max(THRESHOLD, activity.confidence * part)
            yield AssertedConcept(concept, "naf", subclass.code, confidence, best_occurrence(uses), share=share)


def _worth(use: PhraseUse) -> float:
    return use.amount * use.share * (1.0 if use.candidate.kind == "name" else AMBIGUOUS_WORTH)
