"""The one concept look-up: what someone means by an IRI, a code in any spelling, a phrase or a few words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process

from extractors.text.morphology import stem
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.errors import InputError, Message
from ontologies.namespaces import PREFIXES
from ontologies.text import fold, words
from ontologies.vocabulary import Concept, Term, Vocabulary

Strictness = Literal["code", "phrase", "words"]
Key = tuple[str, ...]  # the stems of a phrase's words, without its small words

SCHEMES_OF = {"activity": EDITIONS, "product": ("cpf",), "job": ("rome",)}
SUGGESTIONS = 6
_CLOSE_PHRASES, _CLOSE_ENOUGH = 60, 80  # how many are weighed as suggestions, and their least score out of 100
_PRECEDENCE = {"naf": 0, "naf2025": 1, "rome": 2, "cpf": 3}  # a user's own schemes come last
_PREFIXED = re.compile(r"([a-z][\w-]*) ?: ?(.+)|(naf ?2025|naf|ape|cpf|rome) (.+)", re.IGNORECASE)
# Nobody types "Commerce de gros, à l'exception des automobiles et des motocycles".
_CLAUSES = re.compile(r" ?; |,? (?:à l['’]exception|à l['’]exclusion|sauf|hors|hormis|n\.c\.a)\b.*")


class PhraseSense(NamedTuple):
    """One concept that a phrase may stand for."""

    key: Key
    role: str  # its term's kind; or "product or job" for the name of one, or "clause" for part of an official label
    concept: Concept
    text: str
    words: list[str]  # folded


def match_concepts(
    text: str, vocabulary: Vocabulary, schemes: Collection[str] | None = None, strictness: Strictness = "words"
) -> list[Concept]:
    """The concepts that the text may mean, likeliest first.

    "code" takes only an IRI or a code. "phrase" also takes one of a concept's phrases, in any number and gender.
    "words" adds the concepts with a phrase that holds all the words.
    """
    if (coded := _coded(text.strip(), vocabulary, schemes)) or strictness == "code":
        return coded
    key, phrases = key_of(words(text)), senses_by_phrase(vocabulary)
    senses = [sense for sense in phrases.get(in_any_order(key), ()) if _is_in(sense.concept, schemes)]
    found = meant(key, senses)
    found += [sense.concept for sense in senses if sense.key == key and sense.role == "ambiguous"]
    if strictness == "words" and key:
        wanted = set(key)
        holding = (sense for senses in phrases.values() for sense in senses if wanted.issubset(sense.key))
        by_length = sorted(holding, key=lambda sense: len(sense.text))
        found += [sense.concept for sense in by_length if sense.role != "cue" and _is_in(sense.concept, schemes)]
    return _distinct(found)


def find_concepts(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None = None) -> list[Concept]:
    """What a code or a phrase means in one scheme, or an error that suggests some: a list must not rest on a guess."""
    if found := match_concepts(text, vocabulary, schemes, "phrase"):
        return [concept for concept in found if concept.scheme == found[0].scheme]
    advice = Message("Give a code, such as 43.91B.")
    if close := _close_concepts(text, vocabulary, min(schemes or SCHEMES, key=_precedence)):
        advice = Message("Close ones: %(choices)s.", choices="; ".join(f"{each.code} ({each.label})" for each in close))
    raise InputError(Message("%(text)r names no concept. %(advice)s", text=text, advice=advice))


def key_of(folded_words: Iterable[str]) -> Key:
    """The same for any number and gender of the words."""
    return tuple(filter(None, map(stem, folded_words)))


def in_any_order(key: Key) -> Key:
    return tuple(sorted(key))


@lru_cache(maxsize=2)
def senses_by_phrase(vocabulary: Vocabulary) -> dict[Key, list[PhraseSense]]:
    """The senses of every phrase, under its key in any order."""
    found = defaultdict(list)
    for term in vocabulary.terms():
        for sense in _senses(term, vocabulary.concepts[term.concept]):
            if sense.key:
                found[in_any_order(sense.key)].append(sense)
    return dict(found)


def meant(key: Key, senses: Sequence[PhraseSense]) -> list[Concept]:
    """The concepts that a phrase names, among the senses of its words. They come scheme by scheme."""
    naming = [sense for sense in senses if sense.role != "cue"]
    if len(naming) < 2:
        return [sense.concept for sense in naming]
    # A phrase names NAF 2025 only if nothing else has it, so that it means the same firms in either edition.
    naming = [sense for sense in naming if sense.concept.scheme != "naf2025"] or naming
    naming = [sense for sense in naming if sense.key == key] or naming  # "bois de chauffage", "chauffage au bois"
    # A trade's name means the trade: its job and product follow from it, and are shared with other trades.
    for roles in (("name",), ("ambiguous", "product or job"), ("clause",)):
        if found := _distinct(sense.concept for sense in naming if sense.role in roles):
            return sorted(found, key=lambda concept: _precedence(concept.scheme))
    return []


def _senses(term: Term, concept: Concept) -> Iterator[PhraseSense]:
    if term.kind != "excluding":
        role = "product or job" if term.kind == "name" and concept.scheme in ("cpf", "rome") else term.kind
        yield PhraseSense(key_of(folded := words(term.text)), role, concept, term.text, folded)
    if term.origin == "official" and term.kind == "name" and len(clauses := _CLAUSES.split(term.text)) > 1:
        yield from (PhraseSense(key_of(words(clause)), "clause", concept, clause, []) for clause in clauses)


def _coded(text: str, vocabulary: Vocabulary, schemes: Collection[str] | None) -> list[Concept]:
    """Each concept with this IRI or bare code; or the one that `naf:43.91B`, `APE 4391B` or `spec:…` names."""
    if found := vocabulary.concept(text):
        return [found]
    searched = sorted(schemes or vocabulary.schemes, key=_precedence)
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


def _precedence(scheme: str) -> int:
    return _PRECEDENCE.get(scheme, len(_PRECEDENCE))


def _is_in(concept: Concept, schemes: Collection[str] | None) -> bool:
    return schemes is None or concept.scheme in schemes


def _distinct(concepts: Iterable[Concept]) -> list[Concept]:
    return list({concept.iri: concept for concept in concepts}.values())
