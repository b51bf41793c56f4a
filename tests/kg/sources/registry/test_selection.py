import pytest

from kg.core.settings import Settings
from kg.sources.registry import Selection, load_registry
from ontologies.errors import InputError


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("pujols sur ciron", "33343"),
        ("33343", "33343"),
        ("Pujols (33)", "33344"),
        ("Pujols 47", "47215"),
        ("1053", "01053"),
        ("Lyon 3e", "69383"),
    ],
)
def test_a_commune_is_found_by_name_or_code(given, code):
    assert Selection(communes=[given]).commune_codes == [code]


def test_paris_includes_its_arrondissements():
    assert len(Selection(communes=["Paris"]).commune_codes) == 21


def test_larger_areas_are_found_by_name_or_code():
    assert "33063" in Selection(epcis=["Bordeaux Métropole"]).commune_codes
    assert "33063" in Selection(epcis=["243300316"]).commune_codes
    assert "33343" in Selection(epcis=["Communauté de communes Convergence Garonne"]).commune_codes
    assert Selection(departments=["gironde", "1"], regions=["Corse"]).whole_departments == ["01", "2A", "2B", "33"]


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection(communes=["Pujols"]), r"(?s)47215  Pujols \(47\).*33344  Pujols \(33\)"),
        (Selection(communes=["Pujol-sur-Ciron"]), "Did you mean Pujols-sur-Ciron"),
        (Selection(departments=["Atlantide"]), "No department"),
        (Selection(naf=["couvreur"]), "not a NAF code"),
        (Selection(naf=["43.98"]), "not a NAF code"),
        (Selection(sirens=["12"]), "neither"),
    ],
)
def test_what_is_unknown_or_ambiguous_is_refused_with_the_choices(selection, message):
    with pytest.raises(InputError, match=message):
        selection.check()


def test_a_code_that_is_also_another_communes_postcode_is_warned_of(tmp_path, caplog):
    (file := tmp_path / "firms.csv").write_text("siren,name,town\n000900019,TOITURES DU CIRON,Langon\n")
    load_registry([file], Selection(communes=["33210", "33343", "Langon (33)"]), tmp_path, Settings(offline=True))
    assert [record.message for record in caplog.records if "INSEE code" in record.message] == [
        "33210 is read as the INSEE code of Juillac (33), not as the postcode of Langon."
    ]
