"""The facts of every firm that has a site. Only firms whose inputs changed are worked out again."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from extractors.model import SiteReading
from kg.core.cache import Cache, cache_key, rules
from kg.core.clock import timestamp
from kg.core.progress import progress
from kg.graph.tables import Frames
from kg.pipeline.context import RunContext, TableSet
from kg.pipeline.firm_facts import Row, firm_records, site_tables
from kg.pipeline.readings import Readings, stored_vocabulary
from kg.pipeline.stages.decide import DecidedSites
from kg.pipeline.workers import run_tasks
from ontologies.vocabulary import Vocabulary

NAMES = ("facts", "addresses", "texts")
KEYS = {"siren": pl.String, "key": pl.String}
FIRMS_PER_BATCH = 500


def attach_facts(run: RunContext, tables: TableSet, decided: DecidedSites) -> TableSet:
    """The tables, with the decided sites and the facts, addresses and texts that those give."""
    tables = replace(tables, sites=decided.main)
    tables += _dated(observe(run, tables, run.workspace.observed), decided.main, decided.earlier_links)
    for verdicts in decided.seconds:
        with TemporaryDirectory() as folder:
            found = observe(run, replace(tables, sites=verdicts), Path(folder))
        tables += _dated(found, verdicts, decided.earlier_links)
    return tables


def observation_rules() -> str:
    """A hash of all the code and data that lead from a site's pages to its firm's rows."""
    return rules(Readings.__module__, site_tables.__module__)


def observe(run: RunContext, tables: TableSet, folder: Path) -> TableSet:
    """What the sites of `tables` give, cached in `folder`."""
    readings, code = run.sites.job.readings, observation_rules()
    on_trust = pl.col("trusted") & pl.col("url").str.starts_with("http")  # stands even when it cannot be read
    sites = tables.sites.filter((pl.col("status") == "found") | on_trust).drop("rejected")
    records = firm_records(tables.by_name(), sites).to_dicts()
    keys = {record["siren"]: cache_key(code, readings.vocabulary, record) for record in records}
    known, observed = _cached(folder, keys)
    due = [record for record in records if record["siren"] not in known]
    batches = [due[start : start + FIRMS_PER_BATCH] for start in range(0, len(due), FIRMS_PER_BATCH)]
    with progress("Attaching facts to firms", len(due)) as advance:
        for batch, found in _run(run, batches):
            observed += TableSet(**found)
            advance(len(batch))
    cache = Cache(cache_key(keys))
    Cache().write_table(folder / "keys.parquet", pl.DataFrame(list(keys.items()), KEYS, orient="row"))
    for name in NAMES:
        cache.write_table(folder / f"{name}.parquet", getattr(observed, name))
    return observed


def _cached(folder: Path, keys: dict[str, str]) -> tuple[set[str], TableSet]:
    """The firms whose key is as it was, and their rows. The tables count only if they were written with those keys."""
    if (listed := Cache().read_table(folder / "keys.parquet")) is None:
        return set(), TableSet()
    before = dict(listed.iter_rows())
    cache, same = Cache(cache_key(before)), {siren for siren, key in keys.items() if before.get(siren) == key}
    frames = {}
    for name in NAMES:
        if (rows := cache.read_table(folder / f"{name}.parquet", pl.col("siren").is_in(list(same)))) is None:
            return set(), TableSet()
        frames[name] = rows
    return same, TableSet(**frames)


def _run(run: RunContext, batches: list[list[Row]]) -> Iterator[tuple[list[Row], Frames]]:
    """Several batches are shared out among workers. One alone, or one whose worker died, is done here."""
    work = partial(_tables, run.sites.job.readings)
    done = run_tasks(work, batches, run.settings) if len(batches) > 1 else [(batch, None) for batch in batches]
    for batch, found in done:
        yield batch, found or work(batch, run.vocabulary)


def _tables(readings: Readings, batch: list[Row], vocabulary: Vocabulary | None = None) -> Frames:
    def sites() -> Iterator[tuple[Row, SiteReading, str]]:
        for record in batch:
            stored = readings.get(record["site"]) if record["digest"] else None
            yield (record, stored.reading, stored.fetched) if stored else (record, SiteReading(), timestamp())

    return site_tables(sites(), vocabulary or stored_vocabulary(readings))


def _dated(observed: TableSet, verdicts: pl.DataFrame, links: pl.DataFrame) -> TableSet:
    """A site that could not be read has no page to date its fact, which keeps the date that it has in `links`."""
    unread = links.join(verdicts.filter(pl.col("digest").is_null()), on="siren", how="semi")
    key = ["siren", "kind", "value"]
    return replace(observed, facts=observed.facts.update(unread.select(*key, "date"), on=key))
