"""Aggregation: adds up a site's occurrences into the support that each concept has."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct, field
from msgspec.structs import replace

from extractors.concepts.matching.candidates import ConceptCandidate, Phrase, PhraseIndex
from extractors.concepts.matching.occurrences import Occurrence, SiteOccurrences
from extractors.text.phrase_matcher import STRETCHED
from ontologies.codes.schemes import concept_iri
from ontologies.relations import Relations

OFFICIAL_WEIGHT = 0.6  # an official label, or a cue derived from a phrase, beside a phrase written for matching
SEVERAL_WORDS = 1.25  # a phrase is seldom as ambiguous as a word
DIMINISHING = 0.85  # each further phrase counts this much of the one before, so that a rich lexicon entry cannot swamp
# An ambiguous phrase counts for more as names, other ambiguous phrases, cues and the headline back it.
AMBIGUOUS_ALONE, AMBIGUOUS_BACKED = 0.4, 0.85
AMBIGUOUS_BACKING, CUE_BACKING, HEADLINE_BACKING, BACKING_SCALE = 0.6, 0.4, 1.0, 2
# Cues count for little, and for less where few phrases name the concept.
CUE_WEIGHT, STRONGEST_CUE, CUES_PER_NAME, LONE_CUE_WEIGHT = 0.3, 3.0, 0.5, 0.1
BIDS = {"name": 1.0, "ambiguous": 0.6, "cue": 0.35}  # of a concept for a phrase that it shares with others
MAJOR_SHARE = 0.5
WHOLESALE_PROMINENCE = 1.5  # a heading or the opening lines of the home page
MARKET_WEIGHT = 0.15  # what is left to a trade whose goods the firm only carries
# For the choice of a quotation.
RECURRENT = 2.5  # the amount from which an ambiguous phrase is as telling as a name
FAINT, SHORTEST_SENTENCE = 0.3, 30
_WEIGHT = attrgetter("weight")


class PhraseUse(Struct, eq=False, gc=False):
    """The occurrences of one phrase over the whole site, for one of its candidates."""

    candidate: ConceptCandidate
    phrase: Phrase
    occurrences: list[Occurrence]
    amount: float = 0.0
    share: float = 1.0  # of the phrase, once its other candidates have had theirs


class Support(Struct, eq=False, gc=False):
    """All the evidence that a site gives for one official concept."""

    candidate: ConceptCandidate  # that of any use: they agree on scheme, code and official concept
    uses: list[PhraseUse] = field(default_factory=list)
    naming: list[PhraseUse] = field(default_factory=list)  # the uses that are more than cues
    accepted_by_user: bool = False
    prominence: float = 0.0  # the weight of the best place in which it is named
    named: float = 0.0  # this and the next two add up the uses of each kind
    ambiguous: float = 0.0
    cues: float = 0.0
    strength: float = 0.0  # all three together
    tfidf: float = 0.0  # the similarity of the site's words with the subclass's
    commonness: float = 0.0  # of the subclass among firms that have a site
    market: bool = False  # the trade that a wholesaler supplies
    in_headline: bool = False  # it is named in the home page's title, description or main heading

    def take(self, use: PhraseUse, weight: float) -> None:
        """Adds a use whose occurrences weigh so much in all. `add_up` must follow."""
        self.uses.append(use)
        kind, origin = use.candidate.kind, use.candidate.origin
        use.amount = math.log2(1 + weight) * (OFFICIAL_WEIGHT if origin == "official" else 1.0)
        if kind == "cue":
            use.amount = min(use.amount, STRONGEST_CUE)
            return
        self.naming.append(use)
        if kind == "ambiguous" and not use.phrase.word:
            use.amount *= SEVERAL_WORDS
        elif kind == "name" and origin == "user":
            self.accepted_by_user = True
        for occurrence in use.occurrences:
            self.prominence = max(self.prominence, occurrence.weight)
            self.in_headline |= occurrence.passage.headline

    def add_up(self) -> None:
        """Sets the strength from the uses."""
        named = ambiguous = cues = strongest = 0.0
        for amount, kind in sorted([(use.amount * use.share, use.candidate.kind) for use in self.uses]):
            if kind == "cue":
                cues = amount + DIMINISHING * cues
            elif kind == "name":
                named = amount + DIMINISHING * named
            else:
                ambiguous, strongest = amount + DIMINISHING * ambiguous, amount
        self.named, self.ambiguous, self.cues = named, ambiguous, cues
        others = named + AMBIGUOUS_BACKING * (ambiguous - strongest) + CUE_BACKING * cues
        backing = 1 - math.exp(-(others + HEADLINE_BACKING * self.in_headline) / BACKING_SCALE)
        direct = named + ambiguous * (AMBIGUOUS_ALONE + (AMBIGUOUS_BACKED - AMBIGUOUS_ALONE) * backing)
        self.strength = direct + min(CUE_WEIGHT * cues, CUES_PER_NAME * direct + LONE_CUE_WEIGHT * cues)


def aggregate(
    site: SiteOccurrences, index: PhraseIndex, counted: Mapping[str, float], similar: Iterable[ConceptCandidate]
) -> dict[str, Support]:
    """By IRI, each official concept that the site names or is similar to. `counted` weighs the site's cue words."""
    by_phrase: dict[Phrase, list[Occurrence]] = defaultdict(list)
    for occurrence in site.counted:
        by_phrase[occurrence.phrase].append(occurrence)
    uses = [use for phrase, occurrences in by_phrase.items() for use in _uses(phrase, occurrences)]
    supports = {use.candidate.official: Support(use.candidate) for use in uses if use.candidate.kind != "cue"}
    supports = {candidate.official: Support(candidate) for candidate in similar} | supports
    for use in uses:
        if support := supports.get(use.candidate.official):
            support.take(use, sum(map(_WEIGHT, use.occurrences)))
    for word in filter(index.cues.__contains__, counted):
        for candidate in index.cues[word].candidates:
            if support := supports.get(candidate.official):
                support.take(PhraseUse(candidate, index.cues[word], []), counted[word])
    for support in supports.values():
        support.add_up()
    return supports


