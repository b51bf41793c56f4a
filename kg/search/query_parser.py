"""Reads a search's text as identifiers, a place, concepts and plain words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from extractors.matching.firm_names import LEGAL_FORMS, FirmName, typed_words
from extractors.text.morphology import SMALL_WORDS, WORKS, stem
from extractors.text.wordlists import word_list
from kg.search.gazetteer import Place
from kg.search.identifiers import identifier_in as identifier_in
from kg.search.index import LONGEST_WORD, SearchIndex
from kg.search.location_parser import NEAR_WORDS, Marker, find_place
from kg.search.request import LARGEST_RADIUS, SearchRequest
from kg.search.thesaurus import LONGEST_PHRASE
from kg.vocabularies.descriptions import homonym
from kg.vocabularies.lookup import match_concepts
from ontologies.errors import InputError, Message
from ontologies.text import fold

MOST_WORDS = 32
MOST_VARIANTS = 4
VAGUE_COST = 0.5  # of a vague word, where any other word or phrase costs 1
RARER = 20  # a word is a typo of another that this many times more firms use
_OPTIONAL = LEGAL_FORMS | word_list("search_fillers")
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


@dataclass(frozen=True)
class QueryPart:
    """Words that go together. A firm answers them by a concept, by its name or by its site's text."""

    words: tuple[str, ...]
    concepts: tuple[str, ...] = ()
    related: tuple[str, ...] = ()  # concepts that only make a match likely
    variants: tuple[str, ...] = ()  # of a lone word
    misspelt: tuple[str, ...] = ()  # as typed, when no firm uses them
    exact: bool = False
    required: bool = True


@dataclass
class Understanding:
    """What a search asks for."""

    identifier: str | None = None
    parts: list[QueryPart] = field(default_factory=list)
    name: str = ""  # the words taken as a firm's whole name
    place: Place | None = None
    inside: bool = False
    radius: float | None = None
    doubtful: str = ""  # the whole text, when what was read as a place could be part of a name
    corrections: dict[str, str] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)


def understand(request: SearchRequest, index: SearchIndex) -> Understanding:
    """What the request's text names: an identifier; or a place, a radius and the parts to match."""
    text = " ".join(fold(request.text).encode(errors="replace").decode().split())
    if identifier := identifier_in(text):
        return Understanding(identifier)
    read = Understanding(radius=request.radius)
    if _LONE_CODE.search(text) and _take_code(request.text, read, index):
        text = ""
    quoted = (tuple(_words(phrase)) for phrase in _QUOTED.findall(text))
    read.parts += [QueryPart(words, exact=True) for words in quoted if words]
    text = _RADIUS.sub(lambda found: _take_radius(found, read), _QUOTED.sub(" ", text))
    text = _CODE.sub(lambda found: " " if _take_code(found[0], read, index) else found[0], text)
    words = _take_place(_words(text), request, read, index)
    read.name = FirmName.of(" ".join(words)).key
    read.parts += _parts(words, read, index)
    if read.radius and not read.place:
        read.notes.append(Message("A radius without a place has no effect."))
    return read


def _words(text: str) -> list[str]:
    words = [word[: LONGEST_WORD - 1] for word in typed_words(text)]
    if len(words) > MOST_WORDS:
        raise InputError(Message("A search may have %(most)s words at most.", most=MOST_WORDS))
    return words


def _take_radius(found: re.Match[str], read: Understanding) -> str:
    radius = float(found[1].replace(",", "."))
    if not 0 < radius <= LARGEST_RADIUS:
        return found[0]  # "voiture 0 km"
    read.radius = read.radius or radius
    return " autour "


def _take_code(code: str, read: Understanding, index: SearchIndex) -> bool:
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
    read.parts.append(QueryPart((), (concept.iri,), tuple(index.concepts.related([concept.iri]))))
    return True


