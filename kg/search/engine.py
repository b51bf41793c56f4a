"""One ranking over place, theme and full text."""

from dataclasses import replace
from math import isnan

import numpy as np

from kg.core.i18n import translate
from kg.graph.snapshots import Snapshot
from kg.search.index import SearchIndex, open_index
from kg.search.query_parser import Understanding, understand
from kg.search.ranking.facets import Facets
from kg.search.ranking.hits import SCORE_DIGITS, hits
from kg.search.ranking.selection import Matches, SelectionOutcome, select
from kg.search.request import SearchRequest
from kg.search.results import PlaceRef, Point, Points, Reading, Results, Theme, Totals
from ontologies.errors import Message


def search(snapshot: Snapshot, request: SearchRequest) -> Results:
    """One page of results, with how the text was read and the facets' counts."""
    index = open_index(snapshot)
    read = understand(request, index)
    outcome = select(read, index)
    facets = Facets(outcome.selection, request, index)
    found = facets.narrowed()
    total = int(np.count_nonzero(found.firsts()))
    best = found.ranked(index, min(request.offset + request.limit, total))
    return Results(
        total=total,
        offset=request.offset,
        reading=_reading(read, outcome, index, request.lang),
        hits=hits(best.take(np.arange(min(request.offset, total), len(best))), read, index, request.lang),
        facets=facets.counts() if request.facets else {},
        establishments=total,
        firms=total,
    )


def count(snapshot: Snapshot, request: SearchRequest) -> Totals:
    """What `search` would find, for a figure that links to it."""
    found = search(snapshot, replace(request, limit=0, facets=False))
    return Totals(found.establishments, found.firms)


def map_points(snapshot: Snapshot, request: SearchRequest, limit: int) -> Points:
    found = search(snapshot, replace(request, limit=limit, offset=0, facets=False))
    placed = [
        Point(hit.siren, hit.siret, hit.title, hit.lon, hit.lat, hit.precision == "municipality")
        for hit in found.hits
        if hit.lon is not None and hit.lat is not None
    ]
    return Points(placed, len(found.hits) - len(placed), found.total - len(found.hits))


def rank(snapshot: Snapshot, text: str, limit: int) -> list[tuple[str, float]]:
    """The SIRENs and scores that `search` would give, and nothing else."""
    index = open_index(snapshot)
    best = _best(index, SearchRequest(text), limit)
    rows = zip(index.columns.siren[best.rows].tolist(), best.scores.tolist(), strict=True)
    return [(f"{siren:09}", round(score, SCORE_DIGITS)) for siren, score in rows]


def points(snapshot: Snapshot, request: SearchRequest, limit: int = 5000) -> list[tuple[str, float, float]]:
    """SIREN, longitude and latitude of the best results, for a map. An address with no point is at its commune's."""
    index = open_index(snapshot)
    best, columns = _best(index, request, limit), index.columns
    best = best.take(best.locations >= 0)
    found = (columns.siren[best.rows], columns.location_lon[best.locations], columns.location_lat[best.locations])
    rows = zip(*(values.tolist() for values in found), strict=True)
    return [(f"{siren:09}", lon, lat) for siren, lon, lat in rows if not isnan(lon)]


def _best(index: SearchIndex, request: SearchRequest, limit: int) -> Matches:
    return Facets(select(understand(request, index), index).selection, request, index).narrowed().ranked(index, limit)


def _reading(read: Understanding, outcome: SelectionOutcome, index: SearchIndex, lang: str) -> Reading:
    themes, words = [], [read.identifier] if read.identifier else []
    for part in read.parts:
        if concepts := [index.concepts.reference(iri, lang) for iri in part.concepts]:
            themes.append(Theme(" ".join(part.words) or concepts[0].code, concepts))
        elif part.required:
            words.append(" ".join(part.words))
    notes, shown = list(read.notes), None
    if area := outcome.area:
        place = area.place
        shown = PlaceRef(place.kind, place.code, place.name, place.lon, place.lat, area.radius)
        if area.note:
            notes.append(area.note)
        if not len(outcome.selection) and not place.firms and place.kind != "point":
            notes.append(Message("This graph holds no firm of %(place)s.", place=place.name))
    if outcome.relaxed:
        notes.append(Message("No firm matches every word: these match some of them."))
    return Reading(themes, words, shown, read.corrections, [translate(note, lang) for note in notes])
