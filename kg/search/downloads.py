"""Results as files: CSV and XLSX for French Excel, GeoJSON for a map."""

from typing import Any

from kg.search.results import Hit, Results, as_json

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
}
_FIRM = ("siren", "siret", "name", "active", "staff_band", "address", "postcode", "town", "commune")
_CONTACTS = ("website", "phone", "email")
_NUMBERS = ("lon", "lat", "distance_km", "score")
COLUMNS = (*_FIRM, "activity_code", "activity", *_CONTACTS, *_NUMBERS, "why", "quote", "page", "country")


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
