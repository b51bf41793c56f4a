"""Geocodes against BAN files: streets by exact join, then by likeness for the rest; numbers by join."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from extractors.matching.streets import closest_street, street_key
from kg.sources.geocode.ban import read_ban
from kg.sources.geocode.communes import city_codes, named_former, without_former

NO_NUMBER = 99999  # the BAN's number for a place that has none
ORDINALS = {"bis": "b", "ter": "t", "quater": "q"}
STREET_ID = "^([^_]+_[^_]+)"
SAME_PLACE_DEGREES = 0.005  # about 500 m: one street that the BAN lists twice, or that crosses a boundary
MEDIAN = 0.5
POINT = ["way", "numeral", "repetition", "lon", "lat", "ban_id"]
ANSWER = ["query", "lon", "lat", "precision", "ban_id", "commune"]


def match_files(queries: pl.DataFrame, paths: Sequence[Path]) -> pl.DataFrame:
    """An answer for each query whose commune the files cover."""
    numbered = pl.col("number").str.extract_groups(r"^\D*([0-9]{1,5})[\s,]*([A-Za-z]*)").struct
    asked = (
        _with_street_keys(queries)
        .explode("communes")
        .select(
            "query",
            "key",
            *("street", "supplement", "postcode", "town", "former_commune"),
            commune="communes",
            city=pl.col("communes").replace(city_codes()),
            numeral=numbered[0].cast(pl.Int32),
            repetition=_repetition(numbered[1]),
            sure=pl.col("commune").is_not_null(),
        )
    )
    cities = set(asked["city"].drop_nulls())
    # One file at a time, so that a region takes the memory of its largest department.
    answers = [_match(asked, pl.concat(read_ban(path, cities))) for path in paths]
    return pl.concat(answers).sort("rank", maintain_order=True).unique("query", keep="first").select(ANSWER)


def _repetition(suffix: pl.Expr) -> pl.Expr:
    return suffix.str.to_lowercase().str.strip_chars(".").replace(ORDINALS).fill_null("")


def _with_street_keys(rows: pl.DataFrame) -> pl.DataFrame:
    streets = rows["street"].drop_nulls().unique()
    keys = streets.to_frame().with_columns(
        key=pl.Series([street_key(name) or None for name in streets], dtype=pl.String)
    )
    return rows.join(keys, on="street", how="left")


def _match(asked: pl.DataFrame, ban: pl.DataFrame) -> pl.DataFrame:
    """One file's answers, with their `rank`: 0 for a street word for word, 1 for a like one, 2 for a commune."""
    # A city can have two streets of one name, in communes that it absorbed or in two arrondissements.
    street = ["city", "commune", "postcode", "key", "former", "former_name", "street_id"]
    ban = _with_street_keys(_with_former_names(ban)).with_columns(
        repetition=_repetition(pl.col("repetition")), street_id=pl.col("ban_id").str.extract(STREET_ID)
    )
    streets = ban.select(street).drop_nulls("key").unique().sort(street).with_row_index("way")
    points = ban.join(streets, on=street, nulls_equal=True).select(POINT)
    asked = asked.join(ban.select("city").unique(), on="city", how="semi")
    on_street = _with_official_keys(asked, streets).join(streets, on=["city", "key"], suffix="_ban")
    found = _likeliest(_at_number(_with_agreement(on_street, streets), points))
    cities = ban.filter(pl.col("city") != pl.col("commune")).with_columns(commune="city")
    centres = pl.concat(rows.group_by("commune").agg(pl.col("lon", "lat").median()) for rows in (ban, cities))
    in_commune = asked.filter("sure").join(centres, on="commune")
    return pl.concat(
        [
            found.with_columns(commune="commune_ban").select(*ANSWER, rank=pl.col("inexact").cast(pl.Int32)),
            in_commune.with_columns(precision=pl.lit("municipality"), ban_id="commune").select(*ANSWER, rank=2),
        ]
    ).unique("query", keep="first", maintain_order=True)


def _with_former_names(ban: pl.DataFrame) -> pl.DataFrame:
    """`former_name` becomes a key, and leaves the street's name."""
    given = ["street", "city", "former_name"]
    names = ban.select(given).drop_nulls("street").unique()
    read = pl.DataFrame(
        [without_former(*row) for row in names.iter_rows()], {"plain": pl.String, "place": pl.String}, orient="row"
    )
    return ban.join(names.hstack(read), on=given, how="left", nulls_equal=True).with_columns(
        street="plain", former_name="place"
    )


