"""Decides which NAF subclasses a site's owner works in, and how surely."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from extractors.concepts.kinship import Kinship
from extractors.concepts.tally import Support, share_out
from extractors.concepts.wholesale import as_wholesaler
from ontologies.vocabulary import Vocabulary

THRESHOLD = 0.5
ACCEPTED = 0.7  # the least confidence in a phrase that an ontologist accepted
DOUBTFUL = 0.4
GUESSED = 0.8  # the most confidence in a trade that the site never names
HEADING = 2.0  # the weight of a heading or menu entry of the home page
BILLED, TITLE_WEIGHT = 1.5, 4.0
STATED = 0.6  # the least confidence in a neighbouring trade that the site names outright
MOST_ACTIVITIES = 6
WORDING = 0.7  # how much the resemblance of the whole wording weighs against the phrases


@dataclass(slots=True)
class Candidate:
    support: Support
    confidence: float
    ratio: float  # its strength over the main activity's
    kinship: float  # with the main activity

    @property
    def asserted(self) -> bool:
        return self.confidence >= THRESHOLD


def rank_activities(
    supports: list[Support], prior: Callable[[str], float], kinship: Kinship, vocabulary: Vocabulary
) -> list[Candidate]:
    """Every subclass that is named, the main activity first. `prior` favours or disfavours a code."""
    share_out(supports)
    named = [support for support in supports if support.named or support.ambiguous]
    named = as_wholesaler(named, vocabulary)
    scores = {s: s.strength * prior(s.sense.code) * (1 + s.likeness) ** WORDING * _billed(s) for s in named}
    named.sort(key=lambda support: (-scores[support], support.sense.code))
    if not named:
        return []
    main = named[0]
    rival = max((scores[s] for s in named[1:] if not kinship.between(main.sense, s.sense)), default=0.0)
    ceiling = _leading(main, scores[main], rival, prior(main.sense.code))
    candidates = [Candidate(main, ceiling, 1.0, 1.0)]
    for support in named[1:]:
        ratio, kin = scores[support] / scores[main], kinship.between(main.sense, support.sense)
        confidence = max(_sideline(support, main, kin), ceiling * ratio)
        supplier = kinship.supplies(support.sense, main.sense) and support.prominence < HEADING
        if supplier or support.market or support.guessed or _is_thin(support):
            confidence = min(confidence, DOUBTFUL)
        elif _is_stated(support) and kinship.goes_with(main.sense, support.sense):
            confidence = max(confidence, STATED)
        candidates.append(Candidate(support, min(confidence, ceiling), ratio, kin))
    candidates.sort(key=lambda candidate: -candidate.confidence)
    for rank, candidate in enumerate(candidates):
        if rank >= MOST_ACTIVITIES and candidate.support.sense.code[:5] != main.sense.code[:5]:
            candidate.confidence = min(candidate.confidence, THRESHOLD - 0.01)
        if candidate.support.accepted_by_user:
            candidate.confidence = max(candidate.confidence, ACCEPTED)
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def _billed(support: Support) -> float:
    """ "Fabricant de portails" in the title outweighs pages about gates, which a fitter's site would have too."""
    sure = (sighting for use in support.uses if use.sense.kind == "name" for sighting in use.sightings)
    return BILLED if any(s.passage.headline and s.weight >= TITLE_WEIGHT for s in sure) else 1.0


def _leading(main: Support, score: float, rival: float, prior: float) -> float:
    """The chance that the firm does what scores highest, given the best score of an unrelated trade."""
    wording = math.log(1 + min(main.likeness, 8.0))
    sure = min(1.0, main.named) + 2 * math.log(max(1.0, prior))  # a schema.org type or an APE code is as good as a name
    chance = logistic(-0.6 + 0.6 * math.log(score) + 0.5 * sure + 0.8 * wording - 0.7 * rival / score)
    return min(chance, GUESSED) if main.guessed else chance


def _sideline(support: Support, main: Support, kinship: float) -> float:
    """The chance that the firm also does this. The weights are a logistic regression's: see docs/extraction.md."""
    topic = math.log((1 + support.topic) / (1 + main.topic))
    strength = math.log(support.strength / main.strength)
    sure, prominence = min(1.0, support.named), math.log(1 + support.prominence)
    return logistic(-2.0 + 2.4 * kinship + 1.1 * sure + 0.9 * prominence + 0.9 * topic + 0.13 * strength)


def _is_thin(support: Support) -> bool:
    """One ambiguous phrase in passing, or a name in a corner of the site."""
    return support.named < 0.25 and support.ambiguous < 1.9 and not _is_stated(support)


def _is_stated(support: Support) -> bool:
    """Named in so many words, at least once, in the site's own text."""
    return any(
        sighting.match.quality > 0.8 and sighting.weight >= 0.4
        for use in support.uses
        if use.sense.kind == "name" and use.share > 0.5
        for sighting in use.sightings
    )


def logistic(odds: float) -> float:
    return min(0.99, 1 / (1 + math.exp(-odds)))
