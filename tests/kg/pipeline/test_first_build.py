"""A first build shows the registry at once, then its sites; a time limit stops the search, and the next build goes on."""

import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import time_machine

from kg import Enseigne
from kg.graph.snapshots import all_snapshots, current_snapshot
from kg.pipeline import interim
from kg.sources.websites import job, verification
from ontologies.errors import InputError
from tests.support.build import files_holding
from tests.support.registry import Firm, siren, write_stock
from tests.support.stand_ins import TAKEOVERS
from tests.support.web import Web, page

LIMIT = 3600
FIRMS = [Firm(siren(number), name) for number, name in enumerate(["ALPHATOIT", "BRAVOTOIT", "DELTATOIT"], 1)]


def site_of(firm):
    return page(firm.name, f"<p>SIREN {firm.siren}</p>")


@pytest.fixture
def web(loopback):
    web = Web(loopback)
    for firm in FIRMS:
        web.site(f"{firm.name.lower()}.fr", {"/": site_of(firm)})
    return web


@pytest.fixture
def build(web, tmp_path):
    files = write_stock(tmp_path, FIRMS)

    def run(inputs=(), **settings):
        graph = Enseigne(tmp_path / "workspace", **web.settings, jobs=1, crawl_hosts=1, **settings)
        return graph.build(registry=files, **dict(inputs))

    run.graph = Enseigne(tmp_path / "workspace", jobs=1)
    return run


@pytest.fixture
def using_up_the_time(monkeypatch):
    """A page whose request moves the search's clock past `LIMIT`."""
    clock = SimpleNamespace(skipped=0, monotonic=lambda: time.monotonic() + clock.skipped)
    for module in (job, verification):
        monkeypatch.setattr(module, "time", clock)
    return lambda text: lambda request: setattr(clock, "skipped", clock.skipped + LIMIT) or text


def statuses(snapshot):
    return snapshot.tables.read("sites").sort("siren")["status"].to_list()


def test_a_first_build_shows_the_registry_then_each_site_and_keeps_only_its_last_snapshot(web, build, monkeypatch):
    monkeypatch.setattr(interim, "FEWEST_FIRMS", 1)
    monkeypatch.setattr(job, "SHOW_AFTER_SECONDS", 0.1)
    seen = []

    def once_published(firm, websites):
        def answer(request):
            while current_snapshot(build.graph.workspace).manifest["counts"]["websites"] < websites:
                time.sleep(0.1)
            seen.append(statuses(current_snapshot(build.graph.workspace)))
            return site_of(firm)

        return {"/": answer}

    web.site("alphatoit.fr", once_published(FIRMS[0], 0))
    web.site("bravotoit.fr", once_published(FIRMS[1], 1))
    last = build(crawl_timeout=120)
    assert seen == [["not-searched"] * 3, ["found", "not-searched", "not-searched"]]
    assert statuses(last) == ["found"] * 3 and all_snapshots(build.graph.workspace) == [last]
    assert last.manifest["previous"] is last.manifest["changes"] is None


def test_interim_snapshots_push_no_other_out_of_history(web, build, monkeypatch):
    kept = [build(lead_sources=[]) for _ in range(2)]
    monkeypatch.setattr(interim, "FEWEST_FIRMS", 1)
    monkeypatch.setattr(job, "SHOW_AFTER_SECONDS", 0.1)

    def once_published(request):
        while not current_snapshot(build.graph.workspace).manifest.get("interim"):
            time.sleep(0.1)
        return site_of(FIRMS[1])

    web.site("bravotoit.fr", {"/": once_published})
    last = build(crawl_timeout=120)
    assert all_snapshots(build.graph.workspace) == [*kept, last] and last.manifest["changes"]["websites_added"] == 3


def test_bad_input_found_after_the_registry_is_shown_leaves_no_graph_and_no_recipe(build, monkeypatch, tmp_path):
    monkeypatch.setattr(interim, "FEWEST_FIRMS", 1)
    (bad := tmp_path / "sites.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    with pytest.raises(InputError):
        build({"websites": bad})
    assert all_snapshots(build.graph.workspace) == [] and not list(build.graph.root.glob("recipe*"))


def test_each_build_with_a_time_limit_takes_the_firms_that_waited_longest_however_much_later(
    web, build, using_up_the_time
):
    web.site("alphatoit.fr", {"/": using_up_the_time(site_of(FIRMS[0]))})
    web.site("bravotoit.fr", {"/": using_up_the_time(site_of(FIRMS[1]))})
    first = build(time_limit=LIMIT)
    assert statuses(first) == ["found", "not-searched", "not-searched"] and first.manifest["counts"]["waiting"] == 2
    web.hits.clear()
    with time_machine.travel(datetime.now(UTC) + timedelta(days=90)):
        second = build(time_limit=LIMIT)
        assert statuses(second) == ["found", "found", "not-searched"]
        assert {hit.host for hit in web.hits} == {"bravotoit.fr"}
        assert (second.manifest["changes"]["websites_added"], second.manifest["changes"]["facts_removed"]) == (1, 0)


def test_a_site_that_changed_hands_is_not_carried_over_by_a_search_that_is_cut_short(web, build, using_up_the_time):
    build()
    web.site("alphatoit.fr", {"/": using_up_the_time(TAKEOVERS["pizzeria"])})
    cut_short = build(time_limit=LIMIT)
    assert statuses(cut_short) == ["not-searched", "found", "found"]
    assert cut_short.manifest["counts"]["websites_withheld"] == 1


def test_forget_reaches_what_the_search_remembers(web, build):
    web.site("alphatoit.fr", page("Autre", "<footer>4 rue Haute, 64000 Pau</footer>"))
    build()
    assert files_holding(build.graph.workspace.websites, "alphatoit")
    build.graph.forget(FIRMS[0].siren)
    assert files_holding(build.graph.workspace.websites, "alphatoit", FIRMS[0].siren) == []


def test_a_time_limit_needs_its_unit(cli, tmp_path):
    assert "90s, 20min" in cli("build", "--time-limit", "8", "-w", tmp_path, ok=False).stderr
