"""Narrows a selection by facet, and counts what is left."""

from collections.abc import Sequence

import numpy as np
from tantivy import Query

from extractors.matching.communes import communes_named, possible_communes
from kg.core.i18n import translate
from kg.search.columns import Array, spread
from kg.search.identifiers import SIREN_DIGITS, identifier_in
from kg.search.index import NOWHERE, SearchIndex
from kg.search.ranking import queries
from kg.search.ranking.selection import Matches
from kg.search.request import BASES, CONCEPT_FACETS, FACETS, Filters
from kg.search.results import FacetValue
from kg.vocabularies.lookup import SCHEMES_OF, match_concepts
from ontologies.codes.registry_labels import STAFF_RANGES, staff_band_label
from ontologies.codes.schemes import SCHEMES
from ontologies.errors import InputError, Message

SHOWN = 10
_CONCEPT_FILTERS = (*CONCEPT_FACETS, *BASES)
_FLAGS = dict.fromkeys(("true", "1", "yes", "oui"), "true") | dict.fromkeys(("false", "0", "no", "non"), "false")
_SITE_LABELS = {"true": Message("With a site"), "false": Message("No known site")}
_UNKNOWN_SIZE = Message("No staff, or unknown")


def checked(filters: Filters, index: SearchIndex) -> dict[str, list[str]]:
    """With each value as the index spells it."""
    return {name: [_checked(name, one.strip(), index) for one in values] for name, values in filters.items() if values}


def concept_query(facet: str, concepts: Sequence[str]) -> Query | None:
    """What passes a filter on concepts; None for any other filter."""
    if facet in BASES:
        return queries.one_of(facet, concepts)
    return queries.about(concepts) if facet in CONCEPT_FACETS else None


def _checked(facet: str, value: str, index: SearchIndex) -> str:
    known: str | None
    if facet in _CONCEPT_FILTERS:
        found = match_concepts(value, index.concepts.vocabulary, SCHEMES_OF.get(facet), "code")
        known = found[0].iri if found else None
    elif facet == "town":
        # The facet's own values are INSEE codes, some of which are postcodes too.
        is_code = value.isalnum() and value[:1].isdigit()
        coded = list(communes_named(value) or possible_communes(None, value, None)) if is_code else []
        named = coded[0] if len(coded) == 1 else index.gazetteer.named(value) or index.gazetteer.misspelt(value)
        known = named.code if named else None
        known = known if known in index.gazetteer.known.communes else None
    elif facet == "siren":
        known = siren if len(siren := identifier_in(value) or "") == SIREN_DIGITS else None
    elif facet == "size":
        known = band if (band := value.upper().zfill(2)) in (*STAFF_RANGES, "NN") else None
    else:
        known = _FLAGS.get(value.lower())
    if known is None:
        raise InputError(Message("%(value)r is not a value of the %(facet)s facet.", value=value, facet=facet))
    return known


class Facets:
    def __init__(self, selection: Matches, filters: Filters, index: SearchIndex, lang: str) -> None:
        self.index, self.columns, self.lang = index, index.columns, lang
        self.whole = selection
        self.chosen = checked(filters, index)
        self.masks = {facet: self._mask(facet, values) for facet, values in self.chosen.items()}

    def narrowed(self, but: str | None = None) -> Matches:
        """The matches that pass every filter, or every one but this facet's."""
        return self.whole.take(self._passing(but)) if self.masks else self.whole

    def counts(self) -> dict[str, list[FacetValue]]:
        """A facet is counted without its own filter, so that another of its values can be added."""
        narrowed = self.narrowed()
        concepts = self._concept_counts(narrowed.rows)
        found = {}
        for facet in FACETS:
            if facet in self.masks:
                rows = self.narrowed(but=facet).rows
                found[facet] = self._values(facet, self._counted(facet, rows, self._concept_counts(rows)))
            else:
                found[facet] = self._values(facet, self._counted(facet, narrowed.rows, concepts))
        return found | {name: self._values(name, {}) for name in self.chosen if name not in FACETS}

    def _mask(self, facet: str, values: Sequence[str]) -> Array:
        rows, columns = self.whole.rows, self.columns
        if query := concept_query(facet, values):
            return np.isin(rows, self.index.matches(query)[0])
        if facet == "siren":
            return np.isin(columns.siren[rows], list(map(int, values)))
        if facet == "town":
            codes = [code for value in values for code in self.index.gazetteer.place("commune", value).communes]
            return np.isin(columns.communes, codes)[columns.commune[rows]]
        if facet == "size":
            return np.isin(columns.sizes, values)[columns.size[rows]]
        return np.isin(columns.has_site[rows], [value == "true" for value in values])

    def _concept_counts(self, rows: Array) -> Array:
        found = self.columns.concept[spread(self.columns.concept_start, rows)]
        return np.bincount(found, minlength=len(self.columns.concepts))

    def _counted(self, facet: str, rows: Array, concepts: Array) -> dict[str, int]:
        columns = self.columns
        if facet in CONCEPT_FACETS:
            return _commonest(columns.concepts, concepts * columns.of_facet[facet])
        if facet == "town":
            towns = _commonest(columns.communes, np.bincount(columns.commune[rows]))
            return {code: count for code, count in towns.items() if code != NOWHERE}
        if facet == "size":
            counts = np.bincount(columns.size[rows], minlength=len(columns.sizes)).tolist()
            return {band: count for band, count in zip(columns.sizes.tolist(), counts, strict=True) if count}
        with_site = int(np.count_nonzero(columns.has_site[rows]))
        return {flag: count for flag, count in (("true", with_site), ("false", len(rows) - with_site)) if count}

    def _values(self, facet: str, counted: dict[str, int]) -> list[FacetValue]:
        chosen = self.chosen.get(facet, ())
        for value in chosen:
            if value not in counted:
                counted[value] = int(np.count_nonzero(self._mask(facet, [value]) & self._passing(facet)))
        return [FacetValue(*self._shown(facet, value), count, value in chosen) for value, count in counted.items()]

    def _passing(self, but: str | None) -> Array:
        masks = [mask for facet, mask in self.masks.items() if facet != but]
        return np.asarray(np.logical_and.reduce([np.ones(len(self.whole), dtype=bool), *masks]))

    def _shown(self, facet: str, value: str) -> tuple[str, str]:
        """The value as a request gives it, and its label."""
        if facet in _CONCEPT_FILTERS:
            concept = self.index.concepts.reference(value, self.lang)
            return concept.code if concept.scheme in SCHEMES and facet in FACETS else value, concept.label
        if facet == "siren":
            cards = self.index.best(queries.term("siren", int(value)), 1)
            return value, (cards[0]["name"] if cards else None) or value
        if facet == "town":
            commune = self.index.gazetteer.known.commune(value)
            return value, commune.name if commune else value
        if facet == "size":
            return value, staff_band_label(value, self.lang) or translate(_UNKNOWN_SIZE, self.lang)
        return value, translate(_SITE_LABELS[value], self.lang)


def _commonest(names: Array, counts: Array) -> dict[str, int]:
    present = np.flatnonzero(counts)
    best = present[np.argsort(-counts[present], kind="stable")[:SHOWN]]
    return dict(zip(names[best].tolist(), counts[best].tolist(), strict=True))
