"""The establishments that answer a query in an area, with their scores, in order, and grouped by firm."""

from dataclasses import dataclass, replace

import numpy as np
from tantivy import Query

from kg.search.areas import Area
from kg.search.columns import Array, Columns
from kg.search.index import SearchIndex
from kg.search.ranking import queries

CLOSED = 0.3  # of its score, for an establishment that has closed
HOLDER = 0.8  # the same for a property or holding company, which often bears the name of the shop that it lets
SIGN_MERIT = 0.1  # what each point of its sign's score adds to a branch's standing


@dataclass(frozen=True)
class Matches:
    """In the order of rows, until they are ranked."""

    rows: Array
    scores: Array
    nearness: Array  # the share of its score that each kept for where it is
    distances: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, wanted: Array | slice) -> "Matches":
        return Matches(self.rows[wanted], self.scores[wanted], self.nearness[wanted], self.distances[wanted])

    def firms(self, columns: Columns) -> int:
        sirens = columns.siren[self.rows]
        return int(np.count_nonzero(sirens[1:] != sirens[:-1])) + bool(len(self))

    def ranked(self, columns: Columns, most: int) -> "Matches":
        """The best ones. Among equals, the nearest comes first, then one with a site."""
        least = np.partition(self.scores, -most)[-most] if 0 < most < len(self) else 0
        best = self.take(self.scores >= least)
        return best.take(np.lexsort((best.rows, ~columns.has_site[best.rows], best.distances, -best.scores))[:most])

    def grouped(self, joinable: Array, signs: Array, columns: Columns) -> tuple["Matches", "Matches"]:
        """The hits, and the branches that go under them.

        Of a firm's `joinable` entries, the one that stands best for it is the hit, with the best of their scores.
        `signs` says how well each one's own sign matches.
        """
        if not len(at := np.flatnonzero(joinable)):
            return self, self.take(at)
        rows = self.rows[at]
        merit = self.nearness[at] * columns.standing[rows] * (1 + SIGN_MERIT * signs[at])
        at = at[np.lexsort((rows, self.distances[at], -merit, columns.siren[rows]))]
        leads = np.diff(columns.siren[self.rows[at]], prepend=-1) != 0
        scores = self.scores.copy()
        scores[at[leads]] = np.maximum.reduceat(scores[at], np.flatnonzero(leads))
        return replace(self, scores=scores).take(np.delete(np.arange(len(self)), at[~leads])), self.take(at[~leads])

    def after(self, others: "Matches") -> "Matches":
        """With the others, which then outrank all of these."""
        own = self.take(~np.isin(self.rows, others.rows))
        raised = replace(others, scores=others.scores + self.scores.max(initial=0))
        joined = Matches(*map(np.append, vars(own).values(), vars(raised).values()))
        return joined.take(joined.rows.argsort())


def select(query: Query | None, area: Area | None, index: SearchIndex) -> Matches:
    """With no query, every establishment of the area."""
    columns = index.columns
    if query is None:
        rows = np.flatnonzero(columns.listed)
        scores = np.ones(len(rows))
    else:
        rows, scores = index.matches(within_reach(query, area, index) if area else query)
    scores = np.where(columns.open[rows], scores, scores * CLOSED) * np.where(columns.holder[rows], HOLDER, 1)
    if area is None:
        found = Matches(rows, scores, np.ones(len(rows)), np.full(len(rows), np.nan))
    else:
        shares, distances = area.measure(rows, index.gazetteer)
        found = Matches(rows, scores * shares, shares, distances).take(shares > 0)
    # An address that a site gives stands in only where the firm has no establishment. They follow those in its rows.
    if not (spare := columns.spare[found.rows]).any():
        return found
    return found.take(~(spare & (np.diff(columns.siren[found.rows], prepend=-1) == 0)))


def within_reach(query: Query, area: Area, index: SearchIndex) -> Query:
    """The query, kept to the communes that the area may touch."""
    return queries.each([query, index.reach(area.place, area.radius)])


def nothing() -> Matches:
    return Matches(np.zeros(0, dtype=int), *np.zeros((3, 0)))
