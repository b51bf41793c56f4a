"""Geocodes against BAN files: streets by exact join, then by likeness for the rest; numbers by join."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.geocode.ban import read_ban
from kg.geocode.communes import city_codes
from kg.geocode.streets import closest_street, street_key

NO_NUMBER = 99999  # the BAN's number for a place that has none
ORDINALS = {"bis": "b", "ter": "t", "quater": "q"}
ANSWER = ["query", "lon", "lat", "precision", "ban_id", "commune"]


def match_files(queries: pl.DataFrame, paths: Sequence[Path]) -> pl.DataFrame:
    """An answer for each query whose commune the files cover."""
    numbered = pl.col("number").str.extract_groups(r"^\D*([0-9]{1,5})[\s,]*([A-Za-z]*)").struct
    asked = (
        with_street_keys(queries)
        .explode("communes")
        .select(
            "query",
            "key",
            "postcode",
            commune="communes",
            city=pl.col("communes").replace(city_codes()),
            numeral=numbered[0].cast(pl.Int32),
            repetition=repetition(numbered[1]),
            sure=pl.col("commune").is_not_null(),
        )
    )
    cities = set(asked["city"].drop_nulls())
    # One file at a time, so that a region takes the memory of its largest department.
    answers = [match(asked, pl.concat(read_ban(path, cities))) for path in paths]
    return pl.concat(answers).sort("rank", maintain_order=True).unique("query", keep="first").select(ANSWER)


def repetition(suffix: pl.Expr) -> pl.Expr:
    return suffix.str.to_lowercase().str.strip_chars(".").replace(ORDINALS).fill_null("")


def with_street_keys(rows: pl.DataFrame) -> pl.DataFrame:
    streets = rows["street"].drop_nulls().unique()
    keys = pl.DataFrame(
        {"street": streets, "key": pl.Series([street_key(name) or None for name in streets], dtype=pl.String)}
    )
    return rows.join(keys, on="street", how="left")


def match(asked: pl.DataFrame, ban: pl.DataFrame) -> pl.DataFrame:
    # A city can have two streets of one name, in communes that it absorbed or in two arrondissements.
    street = ["city", "commune", "postcode", "key"]
    ban = with_street_keys(ban).with_columns(repetition=repetition(pl.col("repetition")))
    streets = ban.select(street).drop_nulls("key").unique().sort(street).with_row_index("way")
    points = ban.join(streets, on=street, nulls_equal=True).select(
        "way", "numeral", "repetition", "lon", "lat", "ban_id"
    )
    asked = asked.join(ban.select("city").unique(), on="city", how="semi")
    on_street = with_official_keys(asked, streets).join(streets, on=["city", "key"], suffix="_ban")
    found = at_number(on_street, points).sort(
        "inexact",
        pl.col("commune") != pl.col("commune_ban"),
        pl.col("postcode").ne_missing(pl.col("postcode_ban")),
        pl.col("precision") != "housenumber",
        "way",
    )
    centres = ban.group_by("commune").agg(pl.col("lon", "lat").median())
    centres = pl.concat(
        [
            centres,
            ban.filter(pl.col("city") != pl.col("commune")).group_by(commune="city").agg(pl.col("lon", "lat").median()),
        ]
    )
    in_commune = asked.filter("sure").join(centres, on="commune")
    return pl.concat(
        [
            found.with_columns(commune="commune_ban").select(*ANSWER, rank=pl.col("inexact").cast(pl.Int32)),
            in_commune.with_columns(precision=pl.lit("municipality"), ban_id="commune").select(*ANSWER, rank=2),
        ]
    ).unique("query", keep="first", maintain_order=True)


def with_official_keys(asked: pl.DataFrame, streets: pl.DataFrame) -> pl.DataFrame:
    spellings = asked.select("city", "key").drop_nulls().unique().join(streets, on=["city", "key"], how="anti")
    by_city = dict(streets.group_by("city").agg(pl.col("key").unique(maintain_order=True)).iter_rows())
    official = [closest_street(key, by_city.get(city, [])) for city, key in spellings.iter_rows()]
    return asked.join(
        spellings.with_columns(official=pl.Series(official, dtype=pl.String)), on=["city", "key"], how="left"
    ).with_columns(key=pl.coalesce("official", "key"), inexact=pl.col("official").is_not_null())


def at_number(asked: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """The number's own point; failing that, as a point in the street, the nearest number's or the middle one's."""
    number = ["way", "numeral", "repetition"]
    points = points.with_columns(pl.col("numeral").fill_null(NO_NUMBER)).sort("numeral", "repetition", "ban_id")
    exact = asked.join(points.unique(number, keep="first"), on=number).with_columns(precision=pl.lit("housenumber"))
    numbers = points.unique(["way", "numeral"], keep="first", maintain_order=True).drop("repetition")
    middles = numbers.group_by("way").agg(middle=pl.col("numeral").quantile(0.5, "lower").cast(pl.Int32))
    near = (
        asked.join(points, on=number, how="anti")
        .join(middles, on="way")
        .with_columns(numeral=pl.coalesce("numeral", "middle"))
        .sort("numeral")
        .join_asof(numbers, on="numeral", by="way", strategy="nearest", check_sortedness=False)
        .with_columns(
            ban_id=pl.col("ban_id").str.extract("^([^_]+_[^_]+)"),
            precision=pl.when(pl.col("middle") == NO_NUMBER).then(pl.lit("locality")).otherwise(pl.lit("street")),
        )
    )
    return pl.concat([exact, near.select(exact.columns)])
