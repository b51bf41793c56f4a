"""The signs by which a subclass is judged."""

import math
from dataclasses import dataclass

from extractors.concepts.aggregation import Support
from extractors.concepts.business_type import stance_lead
from extractors.concepts.cooccurrence import Kinship
from extractors.concepts.matching.occurrences import Occurrence
from extractors.concepts.matching.tfidf import Resemblance
from extractors.concepts.model import ActivityRanker, MainActivityModel, SecondaryActivityModel
from extractors.text.morphology import ACTIONS

TITLE_WEIGHT = 4.0
HEADING = 2.0  # the weight of a heading or menu entry of the home page
SHORT_SITE = 10.0  # added to a site's length, as the cosine of a few words says little


@dataclass(slots=True)
class Context:
    """What holds for the whole site."""

    resemblance: Resemblance
    stances: dict[str, float]
    declared: tuple[str, ...]  # prefixes of the codes that its schema.org type or APE code give


def contest_signs(support: Support, context: Context) -> ActivityRanker:
    return ActivityRanker(
        math.log1p(support.wording),
        10 * support.wording / (context.resemblance.length + SHORT_SITE),
        context.resemblance.lone_word(support.sense.official),
        math.log1p(support.strength),
        math.log1p(support.prominence),
        support.billing > 0 and _is_in_title(support),
        support.guessed,
        stance_lead(support.sense.code, context.stances),
        support.commonness,
    )


def lead_signs(support: Support, signs: ActivityRanker, chance: float) -> MainActivityModel:
    return MainActivityModel(
        1, math.log(chance), signs.wording, signs.cosine, min(1.0, support.named), signs.prominence, signs.unnamed
    )


def sideline_signs(
    support: Support, signs: ActivityRanker, chance: float, main: Support, kinship: Kinship
) -> SecondaryActivityModel:
    stated = _is_stated(support)
    return SecondaryActivityModel(
        1,
        math.sqrt(chance),
        min(1.0, (1 + support.wording) / (1 + main.wording)),
        math.log1p(sum([use.amount for use in support.naming if main.sense.official not in use.phrase.names])),
        support.sense.code[:5] == main.sense.code[:5],
        min(1.0, support.named),
        signs.prominence,
        signs.unnamed,
        stated,
        stated and _is_offered(support, main),
        support.named < 0.25 and support.ambiguous < 1.9 and not stated,  # one ambiguous phrase in passing
        kinship.between(main.sense, support.sense),
        kinship.goes_with(main.sense, support.sense),
        support.market or (kinship.supplies(support.sense, main.sense) and support.prominence < HEADING),
    )


def _is_in_title(support: Support) -> bool:
    """ "Fabricant de portails" in the title outweighs pages about gates, which a fitter's site would have too."""
    sure = (sighting for use in support.naming if use.sense.kind == "name" for sighting in use.sightings)
    return any(sighting.passage.headline and sighting.weight >= TITLE_WEIGHT for sighting in sure)


def _is_offered(support: Support, main: Support) -> bool:
    """Stated as work of its own, as a list of services does: "pose de panneaux solaires"."""
    return any(
        (use.phrase.key[0] in ACTIONS or sighting.worked_on) and _is_outright(sighting)
        for use in support.naming
        if use.sense.kind == "name" and main.sense.official not in use.phrase.names
        for sighting in use.sightings
    )


def _is_stated(support: Support) -> bool:
    """Named in so many words, at least once, in the site's own text."""
    return support.named > 0 and any(
        _is_outright(sighting)
        for use in support.naming
        if use.sense.kind == "name" and use.share > 0.5
        for sighting in use.sightings
    )


def _is_outright(sighting: Occurrence) -> bool:
    return sighting.match.quality > 0.8 and sighting.weight >= 0.4
