"""Writes a snapshot's Oxigraph stores, whole or by patching a copy of the previous one."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat, Store, parse

from kg.graph.columns import joined
from kg.graph.render import FIRMS_PER_BATCH, Renderer, batches, difference
from kg.progress import progress
from kg.sparql.statistics import write_statistics

MAX_LOADERS = 4  # each holds a batch in memory


def document(lines: pl.Series) -> bytes:
    output = io.BytesIO()
    lines.to_frame().write_csv(output, include_header=False, quote_style="never")
    return output.getvalue()


def write_store(path: Path, renderer: Renderer, jobs: int) -> int:
    """Also writes its statistics beside it, and returns the number of triples."""
    store, sirens = Store(path), renderer.sirens()
    loaders = min(jobs, MAX_LOADERS)
    size = min(FIRMS_PER_BATCH, len(sirens) // loaders + 1)

    def load(batch: pl.Series | None) -> int:
        lines = renderer.shared() if batch is None else renderer.firms(batch)
        triples, content = lines.hash().n_unique(), document(lines)
        del lines
        store.bulk_load(content, RdfFormat.N_TRIPLES, lenient=True)
        advance(0 if batch is None else len(batch))
        return triples

    # Polars and Oxigraph both release the interpreter's lock, so threads use every core.
    with progress("Loading firms into the store", len(sirens)) as advance, ThreadPoolExecutor(loaders) as threads:
        triples = sum(threads.map(load, [*batches(sirens, size), None]))
        # Each batch leaves its own files, and every look-up would visit them all.
        merging = threads.submit(store.optimize)
        write_statistics(store, path.parent)
        merging.result()
    store.flush()
    return triples


def patch_store(path: Path, source: Path, removed: pl.Series, added: pl.Series) -> None:
    # A backup hard-links the immutable files where the file system can, and copies them elsewhere.
    Store.read_only(str(source)).backup(path)
    store = Store(path)
    for quad in parse(document(removed), RdfFormat.N_TRIPLES, lenient=True):
        store.remove(quad)
    for lines in batches(added, 200_000):
        store.extend(parse(document(lines), RdfFormat.N_TRIPLES, lenient=True))
    store.flush()


def change_between(before: Renderer, after: Renderer, sirens: pl.Series) -> tuple[pl.Series, pl.Series]:
    """What turns one graph into the other, given the firms that differ."""
    return difference(joined([before.shared(), before.firms(sirens)]), joined([after.shared(), after.firms(sirens)]))
