"""Firms that the graph lacks, on the loopback town."""

import json
import os

import pytest
from werkzeug import Response

from kg import Enseigne
from tests.support.build import BAKER, CARPENTER, ELECTRICIAN, ROOFER, files_holding, inputs, values
from tests.support.enrich import write_lines
from tests.support.registry import Branch, Firm, siren, siret
from tests.support.town import Town


@pytest.fixture
def town(loopback):
    return Town(loopback)


@pytest.fixture
def graph(town, tmp_path):
    return Enseigne(tmp_path / "workspace", service_retries=0, jobs=1, **town.settings)


@pytest.fixture
def ask(graph, tmp_path):
    return lambda *lines, **options: graph.enrich(write_lines(tmp_path / "in.csv", *lines), **options).rows.to_dicts()


def sirens(graph):
    return set(graph.snapshot.table("firms").collect()["siren"])


def outside_the_private_folder(graph):
    files = (path for path in graph.root.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files if graph.workspace.private not in path.parents}


def test_a_list_leaves_no_trace_outside_the_private_folder_and_its_work_is_reused(town, graph, ask):
    town.leads.osm.clear()
    graph.build(communes="Pujols-sur-Ciron")
    area, files = sirens(graph), outside_the_private_folder(graph)
    assert CARPENTER.siren in area and not values(graph, CARPENTER, "schema:url")
    lines = ("siren,nom,ville,site", f"{CARPENTER.siren},,,{CARPENTER.domain}", f",{ROOFER.name},Preignac,")
    rows = ask(*lines)
    assert [(row["status"], row["phone"]) for row in rows] == [("found", "+33536490101"), ("found", "+33536490201")]
    assert outside_the_private_folder(graph) == files

    graph.build()
    assert sirens(graph) == area and not values(graph, CARPENTER, "schema:url")
    town.web.hits.clear()
    town.registry.requests.clear()
    assert ask(*lines) == rows and not town.web.hits and not town.registry.requests


@pytest.mark.parametrize("removal", ["forget", "restrict", "drop", "age"])
def test_what_is_kept_privately_goes_with_a_removal_or_with_time(town, graph, ask, removal):
    graph.build(communes="Pujols-sur-Ciron")
    assert ask("siren", ROOFER.siren)[0]["status"] == "found"
    assert files_holding(graph.workspace.private, "05 36 49 02 01")
    if removal == "forget":
        graph.forget(ROOFER.siren)
    elif removal == "restrict":
        town.entry(ROOFER).restricted = True
    elif removal == "drop":
        town.firms.remove(town.entry(ROOFER))
    else:
        os.utime(graph.workspace.private / "opened", (0, 0))
    if removal != "forget":
        graph.build()
    assert not files_holding(graph.root, "05 36 49 02 01") and not files_holding(graph.root, ROOFER.legal_name)


def test_when_asked_a_few_firms_join_an_area_without_its_sites_being_visited_again(town, graph, ask):
    graph.build(communes="Pujols-sur-Ciron")
    area, closed = sirens(graph), town.demo["Scierie du Moulin Neuf"]
    facts = graph.snapshot.table("facts").collect()
    town.web.hits.clear()
    rows = ask("siren", CARPENTER.siren, ROOFER.siren, closed.siren, publish=True)
    assert [row["status"] for row in rows] == ["found", "found", "closed"]
    assert {hit.host for hit in town.web.hits} == {ROOFER.domain}
    assert sirens(graph) == area | {ROOFER.siren}
    assert graph.snapshot.tables.read("facts", facts["siren"].unique()).equals(facts)

    graph.build()
    assert sirens(graph) == area | {ROOFER.siren}
    recipe = json.loads((graph.root / "recipe.json").read_text(encoding="utf-8"))
    del recipe["sirens"]  # as the manual says, to take them out
    (graph.root / "recipe.json").write_text(json.dumps(recipe), encoding="utf-8")
    graph.build(allow_shrink=True)
    assert sirens(graph) == area


