"""Streams registry files into clean rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg.progress import progress
from kg.registry.cleaning import clean
from kg.registry.columns import HEADERS, headers_with, mapped_fields
from kg.registry.summary import FileSummary
from kg.tabular import ROW, find_columns, stream_table
from kg.tabular.cells import trimmed
from ontologies.errors import InputError

CLEANED_AT_ONCE = 100_000


@dataclass(frozen=True)
class RegistryFile:
    path: Path
    headers: dict[str, Sequence[str]]
    fields: frozenset[str]

    @property
    def only_points(self) -> bool:
        """INSEE's geolocation file."""
        return "point_quality" in self.fields and not self.fields & {"status", "name", "street"}

    def batches(self, task: str, fields: frozenset[str] | None = None) -> Iterator[pl.DataFrame]:
        with progress(f"{task} {self.path.name}") as advance:
            for batch in stream_table(self.path, self.headers, only=fields):
                yield batch
                advance(batch.height)


Sift = Callable[[pl.DataFrame, RegistryFile], pl.Series]


def open_files(paths: Sequence[Path], columns: Mapping[str, str]) -> list[RegistryFile]:
    mapped = mapped_fields(columns)
    # The usual headers help to tell the header from the rows around it.
    sought = {f"usual {field}": names for field, names in HEADERS.items()} | {name: [name] for name in mapped.values()}
    present = {path: find_columns(path, sought) if mapped else frozenset() for path in paths}
    for header in mapped.values():
        if not any(header in headers for headers in present.values()):
            raise InputError(f"No registry file has a column headed {header!r}.")
    files = []
    for path in paths:
        headers = headers_with({field: header for field, header in mapped.items() if header in present[path]})
        fields = find_columns(path, headers)
        if not fields & {"siren", "siret"}:
            raise InputError(f"{path} has no column named siren or siret. Name it with --column siret=HEADER.")
        files.append(RegistryFile(path, headers, fields))
    return files


def read_rows(file: RegistryFile, summary: FileSummary, sift: Sift | None) -> Iterator[pl.DataFrame]:
    """Clean rows. Those to which `sift` gives a fate are counted and let go."""
    held: list[pl.DataFrame] = []
    for cells in file.batches("Reading"):
        summary.read += cells.height
        if sift:
            fates = sift(cells, file)
            summary.count(fates)
            cells = cells.filter(fates.is_null())
        blank = pl.all_horizontal(pl.exclude(ROW).is_null())
        cells = cells.with_columns(trimmed(pl.exclude(ROW)))
        summary.read -= cells.select(blank.sum()).item()
        held.append(cells.filter(~blank))
        if sum(part.height for part in held) >= CLEANED_AT_ONCE:
            yield clean(pl.concat(held, rechunk=True))
            held = []
    if held:
        yield clean(pl.concat(held, rechunk=True))
