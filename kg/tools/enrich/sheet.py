"""The user's file: what each row asks about, and the same file with columns added on the right."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from extractors.text.wordlists import data_table
from kg.core.progress import log
from kg.core.tabular import ROW, Sheet, find_columns, header_key, read_sheet
from kg.core.tabular.cells import code, per_distinct
from kg.core.tabular.writing import table_format, write_file, write_table
from kg.curation.site_lists import SITE_HEADERS
from kg.search.matching import Row
from kg.sources.registry.cleaning.foreign import foreign_country
from kg.sources.registry.cleaning.identifiers import identifier_fault, with_identifiers
from kg.sources.registry.columns import HEADERS as REGISTRY_HEADERS
from kg.sources.registry.columns import headers_with
from ontologies.errors import InputError

_ADDRESS = ("address", "number", "repetition", "street_type", "street", "supplement")
_AS_IN_REGISTRY = ("siren", "siret", "nic", "first_name", "town", "postcode", "commune_code", "country", "country_code")
_USUAL = {field: REGISTRY_HEADERS[field] for field in (*_AS_IN_REGISTRY, *_ADDRESS)} | {
    "name": [*REGISTRY_HEADERS["name"], *REGISTRY_HEADERS["last_name"]],
    "sign": [*REGISTRY_HEADERS["commercial_name"], *REGISTRY_HEADERS["shop_name"]],
    "website": SITE_HEADERS,
}
_MORE: dict[str, list[str]] = data_table("list_columns")
HEADERS = {field: [*_USUAL.get(field, ()), *_MORE.get(field, ())] for field in _USUAL | _MORE}
PREFIX = "enseigne_"
CODE_DIGITS = 5  # of a postcode, or of a commune's code
QUOTED_HEADERS = 30
QUOTED_CHARACTERS = 40
NO_IDENTIFIER = "no SIREN or SIRET"
_REFERENCE = re.compile(r"[A-Za-z]{0,3}[\W_]?\d+")  # a column headed "Client" may hold numbers


@dataclass(frozen=True)
class Question:
    siren: str | None = None
    siret: str | None = None
    row: Row = field(default_factory=Row)  # what it is matched by, failing an identifier
    website: str | None = None
    country: str | None = None  # None in France
    fault: str | None = None  # why its identifier is not used


def read_list(path: Path, columns: Mapping[str, str]) -> Sheet:
    sheet = read_sheet(path, headers_with(_mapped(path, columns), HEADERS), required=[()])
    if not sheet.found & {"siren", "siret", "name", "sign", "phone", "mobile", "website"}:
        seen = ", ".join(cell[:QUOTED_CHARACTERS] for cell in sheet.header[:QUOTED_HEADERS] if cell.strip())
        raise InputError(
            f"{path} has no column of SIRENs, SIRETs or names. Its header reads: {seen}. "
            "Add a first row that names the columns, or use --column siren=HEADER or --column name=HEADER."
        )
    return sheet


def _mapped(path: Path, columns: Mapping[str, str]) -> dict[str, str]:
    fields = {header_key(name): ours for ours, names in HEADERS.items() for name in (ours, *names)}
    present = find_columns(path, list(columns.values())) if columns else frozenset()
    for name, header in columns.items():
        if header_key(name) not in fields:
            raise InputError(f"--column takes one of {', '.join(HEADERS)}; not {name!r}.")
        if header not in present:
            raise InputError(f"{path} has no column headed {header!r}.")
    return {fields[header_key(name)]: header for name, header in columns.items()}


def every_row(sheet: Sheet, filled: pl.DataFrame) -> pl.DataFrame:
    """With the empty rows put back, so that the answers line up with the file. `filled` has the sheet's other rows."""
    first = sheet.layout.row + 1
    numbers = pl.int_range(first, max(sheet.table[ROW], default=0) + 1, dtype=pl.UInt32, eager=True)
    numbered = filled.with_columns(sheet.table[ROW])
    return numbers.to_frame(ROW).join(numbered, on=ROW, how="left", maintain_order="left").drop(ROW)


