"""The real command on a real port, with the clients that people use."""

import json
import shutil
import subprocess

import httpx
import psutil
import pytest
import rdflib
from pyoxigraph import Store
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, TSV, XML, SPARQLWrapper

from tests.support.endpoint import FIRM, RUNAWAY, publish_graph, serving
from tests.support.virtuoso import free_port

SIREN = "<https://w3id.org/enseigne/def#siren>"
SELECT = f"SELECT ?siren WHERE {{ ?firm {SIREN} ?siren }} ORDER BY ?siren"
SIRENS = ["000900001", "000900002"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return publish_graph(tmp_path_factory.mktemp("clients"), base=f"http://127.0.0.1:{free_port()}/")


@pytest.fixture(scope="module")
def server(workspace):
    with serving(workspace) as running:
        yield running


def run(program, *arguments):
    found = shutil.which(program) or pytest.skip(f"{program} is not installed")
    return subprocess.run([found, *arguments], capture_output=True, encoding="utf-8", check=True).stdout


def test_a_firms_url_gives_triples_about_that_url(server):
    assert (rdflib.URIRef(server.url + FIRM), rdflib.RDFS.label, None) in rdflib.Graph().parse(server.url + FIRM)
    assert not list(rdflib.Graph().parse(server.url + FIRM).objects(None, rdflib.OWL.sameAs))
    assert "Warning" not in server.log()


def test_sparqlwrapper_is_answered(server):
    client = SPARQLWrapper(f"{server.url}sparql", returnFormat=JSON)
    client.setQuery(SELECT)
    assert [row["siren"]["value"] for row in client.queryAndConvert()["results"]["bindings"]] == SIRENS
    client.setMethod(POST)
    client.setReturnFormat(TSV)
    assert client.queryAndConvert().decode().split() == ["?siren", *map(json.dumps, SIRENS)]
    client.setReturnFormat(XML)
    client.setQuery("CONSTRUCT WHERE { ?firm ens:siren ?siren }")
    assert sorted(map(str, client.queryAndConvert().objects())) == SIRENS


def test_rdflib_uses_it_as_a_store(server):
    graph = rdflib.Graph(SPARQLStore(f"{server.url}sparql"), identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert [str(row.siren) for row in graph.query(SELECT)] == SIRENS
    assert str(graph.value(rdflib.URIRef(server.url + FIRM), rdflib.URIRef(SIREN[1:-1]))) == SIRENS[0]


def test_rdflib_needs_no_graph_name(server):
    assert [str(row.siren) for row in rdflib.Graph(SPARQLStore(f"{server.url}sparql")).query(SELECT)] == SIRENS


def test_curl_is_answered(server):
    asked = ["-sf", "--compressed", "-H", "Accept: text/csv", "--data-urlencode", f"query={SELECT}"]
    assert run("curl", *asked, f"{server.url}sparql").split() == ["siren", *SIRENS]


def test_comunica_discovers_the_endpoint_and_follows_links(server):
    assert [
        row["siren"].strip('"') for row in json.loads(run("comunica-sparql", f"{server.url}sparql", SELECT))
    ] == SIRENS
    assert SIRENS[0] in run("comunica-sparql", server.url + FIRM, SELECT)


def test_another_store_federates_to_us(server):
    rows = Store().query(f"SELECT ?siren {{ SERVICE <{server.url}sparql> {{ ?firm {SIREN} ?siren }} }}")
    assert sorted(row["siren"].value for row in rows) == SIRENS


def test_a_taken_port_is_named(server, workspace, cli):
    assert "the port is in use" in cli("serve", "-w", workspace.root, ok=False).stderr


def test_a_server_away_from_its_base_warns_and_leaves_no_worker_when_killed(workspace):
    with serving(workspace, "--port", "0", "--public", "--timeout", "300") as server:
        assert not httpx.get(f"{server.url}sparql", params={"query": "ASK { ?m a ens:Manager }"}).json()["boolean"]
        assert "which is not this address" in server.log()
        workers = psutil.Process(server.process.pid).children(recursive=True)
        with pytest.raises(httpx.ReadTimeout):
            httpx.get(f"{server.url}sparql", params={"query": RUNAWAY}, timeout=0.5)
        server.process.kill()
        _, alive = psutil.wait_procs(workers, timeout=30)
        assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
