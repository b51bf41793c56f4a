"""SIRENE's layout until 2018, stock and update files alike, turned into today's fields."""

import polars as pl

from kg.core.tabular.cells import trimmed
from kg.sources.registry.cleaning import joined
from kg.sources.registry.columns import COLUMNS

# No other layout has any of these.
SIGNATURE = ["L1_NORMALISEE", "NOMEN_LONG", "APET700", "APEN700", "DEPET", "DIFFCOM", "VMAJ"]
HEADERS: dict[str, list[str]] = COLUMNS["until_2018"]
# Each field that is worked out, with the column that brings it.
DERIVED = {
    "name": "addressee",
    "address": "town_line",
    "commune_code": "commune_number",
    "status": "update_mark",
    "diffusion": "update_mark",
}
# An update gives a change as two rows, I (before) and F (after). C is a creation, E a closure, D an entry into the
# public file and O an exit from it.
BEFORE = "I"
STATUSES = {"C": "A", "F": "A", "D": "A", "E": "F"}
WITHDRAWN = "O"
PERSON = r"^(?<birth>[^*/]+)\*(?:(?<usage>[^/]+)/)?(?<first>[^/]+)/?$"  # "MARTIN*DURAND/ODILE MARIE/"
CIVILITY = r"^(?:MONSIEUR|MADAME|MADEMOISELLE) "
BOX = r"^(?:BP|CS|TSA|CIDEX)\b"
OWN_COLUMNS = ["addressee", "street_line", "locality_line", "town_line", "department_number", "commune_number"]
READ = [*HEADERS, "last_name", "first_name", "birth_name", "address", "foreign_town", "status", "commune_code"]


def in_todays_fields(cells: pl.DataFrame) -> pl.DataFrame:
    """Adds `superseded`, for the rows that give a record as it was before an update."""
    cells = cells.with_columns(
        trimmed(pl.col(name)) if name in cells.columns else pl.lit(None, pl.String).alias(name) for name in READ
    )
    mark = pl.col("update_mark").str.to_uppercase()
    return (
        cells.with_columns(
            *_names(),
            commune_code=pl.coalesce("commune_code", _commune_code()),
            status=pl.coalesce(mark.replace_strict(STATUSES, default=None, return_dtype=pl.String), "status"),
            diffusion=pl.when(mark == WITHDRAWN).then(pl.lit("N")).otherwise("diffusion"),
            superseded=mark.eq_missing(BEFORE),
        )
        # Older records give only a month, which INSEE itself now writes as its first day.
        .with_columns(*_address(), pl.col("created", "firm_created").str.replace(r"^(\d{6})(?:00)?(?:\.0)?$", "${1}01"))
        .drop("update_mark", *OWN_COLUMNS)
    )


def _names() -> list[pl.Expr]:
    """A person is named as in today's files, by first name and usual surname."""
    name, category = pl.col("name"), pl.col("legal_category")
    parts = name.str.extract_groups(PERSON).struct
    titled = name.is_null() & pl.col("addressee").str.contains(CIVILITY)
    person = pl.coalesce(category.str.starts_with("1"), name.str.contains(PERSON) & name.str.ends_with("/"), titled)
    surname = pl.when(person).then(pl.coalesce(parts["usage"], parts["birth"], "last_name"))
    return [
        pl.when(surname.is_null()).then(pl.coalesce(name, pl.col("addressee").str.replace(CIVILITY, ""))).alias("name"),
        pl.coalesce("birth_name", surname),
        pl.coalesce("first_name", parts["first"].str.extract(r"(\S+)")).alias("first_name"),
        pl.coalesce(category, pl.when(person).then(pl.lit("1000"))).alias("legal_category"),
    ]


def _commune_code() -> pl.Expr:
    """Overseas, 97 and 101 make 97101, and so do 971 and 01. Abroad, the department is 99 and the commune a country."""
    department, commune = (pl.col(f"{name}_number").str.strip_suffix(".0") for name in ("department", "commune"))
    overseas = department.str.len_bytes() == len("971")
    return (
        pl.when(overseas)
        .then(department + commune.str.zfill(2).str.tail(2))
        .otherwise(department.str.zfill(2) + commune.str.zfill(3))
    )


def _address() -> list[pl.Expr]:
    """The postal lines give what the parts lack. The town in them may be the post office's, so a French code wins."""
    code, locality = pl.col("commune_code"), pl.col("locality_line")
    abroad = code.str.starts_with("99").fill_null(False)
    town_line = pl.when(code.is_null() | (pl.col("postcode").is_null() & ~abroad)).then("town_line")
    return [
        pl.coalesce("address", joined("street_line", town_line, separator=", ")),
        joined("supplement", pl.when(~locality.str.contains(BOX)).then(locality), separator=", "),
        pl.coalesce("foreign_town", pl.when(abroad).then("town_line")),
        pl.when(~abroad).then("town").alias("town"),
    ]
