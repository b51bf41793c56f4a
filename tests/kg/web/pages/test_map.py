"""The map, in a browser."""

import pytest
from werkzeug import Request, Response

from tests.support.endpoint import application
from tests.support.pages import establishment_page, firm_page

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
expect = playwright.expect
HAIRDRESSERS = "/search?q=coiffeur"
IN_VIEW = """() => {
  const frame = document.querySelector(".map-canvas").getBoundingClientRect();
  return [...document.querySelectorAll(".marker button")].flatMap((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    const [left, top] = [x + width / 2 - frame.x, y + height / 2 - frame.y];
    return left > 0 && top > 0 && left < frame.width && top < frame.height ? [[button.ariaLabel, left, top]] : [];
  }).sort();
}"""


def markers_in_view(page):
    """Each one's label and position, once the map has come to rest."""
    page.wait_for_selector(".marker")
    expect(page.locator(".leaflet-zoom-anim, .leaflet-pan-anim")).to_have_count(0)
    return page.evaluate(IN_VIEW)


def roughly(markers):
    return [[label, pytest.approx(x, abs=2), pytest.approx(y, abs=2)] for label, x, y in markers]


def zoom_in(page):
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_function("() => history.state?.view")


def test_it_says_what_it_leaves_out_and_what_it_cannot_place(page, shops_site):
    page.goto(shops_site + HAIRDRESSERS)
    expect(page.locator(".map-notes")).to_contain_text("1 is not on the map, as its position is unknown.")
    expect(page.locator(".map-notes")).to_contain_text("1 has no exact position")
    expect(page.locator(".pin.vague")).to_have_count(1)
    page.goto(shops_site + firm_page(1))
    expect(page.locator(".map-notes")).to_contain_text("1 has closed down")


def test_it_says_how_many_are_past_its_limit(page, shops_site, monkeypatch):
    monkeypatch.setattr("kg.web.routes.search.MOST_POINTS", 10)
    page.goto(shops_site + "/search?activity=96.02A&town=33227")
    expect(page.locator(".map-notes")).to_contain_text("29 more are not drawn")


def test_results_at_one_address_are_listed_by_keyboard(page, shops_site):
    page.goto(shops_site + HAIRDRESSERS)
    stack = page.get_by_role("button", name="30 at this address")
    expect(stack).to_have_text("×30")
    stack.press("Enter")
    expect(page.locator(".leaflet-popup li a")).to_have_count(30)
    page.keyboard.press("Escape")
    expect(stack).to_be_focused()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator("#card h1")).to_contain_text("SALON 1")


def test_a_cluster_opens_on_markers_that_bear_their_signs(page, shops_site):
    page.goto(shops_site + HAIRDRESSERS)
    expect(page.locator(".landmark").first).to_have_text("Langon")
    page.locator(".cluster:not(.stacked)").first.click()
    expect(page.locator(".pin:not(.vague) .pin-label:not(.crowded)").first).to_contain_text("SALON 10")


def test_its_view_survives_reload_and_back_but_not_another_search(page, shops_site):
    page.goto(shops_site + HAIRDRESSERS)
    fitted = markers_in_view(page)
    zoom_in(page)
    zoomed = markers_in_view(page)
    assert zoomed != roughly(fitted)
    page.reload()
    assert markers_in_view(page) == roughly(zoomed)
    page.locator(".hit h2 a").first.click()
    page.go_back()
    assert markers_in_view(page) == roughly(zoomed)
    page.goto(shops_site + HAIRDRESSERS + "s")
    assert markers_in_view(page) == roughly(fitted)


@pytest.mark.parametrize("search", ["q=coiffeur+langon", "q=coiffeur&near=Langon&radius=10"])
def test_search_here_keeps_every_result_in_view_and_the_view(page, shops_site, search):
    page.goto(f"{shops_site}/search?{search}")
    markers_in_view(page)
    zoom_in(page)
    before = markers_in_view(page)
    in_view = sum(int(label.split()[0]) if label[0].isdigit() else 1 for label, *_ in before)
    assert 1 < in_view < 39
    page.get_by_role("button", name="Search here").click()
    expect(page.locator(".chip.selected")).to_contain_text("Map area")
    expect(page.locator("[data-total]")).to_have_attribute("data-total", str(in_view))
    assert markers_in_view(page) == roughly(before)


def test_on_a_phone_it_waits_behind_a_button_and_stays_open_on_reload(page, shops_site):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(shops_site + HAIRDRESSERS)
    expect(page.locator("#map")).to_be_hidden()
    page.get_by_role("button", name="Map", exact=True).click()
    expect(page.locator(".cluster").first).to_be_in_viewport()
    page.reload()
    expect(page.locator(".cluster").first).to_be_in_viewport()


def test_the_editors_map_counts_rows_with_no_point_and_comes_back(page, shops_site):
    page.goto(f"{shops_site}/sparql")
    point = "OPTIONAL { ?shop org:siteAddress/geo:hasGeometry/geo:asWKT ?point }"
    page.fill(
        "#query", f"SELECT ?shop ?sign ?point {{ ?shop ens:declaredActivity naf:96.02A; schema:name ?sign {point} }}"
    )
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Map", exact=True).click()
    expect(page.locator(".map-notes")).to_contain_text("1 is not on the map")
    page.get_by_role("button", name="30 at this address").click()
    page.locator(".leaflet-popup li a").first.click()
    page.go_back()
    expect(page.get_by_role("button", name="30 at this address")).to_be_visible()


def test_it_asks_no_other_host_for_anything_but_tiles(page, workspace, loopback):
    tiles = loopback(Request.application(lambda request: Response(status=404)))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with application(workspace, map_tiles=tiles + "/{z}/{x}/{y}.png", map_attribution="<b>Tuiles</b>") as app:
        site = loopback(app)
        page.goto(site + establishment_page(1))
        expect(page.locator(".landmark")).to_have_text("Pujols-sur-Ciron")  # as the tiles are missing
        expect(page.locator(".leaflet-control-attribution")).to_have_text("<b>Tuiles</b>")
    assert f"{tiles}/16/32703/23687.png" in asked
    assert [url for url in asked if not url.startswith((site, tiles, "data:"))] == []
