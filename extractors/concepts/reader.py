"""From a site's pages to the concepts asserted of its owner, the phrases recognised and those set aside."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractors.concepts.activities import ACCEPTED, ActivityCandidate, rank_activities
from extractors.concepts.aggregation import Support, Use, tally
from extractors.concepts.asserted import AssertedConcept, best_sighting
from extractors.concepts.business_type import stances
from extractors.concepts.cooccurrence import Kinship
from extractors.concepts.features import Context
from extractors.concepts.hints import declared_prefixes
from extractors.concepts.inference import telling_line
from extractors.concepts.matching.candidates import Lexis, Sense
from extractors.concepts.matching.occurrences import Occurrence, Survey, survey
from extractors.concepts.matching.passages import passages
from extractors.concepts.matching.tfidf import Resemblance
from extractors.concepts.mentions import mentions
from extractors.concepts.offers import Offer, Offers
from extractors.concepts.rejections import legal_pages, rejections
from extractors.concepts.specialities import specialities
from extractors.html.document import Document
from extractors.model import Assertion, Evidence, Mention, Rejection
from ontologies.vocabulary import Vocabulary

MOST_GUESSES = 6  # the subclasses that a site resembles most compete, named or not
PLAUSIBLE = 0.25  # the confidence from which an ambiguous phrase is taken in that sense


class ScoredConcepts(NamedTuple):
    seen: Survey
    supports: dict[str, Support]
    candidates: list[ActivityCandidate]
    activities: list[AssertedConcept]  # the asserted candidates, each followed by its specialities
    offers: dict[str, Offer]


class ConceptReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lexis = Lexis(vocabulary)
        self._kinship = Kinship(vocabulary)
        self._offers = Offers(vocabulary, self._lexis.curated)

    def read(self, documents: Sequence[Document]) -> tuple[list[Assertion], list[Mention], list[Rejection]]:
        seen, supports, candidates, activities, offers = self.judge(documents)
        verdicts = [*activities, *self._offers.verdicts(offers)]
        verdicts += _simply_named(supports, {verdict.concept for verdict in verdicts})
        asserted = {verdict.concept for verdict in verdicts}
        plausible = asserted | {c.support.sense.official for c in candidates if c.confidence >= PLAUSIBLE}
        return (
            [_assertion(verdict) for verdict in verdicts],
            mentions(_recognised(supports, plausible), seen, [c.support for c in candidates if c.asserted]),
            rejections(candidates, [*seen.disowned, *seen.excluded], asserted) + legal_pages(documents),
        )

    def judge(self, documents: Sequence[Document]) -> ScoredConcepts:
        """Every activity, product and job that competes, with the signs that it is judged by."""
        lexis = self._lexis
        seen = survey(passages(documents), lexis)
        bag = seen.bag()
        resemblance, wanted = Resemblance(lexis.wording, bag), lexis.is_counted[bag.words]
        counted = dict(zip(lexis.matcher.keys(bag.words[wanted]), bag.weights[wanted].tolist(), strict=True))
        nearest = [lexis.subclasses[place] for place in resemblance.nearest(MOST_GUESSES)] if lexis.curated else []
        supports = tally(seen, lexis, counted, nearest)
        subclasses = [s for s in supports.values() if s.sense.scheme == "naf" and s.sense.scored]
        for support in subclasses:
            support.wording = resemblance.total(support.sense.official)
            support.commonness = lexis.wording.commonness(support.sense.official)
        context = Context(resemblance, stances(counted), declared_prefixes(documents))
        candidates = rank_activities(subclasses, context, self._kinship, self._vocabulary)
        activities = [verdict for c in candidates if c.asserted for verdict in _activities(c, seen, resemblance)]
        return ScoredConcepts(
            seen, supports, candidates, activities, self._offers.weigh(activities, supports, resemblance)
        )


def _activities(candidate: ActivityCandidate, seen: Survey, resemblance: Resemblance) -> list[AssertedConcept]:
    sense, naming = candidate.support.sense, candidate.support.naming
    sighting = best_sighting(naming) if naming else telling_line(sense, resemblance.telling_words(sense.official), seen)
    subclass = AssertedConcept(
        sense.official, "naf", sense.code, candidate.confidence, sighting, "phrase" if naming else "wording"
    )
    return [subclass, *specialities(candidate)]


def _recognised(supports: dict[str, Support], plausible: set[str]) -> Iterator[tuple[Sense, list[Occurrence]]]:
    """The sightings whose sense the rest of the site bears out."""
    for iri, support in supports.items():
        for use in support.naming:
            if iri in plausible or (use.sense.kind == "name" and use.share >= 0.5):
                bare = use.phrase.is_object and use.sense.kind != "name"  # a gutter is no work; fitting one is
                kept = [s for s in use.sightings if s.worked_on or s.passage.listed] if bare else use.sightings
                yield use.sense, kept


def _simply_named(supports: dict[str, Support], asserted: set[str]) -> Iterator[AssertedConcept]:
    """Concepts of users' own schemes, and specialities of asserted products and jobs: a label is enough."""
    for iri, support in supports.items():
        if support.sense.scored and (support.sense.scheme == "naf" or iri not in asserted):
            continue
        by_concept: dict[str, list[Use]] = defaultdict(list)
        for use in support.naming:
            if use.sense.concept not in asserted and (use.sense.kind == "name" or support.cues):
                by_concept[use.sense.concept].append(use)
        for concept, uses in by_concept.items():
            confidence = min(0.95, ACCEPTED + 0.05 * sum(use.amount for use in uses))
            yield AssertedConcept(concept, support.sense.scheme, support.sense.code, confidence, best_sighting(uses))


def _assertion(verdict: AssertedConcept) -> Assertion:
    page = verdict.sighting.passage.documents[0].page
    extractor = f"concepts/{verdict.extractor}"
    evidence = Evidence(page.url, verdict.sighting.quote, page.fetched, extractor, round(verdict.confidence, 2))
    return Assertion(verdict.concept, verdict.scheme, verdict.code, evidence)
