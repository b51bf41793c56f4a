"""Planted names, numbers and streets are searched for in every file of the workspace, and in what it gives out."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kg import Enseigne, EnseigneError, InputError
from kg.web.app import close_app, create_app
from tests.support.build import edit, files_holding, restorable
from tests.support.people import OF_THE_POTTER, POTTER, ROOFS, planted, traces, write_registry
from tests.support.registry import Branch, Firm, registry_services, service_settings, siren

OF_THE_SECRETARY = ("Vasselier", "39 98 11 22", "639981122")


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    return restorable(tmp_path_factory.mktemp("town"), planted)


@pytest.fixture
def town(restored):
    return restored()


@pytest.fixture
def graph(town):
    return Enseigne(town / "workspace", jobs=1)


def contacts(graph, siren):
    facts = graph.snapshot.tables.read("facts").filter(siren=siren)
    return {value for kind, value in facts.select("kind", "value").rows() if kind in ("phone", "email")}


def test_the_search_for_traces_finds_what_was_planted(graph, town):
    places = {name.partition("/")[0] for name in traces(graph, town, *OF_THE_POTTER)}
    assert places >= {"dump", "listings", "search", "paths", "archive", "readings", "snapshots", "geocode", "registry"}


def test_a_name_leaves_in_every_spelling_with_the_persons_own_contacts(graph, town):
    graph.forget("quemerais gerard", "Nadia VASSELIER")
    edit(town / "toits-omega.example" / "index.html", "en zinc", "en cuivre")
    os.utime(town / "registry.csv")
    for step in ("forgotten", "rebuilt"):
        assert traces(graph, town, "Quémerais", "Quemerais", *OF_THE_SECRETARY) == []
        staying = {"+33536493001", "contact@toits-omega.example", "+33639983344", "kbelhadjar@toits-omega.example"}
        assert contacts(graph, ROOFS) == staying
        assert graph.search("gouttières").hits[0].siren == ROOFS
        if step == "forgotten":
            graph.build()


def test_a_sole_traders_name_takes_the_firm_and_a_rollback_brings_nothing_back(graph, town):
    assert graph.forget("Ysaure Kervadec").firms == 1
    assert traces(graph, town, *OF_THE_POTTER) == []
    assert graph.rollback().manifest["counts"]["placed"] == 5
    assert traces(graph, town, *OF_THE_POTTER) == []
    graph.build()
    assert traces(graph, town, *OF_THE_POTTER) == []


def test_a_restriction_reaches_every_copy_at_the_next_build(graph, town):
    write_registry(town, restricted=True)
    assert graph.build().manifest["statuses"]["restricted"] == 1
    assert traces(graph, town, *OF_THE_POTTER) == []
    assert graph.rollback("all").manifest["statuses"]["restricted"] == 1
    assert traces(graph, town, *OF_THE_POTTER) == []
    assert files_holding(graph.workspace.geocode, "Gemmeurs")


def test_a_restriction_and_a_listed_removal_reach_the_graph_when_the_build_is_refused(graph, town):
    write_registry(town, restricted=True, others=0)
    (graph.workspace.decisions / "forgotten.csv").write_text("kind,value\nphone,06 39 98 33 44\n", encoding="utf-8")
    with pytest.raises(InputError, match="lose 4 of the graph's 5 firms"):
        graph.build()
    assert graph.status()["counts"]["firms"] == 6 and graph.validate().conforms
    assert traces(graph, town, *OF_THE_POTTER, "639983344", "39 98 33 44") == ["decisions/forgotten.csv"]


def test_a_companys_name_is_not_taken_for_a_persons(graph):
    with pytest.raises(InputError, match=f"name of the firm {ROOFS}"):
        graph.forget("toits omega")
    assert not (graph.workspace.decisions / "forgotten.csv").exists()


def test_a_sole_trader_whom_the_service_drops_leaves_no_copy_and_one_who_closed_stays_in_diff(town, loopback):
    home = Branch("7", "IMPASSE DES SITTELLES")
    potter = Firm(POTTER, "YSAURE KERVADEC", "23.41Z", [home], legal_category="1000")
    retired = Firm(ROOFS, "ONESIME TALABARD", legal_category="1000")
    services = loopback(registry_services([potter, retired, *(Firm(siren(number)) for number in range(4))], []))
    graph = Enseigne(town / "live", jobs=1, **service_settings(services))
    graph.build(communes="Pujols-sur-Ciron", websites=town / "sites.csv", ban=town / "ban.csv")
    graph.establishments(save="all")
    assert files_holding(graph.root / "archive", *OF_THE_POTTER)
    potter.restricted, retired.active = True, False
    graph.build()
    assert traces(graph, town, *OF_THE_POTTER) == []
    assert dict(graph.diff("all").rows.select("siren", "name").rows()) == {POTTER: None, ROOFS: retired.name}
    assert not list(graph.root.glob("archive/*/*"))


KILLED = """
import os, sys
from kg import Enseigne
from kg.pipeline import removal
setattr(removal, sys.argv[2], lambda *arguments, **options: os._exit(9))
Enseigne(sys.argv[1]).forget(*sys.argv[3:])
"""


def forget_and_die(graph, step):
    assert subprocess.call([sys.executable, "-c", KILLED, graph.root, step, POTTER, "Nadia Vasselier"]) == 9


@pytest.mark.parametrize("step", ["remember", "clean_snapshot"])
def test_the_next_command_finishes_a_killed_forget_and_says_so(graph, town, cli, step):
    forget_and_die(graph, step)
    assert files_holding(graph.root, *OF_THE_POTTER)
    done = cli("diff", "all", "-w", graph.root)
    assert "A removal is pending" in done.stderr and "KERVADEC" not in done.stdout
    assert traces(graph, town, *OF_THE_POTTER, *OF_THE_SECRETARY) == []


def test_nobody_reads_during_a_removal_and_a_server_finishes_a_killed_one(graph, town):
    workspace = graph.workspace
    app = create_app(workspace)
    try:
        client = app.test_client()
        assert "KERVADEC" in client.get("/search?q=poteries&format=json").text
        forget_and_die(graph, "draft_copy")
        with workspace.building():
            assert client.get("/search?q=poteries&format=json").status_code == 503
            with pytest.raises(EnseigneError, match="removal is under way"):
                graph.search("poteries")
        reply = client.get("/search?q=poteries&format=json")
        assert reply.status_code == 200 and "KERVADEC" not in reply.text
    finally:
        close_app(app)
    assert traces(graph, town, *OF_THE_POTTER) == []


def test_files_that_the_system_will_not_delete_yet_go_with_a_later_command(graph, town, monkeypatch, caplog):
    def unless_open(delete):
        """As Windows does while a server has the stores open."""

        def guarded(path, *arguments, **options):
            if Path(path).suffix == ".sst" and Path(path).name in served:
                raise PermissionError(13, "The file is being used by another process", str(path))
            return delete(path, *arguments, **options)

        return guarded

    served = {path.name for path in graph.snapshot.folder.rglob("*.sst")}
    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", unless_open(os.unlink))
        assert graph.forget(POTTER).firms == 1
        assert "could not be deleted" in caplog.text and not graph.search("poteries").hits
    assert traces(graph, town, *OF_THE_POTTER) == []
    assert list(graph.workspace.snapshots.glob("*/store*")) == list(graph.snapshot.folder.glob("store*"))
