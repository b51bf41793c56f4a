import gzip
import zipfile
from itertools import permutations

import polars as pl
import pytest

from kg.graph.tables import ESTABLISHMENTS, FIRMS
from ontologies.errors import InputError
from tests.support.registry import Branch, Firm, siren, siret, stock, write_csv, write_stock

A, B, C, D = map(siren, range(1, 5))
PAU = {"postcode": "64000", "town": "PAU", "commune": "64445"}


def town():
    return [
        Firm(A, branches=[Branch(**PAU), Branch(shop_name="TOITS DU CIRON"), Branch(active=False), Branch(**PAU)]),
        Firm(B, "ANNE PIN", "10.71C", legal_category="1000"),
        Firm(C, active=False),
        Firm(D, branches=[Branch(**PAU)]),
    ]


def fates(registry):
    return [(file.kept, file.closed, file.outside, file.duplicate) for file in registry.summary.files]


def test_stock_files_join_and_are_filtered_by_place(load, tmp_path):
    found = load(*write_stock(tmp_path, town()), communes=["Pujols-sur-Ciron"])
    assert (found.firms.schema, found.establishments.schema) == (FIRMS, ESTABLISHMENTS)
    assert found.firms.select("name", "sole_trader", "head_office").rows() == [
        ("CHARPENTES DU CIRON", False, siret(A)),
        ("ANNE PIN", True, siret(B)),
    ]
    assert found.establishments.select("siret", "head_office").rows() == [(siret(A, 2), False), (siret(B), True)]
    assert fates(found) == [(2, 0, 2, 0), (2, 2, 3, 0)]


@pytest.mark.parametrize(("naf", "sirens"), [("43.91", [A, D]), ("C", [B]), ("1071c", [B]), ("43.99", [])])
def test_activity_filters_at_any_level(load, tmp_path, naf, sirens):
    assert load(*write_stock(tmp_path, town()), naf=[naf]).firms["siren"].to_list() == sirens


def test_closed_records_come_only_when_asked_for(load, tmp_path):
    files = write_stock(tmp_path, town())
    assert load(*files, include_closed=True).firms["active"].to_list() == [True, True, False, True]
    listed = load(*files, sirens=[C, siret(A, 3)])
    assert listed.firms.select("siren", "active").rows() == [(A, True), (C, False)]
    assert siret(A, 3) in listed.establishments["siret"]


def test_each_stock_file_loads_alone_but_units_have_no_place(load, tmp_path):
    units, establishments = write_stock(tmp_path, town())
    assert load(units).firms["siren"].to_list() == load(establishments).firms["siren"].to_list() == [A, B, D]
    with pytest.raises(InputError, match="where its firms are"):
        load(units, departments=["33"])


def test_format_and_order_do_not_matter(load, tmp_path):
    units, establishments = write_stock(tmp_path, town())
    stock(town())[0].write_parquet(tmp_path / "units.parquet")
    with zipfile.ZipFile(tmp_path / "establishments.zip", "w") as archive:
        archive.write(establishments, "StockEtablissement_utf8.csv")
    point = {"x_longitude": -0.35, "y_latitude": 44.56, "plg_code_commune": "33343"}
    qualities = [(siret(A, 2), "11"), (siret(B), "33"), (siret(C), "11"), (siret(siren(9)), "11")]
    points = write_csv(tmp_path / "points.csv", [{"siret": s, "qualite_xy": q, **point} for s, q in qualities])
    (tmp_path / "points.gz").write_bytes(gzip.compress(points.read_bytes().replace(b",", b";")))
    expected = load(units, establishments, points, departments=["Gironde"])
    assert expected.establishments["lon"].to_list() == [-0.35, None]  # a random point in the commune is no address
    for names in permutations(["units.parquet", "establishments.zip", "points.gz"]):
        found = load(*(tmp_path / name for name in names), departments=["Gironde"])
        assert found.firms.equals(expected.firms)
        assert found.establishments.equals(expected.establishments)


def test_a_registry_too_large_to_unpack_at_once_gives_the_same_tables(load, tmp_path, monkeypatch):
    files = *write_stock(tmp_path, town()), [{"siren": B, "statut diffusion": "P"}, {"siren": "12"}]
    whole = load(*files)
    monkeypatch.setattr("kg.sources.registry.assembly.UNPACKED_ROWS", 0)
    cut = load(*files)
    assert cut.firms.equals(whole.firms)
    assert cut.establishments.equals(whole.establishments)
    assert cut.summary == whole.summary


def test_a_later_file_closes_and_moves_what_an_earlier_one_lists(load, tmp_path):
    update = [{"siren": B, "état": "Cessée"}, {"siret": siret(A, 2), "code commune": "64445"}]
    assert load(*write_stock(tmp_path, town()), update, communes=["33343"]).firms.is_empty()


