"""From `build --commune` to the right graph, with no key and no file."""

import csv
import json
from collections import Counter
from dataclasses import replace

import pytest

from kg import Enseigne
from ontologies.places import places
from tests.support.build import BAKER, CARPENTER, triples, values
from tests.support.killing import reach, running
from tests.support.registry import Branch, Firm
from tests.support.town import Town
from tests.support.web import endless, page, slow

PUJOLS = "Pujols-sur-Ciron"


@pytest.fixture
def town(loopback):
    return Town(loopback)


def websites(graph):
    return {row["siren"]: row for row in graph.snapshot.table("sites").collect().to_dicts()}


def test_a_town_gets_proven_sites_despite_decoys_and_broken_hosts(town, cli, tmp_path):
    plumber, hairdresser, gardener, digger = (
        town.demo[name]
        for name in ("Plomberie Daurensan", "Mèche Rebelle", "Vert Ciron Paysages", "Terrassements du Tursan")
    )
    town.leads.osm[:] = [tags for tags in town.leads.osm if tags["website"] != plumber.domain]
    town.leads.wikidata[:] = [row for row in town.leads.wikidata if row[0] != plumber.siren]
    town.publish(plumber, "plomberie-daurensan.fr")
    town.web.site(
        "terrassements-du-tursan.fr", {"/": page("Terrassements du Tursan", "<p>4 rue du Stade, 40320 Geaune</p>")}
    )
    town.web.site("charpentes-larrivet.fr", {"/": page("Ce nom de domaine est à vendre", "<p>Achetez ce domaine.</p>")})
    town.web.site("plomberiedaurensan.fr", endless())
    town.web.site(hairdresser.domain, slow(4))
    town.web.dead(gardener.domain)
    limits = {"ENSEIGNE_CRAWL_TIMEOUT": "1", "ENSEIGNE_CRAWL_MAX_BYTES": "200000"}
    cli("build", "--commune", PUJOLS, "-w", tmp_path, **town.environment, **limits)

    graph = Enseigne(tmp_path)
    found = websites(graph)
    assert {firm.name: found[firm.siren]["status"] for firm in town.demo.values() if firm.siren in found} == {
        CARPENTER.name: "found",
        BAKER.name: "found",
        plumber.name: "found",
        hairdresser.name: "unreachable",
        gardener.name: "unreachable",
        digger.name: "none-found",
    }
    assert found[plumber.siren]["source"] == "guess"
    assert "terrassements-du-tursan.fr" in found[digger.siren]["rejected"][0]
    assert values(graph, CARPENTER, "schema:url") == {f"http://{CARPENTER.domain}/"}
    assert values(graph, CARPENTER, "org:hasSite/org:siteAddress/ens:precision") == {"housenumber"}
    assert [row["name"] for row in graph.query("zinc-work-in-pujols")] == [CARPENTER.legal_name]
    assert (
        CARPENTER.manager.lower() in {name.lower() for name in values(graph, CARPENTER, "ens:manager/rdfs:label")}.pop()
    )
    assert not any("bastien" in triple.lower() for triple in triples(graph.snapshot, personal=False))
    assert graph.validate().conforms


def test_a_rebuild_asks_what_changed_and_an_outage_loses_nothing(town, tmp_path):
    graph = Enseigne(tmp_path, **town.settings)
    graph.build(communes=PUJOLS)
    town.web.hits.clear()
    town.publish(replace(BAKER, shops=[replace(BAKER.shops[0], phone="05 36 49 88 88")]))
    town.web.site(CARPENTER.domain, 503)
    town.entry(town.demo["Mèche Rebelle"]).active = False
    town.leads.down |= {"wikidata", "overpass"}
    manifest = graph.build().manifest
    assert manifest["changes"]["firms_removed"] == 1 and manifest["changes"]["websites_removed"] == 1
    assert values(graph, BAKER, "schema:telephone") == {"+33536498888"}
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101"}
    assert "pages kept from" in " ".join(websites(graph)[CARPENTER.siren]["reasons"])
    unchanged = {
        hit.status for hit in town.web.hits if hit.host == "vert-ciron.example" and hit.path.endswith(("/", ".html"))
    }
    assert unchanged == {304}


