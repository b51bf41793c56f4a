"""Streams registry files into clean rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from kg.core.progress import progress
from kg.core.tabular import CUT, FAULT, ROW, find_columns, stream_table
from kg.core.tabular.cells import trimmed
from kg.sources.registry import layout_2018
from kg.sources.registry.cleaning import clean
from kg.sources.registry.columns import HEADERS, NAME_FIELDS, PLACE_FIELDS, SIGN_FIELDS, headers_with, mapped_fields
from kg.sources.registry.summary import FileSummary
from ontologies.errors import InputError

CLEANED_AT_ONCE = 100_000
HEADERS_OF_2018 = HEADERS | {field: [*names, *HEADERS.get(field, [])] for field, names in layout_2018.HEADERS.items()}


@dataclass(frozen=True)
class RegistryFile:
    path: Path
    headers: dict[str, Sequence[str]]
    fields: frozenset[str]
    of_2018: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def only_points(self) -> bool:
        """INSEE's geolocation file."""
        return "point_quality" in self.fields and not self.fields & {"status", "name", "street"}

    def batches(self, task: str, fields: frozenset[str] | None = None) -> Iterator[pl.DataFrame]:
        with progress(f"{task} {self.path.name}") as advance:
            for batch in stream_table(self.path, self.headers, only=None if self.of_2018 else fields):
                yield layout_2018.in_todays_fields(batch) if self.of_2018 else batch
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
        of_2018 = bool(find_columns(path, layout_2018.SIGNATURE))
        own = {field: header for field, header in mapped.items() if header in present[path]}
        headers = headers_with(own, HEADERS_OF_2018 if of_2018 else HEADERS)
        fields = find_columns(path, headers)
        if not fields & {"siren", "siret"}:
            raise InputError(f"{path} has no column named siren or siret. Name it with --column siret=HEADER.")
        derived = {field for field, source in layout_2018.DERIVED.items() if source in fields}
        files.append(RegistryFile(path, headers, fields | derived, of_2018))
    return [replace(file, warnings=tuple(missing_columns(file, files))) for file in files]


def missing_columns(file: RegistryFile, files: Sequence[RegistryFile]) -> Iterator[str]:
    """SIRENE keeps names in one file and places in another: a file is not blamed for what such a partner brings."""
    if file.only_points:
        return
    named, placed = file.fields & (NAME_FIELDS | SIGN_FIELDS), file.fields & PLACE_FIELDS
    halves = [(bool(other.fields & NAME_FIELDS), bool(other.fields & PLACE_FIELDS)) for other in files]
    if not named and not (placed and (True, False) in halves):
        yield "has no column recognised as the firm's name. If it holds one, name it with --column name=HEADER."
    if not placed and not (named and (False, True) in halves):
        yield (
            "has no column recognised as a place. If it holds one, name it with --column town=HEADER, "
            "or postcode, commune_code or address."
        )


def read_rows(file: RegistryFile, summary: FileSummary, sift: Sift | None) -> Iterator[pl.DataFrame]:
    """Clean rows. Those to which `sift` gives a fate are counted and let go."""
    held: list[pl.DataFrame] = []
    summary.warnings += file.warnings
    for cells in file.batches("Reading"):
        summary.read += cells.height
        if (cells[FAULT] == CUT).any():
            summary.cut = True
            summary.warnings.append("ends in the middle of a row, so it was probably cut short. Get it again.")
        if file.of_2018:
            summary.duplicate += int(cells["superseded"].sum())
            cells = cells.filter(superseded=False).drop("superseded")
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
