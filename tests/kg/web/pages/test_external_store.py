"""A workspace with no firm, in front of a Virtuoso that holds the demo town."""

import pytest

from kg import Enseigne
from kg.graph.export import export
from kg.graph.snapshots import current_snapshot
from tests.support import virtuoso
from tests.support.endpoint import application
from tests.support.pages import read, texts
from tests.support.search import snapshot_of

CARPENTER = "000900019"
ROOFING = "/resource?iri=http://id.insee.fr/codes/nafr2/sousClasse/43.91B"


@pytest.fixture(scope="module")
def bare(demo_workspace, tmp_path_factory):
    if not virtuoso.installed():
        pytest.skip("Virtuoso is not installed")
    folder = tmp_path_factory.mktemp("external")
    export(current_snapshot(demo_workspace), folder / "export")
    snapshot = snapshot_of(folder / "workspace", [])
    snapshot.seal(snapshot.manifest | {"counts": {"firms": 0}})
    with virtuoso.virtuoso(folder / "server", folder / "export") as url:
        yield Enseigne(folder / "workspace", store_url=url, store_graph=virtuoso.GRAPH)


@pytest.fixture(scope="module")
def apps(bare, demo_workspace):
    with (
        application(bare.workspace, store_url=bare.settings.store_url, store_graph=virtuoso.GRAPH) as external,
        application(demo_workspace, public=True) as embedded,
    ):
        yield external, embedded


def test_a_firm_that_only_the_external_store_holds_has_its_full_page(apps, demo_workspace):
    assert texts(read(apps[0], f"/doc/company/{CARPENTER}"), "#phone blockquote")
    for siren in current_snapshot(demo_workspace).tables.read("firms")["siren"]:
        external, embedded = (read(app, f"/doc/company/{siren}").css_first(".firm-sides").html for app in apps)
        assert external == embedded


@pytest.mark.parametrize(("path", "counts"), [(ROOFING, ".stats dd, .count"), ("/vocabularies", ".count")])
def test_concept_pages_count_its_firms(apps, path, counts):
    external, embedded = (texts(read(app, path), counts) for app in apps)
    assert external == embedded
    assert any(count[-1] in "123456789" for count in external)


def test_a_concept_page_lists_its_firms(apps):
    external, embedded = (texts(read(app, ROOFING), ".concept-sides li:has(> a[href^='/doc/'])") for app in apps)
    assert len(external) > 1
    assert sorted(external) == sorted(embedded)


def test_explain_gives_its_published_facts(bare, demo_workspace):
    external, embedded = (graph.explain(CARPENTER) for graph in (bare, Enseigne(demo_workspace.root)))
    assert (external["firm"], external["establishments"]) == (embedded["firm"], embedded["establishments"])
    assert {fact["value"] for fact in external["facts"]} == {
        fact["value"] for fact in embedded["facts"] if not fact["personal"]
    }
