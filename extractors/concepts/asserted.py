"""A concept that is asserted, with the sighting that is quoted for it."""

from collections.abc import Sequence

from msgspec import Struct

from extractors.concepts.aggregation import Use
from extractors.concepts.matching.occurrences import Occurrence
from extractors.text.gapped_match import STRETCHED

SHORTEST_SENTENCE = 30
RECURRENT = 2.5  # the amount from which an ambiguous phrase is as telling as a name


class AssertedConcept(Struct, frozen=True, gc=False):
    concept: str
    scheme: str
    code: str
    confidence: float
    sighting: Occurrence
    extractor: str = "phrase"  # or "wording": a trade that is never named; "implied": what goes with an activity
    share: float = 0.0  # a speciality's part in the evidence for its subclass


def best_sighting(uses: Sequence[Use]) -> Occurrence:
    """The surest phrase, in a sentence that a visitor can read on the page rather than in a menu entry."""
    sightings = [sighting for use in uses for sighting in use.sightings]
    merits = [
        (
            (use.sense.kind == "name" or use.amount >= RECURRENT) and sighting.match.quality >= STRETCHED,
            sighting.weight > 0.3,
            sighting.passage.displayed and len(sighting.passage.text) >= SHORTEST_SENTENCE,
            sighting.weight,
        )
        for use in uses
        for sighting in use.sightings
    ]
    return sightings[merits.index(max(merits))]
