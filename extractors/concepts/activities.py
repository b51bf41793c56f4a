"""Decides which NAF subclasses a site's owner works in, and how surely."""

import math
from dataclasses import dataclass

from extractors.concepts.kinship import Kinship
from extractors.concepts.stance import stance_factor
from extractors.concepts.tally import Support, share_out
from extractors.concepts.wholesale import as_wholesaler
from ontologies.vocabulary import Vocabulary

THRESHOLD = 0.5
ACCEPTED = 0.7  # the least confidence in a phrase that an ontologist accepted
MOST_ACTIVITIES = 6


@dataclass(frozen=True, slots=True)
class Candidate:
    support: Support
    confidence: float
    ratio: float  # its strength over the main activity's
    kinship: float  # with the main activity

    @property
    def asserted(self) -> bool:
        return self.confidence >= THRESHOLD


def rank_activities(
    supports: list[Support], stances: dict[str, float], kinship: Kinship, vocabulary: Vocabulary
) -> list[Candidate]:
    """Every subclass that is named, the main activity first."""
    share_out(supports)
    named = [support for support in supports if support.named or support.ambiguous]
    named = as_wholesaler(named, vocabulary)
    for support in named:
        support.strength *= stance_factor(support.sense.code, stances)
    named.sort(key=lambda support: (-support.strength, support.sense.code))
    candidates: list[Candidate] = []
    for rank, support in enumerate(named):
        ratio = support.strength / named[0].strength
        kin = kinship.between(named[0].sense, support.sense)
        confidence = _confidence(support, ratio, kin)
        if rank >= MOST_ACTIVITIES or (rank and not candidates[0].asserted):
            confidence = min(confidence, THRESHOLD - 0.01)
        if support.accepted_by_user:
            confidence = max(confidence, ACCEPTED)
        candidates.append(Candidate(support, confidence, ratio, kin))
    return candidates


def _confidence(support: Support, ratio: float, kinship: float) -> float:
    sure = min(1.0, support.named)
    return logistic(-1.0 + 0.9 * math.log(support.strength) + 0.6 * math.log(ratio) + 1.9 * kinship + 1.0 * sure - 0.2)


def logistic(odds: float) -> float:
    return min(0.99, 1 / (1 + math.exp(-odds)))
