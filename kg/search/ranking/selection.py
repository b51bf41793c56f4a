"""Every firm that answers a search, with its score and the location that answers it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from tantivy import Query

from kg.search.columns import Array, spread
from kg.search.gazetteer import Area, areas
from kg.search.index import SearchIndex
from kg.search.query_parser import Understanding
from kg.search.ranking import queries

FAR = 0.5  # the share of its score that a firm keeps at the edge of the radius
SAME_COMMUNE = 0.3  # of the distance, for a firm in the commune itself
CLOSED = 0.3  # of its score, for a firm that has closed
NAMESAKE_SPREAD = 0.1  # how much of the top score separates the best namesake from the worst


@dataclass(frozen=True)
class Matches:
    """One entry per location in the area, a firm's entries together; -1 is the location of a firm that has none."""

    rows: Array
    scores: Array
    locations: Array
    distances: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, wanted: Array) -> "Matches":
        return Matches(self.rows[wanted], self.scores[wanted], self.locations[wanted], self.distances[wanted])

    def firsts(self) -> Array:
        """Flags the first entry of each firm."""
        flags = np.ones(len(self), dtype=bool)
        flags[1:] = self.rows[1:] != self.rows[:-1]
        return flags

    def ranked(self, index: SearchIndex, most: int) -> "Matches":
        """The best entry of each of the best firms. Among equals, the nearest comes first, then one with a site."""
        firm_scores = np.maximum.reduceat(self.scores, np.flatnonzero(self.firsts())) if len(self) else self.scores
        least = np.partition(firm_scores, -most)[-most] if 0 < most < len(firm_scores) else 0
        best = self.take(self.scores >= least)
        keys = (best.locations, best.rows, ~index.columns.has_site[best.rows], best.distances, -best.scores)
        best = best.take(np.lexsort(keys))
        return best.take(np.sort(np.unique(best.rows, return_index=True)[1])[:most])


@dataclass(frozen=True)
class SelectionOutcome:
    selection: Matches
    area: Area | None
    relaxed: bool = False


def select(read: Understanding, index: SearchIndex) -> SelectionOutcome:
    """The first attempt that finds something; or else the first, which is what was asked."""
    attempts = _attempts(read, index)
    first = next(attempts)
    return first if len(first.selection) else next((other for other in attempts if len(other.selection)), first)


def _attempts(read: Understanding, index: SearchIndex) -> Iterator[SelectionOutcome]:
    if read.identifier:
        yield SelectionOutcome(_located(*index.matches(queries.identified(read.identifier)), None, index), None)
        return
    required = sum(part.required for part in read.parts)
    for relaxed in (False, True) if required > 1 else (False,):
        query = queries.ranking(read, index, relaxed) if required else None
        for area in areas(read.place, read.inside, read.radius, index.gazetteer) if read.place else [None]:
            selection = _located(*_matches(query, area, index), area, index)
            if read.doubtful and not relaxed:
                selection = _with_namesakes(selection, queries.namesakes(read), index)
            yield SelectionOutcome(selection, area, relaxed)


def within_reach(query: Query, area: Area, index: SearchIndex) -> Query:
    """The query, kept to the communes that the area may touch."""
    communes = index.columns.communes[area.reach(index.gazetteer)].tolist()
    return queries.each([query, queries.one_of("communes", communes)])


def _matches(query: Query | None, area: Area | None, index: SearchIndex) -> tuple[Array, Array]:
    if query is None:
        rows = np.flatnonzero(index.columns.listed)
        return rows, np.ones(len(rows))
    return index.matches(within_reach(query, area, index) if area else query)


def _located(rows: Array, scores: Array, area: Area | None, index: SearchIndex) -> Matches:
    columns = index.columns
    scores = np.where(columns.active[rows], scores, scores * CLOSED)
    locations, owners = spread(columns.location_start, rows)
    if area is None:
        nowhere = np.flatnonzero(columns.location_start[rows] == columns.location_start[rows + 1])
        owners, locations = np.append(owners, nowhere), np.append(locations, np.full(len(nowhere), -1))
        return Matches(rows[owners], scores[owners], locations, np.full(len(owners), np.nan))
    communes = columns.location_commune[locations]
    distances = area.distances(columns, locations)
    kept = area.members(index.gazetteer)[communes]
    nearness = np.ones(len(owners))
    if area.radius:
        kept |= distances <= area.radius
        felt = np.where(area.members(index.gazetteer, area.place.communes)[communes], SAME_COMMUNE, 1) * distances
        nearness = FAR ** np.fmin(felt / area.radius, 1)
    return Matches(rows[owners], scores[owners] * nearness, locations, distances).take(kept)


def _with_namesakes(selection: Matches, query: Query, index: SearchIndex) -> Matches:
    """What looks like a place may be part of a name, as in "Café de Paris". Such firms come first, from anywhere."""
    rows, scores = index.matches(query)
    if not len(rows):
        return selection
    top = selection.scores.max(initial=1.0)
    bonus = np.zeros(len(index.columns.siren))
    bonus[rows] = top * (1 + NAMESAKE_SPREAD * scores / scores.max())
    outside = rows[~np.isin(rows, selection.rows)]
    others = _located(outside, bonus[outside], None, index)
    return Matches(
        np.append(selection.rows, others.rows),
        np.append(selection.scores + bonus[selection.rows], others.scores),
        np.append(selection.locations, others.locations),
        np.append(selection.distances, others.distances),
    )
