"""Tables for French Excel and for programs. Codes stay text, and no cell of a CSV or a workbook becomes a formula."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path

import polars as pl
import xlsxwriter

from kg.core.files import replacing
from kg.core.tabular import ROW, read_sheet
from ontologies.errors import InputError

EXCEL_ROWS = 1_048_576
EXCEL_CELL = 32_767
WIDEST_COLUMN = 60
# Digits that Excel would turn into a number or a date: 01400, a SIRET, +33536490000, 43.91, 3-5.
NUMERAL = r"^[+-]?[0-9][0-9 .,/:-]{0,40}(?:[eE][0-9]+)?$"
FORMULA = r"^(?:\s*[-=+@]|[\t\r])"


def write_table(
    path: Path,
    table: pl.DataFrame,
    header: Sequence[str] | None = None,
    *,
    excel: bool = True,
    untouched: Collection[str] = (),
    separator: str | None = None,
    notes: Sequence[str] = (),
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """XLSX or CSV, by the path's suffix. `header` replaces the column names, and may hold blanks and repeats.

    `notes` go on a workbook's second sheet, and `choices` make drop-down lists; CSV has no place for them.
    """
    if table_format(path) == "csv":
        write_file(path, csv_bytes(table, header, excel=excel, untouched=untouched, separator=separator))
    else:
        write_file(path, xlsx_bytes(table, header, notes=notes, choices=choices))


def table_format(path: Path) -> str:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path} should end in .xlsx or .csv.")
    return path.suffix.lower()[1:]


def write_file(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def csv_bytes(
    table: pl.DataFrame,
    header: Sequence[str] | None = None,
    *,
    excel: bool = True,
    untouched: Collection[str] = (),
    separator: str | None = None,
) -> bytes:
    """For Excel: semicolons, decimal commas and `="01400"`. Otherwise commas, decimal points and bare codes.

    Either way an apostrophe goes before what would be a formula, except in the user's own `untouched` columns.
    """
    separator = separator or (";" if excel else ",")
    table = flattened(table)
    texts = [name for name, kind in table.schema.items() if kind == pl.String and name not in untouched]
    table = table.with_columns(inert(pl.nth(table.columns.index(name)), excel).alias(name) for name in texts)
    titles = pl.DataFrame({"title": list(header or table.columns), "column": table.columns}).select(
        pl.when(pl.col("column").is_in(list(untouched))).then("title").otherwise(inert(pl.col("title"), excel=False))
    )
    first_line = io.StringIO()
    csv.writer(first_line, delimiter=separator).writerow(titles.to_series())
    rows = table.write_csv(include_header=False, separator=separator, line_terminator="\r\n", decimal_comma=excel)
    return (first_line.getvalue() + rows).encode("utf-8-sig" if separator == ";" else "utf-8")


def inert(text: pl.Expr, excel: bool) -> pl.Expr:
    numeral = '="' + text + '"' if excel else text
    plain_number = text.str.contains(NUMERAL) & (pl.lit(excel) | ~text.str.contains(r"^[+-].*[/-]"))
    return pl.when(plain_number).then(numeral).when(text.str.contains(FORMULA)).then("'" + text).otherwise(text)


def xlsx_bytes(
    table: pl.DataFrame,
    header: Sequence[str] | None = None,
    *,
    notes: Sequence[str] = (),
    choices: Mapping[str, Sequence[str]] | None = None,
) -> bytes:
    if table.height >= EXCEL_ROWS:
        raise InputError(f"{table.height:,} rows do not fit in an Excel sheet. Write CSV instead.")
    table, titles = flattened(table), list(header or table.columns)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        bold, as_text, as_date = map(
            book.add_format, [{"bold": True}, {"num_format": "@"}, {"num_format": "dd/mm/yyyy"}]
        )
        for place, (title, column) in enumerate(zip(titles, table, strict=True)):
            longest = column.cast(pl.String).str.len_chars().to_frame("length").select(pl.max("length")).item() or 0
            if longest > EXCEL_CELL:
                raise InputError(f"A cell under {title!r} is too long for Excel. Write CSV instead.")
            width = min(max(longest, len(title)) + 3, WIDEST_COLUMN)
            sheet.set_column(place, place, width, as_text if column.dtype == pl.String else None)
            sheet.write_string(0, place, title, bold)
            if offered := (choices or {}).get(column.name):
                rule = {"validate": "list", "source": list(offered), "show_error": False}
                sheet.data_validation(1, place, table.height, place, rule)
        for number, row in enumerate(table.iter_rows(), 1):
            for place, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, place, value, as_text)
                elif value is not None:
                    sheet.write(number, place, value, as_date if isinstance(value, date) else None)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        if notes:
            sheet = book.add_worksheet("Notes")
            for number, line in enumerate(notes):
                sheet.write_string(number, 0, line)
    return content.getvalue()


def parquet_bytes(table: pl.DataFrame, notes: Sequence[str] = ()) -> bytes:
    """Every value as it is, with its type. The notes are the file's `description`."""
    content = io.BytesIO()
    table.write_parquet(content, metadata={"description": "\n".join(notes)})
    return content.getvalue()


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        pl.selectors.list().cast(pl.List(pl.String)).list.join(" | ").replace("", None),
        pl.selectors.by_dtype(pl.Null).cast(pl.String),
    )


def amend(
    path: Path,
    headers: Mapping[str, Sequence[str]],
    *,
    dropped: Collection[int] = (),
    changed: Mapping[int, Mapping[str, str]] | None = None,
    added: Sequence[Mapping[str, str]] = (),
) -> None:
    """Changes a table of decisions that people also edit by hand: their columns, cells and separator stay.

    Rows go by their number in the file, cells by our names for the columns; those that it lacks are appended.
    The caller holds the workspace's lock on decisions.
    """
    sheet = read_sheet(path, headers) if path.exists() else None
    titles = list(sheet.header) if sheet else []
    places = {name: positions[0] for name, positions in sheet.layout.positions.items()} if sheet else {}
    for name in (name for name in headers if name not in places):
        places[name] = len(titles)
        titles.append(name)

    def line(cells: Sequence[str | None], news: Mapping[str, str]) -> list[str | None]:
        filled = [*cells, *[None] * (len(titles) - len(cells))]
        for name, text in news.items():
            filled[places[name]] = _as_text(text) if text else None
        return filled

    numbered = zip(sheet.table[ROW], sheet.cells.iter_rows(), strict=True) if sheet else ()
    lines = [line(cells, (changed or {}).get(number, {})) for number, cells in numbered if number not in dropped]
    lines += [line((), row) for row in added]
    table = pl.DataFrame(lines, schema={str(place): pl.String for place in range(len(titles))}, orient="row")
    separator = sheet.layout.separator if sheet else None
    write_table(path, table, titles, excel=False, untouched=table.columns, separator=separator)


def _as_text(cell: str) -> str:
    return cell if cell[0].isalnum() else str(pl.select(inert(pl.lit(cell), excel=False)).item())
