"""The parts of a search as tantivy queries. They are built from tokens, so no typed character is an operator."""

from collections.abc import Iterable, Sequence
from math import log

from tantivy import Occur, Query

from extractors.text.morphology import stem
from kg.search.columns import Array
from kg.search.index import HOLDERS, NAME_FIELDS, SCHEMA, SearchIndex
from kg.search.names import NameTerms, name_terms
from kg.search.parsing.parts import FILLERS, QueryPart
from ontologies.codes.registry_labels import legal_categories_named

# What each kind of evidence adds to a score. Those of words are ceilings, which BM25 approaches.
CONCEPT_WEIGHTS = {"declared": 3.0, "certified": 2.0, "observed": 1.5, "main": 0.8}
RELATED_WEIGHTS = {"declared": 0.7, "observed": 0.5}  # only for what matches otherwise
NAME, LEGAL_FORM = 3.0, 1.0
TEXT_WEIGHTS = {"text": 2.0, "stated": 2.5}
TRADE_IN_NAME = 1.5  # below a declared code: the "SCI des Boulangers" bakes nothing
WHOLE_NAME, SAME_SPELLING = 5.0, 1.0
FIELD_SHARES = {"signs": 1.0, "names": 0.8}  # people know a shop by its sign
ADJACENT = 2.0  # all the words, close together on a page
SAME_ROOT, FILLER = 0.5, 0.2  # of a word's weight
SLOP = 3  # words between those of a phrase
BM25_CEILING = 2.2  # k1 + 1
_IDF_SMOOTHING = 0.5  # as in tantivy's BM25
_UNSCORED = dict.fromkeys(RELATED_WEIGHTS, 0.0)


def term(field: str, value: str | int) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq")


def one_of(field: str, values: Iterable[str], weight: float = 0.0) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, field, list(values)), weight)


