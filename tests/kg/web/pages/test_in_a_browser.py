import json

import pytest

from tests.support.pages import HOSTILE, establishment_page, firm_page
from tests.support.search import siren_of

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
expect = playwright.expect


def run_query(page, query):
    page.fill("#query", query)
    page.keyboard.press("Control+Enter")


def test_from_a_suggestion_to_a_firm_by_keyboard(page, site):
    page.goto(site)
    page.keyboard.type("/zingu")
    expect(page.locator(".choices li").first).to_contain_text("zingu", ignore_case=True)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".reading .theme").first).to_contain_text("zinc", ignore_case=True)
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


@pytest.mark.parametrize(
    "path", ["/search?q=serrurerie", firm_page(15), establishment_page(15), "/overview", "/sparql"]
)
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
    paths = ("/", "/search?q=couvreur", "/vocabularies", "/overview", "/sparql", "/def")
    for path in (*paths, firm_page(5), establishment_page(5, 1)):
        page.goto(site + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


@pytest.mark.parametrize("scripts", [True, False])
def test_on_a_phone_the_first_result_and_a_shops_number_are_on_the_first_screen(chromium, shops_site, scripts):
    phone = {"width": 360, "height": 640}
    with chromium.new_context(java_script_enabled=scripts, locale="fr", viewport=phone) as context:
        page = context.new_page()
        page.goto(f"{shops_site}/search?q=restaurnat+langon&has_site=true&town=33227")
        expect(page.locator(".hit .address").first).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name="LE CHAT QUI PÊCHE").click()
        expect(page.locator("#card .phone")).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name="SARL VASSEUR").first.click()
        expect(page.locator("#card .hours")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("typed", ["restaurant", siren_of(2)])
def test_new_words_end_the_old_filters(chromium, shops_site, scripts, typed):
    with chromium.new_context(java_script_enabled=scripts, locale="en") as context:
        page = context.new_page()
        page.goto(f"{shops_site}/search?activity=96.02A&has_site=false")
        page.fill("[name=q]", typed)
        page.get_by_role("button", name="Find").click()
        expect(page.locator("#hits .hit")).to_have_attribute("data-siren", siren_of(2))
        assert "activity" not in page.url and "last_" not in page.url
