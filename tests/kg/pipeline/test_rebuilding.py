import shutil
from dataclasses import replace

import pytest

from kg import Enseigne, InputError
from kg.demo.town import firms, registry_rows
from kg.graph.snapshots import all_snapshots, pin
from tests.support.build import BAKER, CARPENTER, ROOFER, built, edit, inputs, triples, values, write_csv


def test_a_patched_store_equals_one_loaded_afresh(tmp_path):
    graph = built(tmp_path)
    edit(tmp_path / CARPENTER.domain / "contact.html", "05 36 49 01 01", "05 36 49 77 77")
    edit(tmp_path / "registry.csv", "FOURNIL CAZENAVE", "FOURNIL DU BOURG")
    edit(tmp_path / "registry.csv", "33076,BUDOS", "33036,BAZAS")
    patched = graph.build()
    assert patched.manifest["patched"]
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536497777"}
    assert values(graph, BAKER, "rov:legalName") == {"FOURNIL DU BOURG"}
    assert [hit.siren for hit in graph.search("fournil du bourg").hits][:1] == [BAKER.siren]
    shutil.rmtree(graph.workspace.observed)
    (graph.workspace.snapshots / "CURRENT").unlink()
    fresh = graph.build()
    assert not fresh.manifest["patched"]
    for personal in (False, True):
        assert triples(patched, personal) == triples(fresh, personal)
    assert patched.manifest["counts"]["triples"] == len(triples(patched, personal=False))


def test_a_bare_build_repeats_the_recipe_and_reads_no_site_again(tmp_path):
    graph = built(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in graph.root.glob("readings/*/*")}
    assert not any(graph.build().manifest["changes"].values())
    assert len(before) == 3
    assert {path: path.stat().st_mtime_ns for path in graph.root.glob("readings/*/*")} == before


def test_more_inputs_add_and_only_replace_shrinks(tmp_path):
    graph = Enseigne(tmp_path / "workspace")
    first, second = (write_csv(tmp_path / f"{f.siren}.csv", registry_rows([f])) for f in (CARPENTER, ROOFER))
    assert graph.build(registry=first).manifest["counts"]["firms"] == 1
    assert graph.build(registry=second, naf="43.91B", communes="Preignac").manifest["counts"]["firms"] == 2
    assert graph.build(registry=second, replace=True).manifest["changes"]["firms_removed"] == 1


def test_a_bad_input_spoils_neither_the_graph_nor_the_recipe(tmp_path):
    graph = built(tmp_path, [ROOFER])
    published = graph.snapshot
    with pytest.raises(InputError, match="no column named siren"):
        graph.build(registry=write_csv(tmp_path / "menu.csv", [{"plat": "lamproie"}]))
    with pytest.raises(InputError, match="base-uri"):
        graph.build(base_uri="http://a.example/> <b")
    assert graph.snapshot == published
    assert graph.build().manifest["counts"] == published.manifest["counts"]


def test_a_new_base_moves_every_iri_and_reads_no_site(tmp_path):
    graph = built(tmp_path, [ROOFER])
    before = triples(graph.snapshot)
    moved = triples(graph.build(base_uri="https://data.example/firms"))
    assert len(moved) == len(before)
    assert not any("localhost" in triple for triple in moved)
    assert graph.query(f"ASK {{ <https://data.example/firms/id/company/{ROOFER.siren}> schema:telephone ?p }}")


def test_closed_and_newly_restricted_firms_leave_with_their_pages(tmp_path):
    graph = built(tmp_path, [CARPENTER, ROOFER])
    later = {CARPENTER.siren: {"closed": True}, ROOFER.siren: {"restricted": True}}
    write_csv(tmp_path / "registry.csv", registry_rows([replace(f, **later.get(f.siren, {})) for f in firms()]))
    changes = graph.build().manifest["changes"]
    assert (changes["firms_removed"], changes["websites_removed"]) == (1, 2)
    assert values(graph, ROOFER, "ens:websiteStatus") == {"restricted"}
    assert not values(graph, ROOFER, "schema:telephone|org:hasSite/org:siteAddress/locn:thoroughfare")
    assert not list(graph.root.glob(f"archive/*/*{ROOFER.domain}*"))


def test_old_snapshots_are_pruned_unless_pinned(tmp_path):
    graph = Enseigne(tmp_path / "workspace", keep_snapshots=2)
    pinned = graph.build(registry=inputs(tmp_path)["registry"])
    pin(graph.workspace, "january", pinned)
    later = [graph.build() for _ in range(3)]
    assert all_snapshots(graph.workspace) == [pinned, *later[1:]]