def test_a_build_killed_at_each_stage_resumes_to_the_same_graph_without_refetching(town, cli, tmp_path):
    whole = Enseigne(tmp_path / "whole", **town.settings).build(communes=PUJOLS)
    pages, asked = Counter(hit[:2] for hit in town.web.hits), len(town.registry.requests) + len(town.leads.asked)
    for log in (town.web.hits, town.registry.requests, town.leads.asked):
        log.clear()
    command = ("build", "--commune", PUJOLS, "-w", tmp_path / "killed", "--verbose")
    for stage in ("vocabulary", "geocode", "websites", "facts", "store", "index"):
        with running(*command, **town.environment) as process:
            reach(process, stage)
    cli("build", "-w", tmp_path / "killed", **town.environment)
    assert triples(Enseigne(tmp_path / "killed").snapshot, dates=False) == triples(whole, dates=False)
    assert Counter(hit[:2] for hit in town.web.hits) == pages
    # The BAN file was in the user's cache by then, so the second workspace may even ask for less.
    assert len(town.registry.requests) + len(town.leads.asked) <= asked


def test_real_sites_are_proven_among_decoys_and_read_as_from_their_folders(town, shared, tmp_path):
    folder = shared / "data" / "websites"
    sites = [json.loads(line) for line in (folder / "sites.jsonl").read_text(encoding="utf-8").splitlines()]
    urls = {
        site["slug"]: town.web.folder(f"{site['slug']}.example", folder / site["slug"], site["home"]) for site in sites
    }
    with (
        (folder / "registry.csv").open(encoding="utf-8") as registry,
        (folder / "websites.csv").open(encoding="utf-8") as listed,
    ):
        rows, slugs = list(csv.DictReader(registry)), {row["siren"]: row["site"] for row in csv.DictReader(listed)}
    town.firms.clear()
    others = [site["slug"] for site in sites if site["slug"] not in slugs.values()]
    for number, row in enumerate(rows):
        name, postcode = row["libelleCommuneEtablissement"], row["codePostalEtablissement"]
        towns = places().by_name(name)
        commune = next((town for town in towns if postcode in town.postcodes), towns[0])
        address = (row["numeroVoieEtablissement"], row["libelleVoieEtablissement"], postcode, name, commune.code)
        branch = Branch(*address, row["enseigne1Etablissement"], siret=row["siret"])
        town.firms.append(
            Firm(row["siren"], row["denominationUniteLegale"], row["activitePrincipaleUniteLegale"], [branch])
        )
        decoys = [others[number % len(others)], slugs[rows[number - 1]["siren"]]]
        town.leads.wikidata += [(row["siren"], f"Q{number}", urls[slug]) for slug in [*decoys, slugs[row["siren"]]]]
    live = Enseigne(tmp_path / "live", **town.settings)
    live.build(communes=sorted({firm.branches[0].commune for firm in town.firms}))
    found = {siren: row["url"] for siren, row in websites(live).items() if row["status"] == "found"}
    assert all(url.startswith(urls[slugs[siren]]) for siren, url in found.items())
    assert len(found) >= 0.92 * len(rows)

    local = Enseigne(tmp_path / "local")
    counts = local.build(registry=folder / "registry.csv", websites=folder / "websites.csv").manifest["counts"]
    assert counts["websites_read"] == len(rows) == 38
    question = "SELECT ?s ?v { ?f ens:siren ?s; schema:telephone|schema:email|ens:activity ?v }"
    over_http, from_folders = (
        {tuple(row.values()) for row in graph.query(question) if row["s"] in found} for graph in (live, local)
    )
    assert len(over_http & from_folders) >= 0.9 * len(over_http | from_folders) > 100
