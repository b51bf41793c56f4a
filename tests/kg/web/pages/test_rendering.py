import json

import pytest

from tests.support.endpoint import application
from tests.support.pages import establishment_page, firm_page, read, texts
from tests.support.search import ZINC

ROOFING = "http://id.insee.fr/codes/nafr2/sousClasse/43.91B"
PAGES = {
    "/": "WebSite",
    "/search?q=couvreur": "SearchResultsPage",
    "/search?q=xyzzyq": "SearchResultsPage",
    firm_page(1): "Organization",
    firm_page(8): "Organization",
    firm_page(14): "Organization",
    establishment_page(1): "LocalBusiness",
    establishment_page(8): "LocalBusiness",
    "/vocabularies?scheme=rome": "DefinedTermSet",
    "/resource?iri=http://id.insee.fr/codes/nafr2/naf": "DefinedTermSet",
    f"/resource?iri={ZINC}": "DefinedTerm",
    "/overview": "WebPage",
    "/overview/trades": "WebPage",
    "/sparql": "WebPage",
    "/def": "Thing",
    "/.well-known/void": "Dataset",
}


def schema(tree):
    return json.loads(tree.css_first("script[type='application/ld+json']").text())


@pytest.mark.parametrize("lang", ["fr", "en"])
@pytest.mark.parametrize("path", PAGES)
def test_every_page_has_a_heading_schema_org_and_the_removal_contact(app, path, lang):
    tree = read(app, path, **{"Accept-Language": lang})
    assert tree.css_first("html").attributes["lang"] == lang
    assert len(tree.css("h1")) == 1
    assert schema(tree)["@type"] == PAGES[path]
    assert tree.css("footer a[href='mailto:retrait@enseigne.example']")


def test_a_web_fact_shows_its_quotation_source_date_and_confidence(app):
    tree = read(app, firm_page(1))
    assert texts(tree, "#phone b") == ["05 36 49 00 01"]
    assert "travaux de zinguerie" in texts(tree, "#phone blockquote")[0]
    assert texts(tree, "#phone .source") == ["5 Jan 2026 firm1.example confidence 90%"]
    assert schema(tree)["telephone"] == ["+33536490001"]
    assert tree.css(f"#registry a[href='{firm_page(2)}']")  # the firm that it manages
    assert "org:siteOf" in texts(tree, "details dt")


@pytest.mark.parametrize("secret", ["Odile Lacoste", "odile.secret"])
def test_personal_data_shows_only_on_the_operators_machine(app, secret):
    assert secret in read(app, firm_page(1)).html
    assert secret not in read(app, firm_page(1), **{"X-Forwarded-For": "192.0.2.1"}).html


def test_a_page_past_the_last_shows_the_last(app):
    assert texts(read(app, "/search?activity=10.71C&page=99"), ".pager span") == ["Page 2 of 2"]
    assert len(read(app, "/search?activity=10.71C&page=99").css(".hit")) == 5


def test_an_unknown_place_is_explained_and_the_search_is_kept(app):
    tree = read(app, "/search?q=couvreur&near=Zzyzxq", 400)
    assert "not a known place" in texts(tree, "[role=alert]")[0]
    assert tree.css_first("[name=q]").attributes["value"] == "couvreur"


def test_links_keep_a_path_prefix(app):
    page = app.test_client().get("/search?q=couvreur", base_url="http://localhost/kg/").text
    assert f'href="/kg{establishment_page(1)}"' in page
    assert page.count('="/') == page.count('="/kg/')


@pytest.mark.parametrize("offline", [True, False])
def test_outside_tiles_are_named_only_online(workspace, offline):
    with application(workspace, map_tiles="https://tiles.example/{z}/{x}/{y}.png", offline=offline) as app:
        assert ("tiles.example" in read(app, "/search").html) != offline
