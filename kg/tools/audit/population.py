"""The firms that an audit speaks for: those whose site was sought, whatever came of it."""

from pathlib import Path

import polars as pl

from kg.core.tabular import read_sheet
from kg.core.tabular.cells import code, decimal, trimmed
from kg.graph.snapshots import Snapshot
from kg.tools.enrich.answers import COLUMNS
from kg.tools.enrich.writing import PREFIX
from ontologies.errors import InputError

SURE = 0.9  # a website's confidence


def stratum() -> pl.Expr:
    """Null for the rows outside an audit: closed, restricted or unidentified."""
    status = pl.col("status")
    return (
        pl.when(pl.col("siren").is_null())
        .then(None)
        .when((status == "found") & (pl.col("website_confidence") >= SURE))
        .then(pl.lit("found-sure"))
        .when(status == "found")
        .then(pl.lit("found-likely"))
        .when(status.is_in(["not-searched", "none-found", "unreachable"]) & (pl.col("searched") == "no"))
        .then(pl.lit("not-searched"))
        .when(status == "none-found")
        .then(status)
        .when(status.is_in(["unreachable", "robots"]))
        .then(pl.lit("unreadable"))
    )


def of_graph(snapshot: Snapshot) -> pl.DataFrame:
    """Only what strata are made from: a region has too many firms to spell out all their answers."""
    firms = snapshot.table("firms").filter("active").select("siren")
    unsearched = pl.col("status") == "not-searched"
    return (
        snapshot.table("sites")
        .join(firms, on="siren")
        .select(
            "siren",
            "status",
            searched=pl.when(unsearched).then(pl.lit("no")).otherwise(pl.lit("yes")),
            website_confidence=pl.col("score").fill_null(1).round(2),
        )
        .collect()
    )


def of_enriched(path: Path) -> pl.DataFrame:
    """The added columns are the last of their names, since the user's own may be called the same."""
    sheet = read_sheet(path, [name for name in COLUMNS if name.endswith("_confidence")], required=[()])
    positions = {title.strip().lower().replace(PREFIX, ""): str(place) for place, title in enumerate(sheet.header)}
    if missing := [name for name in COLUMNS if name not in positions]:
        raise InputError(f"{path} is neither a review sheet nor a file from `enrich`: it has no column {missing[0]}.")
    rows = sheet.cells.select(trimmed(pl.col(positions[name])).alias(name) for name in COLUMNS)
    return rows.with_columns(
        decimal(pl.col("website_confidence")),
        pl.col("status", "searched").str.to_lowercase(),
        code(pl.col("siren"), 9).str.zfill(9),
    )
