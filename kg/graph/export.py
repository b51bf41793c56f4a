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
from kg.graph.queries import Values, app_query
from kg.graph.snapshots import Snapshot
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES

FIRMS_PER_SHARD = 100_000
FIRMS_PER_QUERY = 1_000  # which bounds its memory
TRIPLES_PER_PIECE = 50_000
SHARDS_AT_ONCE = 4  # Oxigraph and gzip release the interpreter's lock
GZIP_LEVEL = 4
EXTENSIONS = {"nquads": "nq", "ntriples": "nt", "turtle": "ttl", "parquet": "parquet"}
# Page texts are their authors' property: the graph quotes them, and no dump reproduces them.
EXPORTED_TABLES = ("firms", "establishments", "managers", "facts", "addresses", "sites")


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
    firms = sorted(row["firm"].value for row in _query(store, "all-firms"))

    def firm_pieces(shard: list[str]) -> Iterator[bytes]:
        for batch in _batches(shard, FIRMS_PER_QUERY):
            yield _sorted_lines(_query(store, "export-firms", firms=map(NamedNode, batch)))
            advance(len(batch))

    def shared_pieces() -> Iterator[bytes]:
        yield _sorted_lines(_query(store, "export-shared", owned=owned_pattern(snapshot.base_uri)))

    shards = {folder / f"shared.{suffix}": shared_pieces()}
    for number, shard in enumerate(_batches(firms, firms_per_shard), 1):
        shards[folder / f"firms-{number:05}.{suffix}"] = firm_pieces(shard)
    with progress("Exporting firms", len(firms)) as advance, ThreadPoolExecutor(SHARDS_AT_ONCE) as threads:
        written = list(threads.map(lambda path: _write_shard(path, shards[path], format), shards))
    for stale in set(folder.glob(f"firms-[0-9][0-9][0-9][0-9][0-9].{suffix}")) - set(written):
        stale.unlink()  # a shard of an earlier, larger dump would bring removed firms back
    return written


def _open(snapshot: Snapshot, personal: bool) -> Store:
    snapshot.check_intact()
    return Store.read_only(str(snapshot.store_path(personal)))


def _batches(firms: list[str], size: int) -> Iterator[list[str]]:
    return (firms[start : start + size] for start in range(0, len(firms), size))


def _query(store: Store, name: str, **values: Values) -> Any:
    return store.query(app_query(name, **values), prefixes=PREFIXES)


def _sorted_lines(triples: Any) -> bytes:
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
    from kg.graph.tables import disclosed  # an export of RDF need not load Polars

    path = folder / f"{name}.parquet"
    with replacing(path) as scratch:
        disclosed(name, snapshot.table(name), personal).sink_parquet(scratch)
    return path
