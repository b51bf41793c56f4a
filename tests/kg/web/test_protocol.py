import gzip

import pytest
import rdflib
from pyoxigraph import QueryResultsFormat, parse_query_results

from kg.sparql.formats import GRAPHS, TABLES
from tests.support.endpoint import BASE, FIRM, application, publish_graph

SELECT = "SELECT ?siren { ?firm ens:siren ?siren } ORDER BY ?siren"
CONSTRUCT = "CONSTRUCT WHERE { ?firm ens:siren ?siren }"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with application(publish_graph(tmp_path_factory.mktemp("protocol"))) as app:
        yield app.test_client()


def ask(client, query, accept="*/*", **parameters):
    return client.get("/sparql", query_string={"query": query, **parameters}, headers={"Accept": accept})


@pytest.mark.parametrize("media_type", TABLES)
def test_solutions_come_in_each_format(client, media_type):
    response = ask(client, SELECT, media_type)
    assert response.mimetype == media_type
    if media_type == "text/csv":
        assert response.text == "siren\r\n000900001\r\n000900002\r\n"
    else:
        rows = parse_query_results(response.data, QueryResultsFormat.from_media_type(media_type))
        assert [row["siren"].value for row in rows] == ["000900001", "000900002"]


@pytest.mark.parametrize("media_type", GRAPHS)
def test_triples_come_in_each_format(client, media_type):
    response = ask(client, CONSTRUCT, media_type)
    assert response.mimetype == media_type
    assert rdflib.URIRef(BASE + FIRM) in rdflib.Graph().parse(data=response.data, format=media_type).subjects()


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        (SELECT, "application/sparql-results+json,text/turtle", "application/sparql-results+json"),
        (CONSTRUCT, "application/sparql-results+json,text/turtle", "text/turtle"),
        (SELECT, "text/csv;q=0.4, application/sparql-results+xml;q=0.6", "application/sparql-results+xml"),
        (SELECT, "*/*, text/csv", "text/csv"),
        (SELECT, "text/*, text/csv;q=0", "text/tab-separated-values"),
        (SELECT, "Text/CSV; charset=utf-8", "text/csv"),
        (SELECT, "application/json", "application/sparql-results+json"),
        (SELECT, "", "application/sparql-results+json"),
    ],
)
def test_the_accept_header_is_honoured(client, query, accept, expected):
    assert ask(client, query, accept).mimetype == expected


def test_an_impossible_format_is_not_acceptable(client):
    assert ask(client, SELECT, "text/turtle").status_code == 406


def test_sparqlwrappers_parameters_are_understood(client):
    response = ask(client, SELECT, "text/tab-separated-values", format="tsv", output="tsv", results="tsv")
    assert (response.status_code, response.mimetype) == (200, "text/tab-separated-values")


def test_a_syntax_error_gives_its_position(client):
    response = ask(client, "SELECT *\nWHERE { ?s ?p }")
    assert response.status_code == 400
    assert "line 2, column" in response.text


def test_bytes_that_are_not_utf8_are_refused(client):
    assert client.get("/sparql?query=ASK{?s%20?p%20%22%E9%22}").status_code == 400


@pytest.mark.parametrize(
    "request_parts",
    [
        {"data": {"update": "CLEAR ALL"}},
        {"data": {"query": "CLEAR ALL"}},
        {"data": "CLEAR ALL", "content_type": "application/sparql-update"},
    ],
)
def test_updates_are_refused(client, request_parts):
    assert client.post("/sparql", **request_parts).status_code == 403
    assert ask(client, "ASK { ?s ?p ?o }").json["boolean"]


def test_other_sites_may_query(client):
    asking = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
    assert "Content-Type" in client.options("/sparql", headers=asking).headers["Access-Control-Allow-Headers"]
    assert ask(client, "not a query").headers["Access-Control-Allow-Origin"] == "*"


def test_results_are_compressed(client):
    response = client.get("/sparql?query=SELECT * {?s ?p ?o}", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.data) == ask(client, "SELECT * {?s ?p ?o}").data
    assert {"accept", "accept-encoding"} <= response.vary.as_set()


def test_an_etag_holds_only_while_the_answer_does(client):
    def again(query):
        known = {"If-None-Match": ask(client, query).headers["ETag"]}
        return client.get("/sparql", query_string={"query": query}, headers=known).status_code

    assert (again(SELECT), again("SELECT (UUID() AS ?id) {}")) == (304, 200)


def test_the_service_describes_itself(client):
    graph = rdflib.Graph().parse(data=client.get("/sparql").data, format="turtle")
    service = graph.value(predicate=SD.endpoint, object=rdflib.URIRef("http://localhost/sparql"))
    assert (service, rdflib.RDF.type, SD.Service) in graph
    assert (service, SD.supportedLanguage, SD.SPARQL11Query) in graph
    assert len(set(graph.objects(service, SD.resultFormat))) == len(TABLES) + len(GRAPHS)


def test_distances_are_in_metres(client):
    north = '"POINT(-0.35 44.57)"^^geo:wktLiteral'
    answer = ask(client, f"SELECT (geof:distance(?at, {north}, uom:metre) AS ?d) {{ ?p geo:asWKT ?at }}", "text/csv")
    assert float(answer.text.split()[1]) == pytest.approx(1112, abs=1)
