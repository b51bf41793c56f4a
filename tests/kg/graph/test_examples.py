from operator import itemgetter

import pytest
from pyoxigraph import Store

from kg import Enseigne
from kg.core.files import data_folder
from kg.graph.snapshots import current_snapshot

ROOFERS = ["COUVERTURE SAUTERNAISE", "ETABLISSEMENTS LARRIVET", "TOITS DES GRAVES", "TOITURES DU CIRON"]
# The example, the columns looked at, and the whole answer in order.
ANSWERS = {
    "zinc-work-in-pujols": ("name declared", [("ETABLISSEMENTS LARRIVET", "43.91A")]),
    "roofers-and-contacts": ("name", ROOFERS),
    "declared-versus-observed": ("name declared", [("COUVERTURE SAUTERNAISE", "43.91B")]),
    "roofers-within-6-km": (
        "name",
        ["TOITS DES GRAVES, LANDIRAS", "COUVERTURE LAGARDOLLE, ILLATS", "TOITURES DU CIRON, PREIGNAC"],
    ),
    "establishments-by-commune-in-an-epci": (
        "town establishments",
        [("Langon", "8"), ("Sauternes", "3"), ("Bommes", "2")],
    ),
    "whose-phone-is-it": ("siren", ["000900019"]),
    "roofers-without-a-website": ("name", ["COUVERTURE LAGARDOLLE"]),
    "branches-and-their-phones": ("headOffice phone", [("true", "+33536491001"), ("false", "+33536491002")]),
    "oldest-bakeries": ("name founded", [("FOURNIL CAZENAVE", "2012-10-01")]),
}
# Answers that grow with the lexicon or the extractors: one row that they must hold.
ROWS = {
    "firm-by-siren": ("value", "ETABLISSEMENTS LARRIVET"),
    "firms-in-a-commune": ("address", "5 PLACE DU VIEUX LAVOIR, 33210 PUJOLS-SUR-CIRON"),
    "building-trades-by-activity": ("code firms", ("43.91B", "4")),
    "evidence-for-a-firm": ("value quotation", ("+33536490199", "Fax : 05 36 49 01 99")),
    "jobs-among-roofers": ("code firms", ("F1619", "3")),
    "products-of-a-firm": ("code", "10.71.11"),
    "specialities-of-a-trade": ("label", "zinguerie"),
}
OTHERS = {"is-there-a-vet", "schema-org-cards"}


@pytest.fixture(scope="module")
def graph(demo_workspace):
    return Enseigne(demo_workspace.root)


def answer(graph, example, columns):
    return [itemgetter(*columns.split())(row) for row in graph.query(example)]


@pytest.mark.parametrize("example", ANSWERS)
def test_an_example_gives_its_answer(graph, example):
    columns, expected = ANSWERS[example]
    assert answer(graph, example, columns) == expected


@pytest.mark.parametrize("example", ROWS)
def test_an_open_ended_example_holds_its_row(graph, example):
    columns, expected = ROWS[example]
    assert expected in answer(graph, example, columns)


def test_the_ask_and_construct_examples(graph):
    assert graph.query("is-there-a-vet") is True
    assert "https://meche-rebelle.example/" in map(str, graph.query("schema-org-cards").objects())


def test_every_example_is_tested_and_runs_on_a_bare_store(demo_workspace):
    store = Store.read_only(str(current_snapshot(demo_workspace).store_path()))
    files = list((data_folder("sparql") / "examples").glob("*.rq"))
    assert {file.stem for file in files} == {*ANSWERS, *ROWS, *OTHERS}
    for file in files:
        found = store.query(file.read_text(encoding="utf-8"))
        assert bool(found) if file.stem == "is-there-a-vet" else list(found)
