"""One record for each firm and establishment. A later row updates an earlier one, field by field."""

from collections.abc import Sequence

import polars as pl

from kg.graph.tables import ACTIVITY, ADDRESS, POSITION
from kg.sources.registry.cleaning import ESTABLISHMENT_VALUES, FIRM_ACTIVITY, FIRM_VALUES


def latest(name: str) -> pl.Expr:
    return pl.col(name).drop_nulls().last()


def superseded(rows: pl.DataFrame, key: Sequence[str], field: str, dependents: Sequence[str]) -> pl.DataFrame:
    """Blanks what went with a value that a later row replaced, such as the point of a former address."""
    value = pl.col(field).str.to_lowercase()
    current = value.is_null() | (value == value.drop_nulls().last().over(key))
    return (
        rows.with_columns(current=current)
        .with_columns(pl.when("current").then(pl.col(dependents)).name.keep())
        .drop("current")
    )


def merge_places(rows: pl.DataFrame) -> pl.DataFrame:
    """Establishments; and, with a null SIRET, the address that a file gives for a firm alone."""
    key = ["siren", "siret"]
    rows = rows.filter(pl.coalesce("siret", *ADDRESS).is_not_null()).select(*key, *ESTABLISHMENT_VALUES)
    repeated = rows.select(pl.coalesce("siret", "siren").is_duplicated()).to_series()
    if not repeated.any():
        return rows
    updates = rows.filter(repeated).with_columns(area=pl.coalesce("country", "commune"))
    for field, dependents in (
        ("area", [*ADDRESS, *POSITION]),
        ("street", ["number", "supplement", "former_commune", *POSITION]),
        ("number", [*POSITION]),
        ("activity_code", [*ACTIVITY]),
    ):
        updates = superseded(updates, key, field, dependents)
    updates = updates.with_columns(pl.when(pl.col("lon") == latest("lon").over(key)).then("ban_id").alias("ban_id"))
    return pl.concat([rows.filter(~repeated), updates.group_by(key).agg(map(latest, ESTABLISHMENT_VALUES))])


def merge_firms(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.select("siren", *FIRM_VALUES)
    repeated = rows["siren"].is_duplicated()
    updates = superseded(rows.filter(repeated), ["siren"], "firm_activity_code", FIRM_ACTIVITY)
    return pl.concat([rows.filter(~repeated), updates.group_by("siren").agg(map(latest, FIRM_VALUES))])


def with_declared_activity(firms: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """The legal unit's activity, else the head office's, else the commonest among its open establishments."""
    undeclared = firms.filter(pl.col("firm_activity_code").is_null()).select("siren", "head_siret")
    is_open = pl.col("active").fill_null(True)
    best = (
        places.select("siren", "siret", "active", *ACTIVITY)
        .drop_nulls("activity_code")
        .join(undeclared, on="siren")
        .sort(
            pl.col("siret").eq_missing(pl.col("head_siret")),
            is_open.sum().over("siren", "activity_code"),
            pl.len().over("siren", "activity_code"),
            "siret",
            descending=[True, True, True, False],
        )
        .unique("siren", keep="first")
        .select("siren", *ACTIVITY)
    )
    return firms.join(best, on="siren", how="left").with_columns(
        pl.coalesce(f"firm_{name}", name).alias(name) for name in ACTIVITY
    )
