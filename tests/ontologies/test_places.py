import math

import pytest

from ontologies.places import centre_of, places


def test_a_commune_knows_its_postcode_and_enclosing_places():
    pujols = places().commune("33343")
    assert (pujols.name, pujols.postcodes) == ("Pujols-sur-Ciron", ("33210",))
    assert places().departments[pujols.department] == "Gironde"
    assert places().regions[pujols.region] == "Nouvelle-Aquitaine"
    assert "Garonne" in places().epcis[pujols.epci]


def test_a_former_commune_gives_the_one_that_absorbed_it():
    assert places().commune("74011").name == "Annecy"
    assert [commune.name for commune in places().by_name("Annecy-le-Vieux")] == ["Annecy"]


def test_an_arrondissement_points_to_its_city_and_shares_its_epci():
    first, paris = places().by_postcode("75001")
    assert (first.code, first.parent, first.epci) == ("75101", paris.code, paris.epci)


@pytest.mark.parametrize(
    ("name", "code"),
    [("ST ETIENNE", "42218"), ("l'haÿ les roses", "94038"), ("Lyon 3e", "69383"), ("Mamoudzou", "97611")],
)
def test_names_are_found_as_people_spell_them(name, code):
    assert places().by_name(name)[0].code == code


def test_unknown_places_give_nothing():
    assert (places().commune("00000"), places().by_postcode("00000"), places().by_name("Xyzzy")) == (None, [], [])


def test_every_commune_has_a_centre_near_the_others_of_its_department():
    for department in (code for code in places().departments if code < "98"):
        codes = places().members("department", department)
        middle = centre_of(codes)
        assert max(math.dist(centre_of([code]), middle) for code in codes) < 3, department
    assert all(centre_of([code]) for code in places().communes)


@pytest.mark.parametrize(
    ("kind", "code", "point"),
    [
        ("commune", "54395", (6.18, 48.69)),  # Nancy
        ("commune", "74011", (6.13, 45.90)),  # Annecy-le-Vieux, now in Annecy
        ("commune", "13055", (5.37, 43.30)),  # Marseille's own, though it comes with its arrondissements
        ("postcode", "75018", (2.34, 48.89)),
        ("commune", "97411", (55.45, -20.88)),
        ("commune", "98818", (166.45, -22.27)),
    ],
)
def test_a_centre_is_where_the_town_is(kind, code, point):
    assert centre_of(places().members(kind, code)) == pytest.approx(point, abs=0.02)


def test_an_unknown_code_has_no_centre():
    assert centre_of(["00000"]) is None
