"""Rows with no SIRET."""

import pytest

from kg import Enseigne, InputError
from kg.core.tabular import read_table
from tests.support.enrich import read_csv, write_lines
from tests.support.search import LANGON, firm, siren_of, siret_of, snapshot_of


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    phone = {"kind": "phone", "value": "+33536490003"}
    firms = [
        firm(1, "SUPERZED GARONNE", towns=[LANGON] * 2),
        firm(2, "MARTIN", "10.71C", shop="AU BON PAIN"),
        firm(3, "MARTIN", "43.22A", text="Plomberie.", facts=[phone]),
    ]
    for one, rank, street in ((firms[0], 1, "COURS DU MEDOC"), (firms[2], 0, "AVENUE FOCH")):
        one["establishments"][rank] |= {"number": "8", "street": street}
    for one in firms:
        one["sites"] = [{"siren": one["firms"][0]["siren"], "status": "none-found"}]
    return Enseigne(snapshot_of(tmp_path_factory.mktemp("lists"), firms).folder.parent.parent)


@pytest.fixture
def ask(graph, tmp_path):
    return lambda *lines: graph.enrich(write_lines(tmp_path / "in.csv", *lines)).rows.to_dicts()


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Raison sociale;Adresse;Ville", "Martin;8 av. Foch;Langon"),
        ("Client;Adresse complète", "Plomberie Martin;8, avenue Foch 33210 LANGON"),
        ("Nom;N° de rue;Type de voie;Rue;CP", "Martin;8;AV;Foch;33210"),
        ("Société;Adresse 1;Adresse 2;Code postal", "Martin;Bâtiment B;8 avenue Foch;33210"),
        ("Company;Street address;City", "Martin;Avenue Foch;Langon"),
        ("Enseigne;Tél.", "Martin;05 36 49 00 03"),
        ("Téléphone", "536490003"),
        ("Fournisseur;Site web", "Martin;www.firm3.example"),
    ],
)
def test_the_columns_that_people_have_tell_namesakes_apart(ask, header, cells):
    [row] = ask(header, cells)
    assert (row["siret"], row["registry_address"]) == (siret_of(3), "8 AVENUE FOCH, 33210 Langon")


def test_a_sign_counts_with_the_name_beside_it(ask):
    both, unknown = ask("Raison sociale;Enseigne;Ville", "Martin;Au Bon Pain;Langon", "Zelmar;Au Bon Pain;Langon")
    assert (both["siren"], both["registry_sign"], both["matched_on"]) == (siren_of(2), "AU BON PAIN", "same name")
    assert unknown["siren"] is None


def test_doubt_comes_with_its_candidates(ask):
    twins, branches, moved = ask(
        "nom;adresse;ville", "Martin;;Langon", "Superzed Garonne;;Langon", "Superzed Garonne;2 rue Haute;Langon"
    )
    assert (twins["status"], twins["siret"], twins["candidate_3"]) == ("ambiguous", None, None)
    assert (twins["candidate_1"], twins["candidate_1_name"]) == (siret_of(2), "AU BON PAIN (MARTIN)")
    assert (twins["candidate_2"], twins["candidate_2_address"]) == (siret_of(3), "8 AVENUE FOCH, 33210 Langon")
    for row, note in ((branches, "fits several"), (moved, "at this address")):
        assert (row["siren"], row["siret"], row["candidate_2"]) == (siren_of(1), None, siret_of(1, 1))
        assert note in row["note"]


def test_a_siren_gets_the_establishment_at_its_address_or_else_its_head_office(ask):
    rows = ask("siren;adresse", *(f"{siren_of(1)};{cell}" for cell in ("8 crs du Médoc", "", "2 rue Haute")))
    assert [row["siret"] for row in rows] == [siret_of(1, 1), siret_of(1), None]


def test_an_audit_measures_the_matches(graph, tmp_path):
    lines = (
        f"{siren_of(1)};;",
        ";Superzed Garonne;",
        ";Martin;8 av Foch",
        ";Au Bon Pain;",
        ";Martin;",
        ";;",
        ";Zelmar;",
    )
    graph.enrich(write_lines(tmp_path / "in.csv", "siren;nom;adresse", *lines), tmp_path / "out.csv")
    sheet = tmp_path / "review.xlsx"
    sample = graph.sample(sheet, enriched=tmp_path / "out.csv", matches=True)
    assert sample.drawn == {"ambiguous": 1, "matched-sure": 3, "unknown": 1}
    assert siret_of(3) in read_table(sheet, ["asked", "candidates"]).filter(asked="Martin")["candidates"].item()

    graph.sample(sheet := tmp_path / "review.csv", enriched=tmp_path / "out.csv", matches=True)
    wrong = {"Au Bon Pain": ("non", siret_of(9)), "Martin": ("no", siren_of(2).lstrip("0"))}
    rows = read_csv(sheet, ";")
    for row in rows:
        row["siren_ok"], row["siren_true"] = wrong.get(row["asked"], ("yes", ""))
    write_lines(sheet, ";".join(rows[0]), *(";".join(row.values()) for row in rows))
    score = graph.audit(sheet).scores["siren"]
    assert (score.precision.value, score.recall.value) == (2 / 3, 2 / 4)
    with pytest.raises(InputError, match="put its SIREN in your list"):
        graph.audit(sheet, correct_as="Test")
