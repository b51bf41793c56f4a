"""Dumps of a snapshot: its store as RDF for other stores, its tables for analysts."""

import gzip
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, RdfFormat, Store, parse, serialize

from kg.core.files import replacing
from kg.core.progress import progress
from kg.graph.iris import owned_pattern
from kg.graph.queries import all_firms, app_query, in_batches, select_in
from kg.graph.snapshots import Snapshot
from kg.graph.tables import SCHEMAS, disclosed
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES

FIRMS_PER_SHARD = 100_000
TRIPLES_PER_PIECE = 50_000
SHARDS_AT_ONCE = 4  # Oxigraph and gzip release the interpreter's lock
GZIP_LEVEL = 4
EXTENSIONS = {"nquads": "nq", "ntriples": "nt", "turtle": "ttl", "parquet": "parquet"}
# Page texts are their authors' property: the graph quotes them, and no dump reproduces them.
EXPORTED_TABLES = [name for name in SCHEMAS if name != "texts"]


def dump(snapshot: Snapshot, personal: bool = False) -> Iterator[bytes]:
    """The whole store in pieces, as N-Triples. All of it is in the default graph, so this is N-Quads too."""
    quads = iter(_open(snapshot, personal))
    while piece := serialize(islice(quads, TRIPLES_PER_PIECE), format=RdfFormat.N_QUADS):
        yield piece


def export(
    snapshot: Snapshot,
    folder: Path,
    format: str = "nquads",
    personal: bool = False,
    firms_per_shard: int = FIRMS_PER_SHARD,
) -> list[Path]:
    """The files written: one a table, or a shard of what firms share and shards that each hold whole firms."""
    if format not in EXTENSIONS:
        raise InputError(f"Unknown format {format!r}: choose among {', '.join(EXTENSIONS)}.")
    if format == "parquet":
        return [_export_table(snapshot, name, folder, personal) for name in EXPORTED_TABLES]
    store, suffix = _open(snapshot, personal), f"{EXTENSIONS[format]}.gz"
    firms = all_firms(select_in(store))

    def firm_pieces(shard: list[str]) -> Iterator[bytes]:
        for batch in in_batches(shard):
            yield _sorted_triples(store, app_query("firms", firms=map(NamedNode, batch)))
            advance(len(batch))

    shards = {folder / f"shared.{suffix}": _shared_pieces(store, snapshot.base_uri)}
    for number, shard in enumerate(in_batches(firms, firms_per_shard), 1):
        shards[folder / f"firms-{number:05}.{suffix}"] = firm_pieces(shard)
    with progress("Exporting firms", len(firms)) as advance, ThreadPoolExecutor(SHARDS_AT_ONCE) as threads:
        written = list(threads.map(lambda path: _write_shard(path, shards[path], format), shards))
    for stale in set(folder.glob(f"firms-[0-9][0-9][0-9][0-9][0-9].{suffix}")) - set(written):
        stale.unlink()  # a shard of an earlier, larger dump would bring removed firms back
    return written


def _open(snapshot: Snapshot, personal: bool) -> Store:
    snapshot.check_intact()
    return Store.read_only(str(snapshot.store_path(personal)))


def _shared_pieces(store: Store, base: str) -> Iterator[bytes]:
    subjects = {row["subject"] for row in select_in(store)("shared-subjects", owned=owned_pattern(base))}
    for batch in in_batches(sorted(subjects)):
        yield _sorted_triples(store, app_query("subjects", subjects=map(NamedNode, batch)))


def _sorted_triples(store: Store, select: str) -> bytes:
    """The rows of a query for ?subject ?property ?value, as N-Triples."""
    triples: Any = store.query(f"CONSTRUCT {{ ?subject ?property ?value }} WHERE {{\n{select}}}", prefixes=PREFIXES)
    return b"".join(sorted(triples.serialize(format=RdfFormat.N_TRIPLES).splitlines(keepends=True)))


def _write_shard(path: Path, pieces: Iterable[bytes], format: str) -> Path:
    with replacing(path) as scratch, gzip.open(scratch, "wb", compresslevel=GZIP_LEVEL) as output:
        for piece in pieces:
            output.write(_as_turtle(piece) if format == "turtle" else piece)
    return path


def _as_turtle(ntriples: bytes) -> bytes:
    triples = parse(ntriples, RdfFormat.N_TRIPLES, lenient=True)
    return serialize(triples, format=RdfFormat.TURTLE, prefixes=PREFIXES) or b""


def _export_table(snapshot: Snapshot, name: str, folder: Path, personal: bool) -> Path:
    path = folder / f"{name}.parquet"
    with replacing(path) as scratch:
        disclosed(name, snapshot.table(name), personal).sink_parquet(scratch)
    return path
