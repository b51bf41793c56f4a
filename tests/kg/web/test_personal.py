from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from kg.core.settings import Settings
from kg.web.app import close_app, create_app
from kg.web.service import is_public
from tests.support.endpoint import BASE, application, publish_graph, serving


@pytest.mark.parametrize(
    ("settings", "base", "public"),
    [
        ({}, BASE, False),
        ({"host": "::1"}, "http://127.0.0.1:9000/", False),
        ({"host": "0.0.0.0"}, BASE, True),
        ({"host": ""}, BASE, True),
        ({"proxies": 1}, BASE, True),
        ({"public": True}, BASE, True),
        ({}, "https://annuaire.example/", True),
    ],
)
def test_a_server_is_public_unless_all_of_it_is_on_loopback(settings, base, public):
    assert is_public(Settings(**settings), base) is public


@pytest.mark.parametrize(
    ("settings", "headers", "shown"),
    [
        ({}, {}, True),
        ({}, {"Origin": "http://localhost:8000"}, True),
        ({"public": True}, {}, False),
        ({"public": True, "publish_personal": True}, {}, True),
        ({}, {"X-Forwarded-For": "127.0.0.2"}, False),
        ({}, {"X-Forwarded-Proto": "https"}, False),
        ({}, {"Via": "1.1 proxy"}, False),
        ({}, {"Host": "tunnel.example"}, False),
        ({}, {"Origin": "https://site.example"}, False),
    ],
)
def test_personal_data_stays_on_this_machine_unless_the_operator_opts_in(tmp_path, settings, headers, shown):
    with application(publish_graph(tmp_path), **settings) as app:
        client = app.test_client()
        assert client.get("/sparql?query=ASK { ?m a ens:Manager }", headers=headers).json["boolean"] is shown
        assert ("Odile" in client.get("/doc/manager/m1.ttl", headers=headers).text) is shown


def test_another_wsgi_server_gives_everyone_the_public_graph(tmp_path):
    app = create_app(publish_graph(tmp_path))
    try:
        for client in ("127.0.0.1", "192.0.2.7"):
            page = app.test_client().get("/doc/manager/m1.ttl", environ_base={"REMOTE_ADDR": client})
            assert page.status_code == 404
    finally:
        close_app(app)


def test_serve_shows_personal_data_to_its_own_machine_but_not_through_a_silent_proxy(tmp_path):
    with serving(publish_graph(tmp_path), "--port", "0") as server:
        address = urlsplit(server.url).netloc

        def status(host=address, version="HTTP/1.1"):
            connection = HTTPConnection(address)
            connection._http_vsn_str = version
            connection.request("GET", "/doc/manager/m1.ttl", headers={"Host": host})
            with connection.getresponse() as response:
                connection.close()
                return response.status

        assert [status(), status(host="localhost"), status(version="HTTP/1.0")] == [200, 404, 404]
