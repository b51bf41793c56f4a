"""Dumps of a snapshot: sharded RDF for other stores, tables for analysts."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyoxigraph import RdfFormat, parse, serialize

from kg.core.files import replacing
from kg.core.progress import progress
from kg.graph.snapshots import Snapshot
from kg.graph.store import document
from kg.graph.tables import SCHEMAS, disclosed
from kg.graph.triples.render import TripleRenderer, batches
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES

FIRMS_PER_SHARD = 100_000
EXTENSIONS = {"nquads": "nq", "ntriples": "nt", "turtle": "ttl", "parquet": "parquet"}
# Page texts are their authors' property: the graph quotes them, and no dump reproduces them.
EXPORTED_TABLES = [name for name in SCHEMAS if name != "texts"]


def renderer_of(snapshot: Snapshot) -> TripleRenderer:
    return TripleRenderer(snapshot.tables, snapshot.vocabulary(), snapshot.base_uri)


def dump(snapshot: Snapshot, personal: bool = False) -> Iterator[bytes]:
    """The whole graph in pieces, as N-Triples. All of it is in the default graph, so this is N-Quads too."""
    for lines in renderer_of(snapshot).everything(personal):
        yield document(lines.unique(maintain_order=True))


def export(
    snapshot: Snapshot,
    folder: Path,
    format: str = "nquads",
    personal: bool = False,
    firms_per_shard: int = FIRMS_PER_SHARD,
) -> list[Path]:
    if format not in EXTENSIONS:
        raise InputError(f"Unknown format {format!r}: choose among {', '.join(EXTENSIONS)}.")
    if format == "parquet":
        return [_export_table(snapshot, name, folder, personal) for name in EXPORTED_TABLES]
    renderer = renderer_of(snapshot)
    suffix = f"{EXTENSIONS[format]}.gz"
    written = [
        _write_shard(folder / f"shared.{suffix}", [document(renderer.shared().unique(maintain_order=True))], format)
    ]
    with progress("Exporting firms", snapshot.manifest["counts"]["firms"]) as advance:
        for number, shard in enumerate(batches(renderer.sirens(), firms_per_shard), 1):
            pieces = (document(renderer.firms(part, personal).unique().sort()) for part in batches(shard))
            written.append(_write_shard(folder / f"firms-{number:05}.{suffix}", pieces, format))
            advance(len(shard))
    for stale in set(folder.glob(f"firms-[0-9][0-9][0-9][0-9][0-9].{suffix}")) - set(written):
        stale.unlink()  # a shard of an earlier, larger dump would bring removed firms back
    return written


def _write_shard(path: Path, pieces: Iterable[bytes], format: str) -> Path:
    with replacing(path) as scratch, gzip.open(scratch, "wb", compresslevel=4) as output:
        for piece in pieces:
            if format == "turtle":
                output.write(
                    serialize(parse(piece, RdfFormat.N_TRIPLES), format=RdfFormat.TURTLE, prefixes=PREFIXES) or b""
                )
            else:
                output.write(piece)
    return path


def _export_table(snapshot: Snapshot, name: str, folder: Path, personal: bool) -> Path:
    path = folder / f"{name}.parquet"
    with replacing(path) as scratch:
        rows = snapshot.table(name)
        disclosed(name, rows, personal).sink_parquet(scratch)
    return path
