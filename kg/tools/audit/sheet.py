"""The review sheet. It carries its own weights, so it can be scored anywhere, in any order."""

from pathlib import Path

import polars as pl

from kg.core.tabular import find_columns, read_table
from kg.core.tabular.writing import table_format, write_table
from kg.tools.enrich.answers import FIELDS
from ontologies.errors import InputError
from ontologies.vocabulary import Vocabulary

WEIGHTS = ("stratum", "stratum_size", "population")
ANSWERS = [f"{field}_{part}" for field in FIELDS for part in ("ok", "true")]
HEADERS = ["siren", *FIELDS, *ANSWERS, "comment", *WEIGHTS]
INSTRUCTIONS = (
    "Look each firm up, and say in each _ok column whether the cell on its left is right: yes or no (oui or non).",
    "An EMPTY cell is right if the firm has no such thing. It is wrong if you find one.",
    "After a no, put the right value in the _true column. A wrong value with none beside it means the firm has none.",
    "A phone or an e-mail counts if the firm's own site shows it; an activity, if that site describes it.",
    "Leave a verdict empty, or write ?, where you cannot tell. You may review only some columns, such as the websites.",
    "Work from the top, without picking rows: they are in random order, so you may stop at any point.",
    "Keep the last three columns. Then run: enseigne audit THIS_FILE",
)


def is_review_sheet(path: Path) -> bool:
    return bool(find_columns(path, HEADERS) & {"stratum_size", "website_ok"})


def check_writable(sheet: Path, source: Path | None) -> None:
    table_format(sheet)
    if source and source.resolve() == sheet.resolve():
        raise InputError(f"{sheet} is the file to audit. Give another name after -o.")
    drawn = sheet.is_file() and sheet.stat().st_size and is_review_sheet(sheet)
    if drawn and any(column.count() for column in read_table(sheet, HEADERS).select(ANSWERS)):
        raise InputError(f"{sheet} already holds verdicts, which would be lost. Give another name after -o.")


def write_sheet(path: Path, rows: pl.DataFrame, vocabulary: Vocabulary) -> None:
    concepts = (vocabulary.by_code("naf", code) for code in rows["observed_naf"].drop_nulls().unique())
    labels = {concept.code: concept.label for concept in concepts if concept}
    table = rows.with_columns(
        *(pl.lit(None, pl.String).alias(name) for name in (*ANSWERS, "comment")),
        activity=pl.col("observed_naf").replace(labels),
    ).select(
        "siren",
        pl.col("registry_name").alias("name"),
        pl.col("registry_town").alias("town"),
        "declared_naf",
        *(name for field in FIELDS[:-1] for name in (field, f"{field}_ok", f"{field}_true")),
        *("activity", "observed_naf", "observed_naf_ok", "observed_naf_true", "comment"),
        *WEIGHTS,
    )
    write_table(path, table, notes=INSTRUCTIONS, choices={f"{field}_ok": ("yes", "no", "?") for field in FIELDS})
