import pytest

from benchmarks import search_names
from kg import Enseigne
from kg.search.matching import Known, judge, match_name
from tests.support.search import LANGON, siren_of, siret_of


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
        ("Martin", {"activity": "1071C"}, 6),
        ("Au Bon Pain", {}, 6),
        (siren_of(8), {}, 8),
    ],
)
def test_a_name_as_people_write_it_is_matched(indexed, name, place, number):
    assert match_name(indexed, name, **place).siren == siren_of(number)


@pytest.mark.parametrize(
    ("name", "town", "status"),
    [
        ("Martin", None, "ambiguous"),
        ("Dupont", "Langon", "ambiguous"),
        ("Toitures Lacoste", "Pau", "ambiguous"),
        ("Toitures Lacoste", "Nullepart-les-Oies", "ambiguous"),
        ("Quincaillerie Zéphyr", "Langon", "unknown"),
        ("", None, "unknown"),
        ("?!", "Pau", "unknown"),
    ],
)
def test_doubt_is_never_called_a_match(indexed, name, town, status):
    verdict = match_name(indexed, name, town)
    assert (verdict.status, verdict.siren) == (status, None)


def test_the_establishment_in_the_town_is_given(indexed):
    assert match_name(indexed, "Groupe Océan", "Langon").candidates[0].siret == siret_of(5, 1)
    assert match_name(indexed, "Groupe Océan").candidates[0].siret is None


def test_another_number_is_another_firm_and_an_open_firm_beats_its_closed_namesake():
    here = [(None, LANGON)]
    assert judge("Résidence des Tilleuls 2", [Known("1", ["RESIDENCE DES TILLEULS 3"], here)], {LANGON}).siren is None
    assert judge("Alpha", [Known("1", ["ALPHA"], here, active=False), Known("2", ["ALPHA"], here)]).siren == "2"


def test_small_words_vouch_for_a_misspelt_name_only_if_they_agree():
    firms = [Known("1", ["AUX TILLEULS"], [(None, LANGON)])]
    assert judge("Aux Tileuls", firms, {LANGON}).status == "match"
    assert judge("Des Tileuls", firms, {LANGON}).status == "ambiguous"


def test_words_may_change_places_but_initials_may_not():
    assert judge("Dupont J", [Known("1", ["J DUPONT"])]).status == "match"
    assert judge("B K R", [Known("1", ["K B R"])]).status != "match"


def test_a_short_word_is_not_dropped_as_a_misspelt_legal_form():
    firms = [Known("1", ["SCI REN"]), Known("2", ["RENO EST"])]
    assert judge("sci ren est", firms).candidates[0].siren == "2"


def test_garbled_metz_names_are_found_first(shared, tmp_path):
    snapshot = Enseigne(tmp_path).build(registry=shared / "data" / search_names.METZ)
    counts = search_names.measure(snapshot, seed=1)
    assert counts["right"] >= 0.95 * counts["names"]
    assert counts["wrongly"] <= 0.01 * counts["matched"]
