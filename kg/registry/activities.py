"""Declared activity codes, each with its nomenclature."""

import re
from functools import cache

import polars as pl

from ontologies.places import PLACES_FILE

# A subclass's last letter tells the editions apart: rev.2 has A to F and Z, 2025 has G to Y.
NAF_2025 = r"^(?:0[1-9]|[1-9][0-9])\.[0-9]{2}[G-Y]$"


@cache
def rev2_subclasses() -> list[str]:
    """Picked out of the shipped scheme: loading the whole vocabulary would take longer than reading a small file."""
    return sorted(
        set(re.findall(r"sousClasse/(\d\d\.\d\d[A-Z])", PLACES_FILE.with_name("naf.owl").read_text(encoding="utf-8")))
    )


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
        .when(pl.col(code).is_in(rev2_subclasses()))
        .then(pl.lit("naf"))
        .when(pl.col(code).str.contains(NAF_2025))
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
            pl.when(pl.col(newer).str.contains(NAF_2025))
            .then(pl.col(newer))
            .when(pl.col(scheme) == "naf2025")
            .then(pl.col(code))
            .alias(newer),
            pl.lit(None, pl.String).alias(f"{prefix}activity_former"),
        )
    )
    return rows.join(readings, on=keys, how="left", nulls_equal=True, maintain_order="left").drop(keys)
