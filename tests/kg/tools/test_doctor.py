import io
import socket
import threading

import pytest
from flask import Flask, Response, request

from kg.core.settings import Settings
from kg.sources.registry import Selection
from kg.sources.registry.cleaning.identifiers import LA_POSTE
from kg.sources.registry.loading import check_registry
from kg.tools.doctor import diagnose, redacted
from ontologies.errors import ServiceError
from tests.kg.tools.discover.test_linkers import DBpedia
from tests.kg.vocabularies.official.test_importing import publishers  # noqa: F401
from tests.support.afnic import Afnic
from tests.support.geocoder import Address, serve_bytes
from tests.support.lead_services import KEY, LeadServices, notice, party
from tests.support.overture import Overture
from tests.support.registry import Firm, registry_services, service_settings, siren, stock

SQUARE = Address(street="Place Pey Berland", postcode="33000", commune="33063", town="Bordeaux")


class World:
    def __init__(self, loopback, vocabularies, folder):
        self.firms = [Firm(siren(1))]
        self.registry, self.leads = registry_services(self.firms, [SQUARE]), LeadServices(loopback)
        self.leads.wikidata.append((LA_POSTE, "Q1", "http://poste.example/"))
        self.leads.results["La Poste"] = ["http://poste.example/"]
        self.urls = service_settings(loopback(self.registry)) | self.leads.settings | DBpedia(loopback, folder).settings
        self.leads.bio.append({})
        self.leads.bodacc.append(notice(1, "2026-12-01", "modification", party(LA_POSTE)))
        self.leads.administration.append({"code_insee_commune": "33343", "pivot": [{"type_service_local": "mairie"}]})
        self.urls |= Afnic(loopback, folder).settings | Overture(loopback).settings
        self.urls |= vocabularies.model_dump(include=vocabularies.model_fields_set)

    def findings(self, **settings):
        report = diagnose(Settings(**self.urls | {"service_timeout": 60} | settings))
        return {finding.name: finding for finding in report.findings}


@pytest.fixture
def world(loopback, publishers, tmp_path):  # noqa: F811
    return World(loopback, publishers()[0], tmp_path)


def not_ok(findings):
    return {name: finding.status for name, finding in findings.items() if finding.status != "ok"}


def test_sound_services_all_pass(world):
    optional = {"search_provider": "brave", "search_key": KEY, "discovery_linker": "spotlight"}
    findings = world.findings(contact="a@b.example", store_url=world.urls["insee_sparql_url"], **optional)
    assert not_ok(findings) == {"DNS": "skipped"} and len(findings) == 25


@pytest.mark.parametrize("reply", [Response("<html>Sign in to the network</html>"), Response("{}"), Response("", 503)])
def test_every_check_fails_on_a_wrong_reply_and_names_a_setting(world, loopback, reply):
    url = loopback(reply)
    wrong = {name: url for name in world.urls if name.endswith("_url")}
    findings = world.findings(contact="a@b.example", search_provider="searxng", **wrong)
    assert findings.pop("DNS").status == "skipped"
    assert {finding.status for finding in findings.values()} == {"failed"}
    assert all(finding.cost and "ENSEIGNE_" in finding.remedy for finding in findings.values())


def test_the_registry_s_editions_are_told(world):
    assert "coded in NAF rév. 2; its filter takes NAF rév. 2." in world.findings()["Registry search"].detail
    world.firms[0].naf = "43.41H"
    findings = world.findings()
    assert "coded in NAF 2025; its filter takes NAF rév. 2. Until" in findings["Registry search"].detail
    assert not_ok(findings) == {"DNS": "skipped", "Contact": "note"}


def test_a_stock_file_that_lost_a_column_is_told(world, loopback):
    stock(world.firms)[0].rename({"statutDiffusionUniteLegale": "x"}).write_parquet(content := io.BytesIO())
    (host := Flask(__name__)).get("/")(lambda: serve_bytes(content.getvalue()))
    detail = world.findings(stock_units_url=loopback(host))["Stock of units"].detail
    assert detail == "The file lacks statutDiffusionUniteLegale."


def test_a_resolver_that_answers_for_every_name_fails(world, monkeypatch):
    def resolver(known):
        def answer(host, *arguments, **options):
            if not (host == "127.0.0.1" or known(host)):
                raise socket.gaierror(socket.EAI_NONAME, "unknown")
            return real("127.0.0.1", *arguments, **options)

        monkeypatch.setattr(socket, "getaddrinfo", answer)
        return world.findings(offline=False, dns_witness="witness.example")["DNS"].status

    real = socket.getaddrinfo
    assert resolver(lambda host: host == "witness.example") == "ok"
    assert resolver(lambda host: True) == resolver(lambda host: False) == "failed"


def test_a_service_that_drips_for_ever_does_not_hold_the_report(world, loopback):
    def drip():
        while not done.wait(0.05):
            yield " "

    done = threading.Event()
    try:
        findings = world.findings(overpass_url=loopback(Response(drip())), service_timeout=1)
    finally:
        done.set()
    assert findings["Overpass"].detail.startswith("No whole answer")


def test_the_command_needs_no_workspace_and_prints_no_secret_or_path(cli, loopback, tmp_path):
    (echo := Flask(__name__)).get("/")(lambda: (f"Bad {request.headers['Authorization'][:5]} hunter22 {KEY}", 400))
    url = loopback(echo).replace("//", "//anne:hunter22@")
    done = cli(
        "doctor",
        ok=False,
        cwd=tmp_path,
        ENSEIGNE_REGISTRY_SEARCH_URL=url,
        ENSEIGNE_CPF_URL=loopback(Response(b"PK\x03\x04 cut")),
        ENSEIGNE_SEARCH_KEY=KEY,
        HTTPS_PROXY="http://anne:s3cret@127.0.0.1:1",
    )
    assert "FAILED  Registry search" in done.stdout and "skipped Geocoder" in done.stdout and "Proxy" in done.stdout
    assert not any(text in done.stdout + done.stderr for text in (KEY, "hunter22", "s3cret", tmp_path.anchor + "tmp"))
    assert list(tmp_path.iterdir()) == []


def test_paths_addresses_and_control_characters_are_taken_out():
    text = "C:\\Users\\Anne Pin\\a.xls and /home/anne/b.xls at https://a.example/?k=1 \x1b[2J\nHTTP/1.1"
    assert redacted(text, Settings()) == "(a file) and (a file) at (an address) [2J HTTP/1.1"


@pytest.mark.parametrize(("area", "way_out"), [({"communes": ["33343"]}, "stock"), ({"departments": ["33"]}, "search")])
def test_a_build_s_source_is_tried_first_and_briefly(loopback, tmp_path, area, way_out):
    app = registry_services([Firm(siren(1))])
    settings = Settings(cache_dir=tmp_path, **service_settings(loopback(app)))
    check_registry(Selection(**area), settings)
    app.faults += [Response(status=503)] * 4
    with pytest.raises(ServiceError, match=f"503.*enseigne doctor.*ROUTE={way_out}"):
        check_registry(Selection(**area), settings)
    assert len(app.faults) == 1
