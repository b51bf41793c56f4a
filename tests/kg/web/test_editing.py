import re
from contextlib import contextmanager

import pytest
from flask import Blueprint

from kg.web.app import EDITORS_ROUTES
from kg.web.editing import csrf_token, editor, require_editor
from tests.support.endpoint import application, publish_graph

TOKEN = "a-long-enough-token"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return publish_graph(tmp_path_factory.mktemp("editing"))


@contextmanager
def browser(workspace, edit=True):
    with application(workspace, edit=edit, edit_token=TOKEN) as app:
        guarded = Blueprint("guarded", __name__)
        guarded.before_request(require_editor)
        guarded.route("/guarded", methods=["GET", "POST"])(lambda: {"editor": editor(), "csrf": csrf_token()})
        app.register_blueprint(guarded)
        yield app.test_client()


def sign_in(client, token=TOKEN, then="/guarded"):
    csrf = re.search(r'name="csrf" value="([^"]+)"', client.get("/sign-in").text)[1]
    return client.post("/sign-in", query_string={"next": then}, data={"name": " Zoé ", "token": token, "csrf": csrf})


def test_editing_is_off_by_default_even_with_the_token(workspace):
    with browser(workspace, edit=False) as client:
        assert client.post("/guarded", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 403
        assert client.get("/sign-in").status_code == 403


def test_no_route_of_the_editors_is_open(workspace):
    with browser(workspace) as client:
        rules = [rule for rule in client.application.url_map.iter_rules() if rule.rule.split("/")[1] in EDITORS_ROUTES]
    calls = [(re.sub("<.*?>", "123456789", rule.rule), m) for rule in rules for m in rule.methods & {"GET", "POST"}]
    assert {path.split("/")[1] for path, _ in calls} == set(EDITORS_ROUTES)
    for edit, status in [(True, 401), (False, 403)]:
        with browser(workspace, edit) as client:
            assert {client.open(path, method=method).status_code for path, method in calls} == {status}


def test_a_visitor_signs_in_and_comes_back(workspace):
    with browser(workspace) as client:
        assert client.get("/guarded", headers={"Accept": "text/html"}).location == "/sign-in?next=/guarded"
        assert sign_in(client, "wrong é").status_code == 403
        assert client.post("/guarded").status_code == 401
        assert sign_in(client).location == "/guarded"
        page = client.get("/guarded")
        assert page.json["editor"] == "Zoé"
        assert "Access-Control-Allow-Origin" not in page.headers


def test_a_change_needs_the_csrf_token(workspace):
    with browser(workspace) as client:
        sign_in(client)
        csrf = client.get("/guarded").json["csrf"]
        assert client.post("/guarded").status_code == client.post("/guarded", data={"csrf": "x"}).status_code == 403
        assert client.post("/guarded", data={"csrf": csrf}).status_code == 200
        client.post("/sign-out", headers={"X-CSRF-Token": csrf})
        assert client.post("/guarded", data={"csrf": csrf}).status_code == 401


@pytest.mark.parametrize("target", ["//site.example", "/\\site.example", "/\t/site.example", "https://site.example"])
def test_signing_in_never_leads_to_another_site(workspace, target):
    with browser(workspace) as client:
        assert re.match(r"/\w", sign_in(client, then=target).location)


def test_a_program_sends_the_token(workspace):
    with browser(workspace) as client:
        assert client.post("/guarded", headers={"Authorization": "Bearer wrong"}).status_code == 401
        signed = {"Authorization": f"Bearer {TOKEN}", "X-Editor": "robot"}
        assert client.post("/guarded", headers=signed).json["editor"] == "robot"


def test_a_copy_of_the_cookie_stops_working_after_sign_out_and_other_editors_stay(workspace):
    with browser(workspace) as client:
        copy, colleague = client.application.test_client(), client.application.test_client()
        sign_in(client), sign_in(colleague)
        csrf = client.get("/guarded").json["csrf"]
        copy.set_cookie("enseigne", client.get_cookie("enseigne").value)
        assert copy.post("/guarded", data={"csrf": csrf}).status_code == 200
        client.post("/sign-out", data={"csrf": csrf})
        assert copy.post("/guarded", data={"csrf": csrf}).status_code == copy.get("/guarded").status_code == 401
        assert colleague.get("/guarded").status_code == 200
