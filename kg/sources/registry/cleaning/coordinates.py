"""The registry's points, in WGS 84."""

from functools import cache
from typing import Any

import polars as pl

from extractors.text.wordlists import data_table
from kg.core.tabular.cells import decimal
from kg.sources.geocode.communes import department_of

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