def test_a_later_row_fills_gaps_but_a_move_takes_the_old_point_away(load):
    first = [
        {"siret": siret(A, n), "rue": "rue des Pins", "lon": -0.35, "lat": 44.56, "insee": "33343"} for n in (1, 2)
    ]
    found = load(first, [{"siret": siret(A), "enseigne": "TOITS"}, {"siret": siret(A, 2), "rue": "rue Neuve"}])
    assert found.establishments.select("shop_names", "street", "lon").rows() == [
        (["TOITS"], "rue des Pins", -0.35),
        ([], "rue Neuve", None),
    ]
    assert fates(found) == [(0, 0, 0, 2), (2, 0, 0, 0)]


@pytest.mark.parametrize(
    ("unit", "head", "declared"), [("62.01Z", "true", "62.01Z"), ("", "true", "70.10Z"), ("", "", "47.11B")]
)
def test_the_declared_activity_is_the_units_then_the_head_offices_then_the_commonest(load, unit, head, declared):
    file = [{"siret": siret(A, n), "naf": "47.11B"} for n in (2, 3)]
    file.append({"siret": siret(A), "naf": "70.10Z", "siège": head, "activitePrincipaleUniteLegale": unit})
    assert load(file).firms["activity_code"].to_list() == [declared]


def test_a_restricted_record_keeps_only_its_commune(load, tmp_path):
    firms = [Firm(A, restricted=True), Firm(B, "ANNE PIN", legal_category="1000", restricted=True)]
    found = load(*write_stock(tmp_path, firms))
    assert found.firms.select("name", "restricted").rows() == [("CHARPENTES DU CIRON", True), (None, True)]
    kept = found.establishments.select("restricted", "commune", "number", "street", "postcode", "shop_names")
    assert kept.rows() == [(True, "33343", None, None, None, [])] * 2


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "objection",
    [
        {"siren": A, "statutDiffusionUniteLegale": "P"},
        {"siret": siret(A), "rue": "[NON-DIFFUSIBLE]"},
        {"siret": siret(A, 2), "statutDiffusionEtablissement": "P", "insee": "64445"},
    ],
)
def test_a_restriction_in_any_file_masks_what_the_others_tell(load, objection, order):
    told = {"siret": siret(A), "nom": "Anne Pin", "adresse": "3 rue des Pins 33210 Preignac", "dirigeant": "Anne Pin"}
    found = load(*[[told | {"lon": -0.3, "lat": 44.5}], [objection]][::order], communes=["Preignac"])
    assert found.firms.select("name", "restricted").rows() == [(None, True)]
    assert found.establishments.select("commune", "street", "postcode", "lon").rows() == [("33337", None, None, None)]
    assert found.managers.is_empty()


def test_padded_cells_and_blank_rows_do_not_upset_a_selection(load, tmp_path):
    lines = [
        "siret;naf;insee;état",
        f" {siret(A)} ; 43.91B ; 33343 ; A ",
        " ; ; ; ",
        f" {siret(B)} ; 43.91B ; 64445 ; A ",
    ]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
    found = load(tmp_path / "a.csv", communes=["33343"], naf=["43"])
    assert (found.summary.total("read"), fates(found)) == (2, [(1, 0, 1, 0)])


def test_a_row_with_too_many_cells_is_rejected_and_not_misread(load, tmp_path):
    (tmp_path / "a.csv").write_text(f"siren,nom,ville\n{A},PIN, FILS,Pau\n\n{B},PIN,Pau\n", encoding="utf-8")
    found = load(tmp_path / "a.csv", communes=["Pau"])
    assert found.firms["siren"].to_list() == [B]
    assert pl.read_csv(tmp_path / "registry/rejects.csv")["row"].to_list() == [2]


@pytest.mark.parametrize(
    ("names", "read", "firms", "establishments"),
    [
        (["metz_establishments.csv"], 6120, 5291, 6120),
        (["sirene_export_food_retail.csv"], 765, 598, 765),
        (["sirene_geolocated_sample.csv"], 1648, 1648, 1648),
        (["StockEtablissement_sample.csv", "StockUniteLegale_sample.csv"], 562, 124, 11),
        (["StockEtablissement_header_2026.csv", "StockUniteLegale_header_2026.csv"], 2, 2, 0),
    ],
)
def test_real_files_are_accounted_for(load, shared, names, read, firms, establishments):
    found = load(*(shared / "data/reference/sirene" / name for name in names))
    assert (found.summary.total("read"), found.summary.total("rejected")) == (read, 0)
    assert (found.firms.height, found.establishments.height) == (firms, establishments)
