"""The W3C's protocol and result-format suites, run from their manifests."""

import csv
import io
import json
from pathlib import Path
from urllib.request import url2pathname

import httpx
import pytest
from pyoxigraph import Literal, QueryResultsFormat, RdfFormat, parse, parse_query_results
from rdflib import RDFS, Graph, Namespace

from tests.support.endpoint import application, publish_graph

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
TYPES = {".srj": "application/sparql-results+json", ".csv": "text/csv", ".tsv": "text/tab-separated-values"}


def entries(folder):
    manifest = Graph().parse(folder / "manifest.ttl")
    return manifest, list(manifest.items(next(manifest.objects(None, MF.entries))))


def path(iri):
    return Path(url2pathname(iri.removeprefix("file://")))


def read(iri):
    return path(iri).read_text(encoding="utf-8")


def send(manifest, request, url):
    listed = manifest.value(request, HT.headers)
    fields = manifest.items(listed) if listed else ()
    headers = {str(manifest.value(at, HT.fieldName)): str(manifest.value(at, HT.fieldValue)) for at in fields}
    body = manifest.value(request, HT.body)
    content = body and manifest.value(body, CNT.chars).encode(manifest.value(body, CNT.characterEncoding))
    target = url + str(manifest.value(request, HT.absolutePath))
    return httpx.request(str(manifest.value(request, HT.methodName)), target, headers=headers, content=content)


def test_the_protocol_suite_passes_and_its_updates_are_refused(shared, tmp_path, loopback):
    manifest, tests = entries(shared / "data/w3c-sparql/protocol")
    named = manifest.objects(None, UT.graphData)
    graphs = {manifest.value(data, RDFS.label): read(manifest.value(data, UT.graph)) for data in named}
    with application(publish_graph(tmp_path, "".join(f"<{iri}> {{ {nt} }}" for iri, nt in graphs.items()))) as app:
        url = loopback(app)
        for test in tests:
            request = next(manifest.items(manifest.value(test, MF.action / HT.requests)))
            response, expected = send(manifest, request, url), manifest.value(request, HT.resp)
            if "#update_" in test:
                assert response.status_code == 403, test
                continue
            statuses = {status[-3] for status in manifest.objects(expected, MF.expectedStatus)}
            assert str(response.status_code)[0] in statuses, test
            if (boolean := manifest.value(expected, MF.expectedBoolean)) is not None:
                assert response.json()["boolean"] is boolean.value, test
            match str(manifest.value(expected, MF.expectedFormat)):
                case "RDF":
                    list(parse(response.content, RdfFormat.from_media_type(response.headers["Content-Type"])))
                case "tabular":
                    assert response.json()["results"]["bindings"], test
    assert len(tests) == 34


def number_or_text(text):
    try:
        return float(text)
    except ValueError:
        return "_:" if text.startswith("_:") else text


def comparable(body, media_type):
    """Numbers by value, and blank nodes whatever their labels."""
    if media_type == "text/csv":
        rows = csv.DictReader(io.StringIO(body))
        return [{name: number_or_text(cell) for name, cell in row.items()} for row in rows]
    if media_type.endswith("json") and "boolean" in json.loads(body):
        return json.loads(body)["boolean"]
    solutions = parse_query_results(body, QueryResultsFormat.from_media_type(media_type))

    def value(term):
        numeric = isinstance(term, Literal) and term.datatype.value.lower().endswith(("integer", "decimal", "double"))
        return float(term.value) if numeric else number_or_text(str(term))

    return [{name.value: value(row[name]) for name in solutions.variables} for row in solutions]


@pytest.mark.parametrize(("suite", "size"), [("json-res", 4), ("csv-tsv-res", 6)])
def test_the_result_format_suites_pass(shared, tmp_path, suite, size):
    manifest, tests = entries(shared / "data/w3c-sparql" / suite)
    with application(publish_graph(tmp_path)) as app:
        for test in tests:
            publish_graph(tmp_path, read(manifest.value(test, MF.action / QT.data)), personal="")
            expected = manifest.value(test, MF.result)
            media_type = TYPES[path(expected).suffix]
            form = {"query": read(manifest.value(test, MF.action / QT["query"]))}
            response = app.test_client().post("/sparql/", data=form, headers={"Accept": media_type})
            assert comparable(response.text, media_type) == comparable(read(expected), media_type), test
    assert len(tests) == size
