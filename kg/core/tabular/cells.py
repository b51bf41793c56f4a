"""Codes, numbers and dates as spreadsheets leave them."""

from collections.abc import Callable

import polars as pl

MONTHS = ["jan", "f[eé][bv]", "mar", "a[pv]r", "ma[iy]", "jui?n", "jui?l", "a[ou]", "sep", "oct", "nov", "d[eé]c"]
EXCEL_DAYS_AT_EPOCH = 25569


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


def dates(cells: pl.Series) -> pl.Series:
    """Day first, as in France, unless the column can only be read month first."""
    found = cells.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    found = found.set(found.dt.year() < 1000, None)
    if found.null_count() == cells.null_count():
        return found
    text = pl.col("text")
    spelled = (
        text.str.replace(r"^(\d+)\.0$", "$1")
        .str.to_lowercase()
        .str.replace(r"^([a-z]+)\.? (\d\d?),? ", "$2 $1 ")
        .str.replace("^1er", "1")
    )
    for number, month in enumerate(MONTHS, 1):
        spelled = spelled.str.replace(rf"^(\d\d?)[ -]{month}\w*\.?[ -](\d{{4}})", f"${{2}}-{number}-${{1}}")
    others = (
        cells.to_frame("text")
        .select(spelled.str.replace_all("[./]", "-").str.extract(r"^([\d-]+)(?:$|[ t])"))
        .with_columns(local=text.str.extract(r"^(\d\d?-\d\d?-\d{4})$"))
        .select(
            day_first=pl.col("local").str.to_date("%d-%m-%Y", strict=False),
            month_first=pl.col("local").str.to_date("%m-%d-%Y", strict=False),
            unambiguous=pl.coalesce(
                text.str.extract(r"^(\d{4}-\d\d?-\d\d?)$").str.to_date("%Y-%m-%d", strict=False),
                text.str.extract(r"^(\d{8})$").str.to_date("%Y%m%d", strict=False),
                (text.str.extract(r"^(\d{5})$").cast(pl.Int32, strict=False) - EXCEL_DAYS_AT_EPOCH).cast(pl.Date),
            ),
        )
    )
    american = others["month_first"].null_count() < others["day_first"].null_count()
    return found.fill_null(others["unambiguous"]).fill_null(others["month_first" if american else "day_first"])
