"""One ranking of establishments over place, theme and full text."""

import numpy as np

from extractors.text.morphology import SMALL_WORDS
from kg.core.i18n import translate
from kg.graph.snapshots import Snapshot
from kg.search.alternatives import Alternatives
from kg.search.candidates import Interpretation
from kg.search.columns import NONE, Array, Columns
from kg.search.identifiers import SIREN_DIGITS
from kg.search.index import COUNTED, NOWHERE, SearchIndex, open_index
from kg.search.interpretation import interpret
from kg.search.ranking import queries
from kg.search.ranking.facets import Facets, checked, concept_query
from kg.search.ranking.hits import SCORE_DIGITS, HitWriter
from kg.search.ranking.selection import Matches
from kg.search.request import Filters, SearchRequest
from kg.search.results import Hit, PlaceRef, Point, Points, Reading, Results, Theme
from ontologies.errors import Message


def search(snapshot: Snapshot, request: SearchRequest) -> Results:
    """One page of results, with how the text was read and the facets' counts."""
    index = open_index(snapshot)
    read, facets = _answer(request, index)
    found, columns = facets.narrowed(), index.columns
    joinable, signs = _of_named_firms(found, read, index) if request.group else np.zeros((2, len(found)), dtype=bool)
    leading, branches = found.grouped(joinable, signs, columns)
    total, end = len(leading), request.offset + request.limit
    page = leading.ranked(columns, min(end, total)).take(slice(min(request.offset, total), None))
    writer = _writer(read, index, request.lang)
    hits = writer.hits(page)
    for hit, leads in zip(hits, np.isin(page.rows, found.rows[joinable]), strict=True) if len(branches) else ():
        if leads:
            writer.add_branches(hit, branches)
    results = Results(
        total=total,
        offset=request.offset,
        reading=_reading(read, index, request.lang),
        hits=hits,
        facets=facets.counts() if request.facets else {},
        establishments=len(found),
        firms=found.firms(columns),
        filtered_out=len(read.matches) - len(found),
        alternatives=list(Alternatives(read, request, index)) if end >= total else [],
    )
    results.reading.notes += [translate(note, request.lang) for note in _remarks(read, results)]
    return results


def count(snapshot: Snapshot, filters: Filters) -> int:
    """How many establishments a search with these filters alone finds, for a figure that links to it."""
    index = open_index(snapshot)
    wanted = [concept_query(name, values) for name, values in checked(filters, index).items()]
    if all(wanted):
        return index.count(queries.each([queries.term("communes", COUNTED), *filter(None, wanted)]))
    return len(_answer(SearchRequest(filters=filters), index)[1].narrowed())


def count_by_town(snapshot: Snapshot, filters: Filters) -> dict[str, int]:
    """`count` for each commune that has any, by its INSEE code."""
    index = open_index(snapshot)
    columns, found = index.columns, _answer(SearchRequest(filters=filters), index)[1].narrowed()
    counts = zip(columns.communes.tolist(), np.bincount(columns.commune[found.rows]).tolist(), strict=False)
    return {code: number for code, number in counts if number and code != NOWHERE}


def rank(snapshot: Snapshot, text: str, limit: int) -> list[tuple[str, float]]:
    """The SIRENs of the firms that `search` finds, each with the score of its best establishment."""
    index = open_index(snapshot)
    columns, found = index.columns, interpret(SearchRequest(text), index).matches
    best = found.ranked(columns, len(found))
    best = best.take(np.sort(np.unique(columns.siren[best.rows], return_index=True)[1])[:limit])
    return list(zip(_sirens(best.rows, columns), best.scores.round(SCORE_DIGITS).tolist(), strict=True))


def rank_establishments(snapshot: Snapshot, text: str, limit: int) -> list[tuple[str, float]]:
    """The SIRETs and scores that `search` would give, and nothing else."""
    index = open_index(snapshot)
    columns, found = index.columns, interpret(SearchRequest(text), index).matches
    best = found.take(columns.nic[found.rows] != NONE).ranked(columns, limit)
    return list(zip(filter(None, _sirets(best.rows, columns)), best.scores.round(SCORE_DIGITS).tolist(), strict=True))


