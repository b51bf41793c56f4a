"""From a site's pages to the concepts asserted of its owner, the phrases recognised and those set aside."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from extractors.concepts.activities import ACCEPTED, THRESHOLD, Candidate, rank_activities
from extractors.concepts.hints import declared_prefixes
from extractors.concepts.implied import products_or_jobs
from extractors.concepts.inference import telling_line
from extractors.concepts.kinship import Kinship
from extractors.concepts.mentions import mentions
from extractors.concepts.passages import passages
from extractors.concepts.senses import Lexis, Sense
from extractors.concepts.sightings import Sighting, Survey, survey
from extractors.concepts.signs import Context, Sideline
from extractors.concepts.stance import stances
from extractors.concepts.tally import Support, Use, tally
from extractors.concepts.verdicts import Verdict, best_sighting
from extractors.document import Document
from extractors.findings import Assertion, Evidence, Mention, Rejection
from ontologies.vocabulary import Vocabulary

MOST_REJECTIONS = 25
LEAST_SPECIALITY = 0.4  # about one sentence on an inner page
SIDELINE_REACH = 0.8  # a firm less often has the tradesmen of a trade that it hardly mentions
MOST_GUESSES = 6  # the subclasses that a site resembles most compete, named or not
# Subclasses whose specialities are separate professions: a lawyer who mentions notaries is none.
MISCELLANIES = ("69.10Z", "86.22C", "86.90D", "86.90E")
PLAUSIBLE = 0.25  # the confidence from which an ambiguous phrase is taken in that sense


class ConceptReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lexis = Lexis(vocabulary)
        self._kinship = Kinship(vocabulary)

    def read(self, documents: Sequence[Document]) -> tuple[list[Assertion], list[Mention], list[Rejection]]:
        seen = survey(passages(documents), self._lexis)
        supports, candidates = self._weigh(documents, seen)
        activities = [pair for c in candidates if c.asserted for pair in self._activity(c, seen)]
        verdicts = [verdict for verdict, _ in activities]
        for scheme in ("cpf", "rome"):
            verdicts += products_or_jobs(scheme, activities, supports, self._vocabulary, self._lexis.curated)
        verdicts += _simply_named(supports, {verdict.concept for verdict in verdicts})
        asserted = {verdict.concept for verdict in verdicts}
        plausible = asserted | {c.support.sense.official for c in candidates if c.confidence >= PLAUSIBLE}
        return (
            [_assertion(verdict) for verdict in verdicts],
            mentions(_recognised(supports, plausible), seen, [c.support for c in candidates if c.asserted]),
            _rejections(candidates, [*seen.disowned, *seen.excluded], asserted) + _legal_pages(documents),
        )

    def candidates(self, documents: Sequence[Document]) -> list[Candidate]:
        """Every subclass that competes, with the signs that it is judged by."""
        return self._weigh(documents, survey(passages(documents), self._lexis))[1]

    def _weigh(self, documents: Sequence[Document], seen: Survey) -> tuple[dict[str, Support], list[Candidate]]:
        lexis, bag = self._lexis, seen.bag()
        resemblance, wanted = lexis.wording.compare(bag), lexis.is_counted[bag.words]
        counted = dict(zip(lexis.matcher.keys(bag.words[wanted]), bag.weights[wanted].tolist(), strict=True))
        nearest = [lexis.subclasses[place] for place in resemblance.nearest(MOST_GUESSES)] if lexis.curated else []
        supports = tally(seen, lexis, counted, nearest)
        subclasses = [s for s in supports.values() if s.sense.scheme == "naf" and s.sense.scored]
        for support in subclasses:
            support.wording = resemblance.total(support.sense.official)
            support.commonness = lexis.wording.commonness[support.sense.official]
        context = Context(resemblance, stances(counted), declared_prefixes(documents))
        return supports, rank_activities(subclasses, context, self._kinship, self._vocabulary)

    def _activity(self, candidate: Candidate, seen: Survey) -> list[tuple[Verdict, float]]:
        """The subclass, then its specialities, each with how far its main products and jobs apply."""
        sense, naming = candidate.support.sense, candidate.support.naming
        by_concept: dict[str, list[Use]] = defaultdict(list)
        for use in naming:
            by_concept[use.sense.concept].append(use)
        amounts = {concept: sum(map(_worth, uses)) for concept, uses in by_concept.items()}
        reach = min(1.0, SIDELINE_REACH + candidate.judged.chance) if isinstance(candidate.judged, Sideline) else 1.0
        if not naming:
            line = telling_line(sense, self._lexis.wording.compare(seen.bag()).telling_words(sense.official), seen)
            return [(Verdict(sense.official, "naf", sense.code, candidate.confidence, line, "wording"), reach)]
        found = [(Verdict(sense.official, "naf", sense.code, candidate.confidence, best_sighting(naming)), reach)]
        for concept in sorted(amounts.keys() - {sense.official}, key=lambda concept: (-amounts[concept], concept)):
            amount, uses = amounts[concept], by_concept[concept]
            accepted = any(use.sense.origin == "user" and use.sense.kind == "name" for use in uses)
            share = amount / sum(amounts.values())
            named = any(use.sense.kind == "name" for use in uses)
            apart = sense.code.startswith(MISCELLANIES) and (share < 0.12 or not named)
            if (amount >= LEAST_SPECIALITY and not apart) or share > 0.5 or accepted:
                confidence = max(THRESHOLD, candidate.confidence * min(1.0, 0.7 + 0.1 * amount + share))
                weight = reach * min(1.0, 0.45 + 1.5 * share)
                verdict = Verdict(concept, "naf", sense.code, confidence, best_sighting(uses), share=share)
                found.append((verdict, weight))
        return found


def _recognised(supports: dict[str, Support], plausible: set[str]) -> Iterator[tuple[Sighting, Sense]]:
    """The sightings whose sense the rest of the site bears out."""
    for iri, support in supports.items():
        for use in support.naming:
            if iri in plausible or (use.sense.kind == "name" and use.share >= 0.5):
                bare = use.phrase.is_object and use.sense.kind != "name"  # a gutter is no work; fitting one is
                yield from ((s, use.sense) for s in use.sightings if not bare or s.worked_on or s.passage.listed)


def _worth(use: Use) -> float:
    return use.amount * use.share * (1.0 if use.sense.kind == "name" else 0.3)


def _simply_named(supports: dict[str, Support], asserted: set[str]) -> Iterator[Verdict]:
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
            yield Verdict(concept, support.sense.scheme, support.sense.code, confidence, best_sighting(uses))


def _assertion(verdict: Verdict) -> Assertion:
    page = verdict.sighting.passage.documents[0].page
    extractor = f"concepts/{verdict.extractor}"
    evidence = Evidence(page.url, verdict.sighting.quote, page.fetched, extractor, round(verdict.confidence, 2))
    return Assertion(verdict.concept, verdict.scheme, verdict.code, evidence)


def _rejections(candidates: list[Candidate], refused: list[Sighting], asserted: set[str]) -> list[Rejection]:
    """One for each activity that was named and not asserted, the nearest misses first."""
    reasons: dict[str, tuple[Sighting, str]] = {}
    for sighting in sorted(refused, key=lambda sighting: bool(sighting.passage.aside)):
        for sense in sighting.senses:
            if sense.scheme == "naf" and sense.kind in ("name", "ambiguous") and sense.official not in asserted:
                reasons.setdefault(sense.code, (sighting, sighting.reason))
    doubted = {
        candidate.support.sense.code: (best_sighting(candidate.support.naming), _doubt(candidate))
        for candidate in candidates[:MOST_REJECTIONS]
        if not (candidate.asserted or candidate.support.guessed or candidate.support.sense.code in reasons)
    }
    ordered = sorted(
        (doubted | reasons).items(), key=lambda item: (bool(item[1][0].passage.aside), not item[1][0].reason)
    )
    return [
        Rejection(
            "activity", f"{sighting.text} ({code})", reason, sighting.passage.documents[0].page.url, sighting.quote
        )
        for code, (sighting, reason) in ordered[:MOST_REJECTIONS]
    ]


def _legal_pages(documents: Sequence[Document]) -> list[Rejection]:
    reason = "legal pages speak of hosts, insurers and cookies, so they are not read for activities"
    return [Rejection("activity", d.title or d.page.name, reason, d.page.url) for d in documents if d.role == "legal"]


def _doubt(candidate: Candidate) -> str:
    if not candidate.support.named:
        why = "an ambiguous phrase, with too little on the site to support this sense"
    elif isinstance(candidate.judged, Sideline) and not candidate.judged.kinship:
        why = "mentioned in passing, and unrelated to the site's main activity"
    else:
        why = "mentioned too little"
    return f"{why} (confidence {candidate.confidence:.2f})"
