import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from flask import Request, Response, redirect

from kg.core.http import proxy_for, service_client
from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings, load_settings
from ontologies.errors import InputError, OfflineError, ServiceError

RESULTS = '{"results": {"bindings": [{"by": {"value": "%s"}}]}}'
ONLINE = Settings(offline=False, service_retries=0)


def by_httpx(url, settings):
    with service_client("The service", settings) as client:
        return client.get(url).raise_for_status().json()["results"]["bindings"][0]["by"]["value"]


def by_sparqlwrapper(url, settings):
    return RemoteEndpoint("The service", url, settings).select("SELECT ?by {}", ["by"])[0]["by"]


each_client = pytest.mark.parametrize("ask", [by_httpx, by_sparqlwrapper])


@pytest.fixture
def proxy(monkeypatch):
    """It answers plain requests itself, refuses tunnels, and lists what it was asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            asked.append((self.command, self.path, self.headers["Proxy-Authorization"]))
            self.send_response(200 if self.command == "GET" else 407)
            self.end_headers()
            self.wfile.write((RESULTS % "proxy").encode())

        do_GET = do_CONNECT = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://anne:s3cret@127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


@each_client
def test_requests_go_through_the_proxy_and_errors_keep_its_password(ask, proxy):
    assert ask("http://service.example/", ONLINE) == "proxy"
    with pytest.raises(ServiceError, match="407") as refusal:
        ask("https://service.example/", ONLINE)
    assert proxy[1] == ("CONNECT", "service.example:443", f"Basic {base64.b64encode(b'anne:s3cret').decode()}")
    assert "s3cret" not in str(refusal.value)


@each_client
def test_loopback_never_goes_through_the_proxy(ask, proxy, loopback):
    assert ask(loopback(Response(RESULTS % "itself")), ONLINE) == "itself"
    assert proxy == []


@each_client
def test_offline_a_proxy_on_loopback_is_no_way_out(ask, proxy, loopback):
    for url in ("http://service.example/", loopback(redirect("http://service.example/"))):
        with pytest.raises(OfflineError):
            ask(url, Settings(offline=True))
    assert proxy == []


@each_client
def test_a_busy_service_is_asked_again_under_our_name(ask, loopback):
    agents = []

    @Request.application
    def busy_once(request):
        agents.append(request.headers["User-Agent"])
        return Response(RESULTS % "itself", 200 if agents[1:] else 503)

    settings = Settings(contact="a@b.example")
    assert ask(loopback(busy_once), settings) == "itself" and agents == [settings.user_agent] * 2


@each_client
def test_an_address_with_no_scheme_is_a_clear_error(ask):
    with pytest.raises(ServiceError, match="The service"):
        ask("localhost/sparql", ONLINE)


def test_no_proxy_spares_its_hosts(proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "mairie.example, other.example:8443")
    assert proxy_for("https://geo.mairie.example/a") is proxy_for("https://other.example:8443/") is None
    assert proxy_for("https://service.example/") == os.environ["HTTPS_PROXY"]


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "ftp://anne:s3cret@127.0.0.1:1")
    with pytest.raises(ServiceError, match="HTTPS_PROXY must read") as refusal:
        by_httpx("https://service.example/", ONLINE)
    assert "s3cret" not in str(refusal.value)


def test_the_user_agent_names_the_operator_and_nobody_else():
    assert "http" not in Settings().user_agent
    settings = Settings(contact="graph@mairie.example")
    assert settings.user_agent.endswith(" (graph@mairie.example)")
    assert Settings(**settings.model_dump()).user_agent == settings.user_agent
    for bad in ("Anne", "a@b.example\r\nX: y", "éa@b.example"):
        with pytest.raises(InputError, match="ENSEIGNE_CONTACT"):
            load_settings(contact=bad)
