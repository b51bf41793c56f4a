import pytest

from benchmarks import search_names
from kg import Enseigne
from kg.search.matching import Row, open_directory
from kg.search.matching.rows import read_row
from tests.support.search import BORDEAUX, LANGON, firm, siren_of, siret_of, snapshot_of, town

METZ = "57463"


def match(snapshot, *cells, **named):
    return open_directory(snapshot).match(Row.of(*cells, **named))


@pytest.mark.parametrize(
    ("name", "place", "number"),
    [
        ("Dupont et Fils", {}, 2),
        ("dupont & fils s.a.s.", {"town": "LANGON"}, 2),
        ("Société à responsabilité limitée Garonne Energies", {}, 3),
        ("Toitrues Lacoste", {"town": "Pujols sur Ciron"}, 1),
        ("Lacoste Toitures", {"postcode": "33210"}, 1),
        ("Sral Toitures Lacoste", {"town": "Gironde"}, 1),
        ("Martin", {"town": "Pau"}, 7),
        ("Martin", {"town": "Langon cedex", "postcode": "33213"}, 6),
        ("Martin", {"town": "Lagnon"}, 6),
        ("Martin", {"address": "1 r. des Pins, 64000 Pau"}, 7),
        ("Boulangerie Martin", {}, 6),
        ("Au Bon Pain", {}, 6),
        ("TL", {"town": "Langon"}, None),
    ],
)
def test_a_name_as_people_write_it_is_matched(indexed, name, place, number):
    assert match(indexed, name, **place).siren == (number and siren_of(number))


@pytest.mark.parametrize(
    ("name", "place", "status"),
    [
        ("Martin", "", "ambiguous"),
        ("Dupont", "Langon", "ambiguous"),
        ("Toitures Lacoste", "Pau", "ambiguous"),
        ("Toitures Lacoste", "Nullepart-les-Oies", "ambiguous"),
        ("Quincaillerie Zéphyr", "Langon", "unknown"),
        ("", "", "unknown"),
        ("?!", "Pau", "unknown"),
        ("\ud800 大", "Pau", "unknown"),
    ],
)
def test_doubt_is_never_called_a_match(indexed, name, place, status):
    verdict = match(indexed, name, town=place)
    assert (verdict.status, verdict.siren) == (status, None)


def test_the_establishment_in_the_town_is_given(indexed):
    assert match(indexed, "Groupe Océan", town="Langon").siret == siret_of(5, 1)
    assert match(indexed, "Groupe Océan").siret is None


def test_an_activity_a_phone_or_a_site_tells_the_firm(indexed):
    directory = open_directory(indexed)
    assert directory.match(Row(("Martin",), activities=("1071C",))).siren == siren_of(6)
    assert directory.match(Row(sites=("www.firm3.example/contact",))).siren == siren_of(3)
    assert directory.match(Row(phones=("05.36.49.00.01",))).status == "ambiguous"  # two firms show it
    assert directory.match(Row(("Lacoste",), phones=("536490001",))).siren == siren_of(1)


def test_a_personal_phone_and_a_restricted_person_lead_to_nobody(tmp_path):
    private = {"kind": "phone", "value": "+33639980001", "personal": True}
    firms = [firm(1, "TOITS", facts=[private]), firm(2, None, restricted=True, shop="CHEZ ODILE")]
    directory = open_directory(snapshot_of(tmp_path, firms))
    assert not directory.match(Row(phones=("06 39 98 00 01",))).links
    assert not directory.match(Row.of("Chez Odile", town="Langon")).links
    assert [(one.siret, one.address) for one in directory.establishments(siren_of(2))] == [(None, "")]


def test_a_chain_hides_neither_its_branch_in_the_street_nor_a_namesake(tmp_path):
    chain = firm(1, "SUPERZED", towns=[BORDEAUX] * 60)
    chain["establishments"][47] |= {"number": "8", "street": "COURS DU MEDOC"}
    snapshot = snapshot_of(tmp_path, [chain, firm(2, "SUPERZED", towns=[BORDEAUX]), *town()[2:]])
    assert match(snapshot, "Superzed", town="Bordeaux").status == "ambiguous"
    assert match(snapshot, "Superzed", "crs du Médoc", "Bordeaux").siret == siret_of(1, 47)


def test_a_name_with_no_word_does_not_shift_the_others(tmp_path):
    snapshot = snapshot_of(tmp_path, [firm(1, "&"), firm(2, "大"), firm(3, "SARL"), firm(4, "ZELOPTIC")])
    assert match(snapshot, "Zeloptic").siren == siren_of(4)


def test_a_graph_with_no_firm_matches_nothing(tmp_path):
    assert match(snapshot_of(tmp_path, []), "Martin", "1 rue Haute", "Pau").status == "unknown"


@pytest.mark.parametrize(
    ("cell", "line", "communes"),
    [
        ("13 en Chaplerue", ("13", "en chaplerue"), None),
        ("en Fournirue Metz", (None, "en fournirue"), {METZ}),
        ("13, en Chaplerue - 57000 METZ", ("13", "en chaplerue"), {METZ}),
        ("Bât. A\n12-14 av. Foch\nBP 70123\n57000 Metz Cedex 1", ("12-14", "av. foch"), {METZ}),
        ("rue Serpenoise 12", ("12", "rue serpenoise"), None),
        ("rue du 8 mai 1945", (None, "rue du 8 mai 1945"), None),
        ("3 rue de Metz", ("3", "rue de metz"), None),
        ("3 rue de Metz 33210 Langon", ("3", "rue de metz"), {LANGON}),
    ],
)
def test_an_address_is_read_as_people_type_it(cell, line, communes):
    listing = read_row(Row(addresses=(cell,)), frozenset([METZ]))
    assert line in [(number, street.lower()) for number, street in listing.streets]
    assert listing.communes == communes


@pytest.mark.parametrize("place", ["Metz Sablon", "Mets", "57000 METZ", "Metz cedex 1"])
def test_a_town_may_be_misspelt_or_come_with_its_district(place):
    assert read_row(Row(towns=(place,)), frozenset([METZ])).communes == {METZ}


def test_generated_metz_rows_are_matched_and_near_names_are_not(shared, tmp_path):
    tables = Enseigne(tmp_path, jobs=1).build(registry=shared / "data" / search_names.METZ).tables
    counts = search_names.measure(tables, "held-out", rows=40)
    present, absent = counts["present"], counts["absent"]
    assert present["right"] >= 0.9 * present["rows"] and present["wrong"] <= 0.01 * present["rows"]
    assert absent["wrong"] <= 0.04 * absent["rows"]
    typos = search_names.measure_typos(tables, seed=1, step=5)
    assert typos["right"] >= 0.94 * typos["names"] and typos["wrongly"] <= 0.01 * typos["matched"]
