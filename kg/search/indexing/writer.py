"""Writes a snapshot's search index from its tables."""

import os
import shutil
from collections.abc import Iterator

import polars as pl
from tantivy import Query

from kg.graph.snapshots import Snapshot
from kg.graph.tables import Tables
from kg.search.index import COLUMNS, FIRMS, SCHEMA, THESAURUS, open_tantivy
from kg.search.indexing.documents import documents
from kg.search.indexing.tabulation import tabulate
from kg.search.thesaurus import Thesaurus
from ontologies.errors import EnseigneError

_HEAP = 200_000_000
_BATCH = 30_000  # firms, each page counting as `_PAGE` of them
_PAGE = 3


def write_index(snapshot: Snapshot, source: Snapshot | None, changed: pl.Series) -> None:
    """With a `source` of the same vocabulary, its index is carried over and only the `changed` SIRENs are redone."""
    folder, vocabulary = snapshot.index_path, snapshot.vocabulary()
    folder.mkdir()
    if source and source.index_path.is_dir():
        shutil.copytree(source.index_path / FIRMS, folder / FIRMS, copy_function=_share)
        shutil.copyfile(source.index_path / THESAURUS, folder / THESAURUS)
        _write_documents(snapshot, changed)
    else:
        (folder / FIRMS).mkdir()
        Thesaurus.of(vocabulary).save(folder / THESAURUS)
        _write_documents(snapshot, None)
    tabulate(snapshot.tables, vocabulary).save(folder / COLUMNS)


def _write_documents(snapshot: Snapshot, changed: pl.Series | None) -> None:
    try:
        writer = open_tantivy(snapshot.index_path / FIRMS, create=changed is None).writer(_HEAP, num_threads=2)
        if changed is not None:
            writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "siren", changed.cast(pl.Int64).to_list()))
        for sirens in _batches(snapshot.tables, changed):
            for document in documents(snapshot.tables, snapshot.vocabulary(), sirens):
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
    except ValueError as error:  # tantivy's only exception, a full disk included
        raise EnseigneError(f"The search index could not be written in {snapshot.index_path}: {error}") from error


def _batches(tables: Tables, only: pl.Series | None) -> Iterator[pl.Series]:
    firms = tables.scan("firms").select("siren")
    if only is not None:
        firms = firms.filter(pl.col("siren").is_in(only.implode()))
    pages = tables.scan("texts").group_by("siren").len()
    weight = 1 + _PAGE * pl.col("len").fill_null(0)
    rows = firms.join(pages, on="siren", how="left", maintain_order="left")
    for batch in rows.with_columns(batch=weight.cum_sum() // _BATCH).collect().partition_by("batch"):
        yield batch["siren"]


def _share(source: str, target: str) -> None:
    """A segment is never rewritten, so two snapshots can hold the same file."""
    if not source.endswith((".json", ".lock")):
        try:
            return os.link(source, target)
        except OSError:
            pass  # this file system has no hard links
    shutil.copyfile(source, target)
