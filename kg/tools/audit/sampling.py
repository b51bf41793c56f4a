"""Draws the firms to review."""

import hashlib
import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from pathlib import Path

import polars as pl

from kg.graph.snapshots import Snapshot
from kg.pipeline.stages.registry import published
from kg.tools.audit import population
from kg.tools.audit.sheet import check_writable, write_sheet
from kg.tools.enrich.answers import COLUMNS, Answers
from kg.tools.enrich.identifying import Identification
from ontologies.errors import InputError
from ontologies.vocabulary import load_vocabulary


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
    check_writable(sheet, source if isinstance(source, Path) else None)
    rows = population.of_enriched(source) if isinstance(source, Path) else population.of_graph(source)
    rows = rows.with_columns(stratum=population.stratum()).drop_nulls("stratum").unique("siren", keep="first")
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
