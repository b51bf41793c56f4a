"""Narrows a selection by facet, and counts what is left."""

from collections.abc import Sequence

import numpy as np

from extractors.matching.communes import communes_named, possible_communes
from kg.core.i18n import translate
from kg.search.columns import Array, spread
from kg.search.index import NOWHERE, SearchIndex
from kg.search.ranking import queries
from kg.search.ranking.selection import Matches
from kg.search.request import CONCEPT_FACETS, FACETS, SearchRequest
from kg.search.results import FacetValue
from kg.vocabularies.lookup import SCHEMES_OF, match_concepts
from ontologies.codes.registry_labels import STAFF_RANGES, staff_band_label
from ontologies.codes.schemes import SCHEMES
from ontologies.errors import InputError, Message

SHOWN = 10
_FLAGS = dict.fromkeys(("true", "1", "yes", "oui"), "true") | dict.fromkeys(("false", "0", "no", "non"), "false")
_SITE_LABELS = {"true": Message("With a site"), "false": Message("No known site")}
_UNKNOWN_SIZE = Message("No staff, or unknown")


class Facets:
    def __init__(self, selection: Matches, request: SearchRequest, index: SearchIndex) -> None:
        self.index, self.columns, self.lang = index, index.columns, request.lang
        self.whole = selection
        self.chosen = {
            facet: [self._checked(facet, value.strip()) for value in values]
            for facet, values in request.filters.items()
            if values
        }
        self.masks = {facet: self._mask(facet, values) for facet, values in self.chosen.items()}

    def narrowed(self, but: str | None = None) -> Matches:
        """The matches that pass every filter, or every one but this facet's."""
        return self.whole.take(self._passing(but)) if self.masks else self.whole

    def counts(self) -> dict[str, list[FacetValue]]:
        """A facet is counted without its own filter, so that another of its values can be added."""
        narrowed = self.narrowed()
        rows = narrowed.rows[narrowed.firsts()]
        concepts = self._concept_counts(rows)
        found = {}
        for facet in FACETS:
            if facet in self.masks:
                wider = self.narrowed(but=facet)
                own_rows = wider.rows[wider.firsts()]
                found[facet] = self._values(facet, wider, own_rows, self._concept_counts(own_rows))
            else:
                found[facet] = self._values(facet, narrowed, rows, concepts)
        return found

    def _checked(self, facet: str, value: str) -> str:
        known: str | None
        if facet in CONCEPT_FACETS:
            found = match_concepts(value, self.index.concepts.vocabulary, SCHEMES_OF[facet], "code")
            known = found[0].iri if found else None
        elif facet == "town":
            # The facet's own values are INSEE codes, some of which are postcodes too.
            is_code = value.isalnum() and value[:1].isdigit()
            coded = list(communes_named(value) or possible_communes(None, value, None)) if is_code else []
            known = coded[0].code if len(coded) == 1 else self.index.gazetteer.require(value).code
            known = known if known in self.index.gazetteer.known.communes else None
        elif facet == "size":
            known = band if (band := value.upper().zfill(2)) in (*STAFF_RANGES, "NN") else None
        else:
            known = _FLAGS.get(value.lower())
        if known is None:
            raise InputError(Message("%(value)r is not a value of the %(facet)s facet.", value=value, facet=facet))
        return known

    def _mask(self, facet: str, values: Sequence[str]) -> Array:
        rows, columns = self.whole.rows, self.columns
        if facet in CONCEPT_FACETS:
            return np.isin(rows, self.index.matches(queries.about(values))[0])
        if facet == "town":
            codes = [code for value in values for code in self.index.gazetteer.place("commune", value).communes]
            wanted = np.isin(columns.communes, codes)[columns.location_commune]
            return np.append(wanted, False)[self.whole.locations]
        if facet == "size":
            return np.isin(columns.sizes, values)[columns.size[rows]]
        return np.isin(columns.has_site[rows], [value == "true" for value in values])

    def _concept_counts(self, rows: Array) -> Array:
        found = self.columns.concept[spread(self.columns.concept_start, rows)[0]]
        return np.bincount(found, minlength=len(self.columns.concepts))

    def _values(self, facet: str, selection: Matches, rows: Array, concepts: Array) -> list[FacetValue]:
        columns = self.columns
        if facet in CONCEPT_FACETS:
            counted = _commonest(columns.concepts, concepts * columns.of_facet[facet])
        elif facet == "town":
            counted = self._town_counts(selection)
        elif facet == "size":
            counts = np.bincount(columns.size[rows], minlength=len(columns.sizes)).tolist()
            counted = {band: count for band, count in zip(columns.sizes.tolist(), counts, strict=True) if count}
        else:
            with_site = int(np.count_nonzero(columns.has_site[rows]))
            counted = {flag: count for flag, count in (("true", with_site), ("false", len(rows) - with_site)) if count}
        chosen = self.chosen.get(facet, ())
        for value in chosen:
            if value not in counted:
                counted[value] = len(np.unique(self.whole.rows[self._mask(facet, [value]) & self._passing(facet)]))
        return [FacetValue(*self._shown(facet, value), count, value in chosen) for value, count in counted.items()]

    def _passing(self, but: str | None) -> Array:
        masks = [mask for facet, mask in self.masks.items() if facet != but]
        return np.asarray(np.logical_and.reduce([np.ones(len(self.whole), dtype=bool), *masks]))

    def _town_counts(self, selection: Matches) -> dict[str, int]:
        placed, width = selection.locations >= 0, max(len(self.columns.communes), 1)
        pairs = np.sort(selection.rows[placed] * width + self.columns.location_commune[selection.locations[placed]])
        distinct = np.append(pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]])
        counted = _commonest(self.columns.communes, np.bincount(distinct % width))
        counted.pop(NOWHERE, None)
        return counted

    def _shown(self, facet: str, value: str) -> tuple[str, str]:
        """The value as a request gives it, and its label."""
        if facet in CONCEPT_FACETS:
            concept = self.index.concepts.reference(value, self.lang)
            return concept.code if concept.scheme in SCHEMES else value, concept.label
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