def _uses(phrase: Phrase, occurrences: list[Occurrence]) -> list[PhraseUse]:
    candidates = phrase.candidates
    narrowed = any(each.candidates is not candidates for each in occurrences)  # by a longer phrase around it
    return [
        PhraseUse(candidate, phrase, kept)
        for candidate in candidates
        if candidate.kind != "excluding"
        and (kept := [each for each in occurrences if candidate in each.candidates] if narrowed else occurrences)
    ]


def share_out(supports: list[Support]) -> None:
    """Gives a phrase with several candidates mostly to the concept that the rest of the site supports."""
    rivals: dict[Phrase, list[tuple[PhraseUse, Support]]] = defaultdict(list)
    for support in supports:
        for use in support.uses:
            rivals[use.phrase].append((use, support))
    for claims in rivals.values():
        if len(claims) > 1:
            bids = [BIDS[use.candidate.kind] * support.strength for use, support in claims]
            for (use, _), bid in zip(claims, bids, strict=True):
                use.share = bid / (max(bids) or 1.0)
    for support in supports:
        if any(use.share != 1 for use in support.uses):
            support.add_up()


def as_wholesaler(supports: list[Support], relations: Relations) -> list[Support]:
    """The subclasses, with the strength of the strongest trade handed to its wholesaler if the site claims to be one.

    A wholesaler that speaks of tiles or shampoo is no roofer or hairdresser: it supplies them.
    """
    claims = {s.candidate.code: s for s in supports if _claims_wholesale(s, relations)}
    others = [support for support in supports if support.candidate.code not in claims]
    if not (claims and others):
        return supports
    strongest = max(others, key=attrgetter("strength"))
    general = [claims[code] for code in claims if relations.has_trait(code, "GeneralWholesale")]  # a bare "grossiste"
    wholesalers = relations.wholesalers_of(strongest.candidate.code)
    code = next(filter(claims.__contains__, wholesalers), wholesalers[0] if wholesalers and general else None)
    if code is None:
        return supports
    iri, by_code = concept_iri("naf", code), {support.candidate.code: support for support in supports}
    candidate = strongest.candidate._replace(concept=iri, official=iri, code=code)
    wholesaler = by_code.setdefault(code, Support(candidate))
    for support in supports:
        if support is not wholesaler and relations.has_trait(support.candidate.code, "GeneralWholesale"):
            for use in by_code.pop(support.candidate.code).uses:
                moved = replace(use, candidate=candidate._replace(kind=use.candidate.kind))
                wholesaler.take(moved, sum(map(_WEIGHT, use.occurrences)))
            wholesaler.add_up()
    wholesaler.strength += strongest.strength
    wholesaler.tfidf = max(wholesaler.tfidf, strongest.tfidf)
    wholesaler.commonness = max(wholesaler.commonness, strongest.commonness)
    for trade, support in by_code.items():
        if code in relations.wholesalers_of(trade) and relations.business_type(trade) != "Shop":
            support.strength *= MARKET_WEIGHT
            support.market = True
    return list(by_code.values())


def _claims_wholesale(support: Support, relations: Relations) -> bool:
    code = support.candidate.code
    if support.prominence < WHOLESALE_PROMINENCE or relations.business_type(code) != "Wholesaler":
        return False
    sure = support.named > 0 or relations.has_trait(code, "GeneralWholesale")
    return sure and not relations.has_trait(code, "Intermediary")


def best_occurrence(uses: Sequence[PhraseUse]) -> Occurrence:
    """The one to quote: of the surest phrase, in a sentence that a visitor can read rather than in a menu entry."""
    occurrences = [occurrence for use in uses for occurrence in use.occurrences]
    merits = [
        (
            (use.candidate.kind == "name" or use.amount >= RECURRENT) and occurrence.match.quality >= STRETCHED,
            occurrence.weight > FAINT,
            occurrence.passage.displayed and len(occurrence.passage.text) >= SHORTEST_SENTENCE,
            occurrence.weight,
        )
        for use in uses
        for occurrence in use.occurrences
    ]
    return occurrences[merits.index(max(merits))]
