"""The search and the reconciliation service as programs meet them: over HTTP and from the command line."""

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
    assert len(features) == 13
    assert (geometries[siren_of(1)]["coordinates"], geometries[siren_of(10)]) == (list(POINTS[PUJOLS]), None)
    assert "2-of-13.csv" in client.get("/search?format=csv&limit=2").headers["Content-Disposition"]
    assert client.get("/search?format=xlsx&q=xylophone").status_code == 200


def test_the_command_prints_hits_on_stdout_and_its_reading_on_stderr(cli, workspace, tmp_path):
    options = ("-w", workspace.root, "--offline")
    done = cli("search", "zingueur", "--near", "Pujols-sur-Ciron", "--radius", "5", "--format", "jsonl", *options)
    assert [(hit["siren"], hit["name"]) for hit in map(json.loads, done.stdout.splitlines())] == [
        (siren_of(1), "TOITURES LACOSTE")
    ]
    assert "within 5 km of Pujols-sur-Ciron" in done.stderr
    cli("search", "couvreur", "--has-site", "-o", tmp_path / "roofers.xlsx", *options)
    assert openpyxl.load_workbook(tmp_path / "roofers.xlsx").active.max_row == 5
    assert "not a known place" in cli("search", "x", "--near", "Nullepart-les-Oies", *options, ok=False).stderr


def test_every_address_in_the_manifest_answers(client):
    response = client.get("/reconcile")
    manifest = response.json
    assert (manifest["versions"], response.headers["Access-Control-Allow-Origin"]) == (["0.2"], "*")

    def ask(service, **parameters):
        return client.get(service["service_url"] + service["service_path"], query_string=parameters).json

    suggest = manifest["suggest"]
    assert [found["id"] for found in ask(suggest["entity"], prefix="toitures lac")["result"]] == [siren_of(1)]
    assert len(ask(suggest["entity"], prefix="martin", cursor=1)["result"]) == 1
    assert ask(suggest["type"], prefix="fi")["result"] == manifest["defaultTypes"]
    assert ask(suggest["property"], prefix="postc")["result"] == [{"id": "postcode", "name": "Postcode"}]
    assert len(ask(manifest["extend"]["propose_properties"], limit=3)["properties"]) == 3
    preview = client.get(manifest["preview"]["url"].replace("{{id}}", siren_of(12))).text
    assert ("&lt;b&gt;" in preview, "<b>" in preview) == (True, False)


def test_a_batch_is_reconciled_by_post_get_or_jsonp(client):
    queries = json.dumps(
        {
            "town": {"query": "martin", "properties": [{"pid": "postcode", "v": [64000.0]}]},
            "doubt": {"query": "martin", "limit": 1},
            "code": {"properties": [{"pid": "siren", "v": int(siren_of(2))}]},
            "other": {"query": "martin", "type": "Q5"},
        }
    )
    reply = client.post("/reconcile", data={"queries": queries}).json
    assert {key: [(one["id"], one["match"]) for one in found["result"]] for key, found in reply.items()} == {
        "town": [(siren_of(7), True), (siren_of(6), False)],
        "doubt": [(siren_of(6), False)],
        "code": [(siren_of(2), True)],
        "other": [],
    }
    assert client.get("/reconcile", query_string={"queries": queries}).json == reply
    assert client.get("/reconcile?callback=jQuery1").text.startswith("/**/jQuery1({")


def test_every_proposed_column_can_be_pulled_in(client):
    properties = client.get("/reconcile/properties").json["properties"]
    asked = {"ids": [siren_of(1), siren_of(8), siren_of(14), "nothing"], "properties": properties}
    reply = client.post("/reconcile", data={"extend": json.dumps(asked)}).json
    row = reply["rows"][siren_of(1)]
    assert reply["meta"] == properties
    assert (row["observed_activity"], row["phone"]) == ([{"str": "43.91B"}], [{"str": "+33536490001"}])
    assert (row["active"], row["latitude"], row["email"]) == ([{"bool": True}], [{"float": 44.562}], [])
    assert not any(reply["rows"]["nothing"].values())


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({"queries": "{"}, 400),
        ({"queries": "[" * 5000}, 400),
        ({"queries": '{"q": {"limit": "many"}}'}, 400),
        ({"queries": json.dumps({str(number): {} for number in range(501)})}, 413),
        ({"extend": '{"ids": [], "properties": [{"id": "colour"}]}'}, 400),
        ({"callback": "alert(1)"}, 400),
    ],
)
def test_a_bad_reconciliation_request_is_refused_with_its_cause(client, form, status):
    response = client.get("/reconcile", query_string=form)
    assert (response.status_code, bool(response.json["error"])) == (status, True)
