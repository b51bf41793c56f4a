"""Cells to values, a column at a time. What cannot be read becomes null."""

import polars as pl

from kg.tabular.cells import code

# Each of INSEE's staff bands by the least headcount in it.
STAFF_BANDS = {
    "0": "00", "1": "01", "3": "02", "6": "03", "10": "11", "20": "12", "50": "21", "100": "22", "200": "31",
    "250": "32", "500": "41", "1000": "42", "2000": "51", "5000": "52", "10000": "53", "non": "NN",
}  # fmt: skip
SOLE_TRADER = "1000"
MONTHS = ["jan", "f[eé][bv]", "mar", "a[pv]r", "ma[iy]", "jui?n", "jui?l", "a[ou]", "sep", "oct", "nov", "d[eé]c"]
EXCEL_DAYS_AT_EPOCH = 25569


def either(cell: pl.Expr, yes: str, no: str) -> pl.Expr:
    return (
        pl.when(cell.str.contains(f"(?i)^(?:{yes})$")).then(True).when(cell.str.contains(f"(?i)^(?:{no})$")).then(False)
    )


def flag(cell: pl.Expr) -> pl.Expr:
    return either(cell.str.strip_suffix(".0"), "true|vrai|oui|yes|[1otvxy]", "false|faux|non?|[0fn]")


def is_active(cell: pl.Expr) -> pl.Expr:
    return either(
        cell, "a|acti(?:f|ve)|ouverte?|en activit[eé]|open", "[cf]|(?:ferm|cess|radi)[eé]e?|inacti(?:f|ve)|closed"
    )


def is_restricted(cell: pl.Expr) -> pl.Expr:
    """Anything but a plain "open" restricts: a doubt must not publish what someone objected to."""
    return ~cell.str.contains("(?i)^(?:o|oui|diffusible|true|vrai)$")


def postcode(cell: pl.Expr) -> pl.Expr:
    return code(cell, 5).str.extract(r"^((?:0[1-9]|[1-8][0-9]|9[0-8])[0-9]{3})$")


def commune_code(cell: pl.Expr) -> pl.Expr:
    return code(cell, 5).str.extract(r"^((?:[0-9]{2}|2[AB])[0-9]{3})$")


def legal_category(cell: pl.Expr) -> pl.Expr:
    """Until 2018, sole traders had the categories 1100 to 1900."""
    cell = cell.str.replace(r"^(\d)[\s.,](\d{3})$", "${1}${2}")
    person = cell.str.contains("(?i)^(?:1[1-9]00\\b.*|ei|entrep\\w+ individuel(?:le)?|(?:micro|auto).?entrep\\w+)$")
    return pl.when(person).then(pl.lit(SOLE_TRADER)).otherwise(cell.str.extract(r"^([1-9][0-9]{3})\b"))


def staff_band(cell: pl.Expr) -> pl.Expr:
    band = code(cell, 2)
    least = cell.str.replace_all(r"\s", "").str.extract(r"(?i)^(\d+).*salari")
    from_label = pl.when(cell.str.contains("(?i)non employeu")).then(pl.lit("non")).otherwise(least)
    return (
        pl.when(band.is_in(list(STAFF_BANDS.values())))
        .then(band)
        .otherwise(from_label.replace_strict(STAFF_BANDS, default=None))
    )


def size_category(cell: pl.Expr) -> pl.Expr:
    return cell.str.to_uppercase().str.extract("^(PME|ETI|GE)$")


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


def date(cell: pl.Expr) -> pl.Expr:
    return cell.map_batches(dates, pl.Date)
