"""Answers from a workspace alone."""

import csv
import shutil
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from kg import Enseigne, InputError
from kg.demo.town import firms
from tests.support.build import BAKER, CARPENTER, ELECTRICIAN, ROOFER
from tests.support.enrich import read_csv, write_lines
from tests.support.registry import siren, siret

RESTRICTED, CLOSED = firms()[-2:]


@pytest.fixture(scope="module")
def graph(demo_workspace, tmp_path_factory):
    return Enseigne(shutil.copytree(demo_workspace.root, tmp_path_factory.mktemp("enrich") / "town"))


@pytest.fixture
def ask(graph, tmp_path):
    return lambda *lines, **options: graph.enrich(write_lines(tmp_path / "in.csv", *lines), **options).rows.to_dicts()


def test_every_row_comes_back_in_order_with_its_own_cells(graph, tmp_path):
    given = [
        ["siren", "status", "website", "", "code", "code"],
        [CARPENTER.siren.lstrip("0"), " client ", "", "=1+1", "01400", 'a "b",\nc'],
        ["", "", "", "", "", ""],
        ["000900010", "lost", "", "", "", ""],
        [CARPENTER.siren, "again", "", "", "", ""],
    ]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(given)
    before = graph.snapshot.id
    graph.enrich(tmp_path / "in.csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert [row[:6] for row in csv.reader(file)] == given
    rows = read_csv(tmp_path / "out.csv")
    assert [row["enseigne_status"] for row in rows] == ["found", "unknown", "unknown", "found"]
    assert rows[0]["enseigne_siren"] == CARPENTER.siren and CARPENTER.domain in rows[0]["enseigne_website"]
    assert (rows[0]["phone"], rows[0]["observed_naf_all"]) == ("+33536490101", "43.91A | 43.91B")
    assert "check digit" in rows[2]["note"]
    assert graph.snapshot.id == before


def test_every_status_but_found_is_explained(ask):
    rows = ask("SIREN", CLOSED.siren, RESTRICTED.siren, firms()[-3].siren, siren(999), '"3,56E+13"')
    assert [row["status"] for row in rows] == ["closed", "restricted", "not-searched", "unknown", "unknown"]
    for row, words in zip(rows, ["closed", "restricted", "not searched", "--offline", "spreadsheet"], strict=True):
        assert words in row["note"] and row["searched"] == "no"
    assert rows[1]["registry_name"] is None


def test_a_siret_gets_its_own_branchs_phone(ask):
    head, branch = (shop.siret for shop in ELECTRICIAN.shops)
    unknown = siret(ELECTRICIAN.siren, 9)
    rows = ask("siret", branch, head, ELECTRICIAN.siren, unknown)
    assert [row["phone"] for row in rows] == ["+33536490502"] + ["+33536490501"] * 3
    assert "establishment was not found" in rows[3]["note"]


def test_a_sound_identifier_stands_in_for_a_damaged_one_but_not_for_a_rival(ask):
    sound, rival = ask("siren;siret", f"{BAKER.siren};9,001E+10", f"{BAKER.siren};{ROOFER.shops[0].siret}")
    assert (sound["siren"], rival["siren"]) == (BAKER.siren, None)
    assert "does not belong" in rival["note"]


def test_names_are_matched_but_never_guessed(ask):
    rows = ask(
        "Raison sociale;Ville",
        "Ets Larrivet;Pujols sur Ciron",
        "Couverture;",
        f"{ROOFER.name};Lille",
        f"{CLOSED.name};Pujols-sur-Ciron",
        "Aciéries du Nord;Langon",
    )
    assert [(row["status"], row["siren"]) for row in rows] == [
        ("found", CARPENTER.siren),
        ("ambiguous", None),
        ("ambiguous", None),
        ("closed", CLOSED.siren),
        ("unknown", None),
    ]
    assert ROOFER.siren in rows[2]["note"]


def test_a_row_abroad_is_not_taken_for_a_french_namesake(ask):
    rows = ask("nom;ville;pays", *(f"{ROOFER.name};Preignac;{country}" for country in ("France", "Espagne")))
    assert [row["siren"] for row in rows] == [ROOFER.siren, None] and "Espagne" in rows[1]["note"]


def test_a_cell_that_names_no_site_is_set_aside(ask, tmp_path):
    firm = firms()[-3]
    (tmp_path / "index.html").write_text(f"<h1>{firm.name}</h1><p>SIREN {firm.siren}. Tél. 05 36 49 55 55</p>")
    for row in ask("siren,site", *(f"{firm.siren},{cell}" for cell in (".", "..", "/", tmp_path))):
        assert (row["status"], row["phone"]) == ("not-searched", None) and "set aside" in row["note"]


def test_a_column_can_be_named(ask):
    assert ask("N° client,siren", f"{BAKER.siren},x", columns={"siren": "n° client"})[0]["siren"] == BAKER.siren
    for columns, cause in [({}, "--column siren="), ({"siren": "Code"}, "no column headed"), ({"x": "id"}, "one of")]:
        with pytest.raises(InputError, match=cause):
            ask("id", BAKER.siren, columns=columns)


def test_a_french_csv_keeps_its_separator(graph, tmp_path):
    source = write_lines(tmp_path / "in.csv", "Enquête 2026", "N° SIREN;Libellé", f"{BAKER.siren};é", encoding="cp1252")
    graph.enrich(source, tmp_path / "out.csv")
    [row] = read_csv(tmp_path / "out.csv", ";")
    assert (row["Libellé"], row["siren"], row["status"]) == ("é", BAKER.siren, "found")


def test_a_workbook_keeps_its_types_formats_and_other_sheets(graph, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Lisez-moi").write(0, 0, "Vague 3")
        sheet = book.add_worksheet("Liste")
        sheet.write(1, 1, "Enquête")
        sheet.write_row(3, 1, ["siren", "cp", "vu le", "poids", "double"])
        sheet.write_row(4, 1, [int(CARPENTER.siren), "01400", None, 1.5])
        sheet.write_datetime(4, 3, datetime(2026, 2, 1), book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.write_formula(4, 5, "=E5*2", value=3)
        sheet.write(6, 1, BAKER.siren)
    graph.enrich(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, first, _, last = book["Liste"].iter_rows(min_row=4, min_col=2, max_col=8, values_only=True)
    assert header[-2:] == ("enseigne_siren", "status")
    assert first == (int(CARPENTER.siren), "01400", datetime(2026, 2, 1), 1.5, 3, CARPENTER.siren, "found")
    assert (last[0], last[-2]) == (BAKER.siren, BAKER.siren)
    assert (book["Liste"]["D5"].number_format, book["Liste"]["B2"].value) == ("dd/mm/yyyy", "Enquête")
    assert book["Lisez-moi"]["A1"].value == "Vague 3"


def test_a_workbook_with_faulty_styles_comes_back_as_text(graph, tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "sound.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["SIREN", BAKER.siren])
    with zipfile.ZipFile(tmp_path / "sound.xlsx") as sound, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as faulty:
        for name in sound.namelist():
            faulty.writestr(name, sound.read(name).replace(b'patternType="none"', b'patternType="odd"'))
    graph.enrich(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].value == "found"
    assert "come back as text" in caplog.text


def test_a_list_with_no_rows_gets_its_header(graph, tmp_path):
    graph.enrich(write_lines(tmp_path / "in.csv", "siren"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").startswith("siren,enseigne_siren,status,")


def test_personal_mailboxes_and_forgotten_firms_stay_out(demo_copy, tmp_path):
    graph = Enseigne(demo_copy.root)
    graph.correct(BAKER.siren, "add", "email", "odile.secret@fournil.example", author="Test")
    graph.apply()
    graph.forget(CARPENTER.siren)
    source = write_lines(tmp_path / "in.csv", "siren", BAKER.siren, CARPENTER.siren)
    baker, carpenter = graph.enrich(source).rows.to_dicts()
    assert baker["email"] == f"contact@{BAKER.domain}"
    assert Enseigne(demo_copy.root, publish_personal=True).enrich(source).rows["email"][0].startswith("odile")
    assert {key: value for key, value in carpenter.items() if value} == {
        "status": "restricted",
        "searched": "no",
        "note": "removed on request",
    }


def test_mistakes_are_refused_before_any_work(graph, tmp_path):
    source = write_lines(tmp_path / "in.csv", "siren", BAKER.siren)
    for output, cause in [(source, "another name"), (tmp_path / "out.txt", "xlsx or .csv")]:
        with pytest.raises(InputError, match=cause):
            graph.enrich(source, output)
    with pytest.raises(InputError, match="not a workspace"):
        Enseigne(tmp_path / "mistyped").enrich(source)
    assert not (tmp_path / "mistyped").exists()
