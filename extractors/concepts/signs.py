"""The signs by which a subclass is judged, and their weights, which `benchmarks/fit_activities.py` fits."""

import math
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from extractors.concepts.kinship import Kinship
from extractors.concepts.stance import stance_lead
from extractors.concepts.tally import Support
from extractors.concepts.wording import Resemblance

TITLE_WEIGHT = 4.0
HEADING = 2.0  # the weight of a heading or menu entry of the home page
SHORT_SITE = 10.0  # added to a site's length, as the cosine of a few words says little


@dataclass(slots=True)
class Context:
    """What holds for the whole site."""

    resemblance: Resemblance
    stances: dict[str, float]
    declared: tuple[str, ...]  # prefixes of the codes that its schema.org type or APE code give


class Contest(NamedTuple):
    """Which subclass is the main activity: a softmax over those that compete."""

    wording: float
    cosine: float
    lone_word: float
    phrases: float
    prominence: float
    in_title: float
    unnamed: float
    stance: float
    commonness: float


class Lead(NamedTuple):
    """Whether the firm does what wins the contest: a logistic model."""

    bias: float
    chance: float
    wording: float
    cosine: float
    named: float
    prominence: float
    unnamed: float


class Sideline(NamedTuple):
    """Whether it also does another: a logistic model."""

    bias: float
    chance: float
    wording: float
    own_phrases: float
    same_class: float
    named: float
    prominence: float
    unnamed: float
    stated: float
    thin: float
    kinship: float
    goes_with: float
    upstream: float


CONTEST = Contest(
    wording=2.21,
    cosine=3.63,
    lone_word=-1.97,
    phrases=0.61,
    prominence=1.52,
    in_title=1.38,
    unnamed=0.87,
    stance=1.22,
    commonness=0.87,
)
LEAD = Lead(bias=-0.75, chance=1.66, wording=1.41, cosine=0.82, named=-0.17, prominence=0.29, unnamed=-0.76)
SIDELINE = Sideline(
    bias=-7.72,
    chance=2.47,
    wording=3.37,
    own_phrases=0.87,
    same_class=-1.02,
    named=2.43,
    prominence=0.93,
    unnamed=0.86,
    stated=-0.74,
    thin=-0.22,
    kinship=1.95,
    goes_with=1.84,
    upstream=-2.34,
)
DECLARED = 1.0  # not fitted, as few sites declare a code


def weigh(signs: tuple[float, ...], weights: tuple[float, ...]) -> float:
    return float(sum(map(mul, signs, weights)))


def contest_signs(support: Support, context: Context) -> Contest:
    return Contest(
        math.log1p(support.wording),
        10 * support.wording / (context.resemblance.length + SHORT_SITE),
        context.resemblance.lone_word(support.sense.official),
        math.log1p(support.strength),
        math.log1p(support.prominence),
        support.billing > 0 and _is_in_title(support),
        not support.naming,
        stance_lead(support.sense.code, context.stances),
        support.commonness,
    )


def lead_signs(support: Support, signs: Contest, chance: float) -> Lead:
    return Lead(
        1, math.log(chance), signs.wording, signs.cosine, min(1.0, support.named), signs.prominence, signs.unnamed
    )


def sideline_signs(support: Support, signs: Contest, chance: float, main: Support, kinship: Kinship) -> Sideline:
    stated = is_stated(support)
    return Sideline(
        1,
        math.sqrt(chance),
        min(1.0, (1 + support.wording) / (1 + main.wording)),
        math.log1p(sum([use.amount for use in support.naming if main.sense.official not in use.phrase.names])),
        support.sense.code[:5] == main.sense.code[:5],
        min(1.0, support.named),
        signs.prominence,
        signs.unnamed,
        stated,
        support.named < 0.25 and support.ambiguous < 1.9 and not stated,  # one ambiguous phrase in passing
        kinship.between(main.sense, support.sense),
        kinship.goes_with(main.sense, support.sense),
        support.market or (kinship.supplies(support.sense, main.sense) and support.prominence < HEADING),
    )


def _is_in_title(support: Support) -> bool:
    """ "Fabricant de portails" in the title outweighs pages about gates, which a fitter's site would have too."""
    sure = (sighting for use in support.naming if use.sense.kind == "name" for sighting in use.sightings)
    return any(sighting.passage.headline and sighting.weight >= TITLE_WEIGHT for sighting in sure)


def is_stated(support: Support) -> bool:
    """Named in so many words, at least once, in the site's own text."""
    return support.named > 0 and any(
        sighting.match.quality > 0.8 and sighting.weight >= 0.4
        for use in support.naming
        if use.sense.kind == "name" and use.share > 0.5
        for sighting in use.sightings
    )