def _with_agreement(candidates: pl.DataFrame, streets: pl.DataFrame) -> pl.DataFrame:
    """Adds `agrees`: whether the street is in the address's former commune; null where either is silent."""
    names = dict(streets.drop_nulls("former_name").group_by("city").agg(pl.col("former_name").unique()).iter_rows())
    # A street that is not the BAN's word for word may end with the name.
    candidates = candidates.with_columns(line=pl.when("inexact").then("street"))
    given = ["city", "town", "supplement", "line"]
    addresses = candidates.filter(pl.col("city").is_in(list(names))).select(given).unique()
    named = pl.Series(
        [named_former(city, names[city], *rest) for city, *rest in addresses.iter_rows()], dtype=pl.String
    )
    seats = streets.filter(pl.col("former") == pl.col("city")).select("city", named="former_name", seat=True).unique()
    return (
        candidates.join(addresses.with_columns(named=named), on=given, how="left", nulls_equal=True)
        .join(seats, on=["city", "named"], how="left")
        .with_columns(
            agrees=pl.coalesce(pl.col("former_commune") == pl.col("former"), pl.col("named") == pl.col("former_name"))
        )
        # People go on calling the whole by the name of its seat, so that name rules no street out.
        .filter(pl.col("agrees").fill_null(True) | (pl.col("seat") & pl.col("former_commune").is_null()))
    )


def _likeliest(candidates: pl.DataFrame) -> pl.DataFrame:
    """Each query's best street; none where twins that lie apart fit it equally well."""
    doubts = [
        pl.col("inexact"),
        pl.col("commune") != pl.col("commune_ban"),
        pl.col("agrees").ne_missing(True),
        pl.col("postcode").ne_missing(pl.col("postcode_ban")),
        pl.col("precision") != "housenumber",
    ]
    doubt = pl.sum_horizontal(each * 2**weight for weight, each in enumerate(reversed(doubts)))
    spread = pl.max_horizontal((pl.col(axis).max() - pl.col(axis).min()).over("query") for axis in ("lon", "lat"))
    best = candidates.with_columns(doubt=doubt).filter(pl.col("doubt") == pl.col("doubt").min().over("query"))
    return best.filter(spread <= SAME_PLACE_DEGREES).sort("way")


def _with_official_keys(asked: pl.DataFrame, streets: pl.DataFrame) -> pl.DataFrame:
    """A `key` that its city lacks becomes that of the closest street, and is marked `inexact`."""
    spellings = asked.select("city", "key").drop_nulls().unique().join(streets, on=["city", "key"], how="anti")
    by_city = dict(streets.group_by("city").agg(pl.col("key").unique(maintain_order=True)).iter_rows())
    official = [closest_street(key, by_city.get(city, [])) for city, key in spellings.iter_rows()]
    return asked.join(
        spellings.with_columns(official=pl.Series(official, dtype=pl.String)), on=["city", "key"], how="left"
    ).with_columns(key=pl.coalesce("official", "key"), inexact=pl.col("official").is_not_null())


def _at_number(asked: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """The number's own point; failing that, as a point in the street, the nearest number's or the middle one's."""
    number = ["way", "numeral", "repetition"]
    points = points.with_columns(pl.col("numeral").fill_null(NO_NUMBER)).sort("numeral", "repetition", "ban_id")
    exact = asked.join(points.unique(number, keep="first"), on=number).with_columns(precision=pl.lit("housenumber"))
    numbers = points.unique(["way", "numeral"], keep="first", maintain_order=True).drop("repetition")
    middles = numbers.group_by("way").agg(middle=pl.col("numeral").quantile(MEDIAN, "lower").cast(pl.Int32))
    near = (
        asked.join(points, on=number, how="anti")
        .join(middles, on="way")
        .with_columns(numeral=pl.coalesce("numeral", "middle"))
        .sort("numeral")
        .join_asof(numbers, on="numeral", by="way", strategy="nearest", check_sortedness=False)
        .with_columns(
            ban_id=pl.col("ban_id").str.extract(STREET_ID),
            precision=pl.when(pl.col("middle") == NO_NUMBER).then(pl.lit("locality")).otherwise(pl.lit("street")),
        )
    )
    return pl.concat([exact, near.select(exact.columns)])
