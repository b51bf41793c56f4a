import json
import re

import pytest
from pyoxigraph import Store

from kg.graph.snapshots import current_snapshot
from kg.search.engine import rank, rank_establishments
from kg.sparql import local
from kg.sparql.fulltext import expand_searches
from kg.sparql.guard import check
from kg.sparql.jobs import QuerySyntaxError
from ontologies.namespaces import PREFIXES
from tests.support.endpoint import BASE, GRAPH, application, load

STORE = load(Store(), GRAPH)


def sirens(pattern):
    def find(text, limit, establishments):
        return [("000900002", 2.5), ("000900001", 1e-7)][:limit] if text == 'toit "d\'or" }' else []

    text = """'''toit "d\\'or" }'''"""
    query = check(f"SELECT ?siren {{ {pattern.replace('TEXT', text)} }} ORDER BY DESC(?score) ?siren", BASE)
    return [row["siren"].value[-1] for row in STORE.query(expand_searches(query, BASE, find), prefixes=PREFIXES)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?f ens:search TEXT . ?f ens:siren ?siren", "12"),
        ("?f ens:search TEXT@fr ; ens:siren ?siren", "12"),
        ("?f ens:siren ?siren ; ens:search TEXT", "12"),
        ("?f a rov:RegisteredOrganization ; ens:search (TEXT 1) ; ens:siren ?siren .", "2"),
        ("(?f ?score) ens:search (TEXT 5) . ?f ens:siren ?siren", "21"),
        ("?f ens:siren ?siren . (?f ?score) <https://w3id.org/enseigne/def#search> TEXT ; .", "21"),
        ("?f ens:search 'other' ; ens:siren ?siren", ""),
        ("?f ens:siren ?siren FILTER NOT EXISTS { ens:search rdfs:label ?label }", "12"),
    ],
)
def test_a_search_joins_like_a_pattern(pattern, expected):
    assert "".join(sirens(pattern)) == expected


@pytest.mark.parametrize("pattern", ["?f ens:search ?text", "?f ens:search (TEXT 0)", "<x> ens:search TEXT"])
def test_a_misused_search_shows_the_right_form(pattern):
    with pytest.raises(QuerySyntaxError, match="Write"):
        sirens(pattern)


def test_the_endpoint_ranks_as_the_search_engine_does(demo_workspace):
    query = "SELECT ?siren { (?f ?score) ens:search ('zingueur' 5) . ?f ens:siren ?siren } ORDER BY DESC(?score)"
    with application(demo_workspace) as app:
        rows = json.loads(app.test_client().post("/sparql", data={"query": query}).data)["results"]["bindings"]
    expected = [siren for siren, _ in rank(current_snapshot(demo_workspace), "zingueur", 5)]
    assert [row["siren"]["value"] for row in rows] == expected
    assert "000900019" in expected


def test_a_search_for_establishments_binds_those_that_matched(demo_workspace):
    query = "SELECT ?siret { ?place ens:searchEstablishments ('zingueur' 1) ; ens:siret ?siret }"
    rows = json.loads(local.query(demo_workspace, query).body)["results"]["bindings"]
    [(siret, _)] = rank_establishments(current_snapshot(demo_workspace), "zingueur", 1)
    assert [row["siret"]["value"] for row in rows] == [siret]


def test_the_documented_queries_have_answers(demo_workspace, pytestconfig):
    page = (pytestconfig.rootpath / "docs/tasks/query.md").read_text(encoding="utf-8")
    answers = [json.loads(local.query(demo_workspace, query).body) for query in re.findall("```sparql([^`]+)", page)]
    assert answers
    assert all(answer["results"]["bindings"] for answer in answers)
