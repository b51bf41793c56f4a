import threading

import pytest

from tests.support.browser import chromium, page  # noqa: F401
from tests.support.discovery import article
from tests.support.endpoint import application, publish_graph

TOKEN = "x" * 12
EDITOR = {"Authorization": f"Bearer {TOKEN}", "Accept-Language": "en"}


@pytest.fixture
def serve(town):
    publish_graph(town.workspace.root)
    return lambda **more: application(
        town.workspace, **town.settings, map_tiles="", **{"edit": True} | more, edit_token=TOKEN
    )


def test_every_page_and_action_needs_the_editing_token(town, serve):
    town.discover(town.street(), name="p", max_pages=0)
    with serve(edit=True) as app:
        rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("discover.")]
    calls = [(rule.rule.replace("<name>", "p"), method) for rule in rules for method in rule.methods & {"GET", "POST"}]
    assert len(calls) == 9
    for edit, status in [(True, 401), (False, 403)]:
        with serve(edit=edit) as app:
            assert {app.test_client().open(url, method=method).status_code for url, method in calls} == {status}


def test_bad_input_is_explained_and_a_path_is_never_read(town, serve, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("zinguerie", encoding="utf-8")
    town.discover(town.street(), name="p", max_pages=0)
    with serve() as app:

        def post(url, **form):
            return app.test_client().post(url, data=form, headers=EDITOR, follow_redirects=True).text

        assert "not a web address" in post("/discover", examples=str(secret))
        assert "answered 404" in post("/discover", examples="http://depart.example/absent")
        assert "not a number" in post("/discover/p/crawl", pages="nan")
        assert "knows no concept" in post("/discover/p/profile", **{"concepts-add": "xyzzy"})
        assert "no such profile" in post("/discover/q/crawl")


def test_from_examples_to_feedback_in_a_browser(town, serve, loopback, page):  # noqa: F811
    start, go_on = town.street(), threading.Event()
    hostile = article("roofer", "&lt;img src=x onerror=alert(1)&gt;")
    town.site("lointain.example", {"/": lambda request: go_on.wait(60) and hostile})
    page.set_default_timeout(90_000)
    with serve(crawl_timeout=60) as app:
        page.goto(loopback(app) + "/discover")
        page.get_by_label("Your name").fill("Odile")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Example pages").fill(start)
        page.get_by_role("button", name="Read the examples").click()

        page.get_by_role("checkbox", name="toiture", exact=True).uncheck()
        page.get_by_label("Keywords to add").fill("lauze")
        page.get_by_role("button", name="Save the profile").click()
        page.get_by_label("Weight of lauze").wait_for()
        assert not page.get_by_role("checkbox", name="toiture", exact=True).count()

        page.get_by_role("link", name="Go to the crawl").click()
        page.get_by_role("button", name="Start the crawl").click()
        page.get_by_text("3 pages read").wait_for()
        assert page.get_by_role("button", name="Stop the crawl").is_visible()
        go_on.set()
        page.get_by_role("button", name="Start the crawl").wait_for()
        results = page.locator("#results li.card")
        assert set(results.locator("a").all_inner_texts()[:2]) == {"voisin.example", "lointain.example"}
        assert page.get_by_text("<img src=x onerror=alert(1)>").is_visible()

        results.filter(has_text="pistons.example").get_by_role("button", name="Not relevant").click()
        page.get_by_role("link", name="Marked not relevant (1)").wait_for()
        results.filter(has_text="fournil.example").get_by_role("button", name="Relevant", exact=True).click()
        page.get_by_role("button", name="Relevant", exact=True, pressed=True).wait_for()
        page.get_by_role("link", name="Profile terms").click()
        page.get_by_label("Weight of levain").wait_for(state="attached")
