"""Codes and numbers as spreadsheets leave them."""

from collections.abc import Callable

import polars as pl


def trimmed(cell: pl.Expr) -> pl.Expr:
    text = cell.str.strip_chars()
    return pl.when(text != "").then(text)


def per_distinct(cells: pl.Series, read: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Reads each distinct cell once: a column of codes has a few hundred in a million rows."""
    distinct = cells.drop_nulls().unique()
    found = distinct.to_frame("cell").select(read(pl.col("cell"))).to_series()
    if distinct.is_empty():
        return pl.repeat(None, cells.len(), dtype=found.dtype, eager=True).alias(cells.name)
    return cells.replace_strict(distinct, found, default=None, return_dtype=found.dtype)


def code(cell: pl.Expr, width: int) -> pl.Expr:
    """A code as text, with the leading zero and without the decimals or separators that a spreadsheet took or gave."""
    plain = cell.str.replace_all(r"""[.,]0{1,2}$|[\s'"=]|^F-""", "").str.to_uppercase()
    plain = plain.str.replace(r"^(\d\d?)[.,](\d{3})$", "${1}${2}")
    return pl.when(plain.str.len_bytes() == width - 1).then("0" + plain).otherwise(plain)


def decimal(cell: pl.Expr) -> pl.Expr:
    plain = cell.str.replace_all(r"\s", "").str.replace_many([",", "−"], [".", "-"])
    return plain.cast(pl.Float64, strict=False)
