"""Writes and reads the review sheet. It carries its own weights, so it can be scored anywhere, in any order."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.identifiers import siren_of
from kg.core.tabular import ROW, find_columns, read_table
from kg.core.tabular.cells import decimal
from kg.core.tabular.writing import table_format, write_table
from kg.core.urls import site_key, typed_url
from kg.tools.audit.estimates import Outcome
from kg.tools.enrich.answers import FIELDS
from ontologies.errors import InputError
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

WEIGHTS = ("stratum", "stratum_size", "population")
ANSWERS = [f"{field}_{part}" for field in FIELDS for part in ("ok", "true")]
MATCH_ANSWERS = ["siren_ok", "siren_true"]
LIST_ROW = "list_row"
HEADERS = ["siren", *FIELDS, *ANSWERS, LIST_ROW, *MATCH_ANSWERS, "comment", *WEIGHTS]
_VERDICTS = ("yes", "no", "?")
INSTRUCTIONS = (
    "Look each firm up, and say in each _ok column whether the cell on its left is right: yes or no (oui or non).",
    "An EMPTY cell is right if the firm has no such thing. It is wrong if you find one.",
    "After a no, put the right value in the _true column. A wrong value with none beside it means the firm has none.",
    "A phone or an e-mail counts if the firm's own site shows it; an activity, if that site describes it.",
    "Leave a verdict empty, or write ?, where you cannot tell. You may review only some columns, such as the websites.",
    "Work from the top, without picking rows: they are in random order, so you may stop at any point.",
    "Keep the last three columns. Then run: enseigne audit THIS_FILE",
)
MATCH_INSTRUCTIONS = (
    "Look up the firm that each row asks for, and say in siren_ok whether the SIREN on its left is that firm's.",
    "An EMPTY cell is right if the registry has no such firm. It is wrong if you find one, even a candidate.",
    "After a no, put the right SIREN or SIRET in siren_true. With none beside a wrong value, the registry has none.",
    "Leave a verdict empty, or write ?, where you cannot tell.",
    *INSTRUCTIONS[-2:],
)


def is_review_sheet(path: Path) -> bool:
    return bool(find_columns(path, HEADERS) & {"stratum_size", "website_ok", "siren_ok"})


def check_writable(sheet: Path, source: Path | None) -> None:
    table_format(sheet)
    if source and source.resolve() == sheet.resolve():
        raise InputError(f"{sheet} is the file to audit. Give another name after -o.")
    drawn = sheet.is_file() and sheet.stat().st_size and is_review_sheet(sheet)
    if drawn and any(column.count() for column in read_table(sheet, HEADERS).select(*ANSWERS, *MATCH_ANSWERS)):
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
    write_table(path, table, notes=INSTRUCTIONS, choices={f"{field}_ok": _VERDICTS for field in FIELDS})


def write_match_sheet(path: Path, rows: pl.DataFrame) -> None:
    blank = (pl.lit(None, pl.String).alias(name) for name in (*MATCH_ANSWERS, "comment"))
    found = ("registry_name", "registry_sign", "registry_address", "candidates")
    table = rows.select(LIST_ROW, "asked", *found, "siren", *blank, *WEIGHTS)
    write_table(path, table, notes=MATCH_INSTRUCTIONS, choices={"siren_ok": _VERDICTS})


_YES = r"yes|y|oui|o|ok|1([.,]0+)?|true|vrai|right|correcte?|juste|bon"
_NO = r"no|n|non|ko|nok|0([.,]0+)?|false|faux|wrong|incorrecte?"
_MISSED = r"missed|missing|manque|manquant"
_UNSURE = r"\?+|nsp|n/?a|unsure"
_NOTHING = r"-+|0|none|no|non|aucune?|neant|n/?a"


@dataclass(frozen=True)
class Judgement:
    row: int
    siren: str  # empty in a sheet of matches, where it is the value
    stratum: str
    value: str | None
    outcome: Outcome | None  # None: not reviewed
    truth: str | None = None


@dataclass
class Review:
    sizes: dict[str, int]  # firms by stratum
    population: int
    judgements: dict[str, list[Judgement]] = field(default_factory=dict)  # by field
    faults: list[str] = field(default_factory=list)  # the verdicts that were left out, and why

    @property
    def is_of_matches(self) -> bool:
        return "siren" in self.judgements


def read_review(path: Path) -> Review:
    present = find_columns(path, HEADERS)
    fields = ["siren"] if LIST_ROW in present or present.intersection(MATCH_ANSWERS) else list(FIELDS)
    judged = [name for name in fields if present & {f"{name}_ok", f"{name}_true"}]
    table = read_table(path, HEADERS, required=list(dict.fromkeys(["siren", *WEIGHTS, *judged])))
    table = table.with_columns(
        pl.col("stratum").str.to_lowercase(), *(_count(pl.col(name)) for name in ("stratum_size", "population"))
    )
    review = _design(path, table)
    sirens = _list_rows(path, table) if "siren" in fields else _sirens(path, table)
    for name in fields:
        review.judgements[name] = []
        for siren, row in zip(sirens, table.iter_rows(named=True), strict=True):
            try:
                outcome, truth = _outcome(name, row)
            except InputError as error:
                review.faults.append(f"row {row[ROW]}, {name}_ok: {error}")
                outcome, truth = None, None
            review.judgements[name].append(Judgement(row[ROW], siren, row["stratum"], row[name], outcome, truth))
    return review


def _count(cell: pl.Expr) -> pl.Expr:
    """A count has no decimals, so a mark before three digits can only group thousands."""
    return decimal(cell.str.replace_all(r"[.,'](\d{3})", "${1}")).cast(pl.Int64, strict=False)


def _design(path: Path, table: pl.DataFrame) -> Review:
    if table.is_empty():
        raise InputError(f"{path} has no rows.")
    sizes = pl.col("stratum_size")
    faults = {
        "its stratum, stratum_size or population is missing": pl.any_horizontal(pl.col(WEIGHTS).is_null()),
        "its stratum_size or population differs from the earlier rows'": (sizes != sizes.first().over("stratum"))
        | (pl.col("population") != pl.col("population").first()),
        "its stratum has more rows than firms": pl.len().over("stratum") > sizes,
    }
    for fault, rows in faults.items():
        for number in table.filter(rows)[ROW].head(1):
            raise InputError(f"{path}, row {number}: {fault}. Keep the last three columns as they were drawn.")
    return Review(dict(sorted(table.select("stratum", "stratum_size").iter_rows())), table["population"][0])


def _sirens(path: Path, table: pl.DataFrame) -> list[str]:
    rows: dict[str, int] = {}
    for number, cell in table.select(ROW, "siren").iter_rows():
        try:
            if (first := rows.setdefault(siren_of(cell or ""), number)) != number:
                raise InputError(f"this firm is already on row {first}.")
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return list(rows)


def _list_rows(path: Path, table: pl.DataFrame) -> list[str]:
    for number in table.filter(~pl.col(LIST_ROW).is_first_distinct() & pl.col(LIST_ROW).is_not_null())[ROW].head(1):
        raise InputError(f"{path}, row {number}: this row of the list is already on the sheet.")
    return [""] * len(table)


def _outcome(name: str, row: dict[str, Any]) -> tuple[Outcome | None, str | None]:
    value, truth, written = row[name], row[f"{name}_true"], row[f"{name}_ok"] or ""
    verdict = fold(written).strip(" .!")
    said_none = bool(truth and re.fullmatch(_NOTHING, fold(truth)))
    repeats = bool(truth and value and not said_none and _key(name, truth) == _key(name, value))
    truth = None if said_none or repeats else truth
    if re.fullmatch(_UNSURE, verdict) or not (verdict or truth or repeats or said_none):
        return None, None
    if re.fullmatch(_YES, verdict) or (not verdict and (repeats or (said_none and not value))):
        if truth or (said_none and value):
            raise InputError(f"{written!r} contradicts {name}_true")
        return ("right" if value else "none"), None
    if not re.fullmatch(f"|{_NO}" if value else f"|{_NO}|{_MISSED}", verdict):
        raise InputError(f"{written[:40]!r} is neither yes nor no")
    if repeats or (said_none and not value):
        raise InputError(f"{written!r} contradicts {name}_true")
    return ("missed" if not value else "mistaken" if truth else "invented"), truth


def _key(name: str, value: str) -> str:
    if name == "siren":
        return siren_of(value)
    if name == "website":
        return site_key(typed_url(value) or value)
    return re.sub(r"\D", "", value)[-9:] if name == "phone" else re.sub(r"[\s.]", "", value.lower())
