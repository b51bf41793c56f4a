"""Draws the firms to review, among those whose site was sought, whatever came of it."""

import hashlib
import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from pathlib import Path

import polars as pl

from kg.core.tabular import read_sheet
from kg.core.tabular.cells import code, decimal, trimmed
from kg.graph.snapshots import Snapshot
from kg.sources.registry.combining import published
from kg.tools.audit.sheet import check_writable, write_sheet
from kg.tools.enrich.answers import COLUMNS, FIELDS, Answers
from kg.tools.enrich.identifying import Identification
from kg.tools.enrich.sheet import PREFIX
from ontologies.errors import InputError
from ontologies.vocabulary import load_vocabulary

SURE = 0.9  # a website's confidence
_AUDITED = (
    "siren",
    "status",
    *FIELDS,
    "website_confidence",
    "registry_name",
    "registry_town",
    "declared_naf",
    "searched",
)


def _stratum() -> pl.Expr:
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


def _graph_rows(snapshot: Snapshot) -> pl.DataFrame:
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


def _enriched_rows(path: Path) -> pl.DataFrame:
    """The added columns are the last of their names, since the user's own may be called the same."""
    sheet = read_sheet(path, [name for name in COLUMNS if name.endswith("_confidence")], required=[()])
    positions = {title.strip().lower().replace(PREFIX, ""): str(place) for place, title in enumerate(sheet.header)}
    if missing := [name for name in _AUDITED if name not in positions]:
        raise InputError(f"{path} is neither a review sheet nor a file from `enrich`: it has no column {missing[0]}.")
    rows = sheet.cells.select(trimmed(pl.col(positions[name])).alias(name) for name in _AUDITED)
    return rows.with_columns(
        decimal(pl.col("website_confidence")),
        pl.col("status", "searched").str.to_lowercase(),
        code(pl.col("siren"), 9).str.zfill(9),
    )


@dataclass(frozen=True)
class AuditSample:
    firms: dict[str, int]  # by stratum
    drawn: dict[str, int]

    def __str__(self) -> str:
        lines = (f"  {self.drawn[name]:>5,} of {count:<9,}{name}" for name, count in self.firms.items())
        return "\n".join([f"{sum(self.drawn.values()):,} of {sum(self.firms.values()):,} firms to review", *lines])


def allocation(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """By the square root of each stratum's size: small ones get enough to measure, large ones still get most."""
    drawn = dict.fromkeys(sizes, 0)
    queue = [(0.0, name) for name in sorted(sizes)]
    while queue and total:
        _, name = heapq.heappop(queue)
        drawn[name], total = drawn[name] + 1, total - 1
        if drawn[name] < sizes[name]:
            heapq.heappush(queue, ((drawn[name] + 0.5) / sqrt(sizes[name]), name))
    return drawn


def draw(source: Path | Snapshot, sheet: Path, size: int, seed: int, personal: bool) -> AuditSample:
    """Writes the review sheet of `size` firms, and returns how many were drawn from each stratum."""
    check_writable(sheet, source if isinstance(source, Path) else None)
    rows = _enriched_rows(source) if isinstance(source, Path) else _graph_rows(source)
    rows = rows.with_columns(stratum=_stratum()).drop_nulls("stratum").unique("siren", keep="first")
    sizes = dict(rows["stratum"].value_counts().sort("stratum").iter_rows())
    if not sizes:
        raise InputError("There is nothing to audit: every firm is closed, restricted or unidentified.")
    if size < len(sizes):
        raise InputError(f"--size must be at least {len(sizes)}, to have a firm of each stratum.")
    drawn = allocation(sizes, size)
    rank = pl.int_range(pl.len()).over("stratum")
    chosen = _shuffled(rows, f"draw {seed}").filter(rank < pl.col("stratum").replace_strict(drawn))
    if isinstance(source, Snapshot):
        answers = Answers(published(source, chosen["siren"]), source, personal)
        cells = pl.DataFrame([answers.of(Identification(siren)) for siren in chosen["siren"]], schema=COLUMNS)
        chosen = cells.with_columns(chosen["stratum"])
    # Mixed again, so that a review that stops half-way has still covered every stratum.
    chosen = _shuffled(chosen, f"order {seed}").with_columns(
        stratum_size=pl.col("stratum").replace_strict(sizes), population=pl.lit(len(rows))
    )
    write_sheet(sheet, chosen, source.vocabulary() if isinstance(source, Snapshot) else load_vocabulary())
    return AuditSample(sizes, drawn)


def _shuffled(rows: pl.DataFrame, seed: str) -> pl.DataFrame:
    """By a hash, so that the order is the same whatever the rows' order, the machine or the libraries."""
    keys = pl.Series([hashlib.sha256(f"{seed} {siren}".encode()).hexdigest()[:16] for siren in rows["siren"]])
    return rows[keys.arg_sort()]
