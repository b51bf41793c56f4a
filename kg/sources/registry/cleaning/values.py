"""Cells to values and points, a column at a time. What cannot be read becomes null."""

from functools import cache
from typing import Any

import polars as pl

from extractors.text.wordlists import data_table
from kg.core.tabular.cells import code, dates, decimal
from kg.graph.concepts import own_rev2_code
from kg.sources.geocode.communes import department_of
from ontologies.codes.naf import correspondence, subclasses
from ontologies.codes.registry_labels import STAFF_RANGES

# Each of INSEE's staff bands by the least headcount in it.
STAFF_BANDS = {str(fewest): band for band, (fewest, _) in STAFF_RANGES.items()} | {"non": "NN"}
SOLE_TRADER = "1000"


def either(cell: pl.Expr, yes: str, no: str) -> pl.Expr:
    return (
        pl.when(cell.str.contains(f"(?i)^(?:{yes})$")).then(True).when(cell.str.contains(f"(?i)^(?:{no})$")).then(False)
    )


def flag(cell: pl.Expr) -> pl.Expr:
    return either(cell.str.strip_suffix(".0"), "true|vrai|oui|yes|[1otvxy]", "false|faux|non?|[0fn]")


def is_active(cell: pl.Expr) -> pl.Expr:
    return either(
        cell, "a|acti(?:f|ve)|ouverte?|en activit[eé]|open", "[cf]|(?:ferm|cess|radi)[eé]e?|inacti(?:f|ve)|closed"
    )


def is_restricted(cell: pl.Expr) -> pl.Expr:
    """Anything but a plain "open" restricts: a doubt must not publish what someone objected to."""
    return ~cell.str.contains("(?i)^(?:o|oui|diffusible|true|vrai)$")


def postcode(cell: pl.Expr) -> pl.Expr:
    return code(cell, 5).str.extract(r"^((?:0[1-9]|[1-8][0-9]|9[0-8])[0-9]{3})$")


def commune_code(cell: pl.Expr) -> pl.Expr:
    return code(cell, 5).str.extract(r"^((?:[0-9]{2}|2[AB])[0-9]{3})$")


def legal_category(cell: pl.Expr) -> pl.Expr:
    """Until 2018, sole traders had the categories 1100 to 1900."""
    cell = cell.str.replace(r"^(\d)[\s.,](\d{3})$", "${1}${2}")
    person = cell.str.contains("(?i)^(?:1[1-9]00\\b.*|ei|entrep\\w+ individuel(?:le)?|(?:micro|auto).?entrep\\w+)$")
    return pl.when(person).then(pl.lit(SOLE_TRADER)).otherwise(cell.str.extract(r"^([1-9][0-9]{3})\b"))


def staff_band(cell: pl.Expr) -> pl.Expr:
    band = code(cell, 2)
    least = cell.str.replace_all(r"\s", "").str.extract(r"(?i)^(\d+).*salari")
    from_label = pl.when(cell.str.contains("(?i)non employeu")).then(pl.lit("non")).otherwise(least)
    return (
        pl.when(band.is_in(list(STAFF_BANDS.values())))
        .then(band)
        .otherwise(from_label.replace_strict(STAFF_BANDS, default=None))
    )


def size_category(cell: pl.Expr) -> pl.Expr:
    return cell.str.to_uppercase().str.extract("^(PME|ETI|GE)$")


def date(cell: pl.Expr) -> pl.Expr:
    return cell.map_batches(dates, pl.Date)


def subclass(cell: pl.Expr) -> pl.Expr:
    """ "4391b", "43.91 B" and "43.91B - Travaux de couverture" give "43.91B"."""
    parts = cell.str.to_uppercase().str.extract_groups(r"^\s*([0-9]{2})[., ]?([0-9]{2})[. ]?([A-Z])\b")
    return parts.struct[0] + "." + parts.struct[1] + parts.struct[2]


