"""Filters such as `(solaire OR couvreur) AND staff:10+ AND NOT has:website`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kg.search.territory import criteria
from kg.search.territory.criteria import Criterion
from kg.vocabularies.descriptions import title
from kg.vocabularies.lookup import find_meaning
from ontologies.errors import InputError
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

BASES = ("declared", "certified", "observed")
POSSESSIONS = ("website", "phone", "email", "qualification")
# Each name's reader, and the column that it tests.
CRITERIA = {
    "staff": (criteria.staff, "known_staff_band"),
    "firm_staff": (criteria.staff, "firm_staff_band"),
    "created": (criteria.created, "known_created"),
    "firm_created": (criteria.created, "firm_created"),
    "legal_form": (criteria.legal_form, "legal_category"),
}
MAX_TOKENS = 200  # which bounds nesting too
_OPERATORS = {"AND": "AND", "ET": "AND", "OR": "OR", "OU": "OR", "NOT": "NOT", "SAUF": "NOT"}
_TOKEN = re.compile(r'[()]|[^\s()"]*"[^"]*"|[^\s()"]+|"')
_NAMED = re.compile(
    rf"({'|'.join(['has', *BASES, *CRITERIA]).replace('_', '[-_]')}) ?(?::|(?=[<>=≤≥]))(.*)", re.IGNORECASE
)


@dataclass(frozen=True)
class Does:
    text: str
    concepts: tuple[str, ...]
    bases: tuple[str, ...]
    filed_under: tuple[str, ...] = ()  # the subclasses that hold it among others, if no code says it


@dataclass(frozen=True)
class Has:
    kind: str


@dataclass(frozen=True)
class Joined:
    operator: str
    parts: tuple["Filter", ...]


Term = Does | Has | Criterion
Filter = Term | Joined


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
        words: list[str] = []
        while waiting and waiting[-1] not in "()" and not operator() and not (words and _NAMED.match(waiting[-1])):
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


def _term(text: str, vocabulary: Vocabulary) -> Term:
    named = _NAMED.match(text)
    name, rest = (fold(named[1]).replace("-", "_"), named[2].strip()) if named else ("", text)
    if name in CRITERIA:
        return criterion(name, rest)
    if name == "has":
        if rest.lower() not in POSSESSIONS:
            raise InputError(f"has: takes one of {', '.join(POSSESSIONS)}, not {rest!r}.")
        return Has(rest.lower())
    try:
        meaning = find_meaning(rest, vocabulary)
    except InputError as error:
        if name or not re.search("[:<>=]", text):
            raise
        raise InputError(f"{error} A term may also start with: {', '.join([*BASES, 'has', *CRITERIA])}.") from None
    if not meaning.concepts:  # an empty list would pass for an answer
        subclasses = " or ".join(title(vocabulary.concepts[iri]) for iri in meaning.broader)
        advice = f", or list all of {subclasses}" if subclasses else ""
        raise InputError(f"No code or speciality stands for {rest!r}. Find it on signs with `enseigne search`{advice}.")
    return Does(text, meaning.concepts, (name,) if name else BASES, meaning.broader if meaning.is_narrow else ())


def criterion(name: str, text: str) -> Criterion:
    read, column = CRITERIA[name]
    return read(text, column)


def terms(condition: Filter | None, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it counts for a row (True) or against it."""
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from terms(part, wanted != (condition.operator == "NOT"))
    elif condition:
        yield condition, wanted


def sought(condition: Filter | None) -> list[Does]:
    """The activities that count for a row."""
    return [term for term, wanted in terms(condition) if wanted and isinstance(term, Does)]
