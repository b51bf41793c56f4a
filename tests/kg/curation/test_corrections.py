import pytest

from kg import Enseigne, InputError
from tests.support.build import CARPENTER, ELECTRICIAN, ROOFER, values

SHEET = f"""Corrections de janvier

SIREN;Décision;Champ;Valeur;Auteur;Date
{int(CARPENTER.siren)};rejeter;Téléphone;536490101;analyst;03/01/2026
{CARPENTER.siren};confirmer;fax;05 36 49 01 99;;
{CARPENTER.siren};reject;activité;43.91B;;
{CARPENTER.siren};add;adresse;21 rue des Gemmeurs, 33720 Landiras;;
{ELECTRICIAN.shops[1].siret};add;phone;05.36.49.55.55;;
{ELECTRICIAN.siren};add;activity;pose de gouttières;;
{ROOFER.siren};reject;site;www.{ROOFER.domain};;
"""


def test_corrections_outrank_extraction_and_survive_a_rebuild(demo_copy, tmp_path):
    graph = Enseigne(demo_copy.root)
    (tmp_path / "sheet.csv").write_text(SHEET, encoding="cp1252")
    assert graph.correct_from(tmp_path / "sheet.csv", author="clerk") == 7
    for publish in (graph.apply, graph.build):
        publish()
        assert values(graph, CARPENTER, "schema:telephone") == set()
        assert values(graph, CARPENTER, "ens:activity/skos:notation") == {"43.91A", "43.41G"}
        assert "33225_demo_00021" in values(graph, CARPENTER, "schema:address/locn:addressId")
        assert graph.query(f'ASK {{ ?s ens:siret "{ELECTRICIAN.shops[1].siret}"; schema:telephone "+33536495555" }}')
        assert graph.query(f'ASK {{ ?f ens:siren "{ELECTRICIAN.siren}"; ens:observedWithin naf:43.91B }}')
        assert graph.query('ASK { ?e rdf:value "+33536490199"; dct:creator "clerk"; oa:exact ?q; ens:confidence 1.0 }')
        assert not values(graph, ROOFER, "schema:url|schema:telephone|ens:activity")
        assert graph.validate().conforms
    assert "analyst,2026-01-03" in (demo_copy.decisions / "corrections.csv").read_text(encoding="utf-8")
    graph.correct(CARPENTER.siren, "confirm", "phone", "0536490101", author="clerk")
    graph.apply()
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101"}


@pytest.mark.parametrize(
    "correction, cause",
    [
        (("000999995", "add", "phone", "0536490101"), "not in the graph"),
        ((CARPENTER.siren, "add", "phone", "12"), "not a usable phone"),
        ((CARPENTER.siren, "erase", "phone", "0536490101"), "confirm, reject, add"),
        ((CARPENTER.siren, "add", "activity", "99.99Q"), "names no concept"),
        ((CARPENTER.siren, "add", "website", "javascript:alert(1)"), "not a usable website"),
    ],
)
def test_a_bad_correction_is_refused_and_nothing_is_written(demo_workspace, correction, cause):
    with pytest.raises(InputError, match=cause):
        Enseigne(demo_workspace.root).correct(*correction, author="clerk")
    assert not (demo_workspace.decisions / "corrections.csv").exists()


def test_a_rejection_that_matches_nothing_says_so(demo_copy, caplog):
    graph = Enseigne(demo_copy.root)
    graph.correct(CARPENTER.siren, "reject", "phone", "05 36 49 01 01", author="clerk")
    graph.correct(CARPENTER.siren, "reject", "activity", "43", author="clerk")
    assert not caplog.text
    graph.correct(CARPENTER.siren, "reject", "phone", "05 36 49 10 10", author="clerk")
    assert "has no phone +33536491010 to reject" in caplog.text
