"""Answers already found, by address. They say nothing of whose address it is."""

import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.files import replacing
from kg.geocode.local import ANSWER
from kg.graph.tables import POSITION, TEXT

VERSION = 2  # of the matching rules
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
