"""Changes to a table of decisions that people also edit by hand: their columns, cells and separator stay."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import polars as pl

from kg.core.tabular import ROW, read_sheet
from kg.core.tabular.writing import inert, write_table


def amend(
    path: Path,
    headers: Mapping[str, Sequence[str]],
    *,
    dropped: Collection[int] = (),
    changed: Mapping[int, Mapping[str, str]] | None = None,
    added: Sequence[Mapping[str, str]] = (),
) -> None:
    """Rows go by their number in the file, cells by our names for the columns; those that it lacks are appended.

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
