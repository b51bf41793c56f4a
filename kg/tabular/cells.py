"""Codes and numbers as spreadsheets leave them."""

import polars as pl


def code(cell: pl.Expr, width: int) -> pl.Expr:
    """A code as text, with the leading zero and without the decimals that a spreadsheet took or gave."""
    plain = cell.str.replace_all(r"""[.,]0{1,2}$|[\s'"=]|^F-""", "").str.to_uppercase()
    return pl.when(plain.str.len_bytes() == width - 1).then("0" + plain).otherwise(plain)


def decimal(cell: pl.Expr) -> pl.Expr:
    plain = cell.str.replace_all(r"\s", "").str.replace_many([",", "−"], [".", "-"])
    return plain.cast(pl.Float64, strict=False)
