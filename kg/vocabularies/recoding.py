"""Between NAF rev. 2 and NAF 2025, where a code splits: which new code a site points to, and what awaits review."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from extractors.text.morphology import stem
from ontologies.concept import Term
from ontologies.text import fold, words
from ontologies.vocabulary import Vocabulary

_SHORTEST_WORD = 4
_EMPTY_WORDS = re.compile(r"(autre|activite|classe|leur)s?|dans|pour|avec|sans|compris|ailleurs|divers")
_NOTE_WEIGHT = 0.1
_LABEL_WEIGHT = 0.25
_PHRASE_WEIGHT = 2.0
_USUAL_WEIGHT = 1.0  # more than a few words of a label, less than one phrase


class PendingTerm(NamedTuple):
    term: Term
    candidates: list[str]


def counterpart_shown(vocabulary: Vocabulary, iri: str, quote: str, texts: Iterable[str]) -> str | None:
    """The subclass of the other edition that a site stands for, if one stands out.

    A marginal successor is considered only where the quotation names it.
    """
    if not (equivalents := vocabulary.equivalents(iri)):
        return None
    main, quoted = vocabulary.counterparts(iri), f" {' '.join(words(quote))} "
    shared = {fold(term.text) for term in vocabulary.terms_of(iri)} if len(equivalents) > len(main) else set()
    named = [
        other
        for other in equivalents
        if other not in main
        and any(
            term.kind == "name" and fold(term.text) in shared and f" {' '.join(words(term.text))} " in quoted
            for term in vocabulary.terms_of(other)
        )
    ]
    scores = candidate_scores(vocabulary, iri, main + named, [quote, *texts])
    best = [candidate for candidate, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def candidate_scores(vocabulary: Vocabulary, iri: str, candidates: list[str], texts: Iterable[str]) -> dict[str, float]:
    """How much a site's words speak for each of a code's equivalents. What all of them share counts for nothing."""
    if len(candidates) < 2:
        return dict.fromkeys(candidates, 0.0)
    site_words = [word for text in texts for word in words(text)]
    running, counts = f" {' '.join(site_words)} ", Counter(filter(None, map(_root, site_words)))
    spelling = {_root(word): word for word in reversed(site_words)}
    profiles = {each: _profile(vocabulary, each, vocabulary.concepts[iri].code) for each in candidates}
    sharing = Counter(root for profile in profiles.values() for root in profile)
    phrases = {each: _phrases(vocabulary, iri, each) for each in candidates}
    common = set.intersection(*phrases.values())

    def support(candidate: str) -> float:
        """By wording, so that a word which is also a phrase counts once."""
        found = {
            spelling[root]: weight * math.log1p(counts[root]) * math.log(len(candidates) / sharing[root])
            for root, weight in profiles[candidate].items()
            if root in counts
        }
        for phrase in phrases[candidate] - common:
            if count := running.count(f" {' '.join(words(phrase))} "):
                found[phrase] = _PHRASE_WEIGHT * math.log1p(count)
        return math.fsum(found.values()) + _USUAL_WEIGHT * (candidate in vocabulary.links(iri, "usualCounterpart"))

    return {candidate: support(candidate) for candidate in candidates}


def pending_terms(vocabulary: Vocabulary) -> list[PendingTerm]:
    """The user's phrases on a code with no sole counterpart, until one candidate has it or all have refused it."""
    pending = []
    for term in vocabulary.own_terms:
        candidates = vocabulary.equivalents(term.concept) if term.origin == "user" else []
        if candidates and len(vocabulary.counterparts(term.concept)) != 1:
            phrase = fold(term.text)
            placed = any(fold(other.text) == phrase for each in candidates for other in vocabulary.terms_of(each))
            left = [candidate for candidate in candidates if phrase not in vocabulary.rejected.get(candidate, ())]
            if left and not placed:
                pending.append(PendingTerm(term, left))
    return pending


def _phrases(vocabulary: Vocabulary, origin: str, candidate: str) -> set[str]:
    """Those that name the candidate, or a speciality that falls in it."""
    specialities = (iri for iri in vocabulary.descendants(origin) if candidate in vocabulary.links(iri, "recodedAs"))
    return {term.text for iri in (candidate, *specialities) for term in vocabulary.terms_of(iri) if term.kind == "name"}


def _profile(vocabulary: Vocabulary, iri: str, origin: str) -> dict[str, float]:
    concept = vocabulary.concepts[iri]
    notes = (note for kind in ("includes", "also_includes") for note in concept.notes.get(kind, ()))
    profile = {_root(word): _NOTE_WEIGHT for note in notes for word in words(note)}
    for old, _, content in (note.partition(" : ") for note in concept.notes.get("common_content", ())):
        if old == origin:
            profile |= dict.fromkeys(map(_root, words(content)), _LABEL_WEIGHT)
    # "Commerce de détail, à l'exception des automobiles" does not speak of cars.
    label = fold(concept.labels.get("fr", ""))
    for marker in ("a l'exception", "a l'exclusion", " sauf ", " hors "):
        label = label.partition(marker)[0]
    return profile | dict.fromkeys(map(_root, words(label)), _LABEL_WEIGHT)


@lru_cache(maxsize=50_000)
def _root(word: str) -> str:
    """Empty for a word that tells no code from another."""
    return "" if len(word) < _SHORTEST_WORD or _EMPTY_WORDS.fullmatch(word) else stem(word, "fr", "root")
