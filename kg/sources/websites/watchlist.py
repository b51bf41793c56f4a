"""The sites of the published graph that need the operator's eye."""

from typing import Any

import polars as pl

from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot


def withheld_sites(workspace: Workspace) -> list[dict[str, Any]]:
    return _having(workspace, "withheld", site=pl.col("withheld"), reason=pl.col("rejected").list.first())


def stale_sites(workspace: Workspace) -> list[dict[str, Any]]:
    columns = {"site": pl.col("site"), "since": pl.col("stale_since"), "reason": pl.col("reasons").list.last()}
    return _having(workspace, "stale_since", **columns)


def _having(workspace: Workspace, column: str, **columns: pl.Expr) -> list[dict[str, Any]]:
    tables = current_snapshot(workspace).tables
    sites = tables.read("sites").drop_nulls(column)
    names = tables.read("firms", sites["siren"]).select("siren", "name")
    return sites.join(names, on="siren").select("siren", "name", **columns).sort("siren").to_dicts()
