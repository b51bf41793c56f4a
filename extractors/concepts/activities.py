"""Decides which NAF subclasses a site's owner works in, and how surely."""

import math

from msgspec import Struct

from extractors.concepts import features, model
from extractors.concepts.aggregation import Support, share_out
from extractors.concepts.cooccurrence import Kinship
from extractors.concepts.features import Context
from extractors.concepts.model import ActivityRanker, MainActivityModel, SecondaryActivityModel, chance, weigh
from extractors.concepts.wholesale import as_wholesaler
from ontologies.vocabulary import Vocabulary

THRESHOLD = 0.5
ACCEPTED = 0.7  # the least confidence in a phrase that an ontologist accepted
DOUBTFUL = 0.4  # the most confidence in an ambiguous word that nothing backs
STATED = 0.6  # the least confidence in a neighbouring trade that the site names outright
MOST_ACTIVITIES = 6


class ActivityCandidate(Struct, gc=False):
    support: Support
    confidence: float
    contest: ActivityRanker
    judged: MainActivityModel | SecondaryActivityModel

    @property
    def asserted(self) -> bool:
        return self.confidence >= THRESHOLD


def rank_activities(
    supports: list[Support], context: Context, kinship: Kinship, vocabulary: Vocabulary
) -> list[ActivityCandidate]:
    """Every subclass that competes, the main activity first."""
    share_out(supports)
    contest = {support: features.contest_signs(support, context) for support in as_wholesaler(supports, vocabulary)}
    if not contest:
        return []
    chances = _chances(contest, context)
    main, *others = sorted(contest, key=lambda support: (-chances[support], support.sense.code))
    lead = features.lead_signs(main, contest[main], chances[main])
    ceiling = chance(lead, model.LEAD)
    if not (main.named or main.billing or context.resemblance.shares_several_words(main.sense.official)):
        ceiling = min(ceiling, DOUBTFUL)
    candidates = [ActivityCandidate(main, ceiling, contest[main], lead)]
    if ceiling < THRESHOLD:
        ceiling = STATED  # which trade leads is in doubt, yet one that is well named may be sure
    for support in others:
        sideline = features.sideline_signs(support, contest[support], chances[support], main, kinship)
        confidence = chance(sideline, model.SIDELINE)
        beside = sideline.stated and sideline.goes_with and not sideline.upstream
        if beside or (sideline.offered and sideline.kinship):
            confidence = max(confidence, STATED)
        candidates.append(ActivityCandidate(support, min(confidence, ceiling), contest[support], sideline))
    candidates.sort(key=lambda candidate: -candidate.confidence)
    for rank, candidate in enumerate(candidates):
        if rank >= MOST_ACTIVITIES and candidate.support.sense.code[:5] != main.sense.code[:5]:
            candidate.confidence = min(candidate.confidence, THRESHOLD - 0.01)
        if candidate.support.accepted_by_user:
            candidate.confidence = max(candidate.confidence, ACCEPTED)
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def _chances(contest: dict[Support, ActivityRanker], context: Context) -> dict[Support, float]:
    """Of being the main activity."""
    odds = [
        math.exp(weigh(found, model.CONTEST) + model.DECLARED * support.sense.code.startswith(context.declared))
        for support, found in contest.items()
    ]
    total = math.fsum(odds)
    return {support: share / total for support, share in zip(contest, odds, strict=True)}
