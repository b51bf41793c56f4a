"""What does not answer a search but might do. It is shown apart, and never counted among the results."""

from collections.abc import Iterator, Sequence

import numpy as np

from kg.core.i18n import translate
from kg.search.areas import STREET_RADIUS, Area
from kg.search.candidates import Interpretation
from kg.search.index import SearchIndex
from kg.search.parsing.parts import QueryPart
from kg.search.ranking import queries
from kg.search.ranking.facets import Facets
from kg.search.ranking.hits import HitWriter
from kg.search.ranking.selection import Matches, select
from kg.search.request import SearchRequest
from kg.search.results import Alternative
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import Message

SHOWN = 5
NEARBY_RADII = (STREET_RADIUS, 5, 20)  # km


class Alternatives:
    def __init__(self, read: Interpretation, request: SearchRequest, index: SearchIndex) -> None:
        self.read, self.request, self.index = read, request, index

    def __iter__(self) -> Iterator[Alternative]:
        return filter(None, (self._nearby(), self._related(), self._named()))

    def _nearby(self) -> Alternative | None:
        """The nearest beyond a street."""
        read, area = self.read, self.read.area
        if not (area and area.place.streets and area.place.lon is not None) or area.radius:
            return None
        if (query := queries.ranking(read.parts, read.name, self.index)) is None:
            return None
        for km in NEARBY_RADII:
            found = self._others(select(query, Area(area.place, km), self.index))
            if len(found) >= SHOWN:
                break
        # Those that only have the trade's word in their name come after those that declare it.
        trades = queries.about([iri for part in read.parts for iri in part.concepts])
        sure = np.isin(found.rows, select(trades, Area(area.place, km), self.index).rows)
        best = found.take(np.lexsort((found.rows, found.distances, ~sure)))
        label = Message("Nearest to %(place)s", place=area.place.name)
        parameters = self._parameters(self.request.text) | {"radius": [str(km)]}
        return self._alternative("nearby", label, best, read.parts, parameters)

    def _related(self) -> Alternative | None:
        """Those that declare the subclass which a narrow trade shares with others."""
        read, concepts = self.read, self.index.concepts
        required = [part for part in read.parts if part.required]
        broader = next((part.broader for part in required if part.broader), ())
        if not broader and not len(read.matches):
            broader = tuple(dict.fromkeys(iri for part in required for iri in self._around(part)))
        if not broader or (len(read.matches) and any(part.is_plain for part in required)):
            return None
        found = self._others(select(queries.about(broader, {"declared": 1}), read.area, self.index))
        labels = dict.fromkeys(concepts.reference(iri, self.request.lang).label for iri in broader)
        label = Message("Might match, by their declared activity: %(labels)s", labels="; ".join(labels))
        parameters = self._parameters(read.place_text) | {"declared": list(broader)}
        if read.area and read.area.radius and read.place_text:
            parameters["radius"] = [f"{read.area.radius:g}"]
        best = found.ranked(self.index.columns, len(found))
        return self._alternative("related", label, best, [QueryPart((), (), broader=broader)], parameters)

    def _around(self, part: QueryPart) -> Iterator[str]:
        """The class of each activity that it names, and the activities that its words go with."""
        vocabulary = self.index.concepts.vocabulary
        for concept in map(vocabulary.official, (*part.concepts, *part.hints)):
            if concept.scheme in EDITIONS:
                yield from vocabulary.ancestors(concept.iri)[:1] if concept.iri in part.concepts else [concept.iri]

    def _named(self) -> Alternative | None:
        """Those whose name has the words that were given up, or some of those that found nothing together."""
        read = self.read
        unanswered = read.parts if not len(read.matches) and len(read.parts) > 1 else ()
        parts = [part for part in (*read.dropped, *unanswered) if part.is_plain and not part.corrections]
        if not read.dropped and not any(part.is_trade for part in read.parts):  # no name has them all
            held = (part for part in parts if self.index.frequency(part.words[0]))
            parts = sorted(held, key=lambda part: self.index.frequency(part.words[0]))[:1]
        if not (words := [word for part in parts for word in part.words]):
            return None
        found = self._others(select(queries.in_names(words, self.index), read.area, self.index))
        label = Message('With "%(words)s" in their name', words=" ".join(words))
        parameters = self._parameters(" ".join([*words, read.place_text]).strip())
        return self._alternative("name", label, found.ranked(self.index.columns, len(found)), parts, parameters)

    def _others(self, found: Matches) -> Matches:
        found = found.take(~np.isin(found.rows, self.read.matches.rows))
        return Facets(found, self.request.filters, self.index, self.request.lang).narrowed()

    def _parameters(self, text: str) -> dict[str, list[str]]:
        request = self.request
        given = {"q": text, "near": request.near, "radius": request.radius and f"{request.radius:g}"}
        given["bbox"] = request.box and ",".join(map(str, request.box))
        filters = {name: list(values) for name, values in request.filters.items()}
        return {name: [str(value)] for name, value in given.items() if value} | filters

    def _alternative(
        self, kind: str, label: Message, best: Matches, parts: Sequence[QueryPart], parameters: dict[str, list[str]]
    ) -> Alternative | None:
        lang = self.request.lang
        hits = HitWriter(parts, self.index, lang).hits(best.take(slice(SHOWN)))
        return Alternative(kind, translate(label, lang), len(best), hits, parameters) if hits else None
