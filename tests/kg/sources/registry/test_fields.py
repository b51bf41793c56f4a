from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum.fr import siret as reference

from kg.core.tabular.cells import dates
from kg.sources.registry.cleaning.identifiers import valid_siren, valid_siret
from ontologies.codes.naf import subclasses
from ontologies.errors import InputError
from tests.support.registry import siren, siret

A, B = siren(1), siren(2)


def rows(column, cells, **common):
    return [{"siret": siret(A, number), column: cell, **common} for number, cell in enumerate(cells, 1)]


def test_la_poste_has_its_own_rule_except_at_its_head_office(load):
    found = load([{"siret": number} for number in ("35600000009075", "35600000000048", "35600000009076")])
    assert found.establishments["siret"].to_list() == ["35600000000048", "35600000009075"]


@given(st.lists(st.from_regex(r"[1-9][0-9]{12}[1-9]", fullmatch=True), min_size=1))
def test_check_digits_agree_with_stdnum(numbers):
    number = pl.col("number")
    ours = pl.DataFrame({"number": numbers}).select(valid_siret(number) & valid_siren(number.str.head(9)))
    assert ours.to_series().to_list() == list(map(reference.is_valid, numbers))


def test_a_rounded_siret_is_reported_and_a_shortened_postcode_restored(load, tmp_path):
    found = load([{"siret": "3,56E+13", "cp": "33210"}, {"siret": siret(A), "cp": "1400"}])
    assert found.establishments["postcode"].to_list() == ["01400"]
    [(file, row, reason)] = pl.read_csv(tmp_path / "registry/rejects.csv").rows()
    assert (file, row) == ("0.csv", 2)
    assert "damaged" in reason


@pytest.mark.parametrize("cell", [siret(A).lstrip("0"), f"{siret(A)}.0", f'="{siret(A)}"', f"{A} {siret(A)[9:]}"])
def test_a_siret_that_lost_no_digit_is_read(load, cell):
    assert load([{"N° SIRET": cell}]).establishments["siret"].to_list() == [siret(A)]


def test_each_bad_identifier_has_its_reason(load, tmp_path):
    pairs = [("", ""), ("", "12"), ("000900011", ""), (B, siret(A)), ("", A + "00000")]
    load([{"siren": firm, "siret": place, "nom": "X"} for firm, place in pairs])
    reasons = pl.read_csv(tmp_path / "registry/rejects.csv")["reason"]
    for reason, word in zip(reasons, ["no SIREN", "neither", "check digit", "does not belong", "damaged"], strict=True):
        assert word in reason


def test_a_bad_field_costs_that_field_and_is_counted(load):
    found = load(
        [{"siret": siret(A), "naf": "0000Z", "siret du siège": "9,19E+13", "date de création": "hier", "nom": "X"}]
    )
    assert found.firms.select("name", "activity_code", "head_office").rows() == [("X", None, None)]
    assert found.summary.files[0].dropped_fields == {"activity": 1, "created": 1, "head_siret": 1}


def test_the_shipped_subclasses_are_all_known():
    assert (len(subclasses("naf")), len(subclasses("naf2025"))) == (732, 747)


def test_every_activity_carries_its_nomenclature(load):
    cells = [
        ("68.20A", "NAFRev2"),
        ("6820g", ""),
        ("45.2J", "NAFRev1"),
        ("43.91B - Couverture", ""),
        ("43.98Z", "NAFRev2"),
    ]
    found = load(
        [
            {"siret": siret(A, n), "naf": code, "nomenclatureActivitePrincipaleEtablissement": name}
            for n, (code, name) in enumerate(cells, 1)
        ]
    )
    assert found.establishments.select("activity_code", "activity_scheme", "activity_2025").rows() == [
        ("68.20A", "naf", None),
        ("68.20G", "naf2025", "68.20G"),
        ("45.2J", "NAFRev1", None),
        ("43.91B", "naf", None),
        (None, None, None),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "2019-03-04",
        "2019-03-04 00:00:00",
        "04/03/2019",
        "4.3.2019",
        "4 mars 2019",
        "March 4, 2019",
        "20190304",
        "43528",
    ],
)
def test_dates_are_read_as_french_people_and_spreadsheets_write_them(cell):
    assert dates(pl.Series([cell])).to_list() == [date(2019, 3, 4)]


