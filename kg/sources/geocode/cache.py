"""Points already found, by address. They do not say whose address it is."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import polars as pl

from kg.core.cache import Cache, cache_key, table_stamp, trim_table
from kg.core.clock import instant
from kg.graph.tables import POSITION, TEXT
from kg.sources.geocode import local, service

SERVICE_ANSWER_AGE = timedelta(days=365)  # streets are renamed and numbered, so an answer is asked for again
KEY_START = ("number", "street", "postcode", "town")
ANSWERS = pl.Schema({"address": TEXT, **POSITION, "commune": TEXT})


class PointCache:
    """One source's answers: the service's, unless made `of_files`. A kill loses one batch at most."""

    def __init__(self, folder: Path, source: object, cache: Cache | None = None) -> None:
        self.folder = folder / cache_key(source)
        self.cache = cache or Cache.of(service.__name__, since=instant(datetime.now(UTC) - SERVICE_ANSWER_AGE))

    @classmethod
    def of_files(cls, folder: Path, paths: Sequence[Path]) -> Self:
        versions = sorted((str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths)
        return cls(folder, versions, Cache.of(local.__name__))

    def missing(self, queries: pl.DataFrame) -> pl.DataFrame:
        """The queries that have no fresh answer."""
        return queries.join(self._read(self.cache), on="address", how="anti", maintain_order="left")

    def answers(self, queries: pl.DataFrame) -> pl.DataFrame:
        """The latest answer to each. A stale one stands until its source gives another."""
        latest = self._read(Cache()).unique("address", keep="last")
        return queries.select("query", "address").join(latest, on="address").select(local.ANSWER)

    def add(self, queries: pl.DataFrame, answers: pl.DataFrame) -> None:
        rows = answers.join(queries.select("query", "address"), on="query").select(ANSWERS.names())
        self.cache.write_table(self.folder / f"{uuid.uuid4().hex}.parquet", rows)

    def _read(self, cache: Cache) -> pl.DataFrame:
        """Stale batches first, then the oldest."""

        def rank(path: Path) -> tuple[bool, str]:
            stamp = table_stamp(path)
            return self.cache.is_fresh(stamp), stamp.partition(" ")[2]

        batches = map(cache.read_table, sorted(self.folder.glob("[!.]*.parquet"), key=rank))
        return pl.concat([ANSWERS.to_frame(), *(batch for batch in batches if batch is not None)])


def keep_only(folder: Path, tables: Sequence[pl.DataFrame]) -> None:
    """Deletes every source's answers but those for these tables' addresses."""
    key = pl.concat_str(pl.col(KEY_START).fill_null(""), separator="|")
    wanted = pl.concat([pl.Series(dtype=pl.String), *(table.select(key).to_series() for table in tables)]).implode()
    is_wanted = pl.col("address").str.split("|").list.head(len(KEY_START)).list.join("|").is_in(wanted)
    for path in folder.glob("*/*"):
        trim_table(path, is_wanted)
