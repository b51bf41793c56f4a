"""The layouts of INSEE's and France Travail's tables, each recognised by its columns."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ontologies.codes.naf import SHIPPED, correspondence, subclasses
from ontologies.codes.schemes import SCHEMES
from ontologies.converters.editions import ImportedSchemes, whole_titles
from ontologies.errors import InputError
from ontologies.text import tidy

HEADERS: dict[str, list[str]] = tomllib.loads((SHIPPED / "publishers-headers.toml").read_text(encoding="utf-8"))
_NOTE_FIELDS = {"text": "definition", "includes": "includes", "also_includes": "also_includes", "excludes": "excludes"}
_NO_LINK = re.compile(r"(pas de|sans|aucune) correspondance")

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    """A publisher's sheet, with the columns of `HEADERS` that it was found to have."""

    name: str
    columns: frozenset[str]
    rows: list[Row]  # each with its number in the file, as `row`

    def coded(self, scheme: str, *columns: str) -> Iterator[tuple[str, Row]]:
        """The rows whose first filled column, among these, holds a code. Footnotes are passed over."""
        for row in self.rows:
            if text := next(filter(None, map(row.get, columns)), None):
                if code := SCHEMES[scheme].normalise(str(text)):
                    yield code, row
                elif re.fullmatch(r"[A-Z]?\d[\w.,+/-]*", str(text)):
                    raise InputError(
                        f"{self.name}, row {row['row']}: {text} is not a {SCHEMES[scheme].title} code. "
                        "A spreadsheet may have turned it into a number: use the publisher's file as it came."
                    )


def read_layout(table: Table, harvest: ImportedSchemes) -> bool:
    """Whether the table is one of the publishers'."""
    reader = next((reader for columns, reader in _LAYOUTS.items() if table.columns.issuperset(columns)), None)
    return reader is not None and reader(table, harvest) is not False


def _labels(table: Table, harvest: ImportedSchemes, scheme: str, label: str, *codes: str, lang: str = "fr") -> None:
    for code, row in table.coded(scheme, *codes):
        harvest.editions[scheme].label(code, row.get(label) or "", lang)


def _code_list(table: Table, harvest: ImportedSchemes) -> bool:
    if not (scheme := _scheme_of(table)):
        return False
    _labels(table, harvest, scheme, "label", "code")
    for code, row in table.coded(scheme, "code"):
        for column, kind in _NOTE_FIELDS.items():
            harvest.editions[scheme].note(code, kind, row.get(column) or ())
        for product in row.get("associated_cpf") or ():
            if scheme == "naf" and (target := SCHEMES["cpf"].normalise(product.removesuffix("p"))):  # p: in part
                harvest.link(code, "cpf", target)
    return True


def _scheme_of(table: Table) -> str | None:
    """By the shape of its finest codes; a list of upper levels, which the schemes share, by its name."""
    codes = "\n".join(str(row.get("code") or "").upper() for row in table.rows)
    for scheme, shape in (("cpf", r"\d\d\.\d\d\.\d\d?"), ("naf2025", r"\d\d\.?\d\dY"), ("naf", r"\d\d\.?\d\d[ABZ]")):
        if re.search(f"^{shape}$", codes, re.MULTILINE):
            return scheme
    names = (("cpf", "cpf"), ("naf2025", r"naf.?2025"), ("naf", r"naf.?(2008|rev.?2)"))
    return next((scheme for scheme, name in names if re.search(name, table.name, re.IGNORECASE)), None)


def _naf2025_structure(table: Table, harvest: ImportedSchemes) -> None:
    _labels(table, harvest, "naf2025", "label", "subclass_2025", "nace_2025")


def _naf2025_hierarchy(table: Table, harvest: ImportedSchemes) -> bool:
    if not any(code.endswith("Y") for code, _ in table.coded("naf2025", "subclass")):
        return False
    for level in ("subclass", "division", "section"):
        _labels(table, harvest, "naf2025", f"{level}_label", level)
    return True


def _english(table: Table, harvest: ImportedSchemes) -> None:
    _labels(table, harvest, "naf", "english", "aggregate", lang="en")


