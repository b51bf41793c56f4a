"""Writes a snapshot's Oxigraph stores, whole or by patching a copy of the previous one."""

from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat, Store, parse

from kg.graph.columns import joined
from kg.graph.render import Renderer, batches, difference
from kg.progress import progress


def document(lines: pl.Series) -> str:
    return str(lines.str.join("\n").item()) + "\n"


def write_store(path: Path, renderer: Renderer) -> int:
    """Returns the number of triples."""
    store = Store(path)
    sirens = renderer.sirens()
    triples = _load(store, renderer.shared())
    with progress("Loading firms into the store", len(sirens)) as advance:
        for batch in batches(sirens):
            triples += _load(store, renderer.firms(batch))
            advance(len(batch))
    store.optimize()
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


def _load(store: Store, lines: pl.Series) -> int:
    store.bulk_load(document(lines), RdfFormat.N_TRIPLES, lenient=True)
    return lines.n_unique()
