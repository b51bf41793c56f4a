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
_WORDS_SHOWN = 5
_EMPTY_WORDS = re.compile(r"(autre|activite|classe|leur)s?|dans|pour|avec|sans|compris|ailleurs|divers")
_NOTE_WEIGHT = 0.1
_LABEL_WEIGHT = 0.25
_PHRASE_WEIGHT = 2.0
_USUAL_WEIGHT = 1.0  # more than a few words of a label, less than one phrase


class SuccessorCandidate(NamedTuple):
    concept: str
    score: float  # its share of the evidence; the scores of a code's candidates add up to 1
    evidence: list[str]  # the site's words that speak for it and not for all the others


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
    ranked = rank_equivalents(vocabulary, iri, [quote, *texts], main + named)
    return ranked[0].concept if ranked and all(other.score < ranked[0].score for other in ranked[1:]) else None


def rank_equivalents(
    vocabulary: Vocabulary, iri: str, texts: Iterable[str], among: list[str] | None = None
) -> list[SuccessorCandidate]:
    """The code's equivalents, best first, by a site's words. With no evidence, they tie, but for a usual one."""
    candidates = vocabulary.equivalents(iri) if among is None else among
    if len(candidates) < 2:
        return [SuccessorCandidate(candidate, 1.0, []) for candidate in candidates]
    site_words = [word for text in texts for word in words(text)]
    running = f" {' '.join(site_words)} "
    counts = Counter(map(_root, site_words))
    spelling = {_root(word): word for word in reversed(site_words)}
    profiles = {candidate: _profile(vocabulary, candidate, vocabulary.concepts[iri].code) for candidate in candidates}
    sharing = Counter(root for profile in profiles.values() for root in profile)
    phrases = {each: _phrases(vocabulary, iri, each) for each in candidates}
    common = set.intersection(*phrases.values())
    support: dict[str, dict[str, float]] = {}
    for candidate, profile in profiles.items():
        support[candidate] = {
            spelling[root]: weight * math.log1p(counts[root]) * math.log(len(candidates) / sharing[root])
            for root, weight in profile.items()
            if root and root in counts and sharing[root] < len(candidates)
        }
        for phrase in sorted(phrases[candidate] - common):
            if count := running.count(f" {' '.join(words(phrase))} "):
                support[candidate][phrase] = _PHRASE_WEIGHT * math.log1p(count)
    usual = vocabulary.links(iri, "usualCounterpart")
    scores = {each: sum(found.values()) + _USUAL_WEIGHT * (each in usual) for each, found in support.items()}
    total = sum(scores.values())
    ranked = (
        SuccessorCandidate(
            candidate,
            scores[candidate] / total if total else 1 / len(candidates),
            sorted(found, key=found.__getitem__, reverse=True)[:_WORDS_SHOWN],
        )
        for candidate, found in support.items()
    )
    return sorted(ranked, key=lambda candidate: (-candidate.score, candidate.concept))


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
