"""An understood search as a tantivy query. Queries are built from tokens, so no typed character is an operator."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log

from tantivy import Occur, Query

from kg.search.index import SearchIndex
from kg.search.names import name_words
from kg.search.schema import FRENCH, SCHEMA
from kg.search.thesaurus import slips_allowed
from kg.search.understanding import Part, Understanding

# What each kind of evidence adds to a firm's score. Those of words are ceilings, which BM25 approaches.
CONCEPT_WEIGHTS = {"declared": 2.0, "certified": 2.0, "observed": 2.0, "main": 1.0}
RELATED_WEIGHTS = {"declared": 0.7, "observed": 0.5}
TEXT, NAME, STREET, NAME_SLIP, TEXT_SLIP, WHOLE_NAME = 2.0, 3.0, 0.3, 1.0, 0.3, 5.0
BM25_CEILING = 2.2  # k1 + 1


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
    return Query.const_score_query(
        term("siren", int(identifier)) if len(identifier) == 9 else term("sirets", identifier), 1
    )


def about(concepts: Sequence[str]) -> Query:
    return _concepts(tuple(concepts), ())


def namesakes(read: Understanding) -> Query:
    """Firms whose names hold every word, the place's too. For a mere trade and place, only that very name."""
    words = name_words(read.doubtful)
    if read.parts and all(part.concepts for part in read.parts if part.required):
        return term("keys", "".join(words))
    return each(term("names", word) for word in words)


def ranking(read: Understanding, index: SearchIndex, relaxed: bool = False) -> Query:
    parts = [(Occur.Must if part.required and not relaxed else Occur.Should, _part(part, index)) for part in read.parts]
    if relaxed:
        return either(query for part, (_, query) in zip(read.parts, parts, strict=True) if part.required)
    if len(read.parts) == 1 and read.parts[0].concepts:  # being called "La Boulangerie" makes no better baker
        return parts[0][1]
    return either([Query.boolean_query(parts), Query.const_score_query(term("keys", read.name), WHOLE_NAME)])


@lru_cache(maxsize=1024)
def _concepts(concepts: tuple[str, ...], related: tuple[str, ...]) -> Query:
    return either(
        Query.const_score_query(either(term(field, iri) for iri in iris), weight)
        for iris, weights in ((concepts, CONCEPT_WEIGHTS), (related, RELATED_WEIGHTS))
        for field, weight in weights.items()
        if iris
    )


def _part(part: Part, index: SearchIndex) -> Query:
    ways = [_concepts(part.concepts, part.related)] if part.concepts or part.related else []
    if part.words:
        ways += [_in_names(part, index), *_in_text(part, index)]
    if len(part.words) == 1 and not part.concepts:
        ways.append(Query.const_score_query(term("streets", part.words[0]), STREET))
    if len(part.words) == 1 and part.misspelt:
        ways.append(close_to("names", part.misspelt[0], NAME_SLIP))
        if not part.concepts:
            ways += [close_to("text", stem, TEXT_SLIP, min(slips_allowed(stem), 1)) for stem in _stems(part.misspelt)]
    return either(ways)


def _in_names(part: Part, index: SearchIndex) -> Query:
    if len(part.words) > 1:
        words = name_words(" ".join(part.words))
        return each(_scaled("names", word, NAME / len(words), index) for word in words)
    word = name_words(part.words[0])[0]
    number = word.removesuffix("s") if word.endswith("s") else word + "s"
    others = one_of("names", [number, *part.variants], NAME_SLIP)
    return Query.disjunction_max_query([_scaled("names", word, NAME, index), others])


def _in_text(part: Part, index: SearchIndex) -> list[Query]:
    stems = _stems(part.words)
    if part.exact and len(stems) > 1:
        tokens = FRENCH.pre_tokenize(" ".join(part.words)).tokens
        phrase = Query.phrase_query(SCHEMA, "text", [(token.position, token.text) for token in tokens])
        return [Query.boost_query(phrase, TEXT / sum(_ceiling("text", stem, index) for stem in stems))]
    if len(stems) > 1:
        return [each(_scaled("text", stem, TEXT / len(stems), index) for stem in stems)]
    spellings = dict.fromkeys([*stems, *_stems(part.variants)])
    return [Query.disjunction_max_query([_scaled("text", stem, TEXT, index) for stem in spellings])] if stems else []


def _stems(words: Sequence[str]) -> list[str]:
    return FRENCH.analyze(" ".join(words))


def _scaled(field: str, word: str, weight: float, index: SearchIndex) -> Query:
    """BM25 brought to between 0 and `weight`, so that it adds up with concepts alike in a village and a region."""
    return Query.boost_query(term(field, word), weight / _ceiling(field, word, index))


def _ceiling(field: str, word: str, index: SearchIndex) -> float:
    found = index.searcher.doc_freq(field, word)
    return BM25_CEILING * log(1 + (max(index.searcher.num_docs - found, 0) + 0.5) / (found + 0.5))
