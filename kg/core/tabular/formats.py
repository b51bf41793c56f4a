"""Opens a table by what the file holds, not by its name. Batches have a column per position, all text."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import fastexcel
import polars as pl

from kg.core.tabular.delimited import read_delimited
from kg.core.tabular.headers import FAULT, HEADER_DEPTH, ROW, HeaderSpellings, Layout, rank
from ontologies.errors import InputError, Message

Opened = tuple[Layout, Iterator[pl.DataFrame]]

PARQUET_BATCH_ROWS = 250_000
LARGEST_WORKBOOK = 2**30  # once unzipped; a workbook is read whole
NO_FAULT = pl.lit(None, pl.String).alias(FAULT)
DAMAGE = (
    EOFError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    fastexcel.FastExcelError,
    pl.exceptions.ComputeError,
)


@contextmanager
def open_table(path: Path, spellings: HeaderSpellings, everything: bool) -> Iterator[Opened]:
    try:
        with ExitStack() as stack:
            data: IO[bytes] = stack.enter_context(path.open("rb"))
            magic = data.read(4)
            data.seek(0)
            if magic == b"PAR1":
                yield read_parquet(path, spellings, everything)
            elif magic == b"\xd0\xcf\x11\xe0":
                yield read_workbook(data, spellings, everything)
            elif magic.startswith(b"\x1f\x8b"):
                unzipped = cast(IO[bytes], stack.enter_context(gzip.open(data)))
                yield read_delimited(str(path), unzipped, spellings, everything)
            elif magic != b"PK\x03\x04":
                yield read_delimited(str(path), data, spellings, everything)
            elif is_workbook(path, archive := stack.enter_context(zipfile.ZipFile(data))):
                yield read_workbook(data, spellings, everything)
            else:
                member = stack.enter_context(archive.open(only_table(path, archive)))
                yield read_delimited(str(path), member, spellings, everything)
    except (*DAMAGE, UnicodeError, csv.Error, OSError) as error:
        raise InputError(why_unreadable(path, error)) from error


def why_unreadable(path: Path, error: Exception) -> Message:
    if isinstance(error, DAMAGE):
        return Message("%(path)s is damaged or cut short: %(cause)s", path=path, cause=str(error).splitlines()[0])
    if isinstance(error, OSError):
        return Message("%(path)s cannot be read: %(cause)s.", path=path, cause=error.strerror or error)
    if isinstance(error, csv.Error):
        return Message(
            "%(path)s cannot be read as CSV (%(cause)s). Is a quotation mark left open?", path=path, cause=error
        )
    if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
        return Message("%(path)s is cut short: it ends in the middle of a character.", path=path)
    return Message("%(path)s mixes encodings. Save it as UTF-8.", path=path)


def is_workbook(path: Path, archive: zipfile.ZipFile) -> bool:
    if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
        return False
    if sum(member.file_size for member in archive.infolist()) > LARGEST_WORKBOOK:
        raise InputError(Message("%(path)s unzips to more than 1 GB. Save it as CSV.", path=path))
    return True


def only_table(path: Path, archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    tables = [name for name in names if name.lower().endswith((".csv", ".tsv"))] or names
    if len(tables) != 1:
        raise InputError(
            Message(
                "%(path)s should hold one CSV file, not %(count)s. Unzip it and give the files you want.",
                path=path,
                count=len(tables),
            )
        )
    if archive.getinfo(tables[0]).flag_bits & 1:
        raise InputError(Message("%(path)s is protected by a password. Unzip it first.", path=path))
    return tables[0]


def read_workbook(data: IO[bytes], spellings: HeaderSpellings, everything: bool) -> Opened:
    data.seek(0)
    book = fastexcel.read_excel(data.read())
    sheets = [
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars() for name in book.sheet_names
    ]
    layouts = [
        (replace(spellings.best(sheet.head(HEADER_DEPTH).iter_rows()), worksheet=name), sheet)
        for name, sheet in zip(book.sheet_names, sheets, strict=True)
    ]
    layout, sheet = max(layouts, key=lambda pair: rank(pair[0]))
    cells = (pl.nth(position).alias(str(position)) for position in layout.wanted(everything))
    return layout, iter([sheet.select(*cells, NO_FAULT).with_row_index(ROW, 1).slice(layout.row)])


def read_parquet(path: Path, spellings: HeaderSpellings, everything: bool) -> Opened:
    table = pl.scan_parquet(path, glob=False)
    schema = table.collect_schema()
    layout = spellings.layout(0, schema.names())

    def as_text(position: int) -> pl.Expr:
        column, kind = pl.nth(position), schema.dtypes()[position]
        if kind.is_nested() or kind == pl.Binary:
            return pl.repeat(None, pl.len(), dtype=pl.String)
        return column.cast(pl.String).str.strip_suffix(".0") if kind.is_float() else column.cast(pl.String)

    cells = [as_text(position).alias(str(position)) for position in layout.wanted(everything)]
    height = table.select(pl.len()).collect().item()
    return layout, (
        table.slice(start, PARQUET_BATCH_ROWS).select(*cells, NO_FAULT).collect().with_row_index(ROW, start + 1)
        for start in range(0, height, PARQUET_BATCH_ROWS)
    )
