"""Products and jobs: those that go with the site's activities, and those it names that fit them."""

import math
from collections.abc import Iterator

from extractors.concepts.activities import ACCEPTED, THRESHOLD, logistic
from extractors.concepts.tally import Support
from extractors.concepts.verdicts import Verdict, best_sighting
from ontologies.vocabulary import Vocabulary

LINKS = {"cpf": ("mainProduct", "typicalProduct"), "rome": ("mainJob", "typicalJob")}
OFFICIAL_LINKS = {"cpf": "associatedProduct", "rome": "associatedJob"}
SAME_CLASS = 0.8  # the fit of a product that only shares its first four digits with an activity
MOST = {"cpf": 7, "rome": 5}
IMPLIED = 0.95  # how often a firm has the main product or job of its activity
# In these subclasses a specialist is no generalist as well: a copywriter is no novelist, a pizzeria is a restaurant.
VARIED, SPECIALISED = ("62.02", "70.22", "71.12B", "73.11", "74.90", "81.29", "85.5", "90.0", "93"), 0.75
STEEPNESS = {"cpf": 0.5, "rome": 1.5}  # a sideline gives a product more surely than a job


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
    specialised = {
        activity.code
        for activity, _ in activities
        if activity.share > SPECIALISED and vocabulary.links(activity.concept, LINKS[scheme][0])
    }
    for activity, weight in activities:
        if not activity.share and activity.code in specialised and activity.code.startswith(VARIED):
            continue
        official = vocabulary.links(activity.concept, OFFICIAL_LINKS[scheme])
        for iri in vocabulary.links(activity.concept, LINKS[scheme][0]) or (official if len(official) == 1 else []):
            code = vocabulary.concepts[iri].code
            confidence = activity.confidence * weight ** STEEPNESS[scheme] * IMPLIED
            yield Verdict(iri, scheme, code, confidence, activity.sighting, "implied")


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
    if not curated:
        for activity, _ in reversed(activities):
            for concept in (activity.concept, *vocabulary.ancestors(activity.concept)):
                fits |= dict.fromkeys(vocabulary.links(concept, OFFICIAL_LINKS[scheme]), activity.confidence)
    classes = {activity.code[:5]: activity.confidence for activity, _ in reversed(activities)}
    for iri, support in supports.items():
        if support.sense.scheme != scheme or not support.sense.scored or not (naming := support.naming):
            continue
        fit = fits.get(iri) or SAME_CLASS * classes.get(support.sense.code[:5], 0.0)
        if curated and iri not in fits and all(use.sense.origin == "official" for use in naming):
            continue  # 13,000 job titles hold many everyday words: the lexicon must vouch for the link
        confidence = _confidence(support, fit)
        if support.accepted_by_user:
            confidence = max(confidence, ACCEPTED)
        if confidence >= THRESHOLD:
            yield Verdict(iri, scheme, support.sense.code, confidence, best_sighting(naming))


def _confidence(support: Support, fit: float) -> float:
    return logistic(-3.0 + 3.3 * fit + 1.2 * math.log(support.strength)) * 0.9
