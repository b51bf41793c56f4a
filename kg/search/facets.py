"""Narrows a selection by facet, and counts what is left."""

from collections.abc import Callable, Sequence

import numpy as np

from kg.search import queries
from kg.search.columns import Array, spread
from kg.search.index import NOWHERE, SearchIndex
from kg.search.request import CONCEPT_FACETS, FACETS, SearchRequest
from kg.search.results import FacetValue
from kg.search.selection import Matches
from ontologies.codes.registry_labels import STAFF_RANGES, staff_band_label
from ontologies.errors import InputError, Message

SHOWN = 10
_FLAGS = {"true": "true", "1": "true", "yes": "true", "oui": "true"} | dict.fromkeys(
    ("false", "0", "no", "non"), "false"
)
_SITE_LABELS = {"true": ("Avec site", "With a site"), "false": ("Sans site connu", "No known site")}
_UNKNOWN_SIZE = ("Sans salarié ou inconnu", "No staff, or unknown")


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
        masks = [mask for facet, mask in self.masks.items() if facet != but]
        return self.whole.take(np.logical_and.reduce(masks)) if masks else self.whole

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
            concept = self.index.concepts.coded(value, facet)
            known = concept.iri if concept else None
        elif facet == "town":
            commune = self.index.gazetteer.known.commune(value)
            known = commune.code if commune else self.index.gazetteer.require(value).code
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
        columns, english = self.columns, self.lang == "en"
        describe: Callable[[str], tuple[str, str]]
        if facet in CONCEPT_FACETS:
            counted, describe = _commonest(columns.concepts, concepts * columns.of_facet[facet]), self._concept
        elif facet == "town":
            counted, describe = self._town_counts(selection), self._town
        elif facet == "size":
            counts = np.bincount(columns.size[rows], minlength=len(columns.sizes)).tolist()
            counted = {band: count for band, count in zip(columns.sizes.tolist(), counts, strict=True) if count}
            describe = lambda band: (band, staff_band_label(band, self.lang) or _UNKNOWN_SIZE[english])  # noqa: E731
        else:
            with_site = int(np.count_nonzero(columns.has_site[rows]))
            counted = {flag: count for flag, count in (("true", with_site), ("false", len(rows) - with_site)) if count}
            describe = lambda flag: (flag, _SITE_LABELS[flag][english])  # noqa: E731
        chosen = self.chosen.get(facet, ())
        for value in chosen:
            if value not in counted:
                counted[value] = len(np.unique(self.whole.rows[self._mask(facet, [value]) & self._others(facet)]))
        return [FacetValue(*describe(value), count, value in chosen) for value, count in counted.items()]

    def _others(self, facet: str) -> Array:
        masks = [mask for other, mask in self.masks.items() if other != facet]
        return np.asarray(np.logical_and.reduce([np.ones(len(self.whole), dtype=bool), *masks]))

    def _town_counts(self, selection: Matches) -> dict[str, int]:
        placed, width = selection.locations >= 0, max(len(self.columns.communes), 1)
        pairs = np.sort(selection.rows[placed] * width + self.columns.location_commune[selection.locations[placed]])
        distinct = np.append(pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]])
        counted = _commonest(self.columns.communes, np.bincount(distinct % width))
        counted.pop(NOWHERE, None)
        return counted

    def _concept(self, iri: str) -> tuple[str, str]:
        concept = self.index.concepts.reference(iri, self.lang)
        return concept.code if concept.scheme in ("naf", "naf2025", "cpf", "rome") else iri, concept.label

    def _town(self, code: str) -> tuple[str, str]:
        commune = self.index.gazetteer.known.commune(code)
        return code, commune.name if commune else code


def _commonest(names: Array, counts: Array) -> dict[str, int]:
    present = np.flatnonzero(counts)
    best = present[np.argsort(-counts[present], kind="stable")[:SHOWN]]
    return dict(zip(names[best].tolist(), counts[best].tolist(), strict=True))
