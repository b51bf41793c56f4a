"""Answers already found, by address. They do not say whose address it is."""

import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.core.files import replacing
from kg.graph.tables import POSITION, TEXT
from kg.sources.geocode.local import ANSWER

VERSION = 2  # of the matching rules
KEY_START = ("number", "street", "postcode", "town")
ANSWERS = pl.Schema({"address": TEXT, **POSITION, "commune": TEXT})


class AnswerCache:
    """One source's answers. Each batch has its own file, so a kill loses one batch at most."""

    def __init__(self, folder: Path, source: str) -> None:
        self.folder = folder / hashlib.sha256(f"{VERSION} {source}".encode()).hexdigest()[:16]

    @classmethod
    def of_files(cls, folder: Path, paths: Sequence[Path]) -> "AnswerCache":
        versions = sorted((str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths)
        return cls(folder, repr(versions))

    def answers(self, queries: pl.DataFrame) -> pl.DataFrame:
        batches = [ANSWERS.to_frame()]
        for path in self.folder.glob("[!.]*.parquet"):
            try:
                batches.append(pl.read_parquet(path, glob=False))
            except pl.exceptions.PolarsError:
                path.unlink()  # damaged: its addresses are simply asked again
        return (
            queries.select("query", "address").join(pl.concat(batches).unique("address"), on="address").select(ANSWER)
        )

    def missing(self, queries: pl.DataFrame) -> pl.DataFrame:
        return queries.join(self.answers(queries), on="query", how="anti")

    def add(self, queries: pl.DataFrame, answers: pl.DataFrame) -> None:
        with replacing(self.folder / f"{uuid.uuid4().hex}.parquet") as scratch:
            answers.join(queries.select("query", "address"), on="query").select(ANSWERS.names()).write_parquet(scratch)


def keep_only(folder: Path, tables: Sequence[pl.DataFrame]) -> None:
    """Deletes every source's answers but those for these tables' addresses."""
    key = pl.concat_str(pl.col(KEY_START).fill_null(""), separator="|")
    wanted = pl.concat([pl.Series(dtype=pl.String), *(table.select(key).to_series() for table in tables)]).implode()
    is_wanted = pl.col("address").str.split("|").list.head(len(KEY_START)).list.join("|").is_in(wanted)
    for path in folder.glob("*/*"):
        try:
            answers = pl.read_parquet(path, glob=False)
            kept = answers.filter(is_wanted)
        except pl.exceptions.PolarsError:
            kept = answers = ANSWERS.to_frame()
        if kept.is_empty():
            path.unlink()
        elif len(kept) < len(answers):
            with replacing(path) as scratch:
                kept.write_parquet(scratch)
