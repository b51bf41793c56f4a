"""Completions of a search that is being typed."""

import re
from collections.abc import Iterator
from itertools import islice

from tantivy import Query

from extractors.matching.firm_names import name_words
from extractors.text.morphology import SMALL_WORDS
from kg.graph.snapshots import Snapshot
from kg.search.index import SCHEMA, Card, SearchIndex, open_index
from kg.search.ranking import queries
from kg.search.ranking.hits import town_of
from kg.search.request import SearchRequest
from kg.search.results import Suggestion
from ontologies.places import name_key
from ontologies.text import words

SHORTEST = 2
_OF_A_KIND = 4  # most places, and most firms
_PHRASES_WEIGHED = 400
_PLACE = re.compile(r"(.*\b(?:(?:pr[eè]s|autour|proche) d(?:e |u |['’])|(?:[aà]|au|en|dans|vers|near|in) ))(.+)", re.I)


def suggest(snapshot: Snapshot, text: str, lang: str = "fr", limit: int = 10) -> list[Suggestion]:
    """Concepts, then places, then firms."""
    text = " ".join(SearchRequest(text).text.encode(errors="replace").decode().split())
    if len("".join(words(text))) < SHORTEST:
        return []
    index = open_index(snapshot)
    places = list(_places(text, index))
    firms = [
        Suggestion("firm", name, name, town_of((card["locations"] or [{}])[0], index), card["siren"])
        for card in firms_starting(text, index, _OF_A_KIND)
        if (name := _name_holding(text, card))
    ]
    concepts = _concepts(text, index, lang)[: max(limit - len(places) - len(firms), limit // 2)]
    return [*concepts, *places, *firms][:limit]


def firms_starting(text: str, index: SearchIndex, limit: int) -> list[Card]:
    """Firms whose names hold these words, the last of which may be unfinished. Those that start so come first."""
    *whole, last = name_words(text) or [""]
    if not last:
        return []
    holding = queries.each([*(queries.term("names", word) for word in whole), _starting("names", last)])
    key = "".join([*whole, last])
    return index.best(queries.either([holding, _starting("keys", key), queries.term("keys", key)]), limit)


def _name_holding(text: str, card: Card) -> str | None:
    """A firm may be found by its shop's name."""
    names: list[str] = card["names"] or []
    return max(names, key=lambda name: sum(word in "".join(words(name)) for word in name_words(text)), default=None)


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
        return sum(index.searcher.doc_freq(field, iri) for field in ("declared", "observed") for iri in kin)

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