def with_activity(rows: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """From `activity`, `nomenclature` and `activity_2025` to `activity_code`, `activity_scheme` and `activity_2025`."""
    given, label = pl.col(f"{prefix}activity"), pl.col(f"{prefix}nomenclature")
    code, scheme, newer = (f"{prefix}activity_{part}" for part in ("code", "scheme", "2025"))
    older = label.str.contains(r"(?i)^(?:NAP|NAF\W*(?:r[eé]v\W*1|(?:19)?93|2003))")
    found_scheme = (
        pl.when(older & given.str.contains(r"^[0-9]{2}[.,]?[0-9][0-9A-Za-z]?$") & ~given.str.starts_with("00"))
        .then(label)
        .when(pl.col(code).is_in(subclasses("naf")))
        .then(pl.lit("naf"))
        .when(pl.col(code).is_in(subclasses("naf2025")))
        .then(pl.lit("naf2025"))
    )
    keys = [f"{prefix}activity", f"{prefix}nomenclature", "given_2025"]
    rows = rows.rename({newer: "given_2025"})
    readings = (
        rows.select(keys)
        .unique()
        .with_columns(subclass(given).alias(code), subclass(pl.col("given_2025")).alias(newer))
        .with_columns(found_scheme.alias(scheme))
        .with_columns(
            pl.when(pl.col(scheme).is_not_null()).then(pl.coalesce(code, given)).alias(code),
            pl.when(pl.col(newer).is_in(subclasses("naf2025")))
            .then(pl.col(newer))
            .when(pl.col(scheme) == "naf2025")
            .then(pl.col(code))
            .alias(newer),
            pl.lit(None, pl.String).alias(f"{prefix}activity_former"),
        )
    )
    return rows.join(readings, on=keys, how="left", nulls_equal=True, maintain_order="left").drop(keys)


def rev2_code() -> pl.Expr:
    """A record's code in rev. 2, whether it still bears it or has been recoded since the workspace saw it."""
    return pl.coalesce(own_rev2_code(), "activity_former")


def with_former_codes(rows: pl.DataFrame, before: pl.LazyFrame, key: str) -> pl.DataFrame:
    """The registry drops a record's rev. 2 code when it recodes it. A workspace that saw it keeps it, so that where
    codes merge, a filter on an old one gives the firms that it gave."""
    recoded = pl.col("activity_scheme").ne_missing("naf") & pl.col("activity_2025").is_not_null()
    if not rows.select(recoded.any()).item():
        return rows
    links = [(old, new) for old in subclasses("naf") for new in correspondence().equivalents(old)]
    successors = pl.DataFrame(links, schema=["former", "activity_2025"], orient="row")
    known = before.select(key, former=rev2_code(), seen="activity_2025").collect().join(successors, on="former")
    known = known.filter((pl.col("seen") == pl.col("activity_2025")).fill_null(True)).drop("seen")
    rows = rows.join(known, on=[key, "activity_2025"], how="left", maintain_order="left")
    return rows.with_columns(activity_former=pl.when(recoded).then("former")).drop("former")


MAINLAND = "mainland"
TERRITORIES = data_table("projections")
WGS_84 = 4326
DECIMALS = 6  # a tenth of a metre
RANDOM_IN_COMMUNE = "33"
SOMEWHERE_IN_STREET = ["12", "22"]


def with_position(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `lon`, `lat`, `precision`, and `bad_point` where the file's point is unreadable or off its territory."""
    pair = pl.col("point").str.extract_groups(r"^(-?[\d.]+)\s*[,; ]\s*(-?[\d.]+)$").struct
    department = department_of(pl.coalesce("commune", "postcode"))
    rows = rows.with_columns(
        lon=decimal(pl.coalesce("longitude", pair[1])),
        lat=decimal(pl.coalesce("latitude", pair[0])),
        territory=pl.when(department.str.len_bytes() == 2).then(pl.lit(MAINLAND)).otherwise(department),
    )
    rows = _unproject(rows)
    lon, lat, territory = pl.col("lon"), pl.col("lat"), pl.col("territory")
    on_earth = lon.is_between(-180, 180) & lat.is_between(-90, 90) & ((lon != 0) | (lat != 0))
    within = {
        name: lon.is_between(west, east) & lat.is_between(south, north)
        for name, (_, west, south, east, north) in TERRITORIES.items()
    }
    astray = pl.any_horizontal(territory.eq_missing(name) & ~inside for name, inside in within.items())
    # Publishers run foreign addresses through the French geocoder, which finds them some street in France.
    astray |= pl.col("country").is_not_null() & pl.any_horizontal(within.values())
    given = pl.coalesce("longitude", "latitude", "point", "lambert_x").is_not_null()
    usable = pl.col("sound") & pl.col("point_quality").ne_missing(RANDOM_IN_COMMUNE)
    precision = (
        pl.when(pl.col("point_quality").is_in(SOMEWHERE_IN_STREET)).then(pl.lit("street")).otherwise(pl.lit("registry"))
    )
    return rows.with_columns(sound=(on_earth & ~astray).fill_null(False)).with_columns(
        pl.when(usable).then(pl.col("lon", "lat").round(DECIMALS)).name.keep(),
        ban_id=pl.when(usable).then("ban_id"),
        precision=pl.when(usable).then(precision),
        bad_point=given & ~pl.col("sound"),
    )


def _unproject(rows: pl.DataFrame) -> pl.DataFrame:
    projected = (
        rows.select("lon", x=decimal(pl.col("lambert_x")), y=decimal(pl.col("lambert_y")), territory="territory")
        .with_row_index()
        .filter(pl.col("lon").is_null(), pl.col("territory").is_in(list(TERRITORIES)))
        .drop_nulls(["x", "y"])
    )
    lon, lat = rows["lon"].clone(), rows["lat"].clone()
    for (territory,), points in projected.group_by("territory"):
        east, north = _to_wgs84(TERRITORIES[territory][0]).transform(points["x"].to_numpy(), points["y"].to_numpy())
        lon.scatter(points["index"], east)
        lat.scatter(points["index"], north)
    return rows.with_columns(lon, lat)


@cache
def _to_wgs84(epsg: int) -> Any:
    from pyproj import Transformer  # slow to import, and most files need none

    return Transformer.from_crs(epsg, WGS_84, always_xy=True)
