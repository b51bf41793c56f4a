"""Adds up a site's sightings into the support that each concept has."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter

from msgspec import Struct, field

from extractors.concepts.matching.candidates import Lexis, Phrase, Sense
from extractors.concepts.matching.occurrences import Occurrence, Survey

OFFICIAL_WEIGHT = 0.6  # an official label, or a cue derived from a phrase, beside a phrase written for matching
AMBIGUOUS_ALONE, AMBIGUOUS_BACKED = 0.4, 0.85
CUE_WEIGHT, STRONGEST_CUE = 0.3, 3.0
BILLING = 1.0
SEVERAL_WORDS = 1.25  # a phrase is seldom as ambiguous as a word
DIMINISHING = 0.85  # each further phrase counts this much of the one before, so that a rich lexicon entry cannot swamp
_WEIGHT = attrgetter("weight")


class Use(Struct, eq=False, gc=False):
    """One phrase, in one sense, over the whole site."""

    sense: Sense
    phrase: Phrase
    sightings: list[Occurrence]
    amount: float = 0.0
    share: float = 1.0  # of the phrase, once its other senses have had theirs


class Support(Struct, eq=False, gc=False):
    sense: Sense  # any of its senses: they agree on scheme, code and official concept
    uses: list[Use] = field(default_factory=list)
    naming: list[Use] = field(default_factory=list)  # the uses that are more than cues
    accepted_by_user: bool = False
    prominence: float = 0.0  # the weight of the best place in which it is named
    named: float = 0.0
    ambiguous: float = 0.0
    cues: float = 0.0
    strength: float = 0.0
    wording: float = 0.0  # how much the site's words resemble the subclass's
    commonness: float = 0.0  # of the subclass among firms that have a site
    market: bool = False  # the trade that a wholesaler supplies
    billing: float = 0.0  # being named in the home page's title or main heading backs an ambiguous phrase

    @property
    def guessed(self) -> bool:
        """Only its wording points to it."""
        return not self.naming

    def take(self, use: Use, weight: float) -> None:
        self.uses.append(use)
        kind, origin = use.sense.kind, use.sense.origin
        use.amount = math.log2(1 + weight) * (OFFICIAL_WEIGHT if origin == "official" else 1.0)
        if kind == "cue":
            if use.amount > STRONGEST_CUE:
                use.amount = STRONGEST_CUE
            return
        self.naming.append(use)
        if kind == "ambiguous" and not use.phrase.word:
            use.amount *= SEVERAL_WORDS
        elif kind == "name" and origin == "user":
            self.accepted_by_user = True
        for sighting in use.sightings:
            if sighting.weight > self.prominence:
                self.prominence = sighting.weight
            if sighting.passage.headline:
                self.billing = BILLING

    def add_up(self) -> None:
        named = ambiguous = cues = strongest = 0.0
        for amount, kind in sorted([(use.amount * use.share, use.sense.kind) for use in self.uses]):
            if kind == "cue":
                cues = amount + DIMINISHING * cues
            elif kind == "name":
                named = amount + DIMINISHING * named
            else:
                ambiguous, strongest = amount + DIMINISHING * ambiguous, amount
        self.named, self.ambiguous, self.cues = named, ambiguous, cues
        others = self.ambiguous - strongest
        backing = 1 - math.exp(-(self.named + 0.6 * others + 0.4 * self.cues + self.billing) / 2)
        direct = self.named + self.ambiguous * (AMBIGUOUS_ALONE + (AMBIGUOUS_BACKED - AMBIGUOUS_ALONE) * backing)
        self.strength = direct + min(CUE_WEIGHT * self.cues, 0.5 * direct + 0.1 * self.cues)


def tally(seen: Survey, lexis: Lexis, counted: Mapping[str, float], resembled: Iterable[Sense]) -> dict[str, Support]:
    """Support for each official concept that the site names or resembles. `counted` weighs the site's cue words."""
    by_phrase: dict[Phrase, list[Occurrence]] = defaultdict(list)
    for sighting in seen.counted:
        by_phrase[sighting.phrase].append(sighting)
    uses = [use for phrase, sightings in by_phrase.items() for use in _uses(phrase, sightings)]
    supports = {use.sense.official: Support(use.sense) for use in uses if use.sense.kind != "cue"}
    supports = {sense.official: Support(sense) for sense in resembled} | supports
    for use in uses:
        if support := supports.get(use.sense.official):
            support.take(use, sum(map(_WEIGHT, use.sightings)))
    for word in filter(lexis.cues.__contains__, counted):
        for sense in lexis.cues[word].senses:
            if support := supports.get(sense.official):
                support.take(Use(sense, lexis.cues[word], []), counted[word])
    for support in supports.values():
        support.add_up()
    return supports


def _uses(phrase: Phrase, sightings: list[Occurrence]) -> list[Use]:
    senses = phrase.senses
    narrowed = any(sighting.senses is not senses for sighting in sightings)  # by a longer phrase around it
    return [
        Use(sense, phrase, kept)
        for sense in senses
        if sense.kind != "excluding"
        and (kept := [s for s in sightings if sense in s.senses] if narrowed else sightings)
    ]


def share_out(supports: list[Support]) -> None:
    """A phrase with several senses goes mostly to the concept that the rest of the site supports."""
    rivals: dict[Phrase, list[tuple[Use, Support]]] = defaultdict(list)
    for support in supports:
        for use in support.uses:
            rivals[use.phrase].append((use, support))
    for claims in rivals.values():
        if len(claims) > 1:
            bids = [_BIDS[use.sense.kind] * support.strength for use, support in claims]
            for (use, _), bid in zip(claims, bids, strict=True):
                use.share = bid / (max(bids) or 1.0)
    for support in supports:
        if any(use.share != 1 for use in support.uses):
            support.add_up()


_BIDS = {"name": 1.0, "ambiguous": 0.6, "cue": 0.35}
