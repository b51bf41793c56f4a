"""Products and jobs: those that go with the site's activities, and those it names that fit them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from extractors.concepts.activities import ACCEPTED, THRESHOLD, AssertedConcept
from extractors.concepts.aggregation import Support, best_occurrence
from extractors.concepts.matching.candidates import NACE_CLASS
from extractors.concepts.matching.occurrences import Occurrence
from extractors.concepts.matching.tfidf import SiteSimilarity
from extractors.concepts.model import ModelWeights, OfferFeatures, probability
from ontologies.relations import Relations
from ontologies.vocabulary import Vocabulary

MOST = {"cpf": 7, "rome": 5}
SPECIALISED = 0.75  # the share of its subclass from which a speciality is all that the firm does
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
    features: OfferFeatures | None = None
    confidence: float = 0.0

    def backed_by(self, activity: AssertedConcept, backing: float) -> "Offer":
        """Notes that an activity speaks for it so strongly, and returns itself."""
        if backing > self.backing:
            self.source, self.backing = activity, backing
        self.linked = max(self.linked, activity.confidence)
        return self

    def evidence(self) -> tuple[Occurrence, str]:
        """What to quote, and the extractor's name: its own name if the site gives it surely, else its activity's."""
        if self.source and not (self.support and self.support.named):
            return self.source.occurrence, "implied"
        return best_occurrence(self.support.naming if self.support else ()), "phrase"


class OfferScorer:
    """`curated` tells whether the vocabulary has a lexicon; without one, the official links stand in for its own."""

    def __init__(self, vocabulary: Vocabulary, relations: Relations, curated: bool) -> None:
        self._vocabulary, self._relations, self._curated = vocabulary, relations, curated

    def score(
        self,
        activities: Sequence[AssertedConcept],
        supports: dict[str, Support],
        similarity: SiteSimilarity,
        weights: ModelWeights,
    ) -> dict[str, Offer]:
        """Each product and job that competes, by IRI. `activities` are the asserted ones, the main one first."""
        offers: dict[str, Offer] = defaultdict(Offer)
        for activity in activities:
            votes = {} if activity.share else similarity.votes(activity.concept)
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
            self._judge(offer, weights.product if self._vocabulary.concepts[iri].scheme == "cpf" else weights.job)
        return offers

    def asserted(self, offers: dict[str, Offer]) -> Iterator[AssertedConcept]:
        """The products, then the jobs, that are sure enough, the surest first."""
        kept = [(self._vocabulary.concepts[iri], o) for iri, o in offers.items() if o.confidence >= THRESHOLD]
        kept.sort(key=lambda pair: (-pair[1].confidence, pair[0].code))
        for scheme, most in MOST.items():
            for rank, (concept, offer) in enumerate([pair for pair in kept if pair[0].scheme == scheme]):
                if rank < most or (offer.support and offer.support.accepted_by_user):
                    occurrence, how = offer.evidence()
                    yield AssertedConcept(concept.iri, scheme, concept.code, offer.confidence, occurrence, how)

    def _add_named(
        self, offers: dict[str, Offer], activities: Sequence[AssertedConcept], supports: dict[str, Support]
    ) -> None:
        classes = {activity.code[:NACE_CLASS]: activity for activity in reversed(activities)}
        for iri, support in supports.items():
            if support.candidate.scored and support.candidate.scheme != "naf" and support.naming:
                if iri in offers:
                    offers[iri].support = support
                elif support.accepted_by_user or (activities and self._may_stand_alone(support)):
                    maker = classes.get(support.candidate.code[:NACE_CLASS])
                    offers[iri] = Offer(linked=maker.confidence if maker else 0.0, support=support)

    def _judge(self, offer: Offer, weights: OfferFeatures) -> None:
        strength, named = (offer.support.strength, offer.support.named) if offer.support else (0.0, 0.0)
        offer.features = OfferFeatures(
            bias=1,
            main=offer.main,
            special=offer.special,
            linked=offer.linked,
            vote=math.sqrt(offer.vote),
            side_vote=math.sqrt(offer.side_vote),
            phrases=math.log1p(strength),
            named=min(1.0, named),
        )
        offer.confidence = probability(offer.features, weights)
        if not self._curated:
            offer.confidence = max(offer.confidence, IMPLIED * max(offer.special, offer.linked * min(1.0, strength)))
        if offer.unsampled:
            offer.confidence = max(offer.confidence, IMPLIED * offer.main)
        if offer.support is None:
            offer.confidence = min(offer.confidence, offer.linked)  # no surer than the activity that implies it
        elif offer.support.accepted_by_user:
            offer.confidence = max(offer.confidence, ACCEPTED)

    def _superseded(self, activities: Sequence[AssertedConcept]) -> set[str]:
        """The main products or jobs of a subclass of narrow specialists, where a clear speciality has its own."""
        concepts, found = self._vocabulary.concepts, set[str]()
        for activity in activities:
            if activity.share > SPECIALISED and self._relations.has_trait(activity.code, "NarrowSpecialists"):
                own = self._linked(activity.concept)[0]
                general = self._linked(self._vocabulary.official(activity.concept).iri)[0]
                schemes = {concepts[iri].scheme for iri in own}
                found.update(iri for iri in general if iri not in own and concepts[iri].scheme in schemes)
        return found

    def _may_stand_alone(self, support: Support) -> bool:
        """13,000 official job titles hold many everyday words: beside a lexicon, it must vouch for the link."""
        return not self._curated or any(use.candidate.origin != "official" for use in support.naming)

    def _linked(self, activity: str) -> tuple[list[str], list[str]]:
        """Its main products and jobs, then its typical ones."""
        links, main, typical = self._vocabulary.links, [], []
        for kind in ("Product", "Job"):
            official = [] if self._curated else links(activity, f"associated{kind}")
            main += links(activity, f"main{kind}") or (official if len(official) == 1 else [])
            typical += links(activity, f"typical{kind}")
            for concept in () if self._curated else (activity, *self._vocabulary.ancestors(activity)):
                typical += links(concept, f"associated{kind}")
        return main, typical
