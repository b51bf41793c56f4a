"""One workspace, built again and again while its firms' sites have bad days and change hands."""

import json
from datetime import UTC, datetime

import pytest

from kg import Enseigne
from tests.support.build import triples, write_csv
from tests.support.registry import Branch, Firm, siren, write_stock
from tests.support.stand_ins import BAD_DAYS, DOMAIN, TAKEOVERS, html, roofer
from tests.support.web import Web

ROOFER = Firm(siren(1), "TOITURES LABORDE", "43.91B")
PHONE, PIZZERIA = "+33556764128", "+33559276314"


@pytest.fixture
def web(loopback):
    return Web(loopback)


@pytest.fixture
def build(web, tmp_path):
    def run(firms=(ROOFER,), listed=None, **settings):
        graph = Enseigne(tmp_path / "workspace", **web.settings | {"jobs": 1} | settings)
        rows = [{"siren": number, "site": site} for number, site in (listed or {}).items()]
        files = {"websites": write_csv(tmp_path / "sites.csv", rows)} if rows else {}
        graph.build(registry=write_stock(tmp_path, list(firms)), **files)
        return graph

    return run


def phones(graph, firm=ROOFER):
    return set(graph.snapshot.tables.read("facts").filter(siren=firm.siren, kind="phone")["value"])


def site_row(graph):
    return graph.snapshot.tables.read("sites").row(0, named=True)


def published(graph):
    return "\n".join(triples(graph.snapshot))


def test_a_proven_site_outlives_a_bad_day_and_comes_back_after_its_grace(web, build, tmp_path, cli):
    site = web.site(DOMAIN, roofer())
    graph = build(lead_files=[write_csv(tmp_path / "leads.csv", [{"siren": ROOFER.siren, "site": site}])])
    assert phones(graph) == {PHONE}

    web.site(DOMAIN, BAD_DAYS["suspended by a named host"])
    graph, today = build(), datetime.now(UTC).date().isoformat()
    assert phones(graph) == {PHONE} and not any(graph.snapshot.manifest["changes"].values())
    assert f"stale since {today}" in cli("explain", ROOFER.siren, "-w", graph.root).stdout
    assert json.loads(cli("websites", "stale", "--format", "jsonl", "-w", graph.root).stdout)["since"] == today

    web.site(DOMAIN, BAD_DAYS["coy maintenance"])
    graph = build(crawl_grace_days=0)
    assert (site_row(graph)["status"], site_row(graph)["stale_since"], phones(graph)) == ("unreachable", None, set())

    web.site(DOMAIN, roofer(phone="05 56 62 90 17"))
    assert phones(build()) == {"+33556629017"}


def test_a_listed_site_that_changes_hands_is_withheld_until_it_is_vouched_for(web, build, cli, caplog):
    listed = {ROOFER.siren: web.site(DOMAIN, roofer())}
    assert phones(build(listed=listed)) == {PHONE}

    web.site(DOMAIN, TAKEOVERS["pizzeria"])
    graph = build(listed=listed)
    assert phones(graph) == set() and DOMAIN not in published(graph) and "Nino" not in published(graph)
    assert "Sites withheld: 1" in caplog.text
    assert "another SIREN" in cli("explain", ROOFER.siren, "-w", graph.root).stdout
    assert DOMAIN in cli("websites", "withheld", "-w", graph.root).stdout

    assert "is not withheld" in cli("websites", "vouch", ROOFER.siren, "b.example", "-w", graph.root, ok=False).stderr
    cli("websites", "vouch", ROOFER.siren, DOMAIN, "-w", graph.root)
    assert phones(build(listed=listed)) == {PIZZERIA}

    web.site(DOMAIN, TAKEOVERS["casino"])
    assert DOMAIN not in published(build(listed=listed))
    web.site(DOMAIN, roofer())
    assert phones(build(listed=listed)) == {PHONE}


def test_two_firms_listed_with_one_chains_site_each_get_their_own_branchs_phone(web, build):
    barsac = Firm(siren(2), "JMB", "43.91B", [Branch("6", "RUE HAUTE", "33720", "BARSAC", "33030")])
    branches = (
        "<h1>Toitéo</h1><p>Couvreurs zingueurs.</p>"
        "<section><h2>Agence de Pujols</h2><p>1 rue des Pins, 33210 Pujols-sur-Ciron<br>05 56 76 41 28</p></section>"
        "<section><h2>Agence de Barsac</h2><p>6 rue Haute, 33720 Barsac<br>05 56 27 15 93</p></section>"
    )
    site = web.site("toiteo.example", html("Toitéo", branches))
    graph = build([ROOFER, barsac], {ROOFER.siren: site, barsac.siren: site})
    assert (phones(graph), phones(graph, barsac)) == ({PHONE}, {"+33556271593"})
