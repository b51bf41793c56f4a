"""The facts of every firm that has a site. Only firms whose inputs changed are worked out again."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from extractors.model import SiteReading
from kg.core.clock import timestamp
from kg.core.files import write_text
from kg.core.progress import progress
from kg.core.settings import Settings
from kg.graph.tables import DISCLOSURE_VERSION, Frames, Tables, empty
from kg.pipeline.firm_facts import CANDIDATE, Row, firm_records, site_tables
from kg.pipeline.readings import Readings, stored_vocabulary
from kg.pipeline.workers import run_tasks
from ontologies.vocabulary import Vocabulary

NAMES = ("facts", "addresses", "texts")
FIRMS_PER_BATCH = 500


def observe(
    frames: Frames, readings: Readings, vocabulary: Vocabulary, folder: Path, settings: Settings | None = None
) -> Frames:
    """With `settings`, many firms are shared out among workers."""
    inputs = {row["siren"]: row for row in _inputs(frames).iter_rows(named=True)}
    keys = {siren: _key(row, readings) for siren, row in inputs.items()}
    tables, keys_path = Tables(folder), folder / "keys.json"
    known, parts = _reusable(tables, keys_path, keys)
    due = [row for siren, row in inputs.items() if siren not in known]
    with progress("Attaching facts to firms", len(due)) as advance:
        batches = [due[start : start + FIRMS_PER_BATCH] for start in range(0, len(due), FIRMS_PER_BATCH)]
        for batch, found in _run(batches, readings, vocabulary, settings):
            for name in NAMES:
                parts[name].append(found[name])
            advance(len(batch))
    observed = {name: pl.concat(parts[name]) for name in NAMES}
    keys_path.unlink(missing_ok=True)  # the tables mean nothing until their keys are back
    for name, frame in observed.items():
        tables.write(name, frame)
    write_text(keys_path, json.dumps(keys))
    return observed


def confirmed(facts: pl.DataFrame, addresses: pl.DataFrame) -> Frames:
    """Drops the addresses that gave no town, unless the geocoder found their street in the firm's commune."""
    found = addresses.filter(pl.col("precision").is_in(["housenumber", "street"]))
    unconfirmed = facts.filter(extractor=CANDIDATE).join(found, on=["siren", "value"], how="anti")
    return {
        "facts": facts.join(unconfirmed, on=["siren", "kind", "value"], how="anti", maintain_order="left"),
        "addresses": addresses.join(unconfirmed, on=["siren", "value"], how="anti", maintain_order="left"),
    }


def _inputs(frames: Frames) -> pl.DataFrame:
    on_trust = pl.col("trusted") & pl.col("url").str.starts_with("http")  # stands even when it cannot be read
    return firm_records(frames, frames["sites"].filter((pl.col("status") == "found") | on_trust).drop("rejected"))


def _key(row: Row, readings: Readings) -> str:
    return hashlib.sha256(
        json.dumps([DISCLOSURE_VERSION, row, readings.cache(row["digest"]).key]).encode()
    ).hexdigest()[:20]


def _reusable(tables: Tables, keys_path: Path, keys: dict[str, str]) -> tuple[set[str], dict[str, list[pl.DataFrame]]]:
    try:
        before = json.loads(keys_path.read_text(encoding="utf-8"))
        same = {siren for siren, key in keys.items() if before.get(siren) == key}
        return same, {name: [tables.read(name, pl.Series(list(same), dtype=pl.String))] for name in NAMES}
    except (FileNotFoundError, ValueError, pl.exceptions.PolarsError):  # none yet, or damaged: all is redone
        return set(), {name: [empty(name)] for name in NAMES}


def _run(
    batches: list[list[Row]], readings: Readings, vocabulary: Vocabulary, settings: Settings | None
) -> Iterator[tuple[list[Row], Frames]]:
    if settings is None or len(batches) == 1:
        yield from ((batch, _tables(readings, batch, vocabulary)) for batch in batches)
        return
    for batch, found in run_tasks(partial(_tables, readings), batches, settings):
        yield batch, found or _tables(readings, batch, vocabulary)  # its worker died


def _tables(readings: Readings, batch: list[Row], vocabulary: Vocabulary | None = None) -> Frames:
    return site_tables((_site(record, readings) for record in batch), vocabulary or stored_vocabulary(readings))


def _site(record: Row, readings: Readings) -> tuple[Row, SiteReading, str]:
    stored = readings.get(record["site"]) if record["digest"] else None
    return (record, stored.reading, stored.fetched) if stored else (record, SiteReading(), timestamp())
