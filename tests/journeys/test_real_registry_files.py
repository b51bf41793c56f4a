import pytest

from kg import Enseigne

ROWS = {
    "metz_establishments.csv": 6120,
    "sirene_export_food_retail.csv": 765,
    "sirene_geolocated_sample.csv": 1648,
    "StockEtablissement_sample.csv StockUniteLegale_sample.csv": 74 + 488,
}


@pytest.mark.parametrize("names", ROWS)
def test_every_row_is_accounted_for_and_the_graph_is_valid(shared, tmp_path, names):
    graph = Enseigne(tmp_path)
    rows = graph.build(registry=[shared / "data/reference/sirene" / name for name in names.split()]).manifest[
        "registry"
    ]
    assert (
        rows["read"]
        == ROWS[names]
        == sum(rows[fate] for fate in ("kept", "closed", "outside", "duplicate", "rejected"))
    )
    report = graph.validate()
    assert report.conforms, str(report)
