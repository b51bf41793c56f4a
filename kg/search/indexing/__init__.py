"""Writes a snapshot's search index from its public rows and its pages' text."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from tantivy import Query

from kg.core.cache import Cache, file_digest, per_user
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Tables
from kg.search.index import COLUMNS, DOCUMENTS, SCHEMA, THESAURUS, open_tantivy
from kg.search.indexing.documents import documents
from kg.search.indexing.tabulation import tabulate
from kg.search.thesaurus import Thesaurus
from ontologies.errors import EnseigneError

_HEAP = 200_000_000  # bytes
_THREADS = 2
_BATCH = 30_000  # firms, each page counting as `_PAGE` of them
_PAGE = 3


def write_index(snapshot: Snapshot, source: Snapshot | None, changed: pl.Series, cache_dir: Path | None = None) -> None:
    """With a `source` of the same vocabulary, its index is carried over and only the `changed` SIRENs are redone."""
    folder, vocabulary = snapshot.index_path, snapshot.vocabulary()
    folder.mkdir()
    if source:
        shutil.copytree(source.index_path / DOCUMENTS, folder / DOCUMENTS, copy_function=_share)
        shutil.copyfile(source.index_path / THESAURUS, folder / THESAURUS)
        _write_documents(snapshot, changed)
    else:
        (folder / DOCUMENTS).mkdir()
        _write_thesaurus(snapshot, folder / THESAURUS, cache_dir)
        _write_documents(snapshot, None)
    tabulate(snapshot.tables, vocabulary).save(folder / COLUMNS)


def _write_thesaurus(snapshot: Snapshot, path: Path, cache_dir: Path | None) -> None:
    """It depends on the vocabulary alone, so a user's workspaces share it."""

    def make() -> bytes:
        Thesaurus.of(snapshot.vocabulary()).save(path)
        return path.read_bytes()

    entry = Cache.of(Thesaurus.__module__, file_digest(snapshot.vocabulary_path))
    path.write_bytes(per_user(cache_dir, "thesauri", entry, make) if cache_dir else make())


def _write_documents(snapshot: Snapshot, changed: pl.Series | None) -> None:
    try:
        writer = open_tantivy(snapshot.index_path / DOCUMENTS, create=changed is None).writer(_HEAP, _THREADS)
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
