"""`/reconcile`, as OpenRefine and other clients meet it."""

import json

import pytest

from kg.pipeline.opening import open_workspace
from kg.search import reconciliation
from tests.support.endpoint import application
from tests.support.search import BORDEAUX, LANGON, firm, siren_of, siret_of, snapshot_of


@pytest.fixture(scope="module")
def client(indexed):
    with application(open_workspace(indexed.folder.parent.parent), access_log=False) as app:
        yield app.test_client()


def matched(client, name, path="/reconcile", **properties):
    query = {"query": name, "properties": [{"pid": pid, "v": value} for pid, value in properties.items()]}
    found = client.post(path, data={"queries": json.dumps({"q": query})}).json["q"]["result"]
    return next((one["id"] for one in found if one["match"]), None)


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


@pytest.mark.parametrize(
    ("properties", "number"),
    [
        ({"town": ["Lille", "Pau"]}, 7),
        ({"town": ["Langon", "Pau"]}, None),
        ({"town": {"id": "Q132671", "name": "Pau"}}, 7),
        ({"town": [None, "", {"id": "33227", "name": "Pau"}]}, 7),
        ({"commune": {"id": f"http://id.insee.fr/geo/commune/{LANGON}"}}, 6),
        ({"activity": ["96.02A", {"id": "http://id.insee.fr/codes/nafr2/sousClasse/10.71C"}]}, 6),
        ({"address": "1 rue des Pins 64000 Pau"}, 7),
        ({"latitude": 43.295, "longitude": "-0,370"}, 7),
        ({"sign": "Au Bon Pain", "website": "firm6.example"}, 6),
        ({"siren": ["123", {"id": siren_of(7), "name": "MARTIN"}]}, 7),
        ({"siren": [siren_of(2), siren_of(7)]}, 7),
        ({"siren": [siren_of(2), siren_of(3)]}, None),
    ],
)
def test_every_value_of_a_property_counts_and_so_do_reconciled_cells(client, properties, number):
    assert matched(client, "Martin", **properties) == (number and siren_of(number))


def test_a_second_service_gives_sirets_and_their_own_columns(client):
    path, branch = "/reconcile/establishments", siret_of(5, 1)
    assert client.get(path).json["view"]["url"].endswith("/id/establishment/{{id}}")
    assert matched(client, "Groupe Océan", path, town="Langon") == branch
    assert matched(client, "", path, siren=siren_of(5), commune=BORDEAUX) == siret_of(5)
    assert matched(client, branch, path, town="Lille") == branch
    assert matched(client, "Groupe Océan", path) is None
    assert matched(client, siret_of(5, 7), path) is None
    asked = {"ids": [branch, siren_of(5)], "properties": [{"id": "town"}, {"id": "phone"}]}
    assert client.post(path, data={"extend": json.dumps(asked)}).json["rows"] == {
        branch: {"town": [{"str": "Langon"}], "phone": []},
        siren_of(5): {"town": [{"str": "Bordeaux"}], "phone": [{"str": "+33536490001"}]},
    }


def test_a_restricted_person_is_found_by_siren_and_shows_no_place(client):
    assert matched(client, siren_of(8)) == siren_of(8)
    queries = json.dumps({"q": {"query": siret_of(8)}})
    replies = (
        client.get("/reconcile", query_string={"queries": queries}),
        client.get(f"/reconcile/preview?id={siren_of(8)}"),
    )
    assert all(siren_of(8) in reply.text and "Langon" not in reply.text for reply in replies)


@pytest.mark.parametrize(("code", "scheme"), [(None, None), ("55.71", "NAP")])
def test_a_firm_with_no_naf_code_has_its_columns_and_preview(tmp_path, code, scheme):
    snapshot = snapshot_of(tmp_path, [firm(1, "ZELMAR", code, scheme=scheme)])
    asked = {"ids": [siren_of(1), siret_of(1)], **reconciliation.FIRMS.proposed_properties(None)}
    rows = reconciliation.extend(snapshot, json.dumps(asked))["rows"].values()
    assert [(row["name"], row["activity_label"]) for row in rows] == [([{"str": "ZELMAR"}], [])] * 2
    assert reconciliation.preview(snapshot, siren_of(1))[0] == "ZELMAR"
    assert reconciliation.FIRMS.reconcile(snapshot, '{"q": {"query": "Zelmar"}}')["q"]["result"][0]["match"]
