"""Draws what to review: firms whose site was sought, or rows whose firm was, whatever came of it."""

import hashlib
import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import sqrt
from pathlib import Path

import polars as pl

from kg.core.tabular import ROW, read_sheet
from kg.core.tabular.cells import code, decimal, trimmed
from kg.graph.snapshots import Snapshot
from kg.sources.registry.combining import published
from kg.tools.audit.sheet import LIST_ROW, WEIGHTS, check_writable, write_match_sheet, write_sheet
from kg.tools.enrich.answers import COLUMNS, FIELDS, Answers
from kg.tools.enrich.identifying import BY_IDENTIFIER, MOST_CANDIDATES, Identification
from kg.tools.enrich.sheet import PREFIX
from ontologies.errors import InputError
from ontologies.vocabulary import load_vocabulary

SURE = 0.9  # a website's confidence
LONGEST_ASKED = 400  # characters
_MATCHED = ("siren", "status", "siren_confidence", "matched_on", "registry_name", "registry_sign", "registry_address")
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


def _enriched_rows(path: Path, names: Sequence[str]) -> pl.DataFrame:
    """These added columns, and as `asked` the user's own cells, which may bear the same titles further left."""
    sheet = read_sheet(path, [name for name in COLUMNS if name.endswith("_confidence")], required=[()])
    positions = {title.strip().lower().replace(PREFIX, ""): place for place, title in enumerate(sheet.header)}
    if missing := [name for name in names if name not in positions]:
        raise InputError(
            f"{path} is neither a review sheet nor a file from today's `enrich`: it has no column {missing[0]}."
        )
    own = [trimmed(pl.col(str(place))) for place in range(positions["siren"])] or [pl.lit("")]
    rows = sheet.cells.select(
        *(trimmed(pl.col(str(positions[name]))).alias(name) for name in names),
        sheet.table[ROW].alias(LIST_ROW),
        asked=pl.concat_str(own, separator=" | ", ignore_nulls=True).str.head(LONGEST_ASKED),
    )
    return rows.with_columns(
        *(decimal(pl.col(name)) for name in names if name.endswith("_confidence")),
        *(pl.col(name).str.to_lowercase() for name in names if name in ("status", "searched")),
        code(pl.col("siren"), 9).str.zfill(9),
    )


def _match_stratum() -> pl.Expr:
    """Null for the rows that were not matched by name: empty, identified by number, removed or unreachable."""
    status, matched_on = pl.col("status"), pl.col("matched_on")
    return (
        pl.when((matched_on != BY_IDENTIFIER) & (pl.col("siren_confidence") >= 1))
        .then(pl.lit("matched-sure"))
        .when(matched_on != BY_IDENTIFIER)
        .then(pl.lit("matched-likely"))
        .when(pl.col("siren").is_null() & status.is_in(["ambiguous", "unknown"]) & (pl.col("asked") != ""))
        .then(status)
    )


@dataclass(frozen=True)
class AuditSample:
    firms: dict[str, int]  # by stratum
    drawn: dict[str, int]

    def __str__(self) -> str:
        lines = (f"  {self.drawn[name]:>5,} of {count:<9,}{name}" for name, count in self.firms.items())
        return "\n".join([f"{sum(self.drawn.values()):,} of {sum(self.firms.values()):,} to review", *lines])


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


def draw(
    source: Path | Snapshot, sheet: Path, size: int, seed: int, personal: bool, matches: bool = False
) -> AuditSample:
    """Writes the review sheet of `size` firms, or of rows for their `matches`, and tells how many of each stratum."""
    check_writable(sheet, source if isinstance(source, Path) else None)
    if matches:
        return _draw_matches(source, sheet, size, seed)
    rows = _enriched_rows(source, _AUDITED) if isinstance(source, Path) else _graph_rows(source)
    rows = rows.with_columns(stratum=_stratum()).drop_nulls("stratum").unique("siren", keep="first")
    if rows.is_empty():
        raise InputError("There is nothing to audit: every firm is closed, restricted or unidentified.")
    sample, chosen = _stratified(rows, "siren", size, seed)
    if isinstance(source, Snapshot):
        answers = Answers(published(source, chosen["siren"]), source, personal)
        cells = pl.DataFrame([answers.of(Identification(siren)) for siren in chosen["siren"]], schema=COLUMNS)
        chosen = cells.with_columns(chosen.select(WEIGHTS))
    write_sheet(sheet, chosen, source.vocabulary() if isinstance(source, Snapshot) else load_vocabulary())
    return sample


def _draw_matches(source: Path | Snapshot, sheet: Path, size: int, seed: int) -> AuditSample:
    if isinstance(source, Snapshot):
        raise InputError("Only a list has matches to review. Give the file that `enrich` wrote.")
    candidates = [
        [f"candidate_{rank + 1}{part}" for part in ("", "_name", "_address")] for rank in range(MOST_CANDIDATES)
    ]
    rows = _enriched_rows(source, [*_MATCHED, *chain(*candidates)])
    rows = rows.with_columns(stratum=_match_stratum()).drop_nulls("stratum")
    if rows.is_empty():
        raise InputError(f"There is no match to review: no row of {source} was looked up by its name.")
    sample, chosen = _stratified(rows, LIST_ROW, size, seed)
    described = (pl.concat_str(names, separator=" ", ignore_nulls=True).replace("", None) for names in candidates)
    write_match_sheet(
        sheet,
        chosen.with_columns(candidates=pl.concat_str(described, separator=" | ", ignore_nulls=True).replace("", None)),
    )
    return sample


def _stratified(rows: pl.DataFrame, key: str, size: int, seed: int) -> tuple[AuditSample, pl.DataFrame]:
    sizes = dict(rows["stratum"].value_counts().sort("stratum").iter_rows())
    if size < len(sizes):
        raise InputError(f"--size must be at least {len(sizes)}, to have a firm of each stratum.")
    drawn = allocation(sizes, size)
    rank = pl.int_range(pl.len()).over("stratum")
    chosen = _shuffled(rows, key, f"draw {seed}").filter(rank < pl.col("stratum").replace_strict(drawn))
    # Mixed again, so that a review that stops half-way has still covered every stratum.
    return AuditSample(sizes, drawn), _shuffled(chosen, key, f"order {seed}").with_columns(
        stratum_size=pl.col("stratum").replace_strict(sizes), population=pl.lit(len(rows))
    )


def _shuffled(rows: pl.DataFrame, key: str, seed: str) -> pl.DataFrame:
    """By a hash, so that the order is the same whatever the rows' order, the machine or the libraries."""
    keys = pl.Series([hashlib.sha256(f"{seed} {value}".encode()).hexdigest()[:16] for value in rows[key]])
    return rows[keys.arg_sort()]
