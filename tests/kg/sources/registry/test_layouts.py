"""SIRENE's layout of 2018, files whose columns are not recognised, and cut files."""

from datetime import date

import pytest

from ontologies.errors import InputError
from tests.support.registry import Firm, siren, siret, write_csv, write_stock

A, B = siren(1), siren(2)


def old(firm=A, **cells):
    usual = {
        **{"SIREN": firm, "NIC": siret(firm)[9:], "L1_NORMALISEE": "CHARPENTES DU CIRON", "L4_NORMALISEE": "2 B AV DES PINS"},
        **{"L6_NORMALISEE": "33210 LANGON", "L7_NORMALISEE": "FRANCE", "NUMVOIE": "2", "INDREP": "B", "TYPVOIE": "AV"},
        **{"LIBVOIE": "DES PINS", "CODPOS": "33210", "DEPET": "33", "COMET": "343", "SIEGE": "1", "DIFFCOM": "O"},
        **{"APET700": "4391A", "APEN700": "4391B", "TEFET": "02", "DCRET": "20090304", "DCREN": "199805", "NJ": "5499"},
        **{"NOMEN_LONG": "CHARPENTES DU CIRON SARL", "CATEGORIE": "PME", "ENSEIGNE": "TOITS", "VMAJ": ""},
    }  # fmt: skip
    return usual | cells


@pytest.mark.parametrize(
    "resaved",
    [
        {},
        {"NJ": "5,499", "COMET": "343.0", "SIEGE": "1.0", "DCRET": "20090304.0", "DCREN": "199805.0", "TYPVOIE": "Av."},
    ],
)
def test_a_row_of_2018_is_read_whole(load, resaved):
    found = load([old(**resaved)], communes=["Pujols-sur-Ciron"], naf=["43.91"])
    assert found.firms.select("name", "activity_code", "created", "size_category", "head_office").rows() == [
        ("CHARPENTES DU CIRON SARL", "43.91B", date(1998, 5, 1), "PME", siret(A))
    ]
    assert found.establishments.select(
        "number", "street", "town", "commune", "country", "created", "shop_names"
    ).rows() == [("2 B", "AVENUE DES PINS", "Pujols-sur-Ciron", "33343", None, date(2009, 3, 4), ["TOITS"])]
    assert len(found.summary.lines()) == 1 and not found.summary.files[0].dropped_fields


@pytest.mark.parametrize(
    ("cells", "name", "sole_trader"),
    [
        ({"NJ": "1300", "NOMEN_LONG": "MARTIN*ODILE MARIE/"}, "ODILE MARTIN", True),
        (
            {"NJ": "1100", "NOMEN_LONG": "MARTIN*LE GAL/ODILE/", "NOM": "MARTIN", "PRENOM": "ODILE"},
            "ODILE LE GAL",
            True,
        ),
        ({"NJ": "", "NOMEN_LONG": "MARTIN*ODILE/"}, "ODILE MARTIN", True),
        ({"NJ": "", "NOMEN_LONG": "", "L1_NORMALISEE": "MADAME ODILE MARTIN"}, "ODILE MARTIN", True),
        ({"NOMEN_LONG": "BOIS*TOIT"}, "BOIS*TOIT", False),
    ],
)
def test_sole_traders_are_named_as_today(load, cells, name, sole_trader):
    assert load([old(**cells)]).firms.select("name", "sole_trader").rows() == [(name, sole_trader)]


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        ({"DEPET": "1", "COMET": "53", "CODPOS": "1000"}, ("Bourg-en-Bresse", "01053", None)),
        ({"DEPET": "2A", "COMET": "004", "CODPOS": "20000"}, ("Ajaccio", "2A004", None)),
        ({"DEPET": "97", "COMET": "411", "CODPOS": "97400"}, ("Saint-Denis", "97411", None)),
        ({"DEPET": "974", "COMET": "11", "CODPOS": "97400"}, ("Saint-Denis", "97411", None)),
        ({"DEPET": "", "COMET": ""}, ("LANGON", "33227", None)),
        ({"DEPET": "99", "COMET": "134", "CODPOS": "", "L6_NORMALISEE": "28000 MADRID", "L7_NORMALISEE": "ESPAGNE"},
         ("MADRID", None, "ESPAGNE")),
    ],
)  # fmt: skip
def test_the_commune_comes_from_its_two_numbers(load, cells, place):
    assert load([old(**cells)]).establishments.select("town", "commune", "country").rows() == [place]


