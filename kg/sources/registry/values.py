"""Cells to values, a column at a time. What cannot be read becomes null."""

import polars as pl

from kg.core.tabular.cells import code, dates

# Each of INSEE's staff bands by the least headcount in it.
STAFF_BANDS = {
    "0": "00", "1": "01", "3": "02", "6": "03", "10": "11", "20": "12", "50": "21", "100": "22", "200": "31",
    "250": "32", "500": "41", "1000": "42", "2000": "51", "5000": "52", "10000": "53", "non": "NN",
}  # fmt: skip
SOLE_TRADER = "1000"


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


def date(cell: pl.Expr) -> pl.Expr:
    return cell.map_batches(dates, pl.Date)
