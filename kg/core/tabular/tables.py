"""A table's known columns under our names, or its original cells."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from kg.core.progress import log
from kg.core.tabular.cells import trimmed
from kg.core.tabular.formats import open_table
from kg.core.tabular.headers import CUT, FAULT, ROW, Headers, HeaderSpellings, Layout
from ontologies.errors import InputError, Message, either

# Each item is a name, or a tuple of names of which one is enough.
Required = Sequence[str | tuple[str, ...]]

KEPT_AS_TEXT = r"""^="([^"]*)"$|^'([-=+@])"""  # the two ways to stop Excel from computing a CSV cell
FAULT_FOUND = pl.col(FAULT).is_not_null()


@dataclass(frozen=True)
class Sheet:
    header: list[str]  # as written: may hold blanks and repeats
    cells: pl.DataFrame  # untouched, in columns named "0", "1"...; an empty cell is null
    table: pl.DataFrame  # what `read_table` gives, row for row with `cells`
    found: frozenset[str]  # the known columns that the file has
    layout: Layout


def read_table(path: Path | str, known_headers: Headers, required: Required = ()) -> pl.DataFrame:
    """`row`, then every known column: trimmed text, null where empty or absent. Empty rows are left out."""
    return read_sheet(path, known_headers, required).table


def read_sheet(path: Path | str, known_headers: Headers, required: Required = ()) -> Sheet:
    spellings = HeaderSpellings(known_headers)
    with open_table(Path(path), spellings, everything=True) as (layout, batches):
        check_header(path, layout, required or [tuple(spellings.names)])
        warn_of_repeats(path, layout)
        cells = pl.concat([no_rows(layout), *batches])
    positions = [str(position) for position in range(len(layout.header))]
    cells = cells.filter(pl.any_horizontal(FAULT_FOUND, *(trimmed(pl.col(name)).is_not_null() for name in positions)))
    for row, fault in cells.filter(FAULT_FOUND).select(ROW, FAULT).head(1).iter_rows():
        if fault != CUT:
            raise InputError(
                Message(
                    "%(path)s, row %(row)s has more cells than headers. Quote any text that holds the separator.",
                    path=path,
                    row=row,
                )
            )
        log.warning("%s, row %d: %s. Was it cut short?", path, row, fault)
    absent = (pl.lit(None, pl.String).alias(name) for name in spellings.names if name not in layout.positions)
    table = cells.select(ROW, *known_columns(layout), *absent).select(ROW, *spellings.names)
    table = table.with_columns(trimmed(pl.exclude(ROW)).str.replace(KEPT_AS_TEXT, "${1}${2}"))
    return Sheet(layout.header, cells.select(positions), table, frozenset(layout.positions), layout)


def find_columns(path: Path | str, known_headers: Headers, required: Required = ()) -> frozenset[str]:
    """The known columns that a file has. Its rows are not read."""
    spellings = HeaderSpellings(known_headers)
    with open_table(Path(path), spellings, everything=False) as (layout, _):
        check_header(path, layout, required)
        return frozenset(layout.positions)


def stream_table(
    path: Path | str, known_headers: Headers, required: Required = (), only: Collection[str] | None = None
) -> Iterator[pl.DataFrame]:
    """Batches of `row`, `fault` (why a row cannot be trusted) and the known columns that the file has, or `only` those.

    There is at least one batch. Cells are not trimmed, nor empty rows left out: callers do that on what they keep.
    """
    spellings = HeaderSpellings(known_headers, only)
    with open_table(Path(path), spellings, everything=False) as (layout, batches):
        check_header(path, layout, required or [tuple(spellings.names)])
        warn_of_repeats(path, layout)
        for batch in chain([next(batches, no_rows(layout))], batches):
            yield batch.select(ROW, FAULT, *known_columns(layout))


def no_rows(layout: Layout) -> pl.DataFrame:
    names = [*map(str, range(len(layout.header))), FAULT]
    return pl.DataFrame(schema=dict.fromkeys(names, pl.String)).with_row_index(ROW)


def known_columns(layout: Layout) -> Iterator[pl.Expr]:
    """Where several columns stand for one name, the first that is filled."""
    for name, positions in layout.positions.items():
        *preferred, last = (pl.col(str(position)) for position in positions)
        yield (pl.coalesce(*map(trimmed, preferred), last) if preferred else last).alias(name)


def warn_of_repeats(path: Path | str, layout: Layout) -> None:
    for positions in layout.positions.values():
        for header, times in Counter(layout.header[position].strip().lower() for position in positions).items():
            if times > 1:
                log.warning("%s has %d columns headed %r; the first that is filled is read.", path, times, header)


def check_header(path: Path | str, layout: Layout, required: Required) -> None:
    if not any(cell.strip() for cell in layout.header):
        raise InputError(Message("%(path)s is empty.", path=path))
    for need in required:
        names = (need,) if isinstance(need, str) else need
        if names and not layout.positions.keys() & names:
            seen = ", ".join(cell[:40] for cell in layout.header[:30] if cell.strip())
            raise InputError(
                Message(
                    "%(path)s has no column named %(names)s. Its header reads: %(header)s.",
                    path=path,
                    names=either(names),
                    header=seen,
                )
            )
