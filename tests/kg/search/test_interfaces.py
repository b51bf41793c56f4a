"""The search as programs meet it: over HTTP and from the command line."""

import csv
import io
import json

import openpyxl
import pytest
from jsonschema import validate

from kg.pipeline.opening import open_workspace
from tests.support.endpoint import application
from tests.support.search import POINTS, PUJOLS, siren_of

FORMULA = '=HYPERLINK("http://x.example")<b>'


@pytest.fixture(scope="module")
def workspace(indexed):
    return open_workspace(indexed.folder.parent.parent)


@pytest.fixture(scope="module")
def client(workspace):
    with application(workspace, access_log=False) as app:
        yield app.test_client()


def test_json_is_negotiated_and_agrees_with_the_openapi_description(client):
    response = client.get("/search?q=zingueur&near=Langon&radius=9,5&size=", headers={"Accept": "application/json"})
    assert (response.json["hits"][0]["siren"], "Accept" in response.vary) == (siren_of(1), True)
    description = client.get("/openapi.json").json
    for path, reply in {"/search": response, "/search/suggestions": client.get("/search/suggestions?q=zin")}.items():
        schema = description["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        validate(reply.json, schema | {"components": description["components"]})


@pytest.mark.parametrize("query", ["radius=far", "near=Nullepart-les-Oies", "limit=1e9", "size=huge"])
def test_a_bad_parameter_is_a_400_in_json(client, query):
    response = client.get(f"/search?format=json&{query}")
    assert (response.status_code, response.json["status"]) == (400, 400)


def test_text_stays_text_in_downloads(client):
    rows = list(csv.reader(io.StringIO(client.get("/search?q=coiffeur&format=csv").text), delimiter=";"))
    assert (rows[1][0], rows[1][2]) == (f'="{siren_of(12)}"', f"'{FORMULA}")
    sheet = openpyxl.load_workbook(io.BytesIO(client.get("/search?q=coiffeur&format=xlsx").data)).active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("A2", "C2")] == [
        (siren_of(12), "s"),
        (FORMULA, "s"),
    ]


def test_a_download_holds_every_result_or_says_that_it_was_cut(client):
    features = client.get("/search?format=geojson").json["features"]
    geometries = {feature["properties"]["siren"]: feature["geometry"] for feature in features}
    assert len(features) == 14
    assert (geometries[siren_of(1)]["coordinates"], geometries[siren_of(10)]) == (list(POINTS[PUJOLS]), None)
    assert "2-of-14.csv" in client.get("/search?format=csv&limit=2").headers["Content-Disposition"]
    assert client.get("/search?format=xlsx&q=xylophone").status_code == 200


def test_the_command_prints_hits_on_stdout_and_its_reading_on_stderr(cli, workspace, tmp_path):
    options = ("-w", workspace.root, "--offline")
    done = cli("search", "zingueur", "--near", "Pujols-sur-Ciron", "--radius", "5", "--format", "jsonl", *options)
    assert [(hit["siren"], hit["name"]) for hit in map(json.loads, done.stdout.splitlines())] == [
        (siren_of(1), "TOITURES LACOSTE")
    ]
    assert "within 5 km of Pujols-sur-Ciron" in done.stderr
    cli("search", "couvreur", "--has-site", "-o", tmp_path / "roofers.xlsx", *options)
    assert openpyxl.load_workbook(tmp_path / "roofers.xlsx").active.max_row == 6
    assert "not a known place" in cli("search", "x", "--near", "Nullepart-les-Oies", *options, ok=False).stderr
