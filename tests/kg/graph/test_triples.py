import gzip

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from kg import Enseigne
from kg.graph.store import document
from kg.graph.triples.columns import describe, link, text
from ontologies.namespaces import ENS
from tests.support.build import triples, write_csv


@given(st.text())
def test_any_text_stays_one_literal(value):
    lines = describe(pl.DataFrame({"s": ["urn:a"], "v": [value]}), link("s"), ("rdfs:label", text("v")))
    assert [quad.object.value for quad in parse(document(lines), RdfFormat.N_TRIPLES)] == [value]


@pytest.mark.parametrize("format, syntax", [("nquads", RdfFormat.N_QUADS), ("turtle", RdfFormat.TURTLE)])
def test_shards_hold_the_public_graph_with_each_triple_once(demo_workspace, tmp_path, format, syntax):
    graph = Enseigne(demo_workspace.root)
    graph.export(tmp_path, format, shard_size=10)
    shards = graph.export(tmp_path, format, shard_size=15)
    assert sorted(tmp_path.iterdir()) == sorted(shards) and len(shards) == 4
    quads = [quad for shard in shards for quad in parse(gzip.decompress(shard.read_bytes()), syntax)]
    assert len(quads) == len(set(quads)) == len(triples(graph.snapshot, personal=False))


def test_the_graph_has_no_blank_node_and_uses_only_declared_terms(demo_workspace):
    graph = Enseigne(demo_workspace.root)
    assert not graph.query("ASK { ?s ?p ?o FILTER (isBlank(?s) || isBlank(?o)) }")
    used = graph.query("SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s a ?t } }")
    ours = {row["t"] for row in used if row["t"].startswith(ENS)}
    assert len(ours) > 20
    assert ours <= {row["t"] for row in graph.query("SELECT ?t { ?t rdfs:label ?label }")}


def test_each_activity_code_keeps_its_nomenclature(tmp_path):
    rows = [
        {
            "siren": "000900019",
            "activitePrincipaleUniteLegale": "68.20A",
            "nomenclatureActivitePrincipaleUniteLegale": "NAFRev2",
            "activitePrincipaleNAF25UniteLegale": "68.20G",
        },
        {
            "siren": "000900027",
            "activitePrincipaleUniteLegale": "45.2J",
            "nomenclatureActivitePrincipaleUniteLegale": "NAFRev1",
        },
    ]
    graph = Enseigne(tmp_path / "workspace")
    graph.build(registry=write_csv(tmp_path / "units.csv", rows))
    sections = graph.query(
        'SELECT ?c { ?f ens:siren "000900019"; ens:declaredWithin ?c FILTER CONTAINS(STR(?c), "section") }'
    )
    assert {row["c"].removeprefix("http://id.insee.fr/codes/") for row in sections} == {
        "nafr2/section/L",
        "naf2025/section/M",
    }
    assert graph.query('ASK { ?f ens:activityCode "45.2J"; ens:activityNomenclature "NAFRev1" }')
    assert not graph.query('ASK { ?f ens:siren "000900027"; rov:orgActivity ?activity }')


def test_an_establishment_is_no_branch_for_want_of_a_column(tmp_path):
    graph = Enseigne(tmp_path / "workspace")
    rows = [
        {"siret": "00090001900019"},
        {"siret": "00090005000014", "etablissementSiege": "true"},
        {"siret": "00090005000022"},
    ]
    graph.build(registry=write_csv(tmp_path / "list.csv", rows))
    found = graph.query("SELECT * { ?site ens:siret ?siret; ens:headOffice ?head }")
    assert {row["siret"]: row["head"] for row in found} == {"00090005000014": "true", "00090005000022": "false"}
    assert graph.establishments().rows.sort("siret")["head_office"].to_list() == [None, True, False]


def test_an_establishment_rolls_up_its_own_code_in_both_editions_and_its_firm_keeps_its_own(tmp_path):
    firm = {"activitePrincipaleUniteLegale": "84.11Z"}
    rows = [
        {"siret": "00090005000014", "activitePrincipaleEtablissement": "43.91B", **firm},
        {"siret": "00090005000022", **firm},
    ]
    graph = Enseigne(tmp_path / "workspace")
    graph.build(registry=write_csv(tmp_path / "list.csv", rows))

    def under(roll_up, concept):
        return [row["s"].rpartition("/")[2] for row in graph.query(f"SELECT ?s {{ ?s ens:{roll_up} {concept} }}")]

    for concept in ("naf:43.91B", "naf2025:43.41H", "<http://id.insee.fr/codes/nafr2/section/F>"):
        assert under("establishmentDeclaredWithin", concept) == ["00090005000014"]
    assert under("establishmentDeclaredWithin", "naf:84.11Z") == ["00090005000022"]
    assert (under("declaredWithin", "naf:84.11Z"), under("declaredWithin", "naf:43.91B")) == (["000900050"], [])
