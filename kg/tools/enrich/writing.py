"""The user's file, with columns added on the right."""

import io
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from kg.core.progress import log
from kg.core.tabular import Sheet
from kg.core.tabular.writing import table_format, write_file, write_table
from kg.tools.enrich.questions import every_row

PREFIX = "enseigne_"


def free_title(name: str, taken: Collection[str]) -> str:
    return free_title(PREFIX + name, taken) if name in taken else name


def write_enriched(source: Path, sheet: Sheet, added: pl.DataFrame, output: Path) -> None:
    titles = [free_title(name, {title.strip() for title in sheet.header}) for name in added.columns]
    if table_format(output) == "xlsx" and _is_xlsx(source):
        try:
            return write_file(output, _appended_to_workbook(source, sheet, added, titles))
        except (KeyError, TypeError, ValueError) as error:  # openpyxl is stricter than Excel and than our reader
            log.warning("%s cannot be edited (%s), so its cells come back as text.", source, error)
    table = every_row(sheet, sheet.cells).hstack(added)
    header, own = [*sheet.header, *titles], sheet.cells.columns
    write_table(output, table, header, excel=False, untouched=own, separator=sheet.layout.separator)


def _is_xlsx(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _appended_to_workbook(source: Path, sheet: Sheet, added: pl.DataFrame, titles: Sequence[str]) -> bytes:
    """Editing the workbook itself keeps its cells' types and formats, its titles and its other sheets."""
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book, computed = (load_workbook(io.BytesIO(source.read_bytes()), data_only=values) for values in (False, True))
    # A formula would be saved without its result, which only a spreadsheet could work out again.
    # `_cells` holds the cells that exist; `iter_rows` would make a billion for one formatted far corner.
    for page in book.worksheets:
        for cell in (cell for cell in page._cells.values() if cell.data_type == "f"):
            if (result := computed[page.title][cell.coordinate]).value is not None:
                cell.value, cell.data_type = result.value, result.data_type
    page = book[sheet.layout.worksheet]
    filled = (cell.column for cell in page._cells.values() if cell.value is not None)
    first = max([*filled, *(merged.max_col for merged in page.merged_cells.ranges)]) + 1
    for number, row in enumerate([titles, *added.iter_rows()], sheet.layout.row):
        for place, value in enumerate(row, first):
            if isinstance(value, str):
                cell = page.cell(number, place, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                cell.data_type, cell.number_format = "s", "@"
            else:
                page.cell(number, place, value)
    for place in range(first, first + len(titles)):
        page.cell(sheet.layout.row, place).font = Font(bold=True)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
