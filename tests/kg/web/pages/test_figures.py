"""Every figure of the overview and of a concept's page leads to exactly what it counts."""

import re
from urllib.parse import urljoin

import pytest

from kg import Enseigne
from tests.support.endpoint import application
from tests.support.pages import firm_page, read, texts
from tests.support.search import siren_of

CONCEPT = "/resource?iri=http://id.insee.fr/codes/"
PAGES = [
    *("/overview", "/overview?agreement=wider", "/overview/towns", "/overview/trades"),
    *("/vocabularies", "/vocabularies?scheme=naf2025", "/vocabularies?scheme=cpf", "/vocabularies?scheme=rome"),
    *(CONCEPT + path for path in ("nafr2/section/F", "nafr2/sousClasse/43.91B", "naf2025/sousClasse/43.41H")),
]


def number(text):
    return int(re.search(r"[0-9][0-9,]*", text)[0].replace(",", ""))


def follow_figures(app, path):
    """How many figures the page has, once each was compared with what its link finds."""
    tree = read(app, path)
    for cell in tree.css("td.numeric:not(.muted), .node:not(.heading) .count, .stats dd"):
        assert cell.css("a.figure") or not re.search("[1-9]", cell.text()), f"{path}: {cell.html} leads nowhere"
    figures = {(urljoin(path, link.attributes["href"]), number(link.text())) for link in tree.css("a.figure")}
    for url, count in figures:
        assert int(read(app, url.partition("#")[0]).css_first("[data-total]").attributes["data-total"]) == count, url
    return len(figures)


@pytest.fixture(scope="module")
def demo(demo_workspace):
    with application(demo_workspace) as served:
        yield served


@pytest.mark.parametrize("path", PAGES)
def test_each_figure_equals_what_its_link_finds(app, demo, path):
    assert follow_figures(app, path) + follow_figures(demo, path)


def test_a_concept_counts_the_establishments_under_it(app):
    group = read(app, f"{CONCEPT}nafr2/groupe/43.9")
    assert texts(group, ".stats dd") == ["7", "5"]
    assert ["Declared 7", "Observed 5"] in [texts(node, ".count") for node in group.css(".node")]


def test_a_concept_lists_open_establishments_observed_ones_first_and_no_unnamed_person(app):
    links = read(app, f"{CONCEPT}nafr2/sousClasse/43.91B").css(".concept-sides a[href^='/doc/establishment/']")
    assert [link.attributes["href"][-14:-5] for link in links] == list(map(siren_of, (1, 3, 4, 5, 5, 2, 10)))


def test_a_concepts_page_is_in_english_and_shows_signs(app):
    assert "AU BON PAIN" in read(app, f"{CONCEPT}nafr2/sousClasse/10.71C").text()
    tree = read(app, f"{CONCEPT}nafr2/sousClasse/43.91B")
    assert tree.css(".tree .name a") and not tree.css(".tree [lang=fr], h1 [lang=fr], .breadcrumbs [lang=fr]")


def test_the_overview_lists_firms_whose_site_shows_another_activity(app):
    tree = read(app, "/overview")
    assert {link.attributes["href"] for link in tree.css(".differences th a")} == {firm_page(3), firm_page(15)}
    assert texts(tree, "#agreements tr") == ["As declared360%", "As declared, and more00%", "Other than declared240%"]
    assert "Pujols-sur-Ciron 2 1 50%" in texts(tree, "#towns tr")


def test_the_lists_of_firms_have_as_many_rows_as_they_say(demo):
    for path in ("/overview/firms", "/overview/firms?site=found", "/overview/comparisons?agreement=wider"):
        listed = read(demo, path).css_first("[data-total]")
        assert len(listed.css("a[href^='/doc/company/']")) == int(listed.attributes["data-total"]) > 0
    assert "CHARPENTES LARRIVET ETABLISSEMENTS LARRIVET" in texts(read(demo, "/overview/firms?site=found"), ".firms li")
    read(demo, "/overview/firms?site=lost", 400)


def test_metz_has_the_same_trades_in_its_figures_its_lists_and_its_graph(shared, tmp_path):
    graph, data = Enseigne(tmp_path, jobs=1), shared / "data"
    registries = [data / "reference/sirene/metz_establishments.csv", data / "websites/registry.csv"]
    graph.build(registry=registries, websites=data / "websites/websites.csv")
    with application(graph.workspace) as app:
        assert sum(follow_figures(app, path) for path in PAGES) > 200
        for code in ("85.20Z", "56.10A", "43.22B", "93.11Z"):
            figures = texts(read(app, f"{CONCEPT}nafr2/sousClasse/{code}"), ".stats dd")
            for basis, figure in zip(("Declared", "Observed"), figures, strict=True):
                queried = graph.query(f"SELECT ?site {{ ?site ens:establishment{basis}Within naf:{code} }}")
                assert len(graph.establishments(f"{basis}:{code}").rows) == len(list(queried)) == number(figure)
    assert len(graph.establishments("declared:85.20Z", communes="Metz").rows) == 35


def test_a_click_on_a_trade_shows_its_establishments(page, site):
    page.goto(f"{site}/overview")
    figure = page.locator("#trades a.figure").first
    count = figure.inner_text()
    figure.click()
    assert page.inner_text("h1").startswith(f"{count} establishments")
