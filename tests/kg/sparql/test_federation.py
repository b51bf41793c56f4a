"""The federated examples, with loopback stores in the place of Wikidata and INSEE."""

import re

import pytest
from pyoxigraph import QueryResultsFormat, Store
from werkzeug import Request, Response

from kg.core.settings import Settings
from kg.graph.snapshots import current_snapshot
from kg.sparql.jobs import source_for
from kg.sparql.local import example_files
from tests.support.endpoint import GRAPH, application, load, publish_graph

ELSEWHERE = """
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
<x:Q1> wdt:P1616 "000900002" ; wdt:P856 <https://garonne.example/> .
<x:Q2> wdt:P1616 "000999999" .
<http://rdf.insee.fr/graphes/codes/nafr2> { naf:43.91B skos:notation "43.91B" ; skos:prefLabel "Roofs"@en, "Toits"@fr }
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    declared = "<id/company/000900001> ens:declaredWithin naf:43.91B ."
    return publish_graph(tmp_path_factory.mktemp("federation"), GRAPH + declared)


@Request.application
def other_store(request):
    solutions = load(Store(), ELSEWHERE).query(request.get_data(as_text=True))
    return Response(solutions.serialize(format=QueryResultsFormat.JSON), mimetype="application/sparql-results+json")


def ask(workspace, example, url, listed):
    query = re.sub(r"SERVICE <\S+>", f"SERVICE <{url}>", example_files()[example].read_text(encoding="utf-8"))
    with application(workspace, allowed_services=listed) as app:
        return app.test_client().post("/sparql", data={"query": query, "format": "csv"})


@pytest.mark.parametrize(
    ("example", "row"),
    [
        ("wikidata-by-siren", "000900002,Service après-vente Garonne,x:Q1,https://garonne.example/,"),
        ("insee-english-labels", "43.91B,Roofs,1"),
    ],
)
def test_an_example_joins_a_listed_endpoint(workspace, loopback, example, row):
    url = loopback(other_store) + "/sparql"
    assert ask(workspace, example, url, url).text.splitlines()[1:] == [row]


def test_an_unlisted_endpoint_gets_no_request(workspace, loopback):
    requests = []
    url = loopback(Request.application(lambda request: requests.append(request) or Response()))
    assert ask(workspace, "wikidata-by-siren", f"{url}/other", f"{url}/sparql").status_code == 403
    assert not requests


def test_a_failing_endpoint_is_a_bad_gateway(workspace, loopback):
    url = loopback(Response("down", 503)) + "/sparql"
    assert ask(workspace, "wikidata-by-siren", url, url).status_code == 502


def test_offline_keeps_only_loopback_endpoints(workspace):
    settings = Settings(offline=True, allowed_services="https://store.example/sparql, http://127.0.0.1/sparql")
    assert source_for(current_snapshot(workspace), settings, personal=False).services == ("http://127.0.0.1/sparql",)