def _correspondence(table: Table, harvest: ImportedSchemes) -> None:
    """Its labels are not read: a table of links need not list every code, and would withdraw those it lacks."""
    olds, news = (
        {row["row"]: code for code, row in table.coded(scheme, column) if _is_subclass(scheme, code)}
        for scheme, column in (("naf", "old_code"), ("naf2025", "new_code"))
    )
    old = new = None
    for row in table.rows:
        number = row["row"]
        if not (number in olds or number in news) or _links_nothing(row, olds.get(number), news.get(number)):
            continue
        # A code that several rows share may stand once, in a cell merged down them: the others read as empty.
        old = olds.get(number, None if row["old_code"] else old)
        new = news.get(number, None if row["new_code"] else new)
        if not (old and new):
            edition, cell = ("NAF 2025", row["new_code"]) if old else ("NAF rév. 2", row["old_code"])
            raise InputError(f"{table.name}, row {number}: expected a {edition} subclass, not {cell or 'nothing'}.")
        harvest.recode(old, new, row["common_content"] or "")
        if (row["link_type"] or "").lower() == "unique":
            old = None  # it has no other row


def _is_subclass(scheme: str, code: str) -> bool:
    return SCHEMES[scheme].level(code) == SCHEMES[scheme].levels[-1]


def _links_nothing(row: Row, old: str | None, new: str | None) -> bool:
    """Whether one of the row's codes is missing because there is none, rather than merged or mistyped."""
    if old and new:
        return False
    if new and new in subclasses("naf2025") and not correspondence().equivalents(new):
        return True  # known to have no origin, whether or not its row says so
    cells = (row[column] or "" for column in ("old_code", "old_label", "common_content", "new_code", "link_type"))
    return any(_NO_LINK.search(tidy(cell).lower()) for cell in cells)


def _rome_sectors(table: Table, harvest: ImportedSchemes) -> None:
    for job, row in table.coded("rome", "code_rome"):
        if (division := (row["code_secteur_naf"] or "").zfill(2)) in SCHEMES["naf"].sections:  # 0: every sector
            harvest.link(division, "rome", job)


def _rome_titles(table: Table, harvest: ImportedSchemes) -> None:
    for code, row in table.coded("rome", "code_rome"):
        harvest.editions["rome"].published_titles += 1
        for title in whole_titles(_unescaped(row["libelle_appellation_long"])):
            harvest.editions["rome"].title(code, title)


def _rome_texts(table: Table, harvest: ImportedSchemes) -> None:
    for code, row in table.coded("rome", "code_rome"):
        if row["libelle_type_texte"] == "definition":
            harvest.editions["rome"].note(code, "definition", [_unescaped(row["libelle_texte"])])


def _rome_labels(table: Table, harvest: ImportedSchemes) -> None:
    for level in ("rome", "domaine_professionnel", "grand_domaine"):
        for code, row in table.coded("rome", f"code_{level}"):
            harvest.editions["rome"].label(code, _unescaped(row[f"libelle_{level}"]))


def _unescaped(text: str | None) -> str:
    return (text or "").replace("''", "'")  # left doubled by France Travail's database


_LAYOUTS: dict[tuple[str, ...], Callable[[Table, ImportedSchemes], bool | None]] = {
    ("old_code", "new_code"): _correspondence,
    ("subclass_2025", "label"): _naf2025_structure,
    ("subclass", "subclass_label"): _naf2025_hierarchy,
    ("aggregate", "english"): _english,
    ("code_secteur_naf", "code_rome"): _rome_sectors,
    ("code_rome", "libelle_appellation_long"): _rome_titles,
    ("code_rome", "libelle_type_texte", "libelle_texte"): _rome_texts,
    ("code_rome", "libelle_rome"): _rome_labels,
    ("code_domaine_professionnel", "libelle_domaine_professionnel"): _rome_labels,
    ("code_grand_domaine", "libelle_grand_domaine"): _rome_labels,
    ("code", "label"): _code_list,
}
