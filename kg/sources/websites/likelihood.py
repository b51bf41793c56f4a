"""Which firms are likeliest to have a website, and which almost never do. `site_likelihood.toml` says."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import polars as pl

from extractors.text.wordlists import data_table
from kg.sources.registry import Registry

RULES = data_table("site_likelihood")
NO_STAFF = ["NN", "00"]


class Prospect(NamedTuple):
    exempt_as: str | None  # the kind of unit that it is, if no domain is worth guessing for that kind
    is_unlikely: bool


def likeliest_first(registry: Registry, sirens: Collection[str]) -> dict[str, Prospect]:
    signed = registry.establishments.filter(pl.col("shop_names").list.len() > 0)["siren"]
    named = (pl.col("trade_names").list.len() > 0).fill_null(False) | pl.col("siren").is_in(signed.implode())
    staffed = ~pl.col("staff_band").is_in(NO_STAFF).fill_null(True)
    exempt, worth = RULES["exempt"], RULES["points"]
    kind = pl.coalesce(
        _by_start("legal_category", exempt["categories"]),
        pl.when(~staffed).then(_by_start("activity_code", exempt["activities"])),
    )
    points = pl.sum_horizontal(
        staffed * worth["staff"],
        named * worth["trade_name"],
        _by_start("legal_category", worth["categories"]),
        _by_start("activity_code", worth["activities"]),
    )
    firms = registry.firms.filter(pl.col("siren").is_in(list(sirens)))
    # Namesakes are searched together, while the sites that they all guess are still at hand.
    firms = firms.sort(-points, "name", "siren")
    rows = firms.select("siren", kind=pl.when(~named).then(kind), is_unlikely=points < 0)
    return {siren: Prospect(*rest) for siren, *rest in rows.iter_rows()}


def _by_start(column: str, values: Mapping[str, Any]) -> pl.Expr:
    starts = sorted(values, key=len, reverse=True)
    return pl.coalesce(pl.when(pl.col(column).str.starts_with(start)).then(pl.lit(values[start])) for start in starts)
