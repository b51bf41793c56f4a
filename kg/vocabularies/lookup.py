"""The one concept look-up: what someone means by an IRI, a code in any spelling, a phrase or a few words."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from rapidfuzz import fuzz, process

from extractors.text.morphology import keys_of
from kg.vocabularies.meanings import Meaning, meaning_of, meanings_in
from kg.vocabularies.phrases import in_any_order, key_of, meant, precedence, senses_by_phrase
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.errors import InputError, Message
from ontologies.namespaces import PREFIXES
from ontologies.text import fold, words
from ontologies.vocabulary import Concept, Vocabulary

__all__ = ["SCHEMES_OF", "Meaning", "find_concepts", "find_meaning", "match_concepts"]

Strictness = Literal["code", "phrase", "words"]

SCHEMES_OF = {"activity": EDITIONS, "product": ("cpf",), "job": ("rome",)}
SUGGESTIONS = 6
_CLOSE_PHRASES, _CLOSE_ENOUGH = 60, 80  # how many are weighed as suggestions, and their least score out of 100
_PREFIXED = re.compile(r"([a-z][\w-]*) ?: ?(.+)|(naf ?2025|naf|ape|cpf|rome) (.+)", re.IGNORECASE)


def match_concepts(
    text: str, vocabulary: Vocabulary, schemes: Collection[str] | None = None, strictness: Strictness = "words"
) -> list[Concept]:
    """The concepts that the text may mean, likeliest first.

    "code" takes only an IRI or a code. "phrase" also takes one of a concept's phrases, in any number and gender; or
    failing that, a trade's name. "words" adds the concepts with a phrase that holds all the words.
    """
    if (coded := _coded(text.strip(), vocabulary, schemes)) or strictness == "code":
        return coded
    key, phrases = key_of(words(text)), senses_by_phrase(vocabulary)
    senses = [sense for sense in phrases.get(in_any_order(key), ()) if _is_in(sense.concept, schemes)]
    found = [sense.concept for sense in meant(key, senses)]
    found += [sense.concept for sense in senses if sense.key == key and sense.role == "ambiguous"]
    if not found and (trade := meanings_in(vocabulary).of(words(text))):
        found = [concept for iri in trade.concepts if _is_in(concept := vocabulary.concepts[iri], schemes)]
    if strictness == "words" and key:
        wanted = keys_of(text)
        holding = (sense for senses in phrases.values() for sense in senses if wanted.issubset(sense.key))
        by_length = sorted(holding, key=lambda sense: len(sense.text))
        found += [sense.concept for sense in by_length if sense.role != "cue" and _is_in(sense.concept, schemes)]
    return _distinct(found)


def find_concepts(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None = None) -> list[Concept]:
    """What a code or a phrase means in one scheme, or an error that suggests some: a list must not rest on a guess."""
    if found := match_concepts(text, vocabulary, schemes, "phrase"):
        return [concept for concept in found if concept.scheme == found[0].scheme]
    raise _unknown(text, vocabulary, schemes)


def find_meaning(text: str, vocabulary: Vocabulary) -> Meaning:
    """Which firms someone asks for by a code, a phrase or a trade's name; or the same error."""
    coded = _coded(text.strip(), vocabulary, None)
    # A speciality's code is often a trade's name, which means more: "avocat", against "spec:avocat".
    is_code = bool(coded) and (coded[0].level != "speciality" or ":" in text)
    if not is_code and (found := meanings_in(vocabulary).of(words(text))):
        return found
    if not coded:
        raise _unknown(text, vocabulary, None)
    return meaning_of((concept for concept in coded if concept.scheme == coded[0].scheme), vocabulary)


def _unknown(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None) -> InputError:
    advice = Message("Give a code, such as 43.91B.")
    if close := _close_concepts(text, vocabulary, min(schemes or SCHEMES, key=precedence)):
        advice = Message("Close ones: %(choices)s.", choices="; ".join(f"{each.code} ({each.label})" for each in close))
    return InputError(Message("%(text)r names no concept. %(advice)s", text=text, advice=advice))


def _coded(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None) -> list[Concept]:
    """Each concept with this IRI or bare code; or the one that `naf:43.91B`, `APE 4391B` or `spec:…` names."""
    if found := vocabulary.concept(text):
        return [found]
    searched = sorted(schemes or vocabulary.schemes, key=precedence)
    if not (prefixed := _PREFIXED.fullmatch(" ".join(text.split()))):
        return _with_code(text, vocabulary, searched)
    prefix, code = filter(None, prefixed.groups())
    prefix = prefix.replace(" ", "").lower()
    if prefix == "spec" and (found := vocabulary.concept(PREFIXES[prefix] + fold(code))):
        return [found]
    named = [scheme for scheme in searched if scheme in (EDITIONS if prefix in ("naf", "ape") else (prefix,))]
    return _with_code(code, vocabulary, named)[:1]


def _with_code(code: str, vocabulary: Vocabulary, schemes: Iterable[str]) -> list[Concept]:
    return [found for scheme in schemes if (found := vocabulary.by_code(scheme, code))]


def _close_concepts(text: str, vocabulary: Vocabulary, scheme: str) -> list[Concept]:
    """Those of a scheme with an everyday phrase that is spelt nearly like the text."""
    terms = (term for term in vocabulary.terms() if term.kind in ("name", "ambiguous") and term.origin != "official")
    phrases = {fold(term.text): term.concept for term in terms if vocabulary.concepts[term.concept].scheme == scheme}
    close = process.extract(
        fold(text), list(phrases), scorer=fuzz.WRatio, limit=_CLOSE_PHRASES, score_cutoff=_CLOSE_ENOUGH
    )
    return _distinct(vocabulary.concepts[phrases[phrase]] for phrase, _, _ in close)[:SUGGESTIONS]


def _is_in(concept: Concept, schemes: Collection[str] | None) -> bool:
    return schemes is None or concept.scheme in schemes


def _distinct(concepts: Iterable[Concept]) -> list[Concept]:
    return list({concept.iri: concept for concept in concepts}.values())
