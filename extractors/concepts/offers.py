"""Products and jobs: those that go with the site's activities, and those it names that fit them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from extractors.concepts import model
from extractors.concepts.activities import ACCEPTED, THRESHOLD
from extractors.concepts.aggregation import Support
from extractors.concepts.asserted import AssertedConcept, best_sighting
from extractors.concepts.matching.occurrences import Occurrence
from extractors.concepts.matching.tfidf import Resemblance
from extractors.concepts.model import OfferModel, chance
from ontologies.vocabulary import Vocabulary

MOST = {"cpf": 7, "rome": 5}
# In these subclasses a specialist is no generalist as well: a copywriter is no novelist, a pizzeria is a restaurant.
VARIED, SPECIALISED = ("62.02", "70.22", "71.12B", "73.11", "74.90", "81.29", "85.5", "90.0", "93"), 0.75
IMPLIED = 0.9  # with no sample to go by, how often a firm has the main product or job of its activity


class Offer(Struct, gc=False):
    """A product or job. Each figure is the best that an activity gives, scaled by the confidence in that activity."""

    source: AssertedConcept | None = None  # the activity that speaks for it most
    backing: float = -1.0
    main: float = 0.0  # it is a main one of a subclass
    unsampled: bool = False  # but none of its samples has it, as when a user adds the link
    special: float = 0.0  # or of a speciality, as far as the site is about that speciality
    linked: float = 0.0  # it is at least typical
    vote: float = 0.0  # of the main activity's samples
    side_vote: float = 0.0  # of another's
    support: Support | None = None  # if the site names it
    signs: OfferModel | None = None
    confidence: float = 0.0

    def backed_by(self, activity: AssertedConcept, backing: float) -> "Offer":
        if backing > self.backing:
            self.source, self.backing = activity, backing
        self.linked = max(self.linked, activity.confidence)
        return self

    def evidence(self) -> tuple[Occurrence, str]:
        """Its own name if the site gives it surely, else its activity's evidence."""
        if self.source and not (self.support and self.support.named):
            return self.source.sighting, "implied"
        return best_sighting(self.support.naming if self.support else ()), "phrase"


class Offers:
    def __init__(self, vocabulary: Vocabulary, curated: bool) -> None:
        self._vocabulary, self._curated = vocabulary, curated
        self._links: dict[str, tuple[list[str], list[str]]] = {}

    def weigh(
        self, activities: Sequence[AssertedConcept], supports: dict[str, Support], resemblance: Resemblance
    ) -> dict[str, Offer]:
        """`activities` holds the asserted subclasses, the main one first, and their specialities."""
        offers: dict[str, Offer] = defaultdict(Offer)
        for activity in activities:
            votes = {} if activity.share else resemblance.votes(activity.concept)
            main, typical = self._linked(activity.concept)
            for iri in main:
                offer = offers[iri].backed_by(activity, activity.confidence)
                if activity.share:
                    offer.special = max(offer.special, activity.confidence * math.sqrt(activity.share))
                else:
                    offer.main = max(offer.main, activity.confidence)
                    offer.unsampled |= iri not in votes
            for iri in filter(supports.__contains__, typical):
                offers[iri].backed_by(activity, 0.0)
            for iri, vote in votes.items():
                offer = offers[iri].backed_by(activity, vote * activity.confidence)
                if activity is activities[0]:
                    offer.vote = vote * activity.confidence
                else:
                    offer.side_vote = max(offer.side_vote, vote * activity.confidence)
        for iri in self._superseded(activities) - supports.keys():
            offers.pop(iri, None)
        self._add_named(offers, activities, supports)
        for iri, offer in offers.items():
            self._judge(offer, self._vocabulary.concepts[iri].scheme)
        return offers

    def verdicts(self, offers: dict[str, Offer]) -> Iterator[AssertedConcept]:
        """Products, then jobs, the surest first."""
        kept = [(self._vocabulary.concepts[iri], o) for iri, o in offers.items() if o.confidence >= THRESHOLD]
        kept.sort(key=lambda pair: (-pair[1].confidence, pair[0].code))
        for scheme, most in MOST.items():
            for rank, (concept, offer) in enumerate([pair for pair in kept if pair[0].scheme == scheme]):
                if rank < most or (offer.support and offer.support.accepted_by_user):
                    sighting, how = offer.evidence()
                    yield AssertedConcept(concept.iri, scheme, concept.code, offer.confidence, sighting, how)

    def _add_named(
        self, offers: dict[str, Offer], activities: Sequence[AssertedConcept], supports: dict[str, Support]
    ) -> None:
        classes = {activity.code[:5]: activity for activity in reversed(activities)}
        for iri, support in supports.items():
            if support.sense.scored and support.sense.scheme != "naf" and support.naming:
                if iri in offers:
                    offers[iri].support = support
                elif support.accepted_by_user or (activities and self._may_stand_alone(support)):
                    kin = classes.get(support.sense.code[:5])
                    offers[iri] = Offer(linked=kin.confidence if kin else 0.0, support=support)

    def _judge(self, offer: Offer, scheme: str) -> None:
        strength, named = (offer.support.strength, offer.support.named) if offer.support else (0.0, 0.0)
        offer.signs = OfferModel(
            1,
            offer.main,
            offer.special,
            offer.linked,
            math.sqrt(offer.vote),
            math.sqrt(offer.side_vote),
            math.log1p(strength),
            min(1.0, named),
        )
        offer.confidence = chance(offer.signs, model.PRODUCT if scheme == "cpf" else model.JOB)
        if not self._curated:
            offer.confidence = max(offer.confidence, IMPLIED * max(offer.special, offer.linked * min(1.0, strength)))
        if offer.unsampled:
            offer.confidence = max(offer.confidence, IMPLIED * offer.main)
        if offer.support is None:
            offer.confidence = min(offer.confidence, offer.linked)  # no surer than the activity that implies it
        if offer.support and offer.support.accepted_by_user:
            offer.confidence = max(offer.confidence, ACCEPTED)

    def _superseded(self, activities: Sequence[AssertedConcept]) -> set[str]:
        """The main products or jobs of a varied subclass, where a clear speciality has its own."""
        concepts, found = self._vocabulary.concepts, set[str]()
        for activity in activities:
            if activity.share > SPECIALISED and activity.code.startswith(VARIED):
                own = self._linked(activity.concept)[0]
                general = self._linked(self._vocabulary.official(activity.concept).iri)[0]
                schemes = {concepts[iri].scheme for iri in own}
                found.update(iri for iri in general if iri not in own and concepts[iri].scheme in schemes)
        return found

    def _may_stand_alone(self, support: Support) -> bool:
        """13,000 official job titles hold many everyday words: beside a lexicon, it must vouch for the link."""
        return not self._curated or any(use.sense.origin != "official" for use in support.naming)

    def _linked(self, activity: str) -> tuple[list[str], list[str]]:
        """Its main products and jobs, then its typical ones."""
        if activity not in self._links:
            links, main, typical = self._vocabulary.links, [], []
            for kind in ("Product", "Job"):
                official = [] if self._curated else links(activity, f"associated{kind}")
                main += links(activity, f"main{kind}") or (official if len(official) == 1 else [])
                typical += links(activity, f"typical{kind}")
                for concept in () if self._curated else (activity, *self._vocabulary.ancestors(activity)):
                    typical += links(concept, f"associated{kind}")
            self._links[activity] = main, typical
        return self._links[activity]
