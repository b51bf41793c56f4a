"""Filters such as `(photovoltaïque OR couvreur) AND NOT has:website`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kg.vocabularies.lookup import find_concepts
from ontologies.errors import InputError
from ontologies.vocabulary import Concept, Vocabulary

BASES = ("declared", "certified", "observed")
POSSESSIONS = ("website", "phone", "email", "qualification")
MAX_TOKENS = 200  # which bounds nesting too
_OPERATORS = {"AND": "AND", "ET": "AND", "OR": "OR", "OU": "OR", "NOT": "NOT", "SAUF": "NOT"}
_TOKEN = re.compile(r'[()]|[^\s()"]*"[^"]*"|[^\s()"]+|"')


@dataclass(frozen=True)
class Does:
    text: str
    concepts: tuple[str, ...]
    bases: tuple[str, ...]


@dataclass(frozen=True)
class Has:
    kind: str


@dataclass(frozen=True)
class Joined:
    operator: str
    parts: tuple["Filter", ...]


Filter = Does | Has | Joined


def parse_filter(text: str, vocabulary: Vocabulary) -> Filter:
    """NOT binds tighter than AND, and AND than OR. Words in a row are one phrase."""
    tokens = _TOKEN.findall(text)
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"A filter may have {MAX_TOKENS} words; this one has {len(tokens)}.")
    if '"' in tokens:
        raise InputError(f"A quotation mark is not closed in {text!r}.")
    waiting = tokens[::-1]

    def operator() -> str | None:
        # "et" and "ou" are part of many phrases, so the French operators count in capitals only.
        word = waiting[-1] if waiting else ""
        return _OPERATORS.get(word.upper() if word in ("and", "or", "not") else word)

    def joined(name: str) -> Filter:
        parts = [joined("AND") if name == "OR" else single()]
        while operator() == name:
            waiting.pop()
            parts.append(joined("AND") if name == "OR" else single())
        return Joined(name, tuple(parts)) if len(parts) > 1 else parts[0]

    def single() -> Filter:
        if operator() == "NOT":
            waiting.pop()
            return Joined("NOT", (single(),))
        if waiting[-1:] == ["("]:
            waiting.pop()
            inner = joined("OR")
            if not waiting or waiting.pop() != ")":
                raise InputError(f"A parenthesis is not closed in {text!r}.")
            return inner
        words = []
        while waiting and waiting[-1] not in "()" and not operator():
            words.append(waiting.pop().replace('"', ""))
        if not words:
            raise InputError(
                f"An activity is missing {f'before {waiting[-1]!r}' if waiting else 'at the end'} in {text!r}."
            )
        return _term(" ".join(words), vocabulary)

    parsed = joined("OR")
    if waiting:
        raise InputError(f"AND or OR is missing before {waiting[-1]!r} in {text!r}.")
    return parsed


def _term(text: str, vocabulary: Vocabulary) -> Does | Has:
    prefix, _, rest = text.partition(":")
    if prefix.lower() == "has":
        if rest.lower() not in POSSESSIONS:
            raise InputError(f"has: takes one of {', '.join(POSSESSIONS)}, not {rest!r}.")
        return Has(rest.lower())
    bases, name = ((prefix.lower(),), rest.strip()) if prefix.lower() in BASES else (BASES, text)
    return Does(text, tuple(concept.iri for concept in find_concepts(name, vocabulary)), bases)


def terms(condition: Filter | None, wanted: bool = True) -> Iterator[tuple[Does | Has, bool]]:
    """Each term, and whether it counts for a row (True) or against it."""
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from terms(part, wanted != (condition.operator == "NOT"))
    elif condition:
        yield condition, wanted


def concept_name(concept: Concept) -> str:
    return f"{concept.code} {concept.label}" if concept.is_official else concept.label
