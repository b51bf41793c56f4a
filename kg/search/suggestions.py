"""Completions of a search that is being typed."""

import re
from collections.abc import Iterator
from itertools import islice

from tantivy import Query

from extractors.matching.firm_names import name_words
from extractors.text.morphology import SMALL_WORDS
from kg.graph.snapshots import Snapshot
from kg.search.index import NAME_FIELDS, SCHEMA, SearchIndex, open_index
from kg.search.names import name_terms
from kg.search.ranking import queries
from kg.search.ranking.hits import town_of
from kg.search.request import SearchRequest
from kg.search.results import Suggestion
from ontologies.places import name_key
from ontologies.text import words

SHORTEST = 2
_OF_A_KIND = 4  # most places, and most firms
_PHRASES_WEIGHED = 400
_CARDS_WEIGHED = 30
_PLACE = re.compile(r"(.*\b(?:(?:pr[eè]s|autour|proche) d(?:e |u |['’])|(?:[aà]|au|en|dans|vers|near|in) ))(.+)", re.I)


def suggest(snapshot: Snapshot, text: str, lang: str = "fr", limit: int = 10) -> list[Suggestion]:
    """Concepts, then places, then firms."""
    text = " ".join(SearchRequest(text).text.encode(errors="replace").decode().split())
    if len("".join(words(text))) < SHORTEST:
        return []
    index = open_index(snapshot)
    places = list(_places(text, index))
    firms = list(islice(_names(text, index), _OF_A_KIND))
    concepts = _concepts(text, index, lang)[: max(limit - len(places) - len(firms), limit // 2)]
    return [*concepts, *places, *firms][:limit]


def _names(text: str, index: SearchIndex) -> Iterator[Suggestion]:
    """Signs and names that hold these words, the last of which may be unfinished. Those that start so come first."""
    typed = name_terms(text)
    *whole, last = name_words(text) or [""]
    if not last:
        return
    ways = []
    for field, whole_field in NAME_FIELDS.items():
        holding = queries.each([*(queries.term(field, word) for word in whole), _starting(field, last)])
        ways.append(queries.either([holding, _starting(whole_field, typed.key), queries.term(whole_field, typed.key)]))
    seen = set()
    for card in index.best(Query.disjunction_max_query(ways), _CARDS_WEIGHED):
        names = [*(card["signs"] or ()), *(card["names"] or ())]
        name = max(names, key=lambda name: sum(word in "".join(words(name)) for word in typed.words))
        if (name, card["siren"]) not in seen:
            seen.add((name, card["siren"]))
            is_sign = name not in (card["names"] or ())
            yield Suggestion("firm", name, name, town_of(card, index), card["siret" if is_sign else "siren"])


def _starting(field: str, prefix: str) -> Query:
    return Query.fuzzy_term_query(SCHEMA, field, prefix, distance=0, prefix=True)


def _concepts(text: str, index: SearchIndex, lang: str) -> list[Suggestion]:
    """One phrase per concept, the shortest; concepts that more firms have come first."""
    typed, found = words(text), dict[str, str]()
    thesaurus = index.thesaurus
    for last in (typed[-1], *thesaurus.nearest(typed[-1])[:1]):
        phrases = islice(thesaurus.starting_with(" ".join([*typed[:-1], last])), _PHRASES_WEIGHED)
        for _, phrase, concept in sorted(phrases, key=lambda entry: len(entry[0])):
            found.setdefault(concept, phrase)
        if found:
            break

    def firms(concept: str) -> int:
        kin = (concept, *index.concepts.related([concept]))
        return sum(index.doc_freq(field, iri) for field in ("declared", "observed") for iri in kin)

    counts = {concept: firms(concept) for concept in found}
    ranked = sorted(found, key=lambda concept: (not counts[concept], len(words(found[concept])), -counts[concept]))
    return [
        Suggestion("concept", found[concept], found[concept], index.concepts.reference(concept, lang).label, concept)
        for concept in ranked
    ]


def _places(text: str, index: SearchIndex) -> Iterator[Suggestion]:
    marked = _PLACE.fullmatch(text)
    first, _, rest = text.partition(" ")
    splits = [("", text), *([(marked[1], marked[2])] if marked else []), (first + " ", rest)]
    for before, typed in splits:
        key = name_key(typed)
        if (
            len(key) >= SHORTEST
            and key not in SMALL_WORDS
            and (found := index.gazetteer.starting_with(key, _OF_A_KIND))
        ):
            yield from (Suggestion("place", before + place.name, place.name, None, place.code) for place in found)
            return
