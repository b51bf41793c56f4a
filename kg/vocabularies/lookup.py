"""The concepts that someone means by a code, a speciality's name or a phrase."""

from collections.abc import Collection

from rapidfuzz import fuzz, process

from extractors.text.morphology import phrase_key
from ontologies.errors import InputError, Message
from ontologies.text import fold
from ontologies.vocabulary import Concept, Vocabulary

OFFICIAL = ("naf", "naf2025", "rome", "cpf")  # a bare code is looked for in this order
SUGGESTIONS = 6


def find_concepts(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None = None) -> list[Concept]:
    """An exact reading or an error that suggests some: a complete list must not rest on a guess."""
    everywhere = list(dict.fromkeys([*OFFICIAL, *(concept.scheme for concept in vocabulary.concepts.values())]))
    searched = [scheme for scheme in everywhere if schemes is None or scheme in schemes]
    prefix, _, code = text.rpartition(":")
    coded = (
        vocabulary.by_code(scheme, spelling)
        for scheme in searched
        if prefix.lower() in ("", scheme)
        for spelling in (code, fold(code))
    )
    if found := vocabulary.concept(text) or next(filter(None, coded), None):
        return [found]
    terms = [term for term in vocabulary.terms() if term.kind in ("name", "ambiguous")]
    key = phrase_key(text)
    named = [vocabulary.concepts[term.concept] for term in terms if key and phrase_key(term.text) == key]
    # A phrase that any other scheme knows keeps its meaning there.
    for scheme in sorted(searched, key=lambda scheme: scheme == "naf2025"):
        if concepts := {concept.iri: concept for concept in named if concept.scheme == scheme}:
            return list(concepts.values())
    phrases = {fold(term.text): vocabulary.concepts[term.concept] for term in terms if term.origin != "official"}
    phrases = {phrase: concept for phrase, concept in phrases.items() if concept.scheme == searched[0]}
    close = process.extract(fold(text), list(phrases), scorer=fuzz.WRatio, limit=60, score_cutoff=80)
    hints = list(dict.fromkeys(f"{phrases[phrase].code} ({phrases[phrase].label})" for phrase, _, _ in close))
    advice = (
        Message("Close ones: %(choices)s.", choices="; ".join(hints[:SUGGESTIONS]))
        if hints
        else Message("Give a code, such as 43.91B.")
    )
    raise InputError(Message("%(text)r names no concept. %(advice)s", text=text, advice=advice))
