"""The specialities of an asserted subclass."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.concepts.activities import THRESHOLD, ActivityCandidate
from extractors.concepts.aggregation import Use
from extractors.concepts.asserted import AssertedConcept, best_sighting

LEAST_AMOUNT = 0.4  # about one sentence on an inner page
# Subclasses whose specialities are separate professions: a lawyer who mentions notaries is none.
MISCELLANIES = ("69.10Z", "86.22C", "86.90D", "86.90E")


def specialities(candidate: ActivityCandidate) -> Iterator[AssertedConcept]:
    sense = candidate.support.sense
    by_concept: dict[str, list[Use]] = defaultdict(list)
    for use in candidate.support.naming:
        by_concept[use.sense.concept].append(use)
    amounts = {concept: sum(map(_worth, uses)) for concept, uses in by_concept.items()}
    for concept in sorted(amounts.keys() - {sense.official}, key=lambda concept: (-amounts[concept], concept)):
        amount, uses = amounts[concept], by_concept[concept]
        accepted = any(use.sense.origin == "user" and use.sense.kind == "name" for use in uses)
        share = amount / sum(amounts.values())
        named = any(use.sense.kind == "name" for use in uses)
        apart = sense.code.startswith(MISCELLANIES) and (share < 0.12 or not named)
        if (amount >= LEAST_AMOUNT and not apart) or share > 0.5 or accepted:
            confidence = max(THRESHOLD, candidate.confidence * min(1.0, 0.7 + 0.1 * amount + share))
            yield AssertedConcept(concept, "naf", sense.code, confidence, best_sighting(uses), share=share)


def _worth(use: Use) -> float:
    return use.amount * use.share * (1.0 if use.sense.kind == "name" else 0.3)
