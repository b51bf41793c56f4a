import json

import pytest
from werkzeug import Request, Response

from tests.support.endpoint import application
from tests.support.pages import HOSTILE, firm_page

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
expect = playwright.expect
expect.set_options(timeout=30_000)


def run_query(page, query):
    page.fill("#query", query)
    page.keyboard.press("Control+Enter")


def test_from_a_suggestion_to_a_firm_by_keyboard(page, site):
    page.goto(site)
    page.keyboard.type("/zingu")
    expect(page.locator(".choices li").first).to_contain_text("zingu", ignore_case=True)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".reading .theme").first).to_contain_text("zinguerie", ignore_case=True)
    expect(page.locator(".hit mark").first).to_have_text("zinguerie")
    page.get_by_role("link", name="TOITURES LACOSTE").press("Enter")
    expect(page.locator("h1")).to_have_text("TOITURES LACOSTE")
    expect(page.locator(".marker")).to_have_count(1)


def test_facets_radius_and_downloads_work_without_javascript(chromium, site):
    with chromium.new_context(java_script_enabled=False, locale="en") as context:
        page = context.new_page()
        page.goto(f"{site}/search?q=couvreur")
        page.get_by_role("link", name="With a site").click()
        page.fill("[name=near]", "Pujols-sur-Ciron")
        page.select_option("[name=radius]", "2")
        page.get_by_role("button", name="Find").click()
        expect(page.locator(".hit h2")).to_have_text(["TOITURES LACOSTE"])
        expect(page.locator(".chip.selected")).to_contain_text("With a site")
        with page.expect_download() as download:
            page.get_by_role("link", name="GeoJSON").click()
        assert len(json.loads(download.value.path().read_bytes())["features"]) == 1


def test_the_map_clusters_zooms_and_searches_where_it_is_moved(page, site):
    page.goto(f"{site}/search?activity=10.71C")
    expect(page.locator(".map-ground")).to_contain_text("Bordeaux")
    page.get_by_role("button", name="24 places").click()
    expect(page.locator(".map-popup a")).to_have_count(24)
    level = int(page.get_attribute("#map", "data-level"))
    page.keyboard.press("-")
    expect(page.locator("#map")).to_have_attribute("data-level", str(level - 1))
    before = page.locator(".marker.cluster").bounding_box()
    page.mouse.move(before["x"], before["y"] + 100)
    page.mouse.down()
    page.mouse.move(before["x"] + 30, before["y"] + 100)
    page.mouse.up()
    page.evaluate("new Promise((done) => requestAnimationFrame(done))")
    assert page.locator(".marker.cluster").bounding_box()["x"] == pytest.approx(before["x"] + 30, abs=1)
    page.get_by_role("button", name="Search around here").click()
    expect(page.locator(".chip.place")).to_contain_text("km of 44.")


def test_the_map_asks_for_the_tile_under_a_firm(page, workspace, loopback):
    tiles = loopback(Request.application(lambda request: Response(status=404)))
    with application(workspace, map_tiles=tiles + "/{z}/{x}/{y}.png") as app:
        with page.expect_response(f"{tiles}/15/16351/11843.png"):
            page.goto(loopback(app) + firm_page(1))
        expect(page.locator(".map-ground")).to_contain_text("Pujols-sur-Ciron")  # as the tiles are missing


def test_the_language_is_remembered_and_the_tree_unfolds(page, site):
    page.goto(site)
    page.get_by_role("link", name="Français").click()
    page.get_by_role("link", name="Vocabulaires").click()
    page.get_by_role("button", name="Sous Construction").click()
    expect(page.get_by_role("link", name="Travaux de construction spécialisés")).to_be_visible()


def test_the_editor_completes_runs_maps_and_explains_errors(page, site):
    page.goto(f"{site}/sparql")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#rows")).to_contain_text("TOITURES LACOSTE")
    page.get_by_role("button", name="Map", exact=True).click()
    expect(page.locator(".marker")).to_have_count(1)
    page.fill("#query", "ASK { ?firm ens:activity naf:43.91")
    page.get_by_role("option", name="naf:43.91B").click()
    page.keyboard.type(" }")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#rows")).to_have_text("Yes")
    run_query(page, "SELECT WHERE {")
    expect(page.get_by_role("alert")).to_contain_text("1")


@pytest.mark.parametrize("path", ["/search?q=serrurerie", firm_page(15), "/overview", "/sparql"])
def test_hostile_text_stays_text_and_unsafe_links_are_not_links(page, site, path):
    page.goto(site + path)
    if path == "/sparql":
        run_query(page, "SELECT * { ?firm schema:sameAs ?url ; rdfs:label ?name }")
    elif path.startswith("/search"):
        page.locator(".marker").first.click()
    expect(page.locator("main")).to_contain_text(HOSTILE)
    assert page.locator("main img, a[href^='javascript:'], a[href^='data:']").count() == 0
    assert page.evaluate("window.owned") is None


def test_no_page_is_wider_than_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in ("/", "/search?q=couvreur", firm_page(5), "/vocabularies", "/overview", "/sparql", "/def"):
        page.goto(site + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
