"""An understood search as a tantivy query. Queries are built from tokens, so no typed character is an operator."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log

from tantivy import Occur, Query

from extractors.matching.firm_names import name_words
from kg.search.index import SCHEMA, SearchIndex
from kg.search.query_parser import QueryPart, Understanding
from kg.search.thesaurus import slips_allowed

# What each kind of evidence adds to a firm's score. Those of words are ceilings, which BM25 approaches.
CONCEPT_WEIGHTS = {"declared": 2.0, "certified": 2.0, "observed": 2.0, "main": 1.0}
RELATED_WEIGHTS = {"declared": 0.7, "observed": 0.5}
TEXT, NAME, STREET, WHOLE_NAME = 2.0, 3.0, 0.3, 5.0
ADJACENT = 2.0  # all the words, close together on a page
NAME_SLIP, TEXT_SLIP = 1.0, 0.3
SAME_ROOT = 0.5  # of a word's weight
SLOP = 3  # words between those of a phrase
BM25_CEILING = 2.2  # k1 + 1
_IDF_SMOOTHING = 0.5  # as in tantivy's BM25
_SIREN_DIGITS = 9


def term(field: str, value: str | int) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq")


def one_of(field: str, values: Iterable[str], weight: float = 0.0) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, field, list(values)), weight)


def close_to(field: str, word: str, weight: float, slips: int | None = None) -> Query:
    distance = slips_allowed(word) if slips is None else slips
    return Query.const_score_query(Query.fuzzy_term_query(SCHEMA, field, word, distance), weight)


def either(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def each(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def identified(identifier: str) -> Query:
    query = term("siren", int(identifier)) if len(identifier) == _SIREN_DIGITS else term("sirets", identifier)
    return Query.const_score_query(query, 1)


def about(concepts: Sequence[str]) -> Query:
    """Firms with one of these concepts, on any basis."""
    return _concepts(tuple(concepts), ())


def namesakes(read: Understanding) -> Query:
    """Firms whose names hold every word, the place's too. For a mere trade and place, only that very name."""
    words = name_words(read.doubtful)
    if read.parts and all(part.concepts for part in read.parts if part.required):
        return term("keys", "".join(words))
    return each(term("names", word) for word in words)


def ranking(read: Understanding, index: SearchIndex, relaxed: bool = False) -> Query:
    """The query that selects and scores firms. If `relaxed`, one required part is enough."""
    parts = [(Occur.Must if part.required and not relaxed else Occur.Should, _part(part, index)) for part in read.parts]
    if relaxed:
        return either(query for part, (_, query) in zip(read.parts, parts, strict=True) if part.required)
    if len(read.parts) == 1 and read.parts[0].concepts:  # being called "La Boulangerie" makes no better baker
        return parts[0][1]
    words = [word for part in read.parts if part.required for word in part.words]
    if len(words) > 1:
        parts.append((Occur.Should, _phrase(words, SLOP, ADJACENT, index)))
    return either([Query.boolean_query(parts), Query.const_score_query(term("keys", read.name), WHOLE_NAME)])


@lru_cache(maxsize=1024)
def _concepts(concepts: tuple[str, ...], related: tuple[str, ...]) -> Query:
    return either(
        Query.const_score_query(either(term(field, iri) for iri in iris), weight)
        for iris, weights in ((concepts, CONCEPT_WEIGHTS), (related, RELATED_WEIGHTS))
        for field, weight in weights.items()
        if iris
    )


def _part(part: QueryPart, index: SearchIndex) -> Query:
    ways = [_concepts(part.concepts, part.related)] if part.concepts or part.related else []
    if len(part.words) > 1:
        telling = name_words(" ".join(part.words))
        ways.append(each(_word("names", word, (), NAME / len(telling), index) for word in telling))
        ways.append(_phrase(part.words, 0 if part.exact else SLOP, TEXT, index))
    elif part.words:
        word = part.words[0]
        ways.append(_word("names", name_words(word)[0], part.variants, NAME, index))
        ways.append(_word("text", word, part.variants, TEXT, index))
        if not part.concepts:
            ways.append(Query.const_score_query(term("streets", word), STREET))
        for typed in part.misspelt:
            ways.append(close_to("names", typed, NAME_SLIP))
            ways.append(close_to("text", typed, TEXT_SLIP, 0 if part.concepts else min(slips_allowed(typed), 1)))
    return either(ways)


def _word(field: str, word: str, variants: Sequence[str], weight: float, index: SearchIndex) -> Query:
    inflected = weight * (SAME_ROOT if field == "names" else 1)  # "Martin" is not "Martine"
    weights = dict.fromkeys(variants, weight * SAME_ROOT) | dict.fromkeys(index.forms(word), inflected) | {word: weight}
    return Query.disjunction_max_query([_scaled(field, form, share, index) for form, share in weights.items()])


def _phrase(words: Sequence[str], slop: int, weight: float, index: SearchIndex) -> Query:
    """As typed; unless it must be exact, also with each word in the form that sites use most."""
    usual = [max(index.forms(word), key=lambda form: index.searcher.doc_freq("text", form)) for word in words]
    spellings = []
    for forms in dict.fromkeys([tuple(words), tuple(usual if slop else words)]):
        ceiling = sum(_ceiling("text", form, index) for form in forms)
        spellings.append(Query.boost_query(Query.phrase_query(SCHEMA, "text", list(forms), slop), weight / ceiling))
    return Query.disjunction_max_query(spellings)


def _scaled(field: str, word: str, weight: float, index: SearchIndex) -> Query:
    """BM25 brought to between 0 and `weight`, so that it adds up with concepts alike in a village and a region."""
    return Query.boost_query(term(field, word), weight / _ceiling(field, word, index))


def _ceiling(field: str, word: str, index: SearchIndex) -> float:
    found = index.searcher.doc_freq(field, word)
    return BM25_CEILING * log(1 + (max(index.searcher.num_docs - found, 0) + _IDF_SMOOTHING) / (found + _IDF_SMOOTHING))