def _take_place(words: list[str], request: SearchRequest, read: Understanding, index: SearchIndex) -> list[str]:
    found = find_place(words, index, marked_only=bool(request.near))
    if found and not found[0].firms and index.searcher.doc_freq("keys", FirmName.of(" ".join(words)).key):
        found = None  # "Orange" is a firm of the graph, and a town outside it
    if found:
        read.place, span = found
        rest = words[: span.lead] + words[span.end :]
        read.inside = span.marker == Marker.IN or (span.marker == Marker.NONE and not rest and not read.parts)
        if request.near:
            read.notes.append(
                Message("The chosen place replaces %(place)s, which the text names.", place=read.place.name)
            )
        elif span.marker != Marker.NEAR and not read.radius:
            read.doubtful = " ".join(words)
        words = rest
    elif "pres" in words[:-1] and not request.near:
        named = [word for word in words[words.index("pres") + 1 :] if word not in SMALL_WORDS]
        if named and words[words.index("pres") + 1] in ("de", "d", "du", "des"):
            read.notes.append(
                Message('"%(place)s" is not a known place, so it was searched as words.', place=" ".join(named))
            )
    if request.near:
        read.place, read.inside = index.gazetteer.require(request.near), False
    return [word for word in words if word != "autour"] if read.radius else words


def _parts(typed: list[str], read: Understanding, index: SearchIndex) -> Iterator[QueryPart]:
    typed = [word for word in typed if word not in SMALL_WORDS] or ([] if read.place or read.parts else typed)
    words = [_corrected(word, index) for word in typed]
    read.corrections = {before: after for before, after in zip(typed, words, strict=True) if before != after}
    phrases = _phrases(words, index)
    optional = {(start, end) for start, end in phrases if end - start == 1 and _is_vague(words[start], index)}
    if len(optional) == len(phrases) and not read.parts:
        optional = {(start, end) for start, end in optional if read.place and not _is_telling(words[start])}
    for start, end in phrases:
        own = tuple(words[start:end])
        yield QueryPart(own, required=False) if (start, end) in optional else _part(own, typed[start:end], index)


def _phrases(words: list[str], index: SearchIndex) -> list[tuple[int, int]]:
    """The cut into the fewest phrases: "réparer | fuite de toiture" rather than "réparer une fuite | toiture"."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for end in range(1, len(words) + 1):
        starts = [at for at in range(max(end - LONGEST_PHRASE, 0), end - 1) if index.thesaurus.named(words[at:end])]
        costs = {end - 1: VAGUE_COST if _is_vague(words[end - 1], index) else 1} | dict.fromkeys(starts, 1)
        best.append(min((best[start][0] + cost, [*best[start][1], (start, end)]) for start, cost in costs.items()))
    return best[-1][1]


def _is_vague(word: str, index: SearchIndex) -> bool:
    """It raises a firm that uses it, but rules out none: "artisan", "réparer"."""
    return not _is_telling(word) or (stem(word) in WORKS and not index.thesaurus.named([word]))


def _is_telling(word: str) -> bool:
    return word not in _OPTIONAL and word not in NEAR_WORDS


def _part(words: tuple[str, ...], typed: list[str], index: SearchIndex) -> QueryPart:
    concepts = index.thesaurus.named(words)
    related = dict.fromkeys([*index.concepts.related(concepts), *index.thesaurus.hinted(words)])
    variants = index.thesaurus.family(words[0])[:MOST_VARIANTS] if len(words) == 1 else []
    misspelt = [
        before
        for before, after in zip(typed, words, strict=True)
        if before != after or not (concepts or index.frequency(before))
    ]
    return QueryPart(words, tuple(concepts), tuple(related), tuple(variants), tuple(misspelt))


def _corrected(word: str, index: SearchIndex) -> str:
    thesaurus = index.thesaurus
    if thesaurus.knows(word) or not _is_telling(word):
        return word
    nearest = sorted(thesaurus.nearest(word), key=lambda other: not thesaurus.named([other]))
    return nearest[0] if nearest and RARER * index.frequency(word) <= index.frequency(nearest[0]) else word
