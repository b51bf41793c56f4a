"""The registry moves to NAF 2025: the same questions get the same answers."""

import csv
import shutil

import pytest

from kg import Enseigne
from kg.core.files import data_folder
from kg.demo.town import firms, registry_rows
from kg.search.engine import search
from kg.search.matching import Row, open_directory
from kg.search.request import SearchRequest
from kg.tools.workbench.bench import Bench
from kg.web.figures import SnapshotCounts
from ontologies.codes.naf import correspondence
from tests.support.browser import chromium, page  # noqa: F401
from tests.support.build import BAKER, CARPENTER, ELECTRICIAN, ROOFER, edit, inputs, values, write_csv
from tests.support.endpoint import application

HAIRDRESSER = next(firm for firm in firms() if firm.naf == "96.02A")
CODES = ("activitePrincipaleUniteLegale", "activitePrincipaleEtablissement")


def successor(code):
    return correspondence().counterparts(code)[0]


def recoded(row):
    return (
        row | {name: successor(row[name]) for name in CODES} | {"nomenclatureActivitePrincipaleUniteLegale": "NAF2025"}
    )


def with_both(row):
    return row | {name.replace("Principale", "PrincipaleNAF25"): successor(row[name]) for name in CODES}


LAYOUTS = {
    "before": lambda row: row,
    "after": recoded,
    "mixed": lambda row: [recoded(row), with_both(row), row][int(row["siret"][:8]) % 3],
}


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("switch")
    given, built = inputs(folder, (CARPENTER, ROOFER, ELECTRICIAN, BAKER, HAIRDRESSER)), {}
    for name, layout in LAYOUTS.items():
        rows = map(layout, registry_rows(firms()))
        built[name] = Enseigne(folder / name, jobs=1)
        built[name].build(registry=write_csv(built[name].root.with_suffix(".csv"), rows), websites=given["websites"])
    return built


def agreed(graphs, ask):
    before, *others = map(ask, graphs.values())
    assert others == [before, before]
    return before


@pytest.mark.parametrize(
    "where",
    ["boulanger", "declared:43.91", "naf2025:43.91", "96.02A", "observed:43.41H", "G", "naf2025:T", "45 OR 47.73Z"],
)
def test_lists_agree(graphs, where):
    assert agreed(graphs, lambda graph: graph.establishments(where).rows["siret"].to_list())


@pytest.mark.parametrize("text", ["couvreur", "coiffeur", "garage", "43.91", "43.41H", "naf2025:43.91"])
def test_searches_agree(graphs, text):
    assert agreed(graphs, lambda graph: [hit.siren for hit in graph.search(text).hits])


def test_a_hit_gives_what_is_observed_in_the_edition_of_what_is_declared(graphs):
    for graph in graphs.values():
        hit = next(hit for hit in graph.search("couvreur").hits if hit.siren == ROOFER.siren)
        assert [reason.label for reason in hit.why if reason.basis == "observed"] == [hit.activity.label]


def test_a_code_with_two_meanings_is_read_in_rev_2_and_the_answer_says_so(graphs):
    listing = graphs["after"].establishments("43.91")
    assert ROOFER.siren in listing.rows["siren"] and "43.91Y" not in listing.rows["declared_naf"]
    assert "read as NAF rév. 2 43.91" in listing.notes[1] and "write naf2025:43.91" in listing.notes[2]
    assert "naf2025:43.91" in graphs["after"].search("43.91").reading.notes[0]


def test_the_examples_agree_and_count_no_firm_twice(graphs):
    def answer(graph, example):
        found = graph.query(example)
        if example == "building-trades-by-activity":
            return sum(int(row["firms"]) for row in found)
        if isinstance(found, list):
            return sorted(str({**row, "declared": None}) for row in found)
        return found if isinstance(found, bool) else set(found)

    on_activities = (
        file for file in (data_folder("sparql") / "examples").iterdir() if "naf" in file.read_text("utf-8")
    )
    for example in {file.stem for file in on_activities} | {"zinc-work-in-pujols"}:
        agreed(graphs, lambda graph, example=example: answer(graph, example))


def test_facets_and_the_overview_speak_the_registrys_edition(graphs):
    def facet(graph):
        found = search(graph.snapshot, SearchRequest(text="couvreur", filters={"activity": ["43.91B"]}))
        return {value.value: value.count for value in found.facets["activity"]}

    assert facet(graphs["before"])["43.91B"] == facet(graphs["after"])["43.41H"] == 5
    assert "43.41H" not in facet(graphs["before"]) and "43.91A" not in facet(graphs["after"])
    figures = {name: SnapshotCounts(graph.snapshot) for name, graph in graphs.items()}
    assert (
        agreed(figures, lambda known: sum(row.establishments for row in known.trades))
        == figures["after"].establishments
    )
    assert agreed(figures, lambda known: [(firm.siren, firm.agreement) for firm in known.comparisons])
    assert all("/naf2025/" in row.key for row in figures["after"].trades)


