"""Takes from a search's text what can be read in one way only: quotations, codes and a radius."""

import re
from dataclasses import dataclass, field

from extractors.matching.firm_names import typed_words
from kg.search.index import LONGEST_WORD, SearchIndex
from kg.search.parsing.parts import QueryPart
from kg.search.request import LARGEST_RADIUS
from kg.vocabularies.descriptions import homonym
from kg.vocabularies.lookup import match_concepts
from ontologies.errors import InputError, Message
from ontologies.text import fold

MOST_WORDS = 32
_AMPERSAND = re.compile(r"(?<=\b[a-z]) ?& ?(?=[a-z]\b)", re.IGNORECASE)  # "C&A Metz" is not "C à Metz"
_QUOTED = re.compile(r'["«“]([^"«»“”]*)["»”]')
_RADIUS = re.compile(
    r"(?:\b(?:dans un rayon de|rayon de|rayon|a moins de|moins de|a|within) )?"
    r"\b([0-9]+(?:[.,][0-9]+)?) ?(?:kms?|kilometres?)\b(?: autour\b)?"
)
_CODE = re.compile(
    r"\b(?:(?:naf|ape|rome|cpf) ?[ :] ?)?(?:naf2025:(?:[a-v]|[0-9]{2}(?:\.?[0-9]{1,2}[a-z]?)?)"
    r"|[0-9]{2}\.?[0-9]{2}[a-z]|[0-9]{2}(?:\.[0-9]{2}){1,2}|[a-n][0-9]{4})\b"
)
# A whole text may be a code in a looser spelling, "43 91 B" or an IRI. "43" is a department, and "F" a word.
_LONE_CODE = re.compile(r"[0-9] ?[a-z]$|^(?:naf|ape|rome|cpf)|:")


@dataclass
class TypedText:
    words: list[str] = field(default_factory=list)  # all the others, folded
    parts: list[QueryPart] = field(default_factory=list)
    radius: float | None = None
    notes: list[Message] = field(default_factory=list)


def split_text(written: str, index: SearchIndex) -> TypedText:
    text, read = " ".join(fold(written).split()), TypedText()
    if _LONE_CODE.search(text) and _take_code(written, read, index):
        return read
    quoted = (tuple(search_words(phrase)) for phrase in _QUOTED.findall(text))
    read.parts += [QueryPart(words, words, exact=True) for words in quoted if words]
    text = _RADIUS.sub(lambda found: _take_radius(found, read), _QUOTED.sub(" ", text))
    read.words = search_words(_CODE.sub(lambda found: " " if _take_code(found[0], read, index) else found[0], text))
    return read


def search_words(text: str) -> list[str]:
    words = [word[: LONGEST_WORD - 1] for word in typed_words(_AMPERSAND.sub("", text))]
    if len(words) > MOST_WORDS:
        raise InputError(Message("A search may have %(most)s words at most.", most=MOST_WORDS))
    return words


def _take_radius(found: re.Match[str], read: TypedText) -> str:
    radius = float(found[1].replace(",", "."))
    if not 0 < radius <= LARGEST_RADIUS:
        return found[0]  # "voiture 0 km"
    read.radius = read.radius or radius
    return " autour "


def _take_code(code: str, read: TypedText, index: SearchIndex) -> bool:
    """Whether it is the code of a concept, which is then a part of the search."""
    vocabulary = index.concepts.vocabulary
    if not (found := match_concepts(code, vocabulary, strictness="code")):
        return False
    concept = found[0]
    if other := homonym(vocabulary, concept):
        read.notes.append(
            Message(
                "%(code)s is read in NAF rev. 2 (%(old)s). For that of NAF 2025 (%(new)s), write naf2025:%(code)s.",
                code=concept.code,
                old=concept.label,
                new=other.label,
            )
        )
    read.parts.append(QueryPart((), (), (concept.iri,), tuple(index.concepts.related([concept.iri]))))
    return True