def test_a_column_that_can_only_be_month_first_is_read_so():
    assert dates(pl.Series(["03/04/2019", "03/25/2019"])).to_list() == [date(2019, 3, 4), date(2019, 3, 25)]


def test_an_address_on_one_line_is_split(load):
    lines = ["14 bis, rue des Tanneurs, 21024 Dijon CEDEX 2", "BAT 2 12 RUE DU 8 MAI 1945 33210 PREIGNAC", "LE BOURG"]
    found = load(rows("Adresse", lines)).establishments
    assert found.select("supplement", "number", "street", "postcode", "commune").rows() == [
        (None, "14 bis", "rue des Tanneurs", "21024", "21231"),
        ("BAT 2", "12", "RUE DU 8 MAI 1945", "33210", "33337"),
        (None, None, "LE BOURG", None, None),
    ]


def test_each_territory_is_read_in_its_own_projection(load):
    points = [("18033", 700000, 6600000), ("97411", 338800, 7690500), ("97209", 707500, 1615500)]
    names = [
        "codeCommuneEtablissement",
        "coordonneeLambertAbscisseEtablissement",
        "coordonneeLambertOrdonneeEtablissement",
    ]
    found = load([{"siret": siret(A, n), **dict(zip(names, point, strict=True))} for n, point in enumerate(points, 1)])
    assert found.establishments.select(pl.col("lon", "lat").round(1)).rows() == [
        (3, 46.5),
        (55.5, -20.9),
        (-61.1, 14.6),
    ]


def test_swapped_or_null_island_points_are_dropped(load):
    found = load(rows("géolocalisation", ["44.56, -0.35", "-0.35, 44.56", "0, 0"], cp="33210"))
    assert found.establishments["lat"].to_list() == [44.56, None, None]
    assert found.summary.files[0].dropped_fields == {"coordinates": 2}


def test_odd_spaces_and_placeholders_are_tidied(load):
    found = load(rows("enseigne", ["AU\u00a0BON\nCAFE\u0301", "N/A", "A - B"]))
    assert found.establishments["shop_names"].to_list() == [["AU BON CAFÉ"], [], ["A - B"]]


def test_unusual_headers_are_mapped(load):
    file = [{"Réf. client": siret(A), "Boîte": "TOITS DU SUD", "Ville": "usine"}]
    found = load(file, columns={"siret": "Réf. client", "raison sociale": "Boîte", "shop_name": "Ville"})
    assert found.firms["name"].to_list() == ["TOITS DU SUD"]
    assert found.establishments.select("shop_names", "town").rows() == [(["usine"], None)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "no column named siren or siret"),
        ({"sirop": "Réf"}, "not a registry field"),
        ({"siret": "x"}, "headed 'x'"),
    ],
)
def test_a_file_that_cannot_be_keyed_is_refused(load, columns, message):
    with pytest.raises(InputError, match=message):
        load([{"Réf": siret(A), "nom": "X"}], columns=columns)


def test_a_firm_without_a_siret_keeps_its_address_activity_and_managers(load):
    firm = {"siren": A, "nom": "X", "ape": "4391B", "adresse": "3 rue des Pins", "cp": "33210", "ville": "Preignac"}
    found = load([firm | {"dirigeant": "Anne Pin"}, firm | {"dirigeant": "Luc Pin"}], communes=["Preignac"])
    assert found.firms["activity_code"].to_list() == ["43.91B"]
    assert found.firm_addresses.select("number", "street", "commune").rows() == [("3", "rue des Pins", "33337")]
    assert found.managers["name"].to_list() == ["Anne Pin", "Luc Pin"]
