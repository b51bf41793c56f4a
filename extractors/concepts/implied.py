"""Products and jobs: those that go with the site's activities, and those it names that fit them."""

import math
from collections.abc import Iterator

from extractors.concepts.activities import THRESHOLD, logistic
from extractors.concepts.tally import Support
from extractors.concepts.verdicts import Verdict, best_sighting
from ontologies.vocabulary import Vocabulary

LINKS = {"cpf": ("mainProduct", "typicalProduct"), "rome": ("mainJob", "typicalJob")}
MOST = {"cpf": 7, "rome": 5}
IMPLIED = 0.9  # how often a firm has the main product or job of its activity
ACCEPTED = 0.7


def products_or_jobs(
    scheme: str,
    activities: list[tuple[Verdict, float]],
    supports: dict[str, Support],
    vocabulary: Vocabulary,
    curated: bool,
) -> list[Verdict]:
    """`activities` holds the asserted subclasses and specialities, each with the weight of its main links."""
    best: dict[str, Verdict] = {}
    for verdict in (
        *_implied(scheme, activities, vocabulary),
        *_named(scheme, activities, supports, vocabulary, curated),
    ):
        known = best.get(verdict.concept)
        if known is None or verdict.confidence > known.confidence:
            best[verdict.concept] = verdict
    ranked = sorted(best.values(), key=lambda verdict: (-verdict.confidence, verdict.code))
    return [
        verdict
        for rank, verdict in enumerate(ranked)
        if verdict.confidence >= THRESHOLD
        and (rank < MOST[scheme] or (verdict.concept in supports and supports[verdict.concept].accepted_by_user))
    ]


def _implied(scheme: str, activities: list[tuple[Verdict, float]], vocabulary: Vocabulary) -> Iterator[Verdict]:
    for activity, weight in activities:
        for iri in vocabulary.links(activity.concept, LINKS[scheme][0]):
            code = vocabulary.concepts[iri].code
            yield Verdict(iri, scheme, code, activity.confidence * weight * IMPLIED, activity.sighting, "implied")


def _named(
    scheme: str,
    activities: list[tuple[Verdict, float]],
    supports: dict[str, Support],
    vocabulary: Vocabulary,
    curated: bool,
) -> Iterator[Verdict]:
    fits: dict[str, float] = {}
    for activity, _ in activities:
        for link in LINKS[scheme]:
            for iri in vocabulary.links(activity.concept, link):
                fits[iri] = max(fits.get(iri, 0.0), activity.confidence)
    classes = {activity.code[:5]: activity.confidence for activity, _ in reversed(activities)}
    for iri, support in supports.items():
        if support.sense.scheme != scheme or not support.sense.scored or not (naming := support.naming):
            continue
        fit = fits.get(iri) or classes.get(support.sense.code[:5], 0.0)
        confidence = _confidence(support, fit)
        if all(use.sense.origin == "official" for use in naming) and curated:
            continue
        if support.accepted_by_user:
            confidence = max(confidence, ACCEPTED)
        if confidence >= THRESHOLD:
            yield Verdict(iri, scheme, support.sense.code, confidence, best_sighting(naming))


def _confidence(support: Support, fit: float) -> float:
    return logistic(-3.0 + 3.3 * fit + 1.2 * math.log(support.strength)) * 0.9