def test_observed_activities_are_given_in_both_editions(graphs):
    assert {"96.02A", "96.21G"} <= values(graphs["before"], HAIRDRESSER, "ens:activity/skos:notation")
    assert "96.21H" not in values(graphs["before"], HAIRDRESSER, "ens:observedWithin/skos:notation")
    as_declared = "SELECT DISTINCT ?firm { ?firm rov:orgActivity ?activity; ens:activity ?activity } ORDER BY ?firm"
    assert len(agreed(graphs, lambda graph: graph.query(as_declared))) == 5
    assert graphs["mixed"].validate().conforms


@pytest.mark.parametrize("code", ["43.91B", "43.41H", "naf2025:43.41", "coiffeur"])
def test_the_workbench_mines_the_same_firms(graphs, code):
    def mined(graph):
        bench = Bench.open(graph.workspace, graph.settings)
        return sorted(bench.firms_of(bench.concept(code)))

    assert agreed(graphs, mined)


def test_enrich_gives_both_editions(graphs, tmp_path):
    file = write_csv(tmp_path / "list.csv", [{"siren": firm.siren} for firm in (ROOFER, HAIRDRESSER)])
    observed = agreed(graphs, lambda graph: graph.enrich(file).rows.select("observed_naf", "observed_naf_2025").rows())
    assert observed == [("43.91B", "43.41H"), ("96.02A", "96.21G")]


def test_a_name_is_reconciled_with_its_activity_in_either_edition(graphs):
    def clues(graph):
        rows = (Row((ROOFER.name,), activities=(code,)) for code in ("4391", "43.41H", "96.02A"))
        return [open_directory(graph.snapshot).match(row).links[0].clues[-1] for row in rows]

    assert agreed(graphs, clues) == ["same_activity", "same_activity", "other_activity"]


def test_pages_show_the_registrys_edition(graphs, loopback, page):  # noqa: F811
    with application(graphs["after"].workspace, map_tiles="") as app:
        page.goto(f"{loopback(app)}/id/company/{ROOFER.siren}")
        assert "43.91B" not in page.inner_text("main #activity")
        page.locator("#activity li", has_text="43.41H").get_by_role("link").first.click()
        assert "NAF 2025 · 43.41H" in page.inner_text("main") and "43.91B" in page.inner_text("main")
        page.get_by_role("link", name="Vocabularies").first.click()
        assert "NAF 2025" in page.inner_text(".tabs [aria-current]")


def test_a_rebuild_across_the_switch_changes_nothing_real(graphs, tmp_path):
    graph = Enseigne(shutil.copytree(graphs["before"].root, tmp_path / "workspace"), jobs=1)
    graph.establishments("couvreur OR 45", save="watched")
    file = write_csv(tmp_path / "2027.csv", map(recoded, registry_rows(firms())))
    edit(file, "47.22Y", "56.21Y")  # the butcher really becomes a caterer
    graph.correct(ROOFER.siren, "reject", "activity", "43.41H", author="Odile")
    graph.build(registry=file)
    changes = graph.diff().rows
    assert changes.filter("real")["details"].to_list() == ["declared_naf: 47.22Z → 56.21Y"]
    assert set(changes.filter(real=False)["cause"]) == {"recoding", "correction, recoding"}
    assert set(graph.diff("watched").rows.select("change", "real").rows()) == {("change", False)}
    assert not {"43.91B", "43.41H"} & values(graph, ROOFER, "ens:observedWithin/skos:notation")


def test_metz_keeps_every_list_across_the_switch(shared, tmp_path):
    with (shared / "data/reference/sirene/metz_establishments.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    graph = Enseigne(tmp_path / "workspace")
    graph.build(registry=write_csv(tmp_path / "metz.csv", rows), naf=["47", "10.71"])
    filters = ["boulanger", "47.42Z", "47.82Z", "47.91B", "47.7", "G"]
    before = [graph.establishments(where).rows["siret"].to_list() for where in filters]
    for row in rows:  # any successor, the marginal ones too
        if successors := correspondence().equivalents(f"{row['codenaf'][:2]}.{row['codenaf'][2:]}"):
            row["codenaf"] = successors[int(row["siret"][:9]) % len(successors)]
    write_csv(tmp_path / "metz.csv", rows)
    graph.build()
    kept = set(graph.diff().rows.filter(change="change")["siret"])
    assert all(before) and graph.diff().rows.filter("real").is_empty()
    assert [
        [siret for siret in graph.establishments(where).rows["siret"] if siret in kept] for where in filters
    ] == before