def test_a_workspace_of_whole_files_only_grows_even_when_rebuilt_offline(town, graph, ask, tmp_path):
    town.firms.append(Firm(siren(700), "VITRAUX DU BÉARN", "23.19Z", [Branch(siret=siret(siren(700), 1))]))
    graph.build(registry=inputs(tmp_path, ())["registry"])
    whole = sirens(graph)
    assert ask("siren", siren(700), publish=True)[0]["registry_name"] == "VITRAUX DU BÉARN"
    Enseigne(graph.root).build()
    assert sirens(graph) == whole | {siren(700)}


def test_offline_a_firm_outside_the_area_comes_from_the_files_with_its_listed_site(tmp_path, caplog):
    graph = Enseigne(tmp_path / "workspace", jobs=1)
    graph.build(**inputs(tmp_path), communes="Pujols-sur-Ciron")
    caplog.clear()
    [row] = graph.enrich(write_lines(tmp_path / "in.csv", "siret", ELECTRICIAN.shops[1].siret)).rows.to_dicts()
    assert (row["status"], row["phone"]) == ("found", "+33536490502")
    assert "set aside" not in caplog.text


def test_an_outage_is_unreachable_and_the_next_run_goes_on(town, ask):
    town.registry.faults += [None, Response(status=503)]
    lines = ("siren,nom,ville", f"{CARPENTER.siren},,", f"{BAKER.siren},,")
    rows = ask(*lines)
    assert [row["status"] for row in rows] == ["unreachable"] * 2 and "503" in rows[0]["note"]
    assert [row["status"] for row in ask(*lines)] == ["found", "found"]
    assert sum(f"q={CARPENTER.siren}" in request for request in town.registry.requests) == 1

    town.registry.faults.append(Response(status=503))
    assert ask("nom,ville", f"{ROOFER.name},Preignac")[0]["status"] == "unreachable"


def test_a_site_that_was_down_is_tried_again(town, graph, tmp_path):
    source = write_lines(tmp_path / "in.csv", "siren", BAKER.siren)
    town.web.site(BAKER.domain, 503)
    assert graph.enrich(source).rows["status"][0] == "unreachable"
    town.publish(BAKER)
    assert graph.enrich(source).rows["status"][0] == "found"


def test_the_files_own_websites_are_leads_that_must_be_proven(town, graph, tmp_path):
    town.leads.osm.clear()
    town.leads.wikidata.clear()
    lines = (f"{BAKER.siren},{BAKER.domain}", f"{ROOFER.siren},{CARPENTER.domain}", f"{ELECTRICIAN.siren},/")
    source = write_lines(tmp_path / "in.csv", "siren,Site web", *lines)
    assert graph.enrich(source, publish=True).rows["status"].to_list() == ["found", "none-found", "none-found"]
    assert graph.build().manifest["counts"]["websites"] == 1


def test_namesakes_and_closed_branches_are_told_apart(town, ask):
    twins = [Firm(siren(n), "MARTIN", "43.22A", [Branch(siret=siret(siren(n), 1))]) for n in (701, 702)]
    twins[0].branches.append(Branch(siret=siret(siren(701), 2), active=False))
    town.firms += twins
    named, closed, nobody = ask("siret,nom", ",Martin", f"{siret(siren(701), 2)},", f"{siren(703)},")
    assert named["status"] == "ambiguous" and siren(701) in named["note"] and siren(702) in named["note"]
    assert (closed["status"], nobody["status"]) == ("closed", "unknown")
    assert "firm is active" in closed["note"] and "does not list" in nobody["note"]


def test_the_registry_is_asked_again_without_the_words_that_people_add(town, ask):
    shops = [
        Branch(siret=siret(siren(n), 1), street=street) for n, street in ((701, "AVENUE FOCH"), (702, "RUE DU PORT"))
    ]
    town.firms += [Firm(shop.siret[:9], "ZELMAR", "56.10A", [shop]) for shop in shops]
    place = shops[0].town
    lines = (f"{name};{shops[1].number} rue du Port, {place}" for name in (f"Restaurant Zelmar {place}", "F. Zelmar"))
    found, near = ask("nom;adresse", *lines)
    assert (found["siret"], near["siren"]) == (shops[1].siret, None)