def map_points(snapshot: Snapshot, request: SearchRequest, limit: int) -> Points:
    """The best results that have a point. An address with none of its own is at its commune's centre."""
    index = open_index(snapshot)
    columns, found = index.columns, _answer(request, index)[1].narrowed()
    placed = found.take(~np.isnan(columns.lon[found.rows]))
    rows = placed.ranked(columns, limit).rows
    titles = [columns.titles[row] or None for row in rows.tolist()]
    positions = (values.tolist() for values in (columns.lon[rows], columns.lat[rows], ~columns.located[rows]))
    points = list(
        map(Point, _sirens(rows, columns), _sirets(rows, columns), titles, *positions, index.streets.addresses(rows))
    )
    return Points(points, len(found) - len(placed), len(placed) - len(rows))


def _answer(request: SearchRequest, index: SearchIndex) -> tuple[Interpretation, Facets]:
    """An identifier is asked for by somebody who wants its owner, whatever filters are left from another search."""
    read = interpret(request, index)
    return read, Facets(read.matches, {} if read.identifier else request.filters, index, request.lang)


def _sirens(rows: Array, columns: Columns) -> list[str]:
    return [f"{siren:09}" for siren in columns.siren[rows].tolist()]


def _sirets(rows: Array, columns: Columns) -> list[str | None]:
    pairs = zip(_sirens(rows, columns), columns.nic[rows].tolist(), strict=True)
    return [None if nic == NONE else f"{siren}{nic:05}" for siren, nic in pairs]


def _of_named_firms(found: Matches, read: Interpretation, index: SearchIndex) -> list[Array]:
    """Flags the matches whose firm the search names, and scores their own signs."""
    words = [word for part in read.parts if part.is_plain for word in part.words]
    mere_trade = len(read.parts) == 1 and read.parts[0].is_trade
    wholes = list(filter(None, (None if mere_trade else read.name, read.namesake)))
    if read.identifier or not (words or wholes) or found.firms(index.columns) == len(found):
        return [np.full(len(found), bool(read.identifier))] * 2

    def scores_in(field: str) -> Array:
        ways = [queries.called(name, [field]) for name in wholes]
        rows, scores = index.matches(
            queries.either([*ways, queries.in_names(words, index, [field])] if words else ways)
        )
        by_row = np.zeros(len(index.columns.key))
        by_row[rows] = scores
        return by_row[found.rows]

    return [scores_in("names") > 0, scores_in("signs")]


def _writer(read: Interpretation, index: SearchIndex, lang: str) -> HitWriter:
    names = [word for word in read.namesake.words if word not in SMALL_WORDS] if read.namesake else []
    contact = read.identifier if read.identifier and not read.identifier.isdigit() else ""
    return HitWriter(read.parts, index, lang, names, contact)


def _reading(read: Interpretation, index: SearchIndex, lang: str) -> Reading:
    themes, words = [], [read.identifier] if read.identifier else []
    for part in read.parts:
        if concepts := [index.concepts.reference(iri, lang) for iri in part.concepts]:
            themes.append(Theme(" ".join(part.words) or concepts[0].code, concepts))
        elif part.required:
            words.append(" ".join(part.words))
    shown = None
    if area := read.area:
        place = area.place
        shown = PlaceRef(place.kind, place.code, place.name, place.lon, place.lat, area.radius)
    notes = [translate(note, lang) for note in read.notes]
    return Reading(themes, words, shown, read.corrections, notes, list(read.ignored))


def _remarks(read: Interpretation, results: Results) -> list[Message]:
    if not results.total and results.filtered_out:
        return [Message("The filters leave none of the results: %(count)s without them.", count=results.filtered_out)]
    required = [part for part in read.parts if part.required]
    if not results.total and len(required) == 1 and required[0].is_trade:
        if required[0].is_narrow:
            return [Message("No sign and no website shows this trade, and the registry has no code for it alone.")]
        return [Message("No establishment declares this activity here, and no sign or website shows it.")]
    if _is_another_establishment(read.identifier or "", results.hits):
        return [Message("The establishment %(siret)s has closed: this is its firm.", siret=read.identifier)]
    return []


def _is_another_establishment(identifier: str, hits: list[Hit]) -> bool:
    is_siret = identifier.isdigit() and len(identifier) > SIREN_DIGITS
    return is_siret and any(hit.siret not in (None, identifier) for hit in hits)
