import csv
import io

import pytest
import xlsxwriter
from rdflib import SKOS, URIRef

from kg.vocabularies.official.importing import import_vocabularies, read_official
from ontologies.codes.schemes import concept_iri
from ontologies.converters.editions import ImportedSchemes
from ontologies.errors import InputError
from tests.support.vocab import fresh, graph, workbook, written

HEADER = [
    "Sous-classes NAF rév. 2\ncodes",
    "Sous-classes NAF rév. 2\nintitulés",
    "Contenu commun\ndes sous-classes en correspondance",
    "Sous-classes NAF 2025\ncodes",
    "Sous-classes NAF 2025\nintitulés",
    "Type de correspondance",
]
ROWS = [
    ["43.34Z", "Peintres, vitriers", "murs et\nplafonds", "43.34G", "Peintres", "Multiple"],
    ["43.34Z", "Peintres, vitriers", "-", "43.34H", "Vitriers", "Multiple"],
    ["43.91B", "Toits", "tout", "43.41H", "Couvreurs", "Unique"],
    ["95.11Z", "Ordinateurs", "tout", "95.10Y", "Réparateurs", "Unique"],
    ["95.12Z", "Téléphones", "tout", "95.10Y", "Réparateurs", "Unique"],
]
PAIRS = {(row[0], row[3]) for row in ROWS}


def codes(harvest):
    return {(old[-6:], new[-6:]) for old, new in harvest.links["naf-naf2025"]}


def read(folder, content):
    (path := folder / "table.xlsx").write_bytes(content)
    read_official(path, harvest := ImportedSchemes())
    return harvest


@pytest.mark.parametrize("line_break", ["\n", "\r\n", " – ", " "])
@pytest.mark.parametrize("titles", [[], [["Table de correspondance"], [], ["Édition inventée", "Code"]]])
def test_headers_are_found_however_they_break_and_under_titles(tmp_path, line_break, titles):
    header = [cell.replace("\n", line_break) for cell in HEADER]
    assert codes(read(tmp_path, workbook(Table=[*titles, header, *ROWS, ["Source : aucune"]]))) == PAIRS


def test_the_earlier_headers_are_read(tmp_path):
    assert codes(read(tmp_path, workbook(Table=[["NAFold-code", "NAFnew-code"], *PAIRS]))) == PAIRS


def test_merged_cells_stand_for_each_of_their_rows(tmp_path):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *ROWS, ["", "", "", "46.89Y", "Grossistes"]]):
            sheet.write_row(number, 0, row)
        for cells, text in {"A2:A3": "43.34Z", "B2:B3": "Peintres", "F2:F3": "Multiple", "D5:D6": "95.10Y"}.items():
            sheet.merge_range(cells, text, book.add_format())
    assert codes(read(tmp_path, content.getvalue())) == PAIRS


@pytest.mark.parametrize("position", [0, 1, 2, len(ROWS)])
@pytest.mark.parametrize(
    "orphan",
    [
        ["", "", "", "46.89Y", "Grossistes", ""],
        ["-", "-", "-", "46.89Y", "Grossistes", "-"],
        ["Pas de correspondance", "", "", "43.60Y", "Courtiers", ""],
        ["", "", "pas de correspondance", "43.60Y", "Courtiers", ""],
        ["", "", "", "43.60Y", "Courtiers", "Pas de\ncorrespondance"],
    ],
)
def test_a_row_with_no_old_code_links_nothing(tmp_path, position, orphan):
    rows = [*ROWS[:position], orphan, *ROWS[position:]]
    assert codes(read(tmp_path, workbook(Table=[HEADER, *rows]))) == PAIRS


@pytest.mark.parametrize(
    ("old", "new"), [("43.91A (1)", "43.41G"), ("43.91", "43.41G"), ("", "43.41G"), ("43.91A", "à venir")]
)
def test_half_a_link_is_refused_with_its_row(tmp_path, old, new):
    with pytest.raises(InputError, match="row 7: expected a NAF"):
        read(tmp_path, workbook(Table=[HEADER, *ROWS, [old, "", "", new]]))


def test_an_import_notes_what_moves_in_a_split_and_replaces_no_scheme(tmp_path):
    _, settings = fresh(tmp_path)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([HEADER, *ROWS])
    summary = import_vocabularies(settings, written(tmp_path / "table.csv", text.getvalue()))
    assert summary.counts == {"naf-naf2025": {"links": len(PAIRS)}}
    notes = graph(summary.folder / "naf-naf2025.owl").subject_objects(SKOS.scopeNote)
    assert [(new, note.value, note.language) for new, note in notes] == [
        (URIRef(concept_iri("naf2025", "43.34G")), "43.34Z : murs et plafonds", "fr")
    ]


def test_notes_come_with_a_downloaded_table(tmp_path):
    (harvest := ImportedSchemes()).adopt(read(tmp_path, workbook(Table=[HEADER, *ROWS])))
    assert str(SKOS.scopeNote) in {predicate for _, predicate, _ in harvest.link_statements("naf-naf2025")}


def test_the_whole_table_gives_its_pairs_exactly(shared):
    folder = shared / "data" / "naf-2025"
    read_official(folder / "Correspondances_NAFrev2-NAF2025.xlsx", harvest := ImportedSchemes())
    with (folder / "pairs.csv").open(encoding="utf-8") as file:
        pairs = {(row["naf_rev2"], row["naf_2025"]) for row in csv.DictReader(file)}
    assert len(pairs) == 1241
    assert codes(harvest) == pairs
    assert harvest.parts == ["naf-naf2025"]