def questions_of(sheet: Sheet) -> list[Question]:
    table = every_row(sheet, sheet.table)
    # Where one of two identifiers is damaged, the other still names the firm.
    both, siret_alone, siren_alone = (
        _identifiers(table.with_columns(pl.lit(None, pl.String).alias(name) for name in blanked))
        for blanked in ((), ("siren", "nic"), ("siret", "nic"))
    )
    person = pl.concat_str("first_name", "name", separator=" ")
    # A first name goes with a surname, not with the name of a company for which it gives a contact.
    is_surname = header_key(sheet.header[sheet.layout.positions.get("name", [0])[0]]) == "nom"
    street = pl.concat_str("street_type", "street", separator=" ", ignore_nulls=True)
    number = pl.concat_str(pl.col("number").str.strip_suffix(".0"), "repetition", separator=" ", ignore_nulls=True)
    line = pl.coalesce(pl.when(pl.col("street").is_not_null()).then(street), "address")
    rest = table.select(
        *("sign", "supplement", "phone", "mobile", "website"),
        address=pl.when(line.str.contains(r"^\d")).then(line).otherwise(number + " " + line),
        whole_address=pl.when(pl.col("street").is_not_null()).then("address"),
        name=pl.coalesce(person, "name") if is_surname else "name",
        town=pl.coalesce("town", code(pl.col("commune_code"), CODE_DIGITS)),
        postcode=code(pl.col("postcode"), CODE_DIGITS),
        country=per_distinct(table["country"].fill_null(table["country_code"]), foreign_country),
    )
    questions = []
    for *readings, others in zip(both, siret_alone, siren_alone, rest.iter_rows(named=True), strict=True):
        sound = [(siren, siret) for siren, siret, fault in readings if not fault]
        siren, siret = sound[0] if len({siren for siren, _ in sound}) == 1 else (None, None)
        fault = readings[0][2]
        fault = None if fault == NO_IDENTIFIER else fault
        questions.append(Question(siren, siret, _row(others), others["website"], others["country"], fault))
    return questions


def _row(cells: Mapping[str, str | None]) -> Row:
    def given(*names: str) -> tuple[str, ...]:
        return tuple(cell.strip() for name in names if (cell := cells[name]))

    # A sign is not matched apart from the name beside it: another firm may trade under it in the same town.
    names = given("sign" if cells["sign"] and _REFERENCE.fullmatch(cells["name"] or "") else "name", "sign")
    return Row(
        names=(names[0], f"{names[0]} ({names[1]})") if len(set(names)) > 1 else names[:1],
        addresses=given("address", "whole_address", "supplement"),
        towns=given("town"),
        postcodes=given("postcode"),
        phones=given("phone", "mobile"),
        sites=given("website"),
    )


def _identifiers(table: pl.DataFrame) -> list[tuple[str | None, str | None, str | None]]:
    rows = with_identifiers(table.lazy().select("siren", "siret", "nic"))
    return rows.select("siren", "siret", fault=identifier_fault()).collect().rows()


def free_title(name: str, taken: Collection[str]) -> str:
    return free_title(PREFIX + name, taken) if name in taken else name


def write_enriched(source: Path, sheet: Sheet, added: pl.DataFrame, output: Path) -> None:
    titles = [free_title(name, {title.strip() for title in sheet.header}) for name in added.columns]
    if table_format(output) == "xlsx" and _is_xlsx(source):
        try:
            return write_file(output, _appended_to_workbook(source, sheet, added, titles))
        except (KeyError, TypeError, ValueError) as error:  # openpyxl is stricter than Excel and than our reader
            log.warning("%s cannot be edited (%s), so its cells come back as text.", source, error)
    table = every_row(sheet, sheet.cells).hstack(added)
    header, own = [*sheet.header, *titles], sheet.cells.columns
    write_table(output, table, header, excel=False, untouched=own, separator=sheet.layout.separator)


def _is_xlsx(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _appended_to_workbook(source: Path, sheet: Sheet, added: pl.DataFrame, titles: Sequence[str]) -> bytes:
    """Editing the workbook itself keeps its cells' types and formats, its titles and its other sheets."""
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book, computed = (load_workbook(io.BytesIO(source.read_bytes()), data_only=values) for values in (False, True))
    # A formula would be saved without its result, which only a spreadsheet could work out again.
    # `_cells` holds the cells that exist; `iter_rows` would make a billion for one formatted far corner.
    for page in book.worksheets:
        for cell in (cell for cell in page._cells.values() if cell.data_type == "f"):
            if (result := computed[page.title][cell.coordinate]).value is not None:
                cell.value, cell.data_type = result.value, result.data_type
    page = book[sheet.layout.worksheet]
    filled = (cell.column for cell in page._cells.values() if cell.value is not None)
    first = max([*filled, *(merged.max_col for merged in page.merged_cells.ranges)]) + 1
    for number, row in enumerate([titles, *added.iter_rows()], sheet.layout.row):
        for place, value in enumerate(row, first):
            if isinstance(value, str):
                cell = page.cell(number, place, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                cell.data_type, cell.number_format = "s", "@"
            else:
                page.cell(number, place, value)
    for place in range(first, first + len(titles)):
        page.cell(sheet.layout.row, place).font = Font(bold=True)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
