"""Writes a snapshot's Oxigraph stores, whole or by patching a copy of the previous one."""

import io
import math
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

import polars as pl
from pyoxigraph import RdfFormat, Store, parse

from kg.core.progress import progress
from kg.graph.snapshots import PERSONAL_STORE, Snapshot
from kg.graph.statistics import STATISTICS_FILE, write_statistics
from kg.graph.triples.columns import joined
from kg.graph.triples.render import FIRMS_PER_BATCH, TripleRenderer, batches, difference, renderer_of

MAX_LOADERS = 4  # each holds a batch in memory
TRIPLES_PER_TRANSACTION = 200_000


def write_lines(lines: pl.Series, output: Path | IO[bytes]) -> None:
    lines.to_frame().write_csv(output, include_header=False, quote_style="never")


def document(lines: pl.Series) -> bytes:
    write_lines(lines, output := io.BytesIO())
    return output.getvalue()


def write_stores(
    snapshot: Snapshot, renderer: TripleRenderer, source: Snapshot | None, changed: pl.Series, jobs: int
) -> int:
    """Writes the public store, its statistics and, if it would differ, the personal one. Returns the public size.

    With a `source`, its store is copied and only the `changed` SIRENs are redone.
    """
    public = snapshot.store_path()
    if source is None:
        triples = _load(public, renderer, jobs)
    else:
        before, after = (joined([each.shared(), each.firms(changed)]) for each in (renderer_of(source), renderer))
        removed, added = difference(before, after)
        _patch(public, source.store_path(), removed, added)
        triples = source.manifest["counts"]["triples"] - len(removed) + len(added)
        shutil.copy(source.folder / STATISTICS_FILE, snapshot.folder)  # estimates, which a small patch leaves true
    removed, added = renderer.personal_change()
    if len(added):
        _patch(snapshot.folder / PERSONAL_STORE, public, removed, added)
    return triples


def _load(path: Path, renderer: TripleRenderer, jobs: int) -> int:
    """Returns the number of triples."""
    store, sirens = Store(path), renderer.sirens()
    loaders = min(jobs, MAX_LOADERS)
    rounds = math.ceil((len(sirens) + 1) / (FIRMS_PER_BATCH * loaders))
    size = len(sirens) // (rounds * loaders) + 1  # equal shares, so that no core waits for the last batch

    def load(batch: pl.Series | None) -> int:
        lines = renderer.shared() if batch is None else renderer.firms(batch)
        triples, scratch = lines.hash().n_unique(), path.with_name(f"{threading.get_ident()}.nt")
        write_lines(lines, scratch)  # a file takes less memory than bytes, and less time to fill
        del lines
        store.bulk_load(path=scratch, format=RdfFormat.N_TRIPLES, lenient=True)
        scratch.unlink()
        advance(0 if batch is None else len(batch))
        return triples

    # Polars and Oxigraph both release the interpreter's lock, so threads use every core.
    with progress("Loading firms into the store", len(sirens)) as advance, ThreadPoolExecutor(loaders) as threads:
        triples = sum(threads.map(load, [None, *batches(sirens, size)]))
        # Each batch leaves its own files, and every look-up would visit them all.
        merging = threads.submit(store.optimize)
        write_statistics(store, path.parent)
        merging.result()
    store.flush()
    return triples


def _patch(path: Path, source: Path, removed: pl.Series, added: pl.Series) -> None:
    # A backup hard-links the immutable files where the file system can, and copies them elsewhere.
    Store.read_only(str(source)).backup(path)
    store = Store(path)
    for quad in parse(document(removed), RdfFormat.N_TRIPLES, lenient=True):
        store.remove(quad)
    for lines in batches(added, TRIPLES_PER_TRANSACTION):
        store.extend(parse(document(lines), RdfFormat.N_TRIPLES, lenient=True))
    store.flush()
