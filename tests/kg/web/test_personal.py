import pytest

from kg.settings import Settings
from kg.web.service import is_public
from tests.support.endpoint import BASE, application, publish_graph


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
        ({}, {"Host": "tunnel.example"}, False),
        ({}, {"Origin": "https://site.example"}, False),
    ],
)
def test_personal_data_stays_on_this_machine_unless_the_operator_opts_in(tmp_path, settings, headers, shown):
    with application(publish_graph(tmp_path), **settings) as app:
        client = app.test_client()
        assert client.get("/sparql?query=ASK { ?m a ens:Manager }", headers=headers).json["boolean"] is shown
        assert ("Odile" in client.get("/doc/manager/m1.ttl", headers=headers).text) is shown