def either(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def each(queries: Iterable[Query], raised_by: Iterable[Query] = ()) -> Query:
    musts = [(Occur.Must, query) for query in queries]
    return Query.boolean_query(musts + [(Occur.Should, query) for query in raised_by])


def about(concepts: Sequence[str], weights: dict[str, float] = CONCEPT_WEIGHTS) -> Query:
    """Establishments with one of these concepts, on any of the bases that have a weight."""
    return either(
        Query.const_score_query(either(term(basis, iri) for iri in concepts), weight)
        for basis, weight in weights.items()
    )


def called(name: NameTerms, fields: Iterable[str] = NAME_FIELDS) -> Query:
    """Those whose whole sign or name this is, whatever its legal form, spacing and small words."""
    return Query.disjunction_max_query(
        [
            either(
                Query.const_score_query(term(NAME_FIELDS[field], value), weight * FIELD_SHARES[field])
                for value, weight in ((name.key, WHOLE_NAME), (name.spelling, SAME_SPELLING))
            )
            for field in fields
        ]
    )


def spelt(name: NameTerms, fields: Iterable[str] = NAME_FIELDS) -> Query:
    """Those whose whole sign or name has these very words."""
    return each([either(one_of(NAME_FIELDS[field], [name.spelling]) for field in fields), called(name)])


def in_names(words: Iterable[str], index: SearchIndex, fields: Sequence[str] = tuple(NAME_FIELDS)) -> Query:
    """Those whose signs or names have every one of the words."""
    return each(_name_word(word, NAME, index, fields) for word in words)


def ranking(parts: Sequence[QueryPart], name: NameTerms | None, index: SearchIndex) -> Query | None:
    """The query that selects and scores establishments; None for all of them. `name` is the parts' words as typed."""
    required = [part for part in parts if part.required]
    if not required:
        return None
    bonuses = [index.remembered(_part, part) for part in parts if not part.required]
    words = [word for part in required for word in part.words]
    if len(required) > 1 and len(words) > 1:
        bonuses.append(_phrase("text", words, SLOP, ADJACENT, index))
    query = each((index.remembered(_part, part, len(required) == 1) for part in required), bonuses)
    if name is None or not is_borne(name, index):
        return query
    if len(parts) > 1 or not parts[0].is_trade:
        return either([query, called(name)])
    # Being called "La Boulangerie" makes no better baker, unless that is what was typed.
    is_bare = name.spelling == name_terms(" ".join(words)).spelling
    return either([query, spelt(name, ["signs"] if is_bare else NAME_FIELDS)])


def of_trade(part: QueryPart, index: SearchIndex) -> Query:
    """Those that a concept or a name shows to be of the trade, where a site's words may only mention it."""
    return index.remembered(_of_trade, part)


def with_keys(keys: Array) -> Query:
    return Query.term_set_query(SCHEMA, "key", keys.tolist())


def is_borne(name: NameTerms, index: SearchIndex) -> bool:
    return any(index.doc_freq(field, name.key) for field in NAME_FIELDS.values())


def _part(index: SearchIndex, part: QueryPart, alone: bool = False) -> Query:
    if part.legal_forms:
        return one_of("forms", [*part.words, *part.legal_forms], LEGAL_FORM)
    ways = [about(part.concepts)] if part.concepts else []
    ways += [about(part.doers, _UNSCORED)] if part.doers else []
    if part.words:
        worded = _worded(part, index)
        ways.append(each([worded, _credible(part, index)]) if alone and part.variants else worded)
    if alone and part.is_plain and len(part.words) == 1 and part.words[0].isalpha():  # "associations"
        ways.append(one_of("forms", legal_categories_named(part.words[0]), LEGAL_FORM))
    return each([either(ways)], [about(part.related, RELATED_WEIGHTS)]) if part.related else either(ways)


def _worded(part: QueryPart, index: SearchIndex) -> Query:
    """Those that have the words, or another wording of the trade, in a name or a text."""
    share = FILLER if not part.required and part.words[0] in FILLERS else 1
    wordings = ({part.words: share} | dict.fromkeys(part.variants, SAME_ROOT)).items()
    in_name = TRADE_IN_NAME if part.is_trade else NAME
    places = [[_name_words(words, in_name * own, index) for words, own in wordings]]
    for field, weight in TEXT_WEIGHTS.items():
        places.append([_text(field, words, weight * own, part.exact, index) for words, own in wordings])
    return either(map(Query.disjunction_max_query, places))


def _credible(part: QueryPart, index: SearchIndex) -> Query:
    """Those for which a trade's word shows the trade. It may be a surname, a landmark, or a client's trade.

    Any wording will do where the code allows the trade, or in a legal notice. Elsewhere it takes the very word that was
    typed or one of its root, at the head of a name, on a home page, or on any page of a firm of the same division.
    """
    root = [stem(word, "fr", "prefix") for word in part.words]
    wordings = [part.words, *(one for one in part.variants if [stem(word, "fr", "prefix") for word in one] == root)]
    heading, on_home_page, on_any_page = (
        either(each(one_of(field, index.forms(word)) for word in words) for words in wordings)
        for field in ("heads", "home", "text")
    )
    trading = Query.boolean_query([(Occur.Must, heading), (Occur.MustNot, about(HOLDERS, {"declared": 0}))])
    stated = (_text("stated", words, 1, False, index) for words in (part.words, *part.variants))
    allowed = about((*part.concepts, *part.broader, *part.doers))
    around = (iri for own in (*part.concepts, *part.broader) for iri in index.concepts.vocabulary.ancestors(own))
    divisions = [iri for iri in around if index.concepts.vocabulary.concepts[iri].level == "division"]
    neighbour = each([on_any_page, one_of("declared", divisions)])
    return Query.const_score_query(either([allowed, *stated, trading, on_home_page, neighbour]), 0)


def _of_trade(index: SearchIndex, part: QueryPart) -> Query:
    names = (_name_words(words, NAME, index) for words in (part.words, *part.variants) if words)
    return either([about((*part.concepts, *part.doers)), *names])


def _name_words(words: Sequence[str], weight: float, index: SearchIndex) -> Query:
    telling = name_terms(" ".join(words)).words if len(words) > 1 else words
    return each(_name_word(word, weight / len(telling), index) for word in telling)


def _name_word(typed: str, weight: float, index: SearchIndex, fields: Sequence[str] = tuple(NAME_FIELDS)) -> Query:
    word = next(iter(name_terms(typed).words), typed)  # "saint" for "st"
    weights = dict.fromkeys(index.forms(word), weight * SAME_ROOT) | {word: weight}  # "Martin" is not "Martine"
    terms = [(field, form, own * FIELD_SHARES[field]) for field in fields for form, own in weights.items()]
    return _best_of(terms, index)


def _text(field: str, words: Sequence[str], weight: float, exact: bool, index: SearchIndex) -> Query:
    if len(words) > 1:
        return _phrase(field, words, 0 if exact else SLOP, weight, index)
    return _best_of([(field, form, weight) for form in index.forms(words[0])], index)


def _best_of(terms: Iterable[tuple[str, str, float]], index: SearchIndex) -> Query:
    """BM25 brought to between 0 and a term's weight, so that it adds up with concepts alike in any graph."""
    return Query.disjunction_max_query(
        [
            Query.boost_query(term(field, word), weight / _ceiling(field, word, index))
            for field, word, weight in terms
            if index.doc_freq(field, word)
        ]
    )


def _phrase(field: str, words: Sequence[str], slop: int, weight: float, index: SearchIndex) -> Query:
    """As typed; unless it must be exact, also with each word in the form that sites use most."""
    usual = [max(index.forms(word), key=lambda form: index.doc_freq(field, form)) for word in words]
    spellings = []
    for forms in dict.fromkeys([tuple(words), tuple(usual if slop else words)]):
        if all(index.doc_freq(field, form) for form in forms):
            ceiling = sum(_ceiling(field, form, index) for form in forms)
            spellings.append(Query.boost_query(Query.phrase_query(SCHEMA, field, list(forms), slop), weight / ceiling))
    return Query.disjunction_max_query(spellings)


def _ceiling(field: str, word: str, index: SearchIndex) -> float:
    found = index.doc_freq(field, word)
    return BM25_CEILING * log(1 + (max(index.searcher.num_docs - found, 0) + _IDF_SMOOTHING) / (found + _IDF_SMOOTHING))
