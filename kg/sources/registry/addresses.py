"""Addresses, whether a file gives them in parts or on one line."""

import polars as pl

from extractors.matching.streets import KINDS, STREET_TYPES
from kg.sources.registry import values

NUMBER = r"\d{1,4}(?:\s?[-/]\s?\d{1,4})?(?:\s?(?:bis|ter|quater)\b|[a-z]\b|\s[a-ce-km-qt]\b)?"
KIND = "|".join(sorted(KINDS | STREET_TYPES.keys() | {"allée", "résidence", "chaussée", "montée"}))
ENDING = r"(?is)^(.*?)[\s,-]*\b([0-9]{5})(?:[\s,]+(\D+?)(?:\s+c[eé]dex)?(?:\s+\d+e?)?)?$"
NUMBER_FIRST = rf"(?is)^({NUMBER})[\s,]+(\D.*)$"
SUPPLEMENT_FIRST = rf"(?is)^(.+?)[\s,]+({NUMBER})[\s,]+((?:{KIND})\b.*)$"


def with_address(rows: pl.LazyFrame, on_one_line: bool) -> pl.LazyFrame:
    street, town, kind = pl.col("street"), pl.col("town"), pl.col("street_type")
    is_name = ~town.str.contains("^[0-9]")
    in_full = {short: full.upper() for short, full in STREET_TYPES.items()}
    spelled_out = kind.str.to_lowercase().str.strip_suffix(".").replace_strict(in_full, default=kind)
    rows = rows.with_columns(
        number=pl.concat_str(
            pl.col("number").str.strip_suffix(".0"), pl.col("repetition").fill_null(""), separator=" "
        ).str.strip_chars(),
        street=pl.coalesce(spelled_out + " " + street, street),
        # A column headed "commune" holds names in some files and codes in others.
        commune=pl.coalesce("commune_code", values.commune_code(pl.when(~is_name).then(town))),
        town=pl.when(is_name).then(town),
    )
    return split_line(rows) if on_one_line else rows


def split_line(rows: pl.LazyFrame) -> pl.LazyFrame:
    ending, short, long = (pl.col(name).struct for name in ("ending", "short", "long"))
    line = pl.col("address")
    return (
        rows.with_columns(ending=line.str.extract_groups(ENDING))
        .with_columns(address=pl.when(pl.col("street").is_null()).then(pl.coalesce(ending[0], line).replace("", None)))
        .with_columns(short=line.str.extract_groups(NUMBER_FIRST), long=line.str.extract_groups(SUPPLEMENT_FIRST))
        .with_columns(
            number=pl.coalesce("number", short[0], long[1]),
            street=pl.coalesce("street", short[1], long[2], line),
            supplement=pl.coalesce("supplement", pl.when(short[0].is_null()).then(long[0])),
            postcode=pl.coalesce("postcode", values.postcode(ending[1])),
            town=pl.coalesce("town", ending[2]),
        )
    )
