"""Results as text for a terminal, JSON for a pipe, CSV and XLSX for French Excel, and GeoJSON for a map."""

from typing import Any

from kg.search.results import Branch, Hit, Results, as_json
from ontologies.text import printable

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
}
_FIRM = ("siren", "siret", "name", "active", "staff_band", "address", "postcode", "town", "commune")
_CONTACTS = ("website", "phone", "email")
_NUMBERS = ("lon", "lat", "distance_km", "score")
COLUMNS = (*_FIRM, "activity_code", "activity", *_CONTACTS, *_NUMBERS, "why", "quote", "page", "country", "sign")


def download(results: Results, kind: str) -> bytes:
    rows = [_row(hit) for hit in results.hits]
    if kind == "geojson":
        features = [_feature(row) for row in rows]
        return as_json({"type": "FeatureCollection", "numberMatched": results.total, "features": features}).encode()
    import polars as pl

    from kg.core.tabular.writing import csv_bytes, xlsx_bytes

    schema = {
        name: pl.Float64 if name in _NUMBERS else pl.Boolean if name == "active" else pl.String for name in COLUMNS
    }
    table = pl.DataFrame(rows, schema=schema)
    return csv_bytes(table) if kind == "csv" else xlsx_bytes(table)


def _row(hit: Hit) -> dict[str, Any]:
    quoted = next((reason for reason in hit.why if reason.quote and reason.basis != "name"), None)
    values = vars(hit) | {
        "activity_code": hit.activity and hit.activity.code,
        "activity": hit.activity and hit.activity.label,
        "why": " | ".join(f"{reason.basis}: {reason.label}" for reason in hit.why),
        "quote": quoted and quoted.quote,
        "page": quoted and quoted.page,
    }
    return {name: values[name] for name in COLUMNS}


def _feature(row: dict[str, Any]) -> dict[str, Any]:
    point = [row.pop("lon"), row.pop("lat")]
    geometry = None if None in point else {"type": "Point", "coordinates": point}
    return {"type": "Feature", "geometry": geometry, "properties": row}


def rendered(results: Results, kind: str) -> bytes:
    if kind in MEDIA_TYPES:
        return download(results, kind)
    lines = (
        [as_json(results)] if kind == "json" else list(map(as_json if kind == "jsonl" else _described, results.hits))
    )
    for other in results.alternatives if kind == "text" else ():
        lines += ["", printable(f"{other.label} ({len(other.hits)} of {other.total:,}):"), *map(_described, other.hits)]
    return "".join(f"{line}\n" for line in lines).encode()


def summary(results: Results) -> str:
    """How the search was read, and how much of its result is shown."""
    reading = results.reading
    lines = [f"Spelling: {typed} → {read}" for typed, read in reading.corrections.items()]
    for theme in reading.themes:
        lines.append(f"Concept: {theme.text} → " + "; ".join(f"{one.label} ({one.code})" for one in theme.concepts))
    if reading.words:
        lines.append(f"Words: {', '.join(reading.words)}")
    if reading.ignored:
        lines.append(f"Ignored: {', '.join(reading.ignored)}")
    if place := reading.place:
        lines.append(f"Place: {f'within {place.radius_km:g} km of' if place.radius_km else 'in'} {place.name}")
    shown = f", {len(results.hits):,} shown" if len(results.hits) < results.total else ""
    found = f"{counted(results.establishments, 'establishment')} of {counted(results.firms, 'firm')} found{shown}."
    return "\n".join(map(printable, [*lines, *reading.notes, found if results.total else "Nothing found."]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _whereabouts(place: Hit | Branch) -> list[str | None]:
    distance = None if place.distance_km is None else f"{place.distance_km:.1f} km"
    return [", ".join(filter(None, [place.address, place.town])), distance]


def _described(hit: Hit) -> str:
    title = [hit.title or "(name withheld)", None if hit.open else "closed", *_whereabouts(hit), hit.country]
    lines = [f"{hit.siret or hit.siren}  {' · '.join(filter(None, title))}"]
    if hit.title != hit.name:
        lines.append(f"    firm: {hit.name}")
    if contacts := " · ".join(filter(None, [hit.website, hit.phone, hit.email])):
        lines.append(f"    {contacts}")
    for reason in hit.why:
        if reason.basis != "name" or reason.label not in (hit.name, hit.title):
            quote = f" “{reason.quote}”" if reason.quote and reason.basis != "name" else ""
            lines.append(f"    {reason.basis}: {reason.label}{quote}")
    for branch in hit.branches:
        lines.append(f"    branch: {branch.siret}  {' · '.join(filter(None, [branch.title, *_whereabouts(branch)]))}")
    if more := hit.branch_count - len(hit.branches):
        lines.append(f"    and {more:,} more: see them with --no-group")
    return "\n".join(map(printable, lines))
