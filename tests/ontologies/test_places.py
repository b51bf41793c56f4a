import pytest

from ontologies.places import places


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
