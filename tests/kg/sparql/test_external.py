import re

import pytest
import rdflib
from rdflib.compare import isomorphic
from werkzeug import Response

from kg.graph.export import export
from kg.graph.snapshots import current_snapshot
from kg.sparql.local import example_files
from tests.support import virtuoso
from tests.support.endpoint import application, publish_graph

CARPENTER = "/doc/company/000900019"
MAX_ROWS = 5000


def ask(client, query):
    return client.post("/sparql", data={"query": query, "format": "csv"})


def without_zeros(text):
    """Virtuoso drops the trailing zeros of coordinates."""
    return re.sub(r"POINT\((\S+) (\S+)\)", lambda point: f"POINT({float(point[1])} {float(point[2])})", text)


@pytest.fixture(scope="module")
def clients(demo_workspace, tmp_path_factory):
    """The demo on Virtuoso, and on the embedded store."""
    if not virtuoso.installed():
        pytest.skip("Virtuoso is not installed")
    folder = tmp_path_factory.mktemp("virtuoso")
    export(current_snapshot(demo_workspace), folder / "export")
    with (
        virtuoso.virtuoso(folder / "server", folder / "export", max_rows=MAX_ROWS) as url,
        application(demo_workspace, store_url=url, store_graph=virtuoso.GRAPH, public=True) as external,
        application(demo_workspace, public=True) as embedded,
    ):
        yield external.test_client(), embedded.test_client()


def test_virtuoso_gives_the_same_answers(clients):
    for name in ("zinc-work-in-pujols", "building-trades-by-activity", "roofers-without-a-website", "is-there-a-vet"):
        external, embedded = (ask(client, example_files()[name].read_text(encoding="utf-8")) for client in clients)
        assert (external.status_code, sorted(external.text.splitlines())) == (200, sorted(embedded.text.splitlines()))
    head_office = "SELECT ?is { <id/establishment/00090001900019> ens:headOffice ?is }"
    assert ask(clients[0], head_office).text.split() == ["is", "true"]
    assert "Pujols" in ask(clients[0], "DESCRIBE ?town { ?town skos:notation '33343' }").text
    assert "000900019" in ask(clients[0], "SELECT ?s { ?f ens:search 'zingueur' ; ens:siren ?s } # any").text


@pytest.mark.parametrize("path", [CARPENTER, "/doc/establishment/00090001900019", "/def", "/.well-known/void"])
def test_virtuoso_gives_the_same_documents(clients, path):
    external, embedded = (rdflib.Graph().parse(data=without_zeros(client.get(path).text)) for client in clients)
    for graph in (external, embedded):
        graph.remove((None, rdflib.VOID.exampleResource, None))
    assert isomorphic(external, embedded), (set(external - embedded), set(embedded - external))


def test_virtuoso_gives_the_same_page(clients):
    external, embedded = (client.get(f"{CARPENTER}.html") for client in clients)
    assert (external.status_code, external.text) == (200, embedded.text)


def test_a_result_that_virtuoso_cut_is_an_error(clients):
    assert ask(clients[0], "SELECT * { ?s ?p ?o }").status_code == 422
    assert ask(clients[0], "CONSTRUCT WHERE { ?s ?p ?o }").status_code == 422


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("CLEAR GRAPH <urn:enseigne:graph>", 403),
        ("DEFINE input:inference 'x' ASK {}", 400),
        ("SELECT (<bif:length>('a') AS ?n) {}", 400),
        ("PREFIX b: <bif:> ASK { ?s rdfs:label ?o . ?o b:contains 'a' }", 403),
        (r"ASK { ?s ?p '\u0027' }", 403),
    ],
)
def test_a_stores_own_extensions_are_out_of_reach(tmp_path, loopback, query, status):
    with application(publish_graph(tmp_path), store_url=loopback(Response("never asked", 500))) as app:
        assert ask(app.test_client(), query).status_code == status


@pytest.mark.parametrize("reply", [Response("down", 503), Response('{"head":{"vars":["s"]},"results":{"bindings":[')])
def test_a_failed_or_cut_reply_is_a_bad_gateway(tmp_path, loopback, reply):
    with application(publish_graph(tmp_path), store_url=loopback(reply)) as app:
        assert ask(app.test_client(), "SELECT ?s { ?s ?p ?o }").status_code == 502
