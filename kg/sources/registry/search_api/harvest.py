"""Every firm of a selection from Recherche d'entreprises, which gives at most 10,000 for one query."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import polars as pl

from kg.core.progress import progress
from kg.sources.registry.search_api.client import NAME, PER_PAGE, SLICE, Refused, ReplyPage, SearchClient, falls_short
from kg.sources.registry.search_api.queries import (
    CORSICA,
    PLACE_FILTERS,
    Query,
    around,
    by_commune,
    describe,
    lists,
    splits,
)
from kg.sources.registry.selection import Selection
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import ServiceError
from ontologies.places import places

LEAST_SHARE = 0.8  # of the cap, that the parts of a split must add up to; the cap counts a chain once for each slice
READINGS = 3  # of one query, at most
BY_THE_FIRM = (
    f"{NAME} was asked by the firm's activity. Establishments whose own code alone matches are in the stock files: "
    "set ENSEIGNE_REGISTRY_ROUTE=stock to have them too."
)


class TooManyFirms(ServiceError):
    """No set of queries is known to cover the selection."""


class Harvest:
    """Plans the queries, then reads them. `gaps` says wherever firms may have been missed."""

    def __init__(self, client: SearchClient, selection: Selection, cap: int) -> None:
        self.client, self.selection, self.limit = client, selection, cap - cap % PER_PAGE
        self.state = {} if selection.include_closed else {"etat_administratif": "A"}
        self.gaps: list[str] = []
        self.notes: list[str] = []
        self.sirets: set[str] = set()
        self.chains: set[str] = set()  # firms that may have more establishments in the area than the service lists

    def plan(self, whole_area: bool, may_split: bool) -> list[Query]:
        """The service filters on a firm's activity, never an establishment's: the whole area is read if it can be."""
        areas: list[Query] = [{**area, **self.state} for area in self._areas()]
        if whole_area:
            try:
                return self._all_under_cap(areas)
            except TooManyFirms:
                if not self.selection.naf:
                    raise
                self.gaps = [f"{NAME} cannot list the whole area, so it was asked by the firm's activity."]
        queries = self._by_activity(areas) if self.selection.naf else None
        if queries and not whole_area:
            self.notes.append(BY_THE_FIRM)
        if queries is None and not areas:
            raise TooManyFirms(f"{NAME} does not take the edition of NAF that its firms have.")
        queries = areas if queries is None else queries
        if not may_split and sum(map(self._total, queries)) >= self.limit:
            raise TooManyFirms(f"{NAME} has {self.limit:,} firms or more to list.")
        return self._all_under_cap(queries)

    def _total(self, query: Query) -> int:
        return self.client.page(query).total

    def _areas(self) -> list[Query]:
        departments = self.selection.whole_departments
        towns = [places().communes[code] for code in self.selection.commune_codes]
        mainland = {town.code for town in towns if town.department not in {*departments, *CORSICA}}
        queries = [*lists("departement", departments), *by_commune(mainland)]
        for department in CORSICA:
            if department not in departments and (island := [town for town in towns if town.department == department]):
                ways = around(department, island)
                queries += next((way for way in ways if any(self._total({**q, **self.state}) for q in way)), [])
        return queries

    def _by_activity(self, areas: list[Query]) -> list[Query] | None:
        """None if the service refuses codes of an edition that its firms have: its list may change before or after."""
        sample = self.client.page(areas[0] if areas else {"etat_administratif": "A"}).rows
        held = set(sample["firm_activity_scheme"])
        if self.selection.include_closed:
            held.add("naf")  # closed firms are not recoded
        queries: list[Query] = []
        for edition in EDITIONS:
            trades = lists("activite_principale", self.selection.subclasses(edition))
            asked: list[Query] = [{**area, **trade} for area in areas or [self.state] for trade in trades]
            try:
                for query in asked:
                    self._total(query)
                queries += asked
            except Refused:
                if edition in held:
                    return None
        return queries

    def _all_under_cap(self, queries: Sequence[Query]) -> list[Query]:
        return [
            part for query in queries for part in ([query] if self._total(query) < self.limit else self._split(query))
        ]

    def _split(self, query: Query) -> list[Query]:
        """By the first filter that the service takes and whose parts add up."""
        best: int | None = None
        for parts, needs in splits(query):
            found = []
            for part in parts:
                with suppress(Refused):  # a code or a section of the other edition
                    if self._total(part):
                        found.append(part)
            if (count := sum(map(self._total, found))) < self.limit * LEAST_SHARE:
                best = max(count, best or 0)
                continue
            if needs:
                self.gaps.append(f"{describe(query)} is too large for one query; any firm without {needs} is missed.")
            return self._all_under_cap(found)
        short = "" if best is None else f", and narrower queries add up to only {best:,} of {self.limit:,} or more"
        raise TooManyFirms(f"{NAME} cannot list all the firms of {describe(query)}: there are too many{short}.")

    def read(self, queries: Sequence[Query]) -> list[pl.DataFrame]:
        pages, waiting = [], deque(queries)
        with progress(NAME, sum(map(self._total, queries))) as advance:
            while waiting:
                query = waiting.popleft()
                # With no place in the query, only head offices are listed.
                listed = 1 if query.keys().isdisjoint(PLACE_FILTERS) else SLICE
                for page in self._pages(query, waiting.extend):
                    pages.append(self._unseen(page.rows))
                    self.chains.update(siren for siren, size in page.sizes.items() if size > listed)
                    advance(len(page.sizes))
        return pages + self.look_up(self.selection.identifiers)

    def _pages(self, query: Query, ask_later: Callable[[list[Query]], None]) -> Iterator[ReplyPage]:
        """Ties have no fixed order in the service. A firm given twice took another's place, so all is read again."""
        sirens: set[str] = set()
        for attempt in range(READINGS):
            given = 0
            for page in self._to_the_end(query, attempt):
                sirens.update(page.sizes)
                given += len(page.sizes)
                yield page
            if len(sirens) >= given:
                break
        if given == self.limit:
            ask_later(self._split(query))
        if len(sirens) < given or falls_short(given, page.total):
            self.gaps.append(
                f"{NAME} gave {len(sirens):,} of the {max(given, page.total):,} firms of {describe(query)}."
            )

    def _to_the_end(self, query: Query, attempt: int) -> Iterator[ReplyPage]:
        """Until a short page, whatever the total says."""
        for number in range(1, self.limit // PER_PAGE + 1):
            yield (page := self.client.page(query, number, attempt))
            if not page.sizes or (len(page.sizes) < PER_PAGE and number * PER_PAGE >= page.total):
                return

    def look_up(self, identifiers: Sequence[str]) -> list[pl.DataFrame]:
        pages = []
        with progress(f"{NAME}, by number", len(identifiers)) as advance:
            for identifier in identifiers:
                pages.append(self._unseen(self.client.page({"q": identifier}).rows))
                advance(1)
        return pages

    def _unseen(self, rows: pl.DataFrame) -> pl.DataFrame:
        """An establishment comes back with each part of a split, and a head office's first record is its fullest."""
        fresh = pl.Series([siret not in self.sirets for siret in rows["siret"]], dtype=pl.Boolean)
        self.sirets.update(rows["siret"].drop_nulls())
        return rows.filter(fresh)