@pytest.mark.parametrize("update", [{"DIFFCOM": "N"}, {"VMAJ": "O"}])
def test_a_person_who_left_the_public_file_is_masked(load, update):
    person = {"NJ": "1300", "NOMEN_LONG": "MARTIN*ODILE/", "L1_NORMALISEE": "MADAME ODILE MARTIN"}
    found = load([old(**person)], [old(**person, **update)])
    assert found.firms.select("name", "restricted").rows() == [(None, True)]
    assert found.establishments.select("street", "shop_names").rows() == [(None, [])]


@pytest.mark.parametrize("selection", [{}, {"departments": ["33"]}])
def test_an_update_file_changes_closes_and_creates(load, selection):
    update = [old(VMAJ="F", LIBVOIE="DES LYS"), old(VMAJ="I"), old(B, VMAJ="E"), old(siren(3), VMAJ="C")]
    found = load([old(), old(B)], update, **selection)
    assert found.establishments.select("siren", "street").rows() == [
        (A, "AVENUE DES LYS"),
        (siren(3), "AVENUE DES PINS"),
    ]


@pytest.mark.parametrize(
    ("row", "hints"),
    [
        ({"RS": "Toits", "LOC": "Pau"}, ["--column name=", "--column town="]),
        ({"RS": "Toits", "ville": "Pau"}, ["--column name="]),
        ({"nom": "Toits", "LOC": "Pau"}, ["--column town="]),
        ({"nom": "Toits", "ville": "Pau"}, []),
    ],
)
def test_a_file_with_no_known_name_or_place_says_so_even_beside_a_good_one(load, row, hints):
    warnings = load([{"siret": siret(A), **row}], [old(B)]).summary.lines()[2:]
    assert all(line.startswith("Warning: 0.csv") and hint in line for line, hint in zip(warnings, hints, strict=True))


def test_a_list_that_borrows_one_header_of_2018_keeps_its_own_columns(load):
    found = load([{"siret": siret(A), "nom": "Toits", "APET700": "4391B", "adresse": "1 rue Haute 33210 Preignac"}])
    assert found.firms.select("name", "activity_code").rows() == [("Toits", "43.91B")]
    assert found.establishments.select("street", "commune").rows() == [("rue Haute", "33337")]


def test_sirenes_two_files_complete_each_other(load, tmp_path):
    assert len(load(*write_stock(tmp_path, [Firm(A)])).summary.lines()) == 2


@pytest.fixture
def whole(tmp_path):
    rows = [{"siret": siret(siren(n)), "nom": f"Bât {n}", "ville": "Preignac", "cp": "33210"} for n in range(1, 21)]
    return write_csv(tmp_path / "firms.csv", rows)


def test_a_row_cut_in_two_is_rejected_and_reported(load, whole):
    whole.write_bytes(whole.read_bytes().rstrip()[:-10])
    [file] = load(whole).summary.files
    assert (file.kept, file.rejected, file.cut) == (19, 1, True) and "cut short" in file.warnings[0]


@pytest.mark.parametrize("ending", [b"", b"\nSource : INSEE"])
def test_a_missing_line_end_or_a_footnote_is_no_cut(load, whole, ending):
    whole.write_bytes(whole.read_bytes().rstrip() + ending)
    [file] = load(whole).summary.files
    assert (file.kept, file.cut) == (20, False)


def test_a_cut_within_a_character_is_not_taken_for_another_encoding(load, whole):
    content = whole.read_bytes()
    whole.write_bytes(content[: content.rindex("â".encode()) + 1])
    with pytest.raises(InputError, match="cut short"):
        load(whole)
