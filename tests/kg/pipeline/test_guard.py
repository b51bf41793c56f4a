"""A bad build never replaces a good graph, and a published one can be taken back."""

from collections import Counter
from functools import partial

import pytest
from prometheus_client.parser import text_string_to_metric_families

from kg import Enseigne, InputError
from kg.pipeline.summary import snapshot_lines
from kg.web.app import close_app, create_app
from tests.support.build import CARPENTER, ELECTRICIAN, ROOFER, built, edit, restorable, triples, values, write_csv
from tests.support.killing import reach, running
from tests.support.registry import siren


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    return restorable(tmp_path_factory.mktemp("town"), partial(built, jobs=1))


@pytest.fixture
def town(restored):
    return restored()


@pytest.fixture
def graph(town):
    return Enseigne(town / "workspace", jobs=1)


def cut(path, rows):
    path.write_text("".join(path.read_text(encoding="utf-8").splitlines(True)[: rows + 1]), encoding="utf-8")


def monitored(graph):
    app = create_app(graph.workspace)
    try:
        health, metrics = (app.test_client().get(path) for path in ("/healthz", "/metrics"))
    finally:
        close_app(app)
    samples = (sample for family in text_string_to_metric_families(metrics.text) for sample in family.samples)
    return health.json, {(sample.name, *sample.labels.values()): sample.value for sample in samples}


@pytest.mark.parametrize("rows", [0, 2])
def test_a_cut_registry_is_refused_before_any_page_is_touched(graph, town, rows):
    good, pages = graph.snapshot, {path: path.read_bytes() for path in graph.root.glob("archive/*/*")}
    edit(town / CARPENTER.domain / "index.html", "1987", "1988")
    cut(town / "registry.csv", rows)
    for again in ({}, {"naf": "43"}, {"registry": town / "registry.csv", "replace": True}):
        with pytest.raises(InputError, match=r"would lose \d+ of the graph's \d+ firms.*--allow-shrink"):
            graph.build(**again, websites=town / "websites.csv")
    assert graph.snapshot == good
    assert {path: path.read_bytes() for path in graph.root.glob("archive/*/*")} == pages


def test_a_refusal_shows_everywhere_and_can_be_overridden_then_taken_back(graph, town, cli):
    good, before = graph.snapshot, triples(graph.snapshot)
    cut(town / "registry.csv", 1)
    assert "--allow-shrink" in cli("build", "-w", graph.root, ok=False).stderr
    assert "Last build: refused" in cli("status", "-w", graph.root).stdout
    health, metrics = monitored(graph)
    assert health["last_attempt"]["outcome"] == "refused" and "would lose" in health["last_attempt"]["reason"]
    assert health["counts"]["firms"] == metrics["enseigne_graph_firms",] == good.manifest["counts"]["firms"]
    assert (metrics["enseigne_last_attempt", "refused"], metrics["enseigne_last_attempt", "published"]) == (1, 0)
    assert 0 <= health["age_seconds"] <= metrics["enseigne_graph_age_seconds",]

    assert graph.build(allow_shrink=True).manifest["counts"]["firms"] == 1
    assert good.id in cli("rollback", "-w", graph.root).stdout
    assert triples(graph.snapshot) == before
    with pytest.raises(InputError, match="no earlier snapshot"):
        graph.rollback()


def test_the_public_reason_of_a_failure_names_no_path(graph, town):
    (town / "registry.csv").unlink()
    with pytest.raises(InputError):
        graph.build()
    assert str(town) in graph.status()["last_attempt"]["reason"]
    health, _ = monitored(graph)
    assert health["last_attempt"]["outcome"] == "failed" and "registry.csv" not in str(health)


def test_a_killed_build_reads_as_interrupted(graph):
    with running("build", "-w", graph.root, "--verbose") as process:
        reach(process, "vocabulary")
    assert graph.status()["last_attempt"]["outcome"] == "interrupted"


def test_a_first_build_that_selects_nothing_is_not_published(town):
    graph = Enseigne(town / "other")
    with pytest.raises(InputError, match="selects no firm"):
        graph.build(registry=town / "registry.csv", communes="Metz")
    assert graph.status()["snapshot"] is None
    assert (
        graph.build(registry=town / "registry.csv", communes="Metz", allow_shrink=True).manifest["counts"]["firms"] == 0
    )


def test_losing_the_sites_is_refused_unless_they_were_rejected(graph, town):
    cut(town / "websites.csv", 0)
    with pytest.raises(InputError, match="lose 3 of the graph's 3 websites"):
        graph.build()
    for firm in (CARPENTER, ROOFER, ELECTRICIAN):
        graph.correct(firm.siren, "reject", "website", firm.domain, author="clerk")
    assert graph.build().manifest["counts"]["websites"] == 0


def test_a_rollback_keeps_later_corrections_and_outlasts_the_next_one(graph, town):
    edit(town / CARPENTER.domain / "contact.html", "05 36 49 01 01", "05 36 49 77 77")
    graph.correct(ROOFER.siren, "reject", "phone", "05 36 49 02 01", author="clerk")
    bad = graph.build()
    for step in (graph.rollback, graph.apply):
        step()
        assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101"}
        assert values(graph, ROOFER, "schema:telephone") == set()
    graph.rollback(bad.id)
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536497777"}


def test_the_summary_counts_what_diff_lists(graph, town):
    edit(town / "registry.csv", "FOURNIL CAZENAVE", "FOURNIL DU BOURG")
    edit(town / "registry.csv", "33076,BUDOS", "33036,BAZAS")
    edit(town / CARPENTER.domain / "contact.html", "05 36 49 01 01", "05 36 49 77 77")
    summary, causes = "\n".join(snapshot_lines(graph.build())), Counter(graph.diff().rows["cause"])
    assert set(causes) == {"registry", "website"} and "no change" not in summary
    assert f"real: 0 arrivals, 0 departures, {causes.total()} changes" in summary
    assert all(f"{cause} {count}" in summary for cause, count in causes.items())
    assert "no change" in "\n".join(snapshot_lines(graph.build()))


def test_a_corrected_firms_site_changing_hands_is_a_real_change(graph, town):
    graph.correct(ROOFER.siren, "confirm", "phone", "05 36 49 02 01", author="clerk")
    for page in (town / ROOFER.domain).iterdir():
        page.write_text(f"<title>Pizzeria Bella</title><h1>Pizzeria Bella</h1><p>SIREN {siren(900)}</p>", "utf-8")
    summary = "\n".join(snapshot_lines(graph.build()))
    assert "withheld, as parked or someone else's: 1" in summary
    assert set(graph.diff().rows.select("siren", "cause", "real").rows()) == {(ROOFER.siren, "website", True)}


def test_a_renamed_firm_with_no_establishment_is_a_change(tmp_path):
    graph = Enseigne(tmp_path / "workspace")
    for name in ("TOITS", "TOITS NEUFS"):
        snapshot = graph.build(registry=write_csv(tmp_path / "firms.csv", [{"siren": ROOFER.siren, "nom": name}]))
    assert "with no establishment: 1" in "\n".join(snapshot_lines(snapshot))
