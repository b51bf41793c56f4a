import httpx
import pytest

from kg.curation.corrections import corrections
from kg.graph.snapshots import current_snapshot
from tests.support.build import triples
from tests.support.endpoint import application
from tests.support.pages import firm_page, read
from tests.support.search import siren_of

TOKEN = "x" * 12
SIGNED = {"Authorization": f"Bearer {TOKEN}", "X-Editor": "Camille"}
PHONE = {"action": "add", "kind": "phone", "value": "05 36 49 99 99"}


def test_nothing_can_be_corrected_unless_editing_is_on(app):
    assert not read(app, firm_page(1)).css("main form")
    assert app.test_client().post(f"/corrections/{siren_of(1)}", data=PHONE, headers=SIGNED).status_code == 403


def test_a_correction_made_during_a_build_is_kept(demo_copy, loopback):
    with (
        application(demo_copy, edit=True, edit_token=TOKEN) as app,
        httpx.Client(base_url=loopback(app), timeout=60) as client,  # another thread than the lock's
        demo_copy.building(),
    ):
        assert client.post("/corrections/000900019", data=PHONE).status_code == 401
        assert client.post("/corrections/000900019", data=PHONE | {"value": "x"}, headers=SIGNED).status_code == 400
        page = client.post("/corrections/000900019?lang=en", data=PHONE, headers=SIGNED).headers["Location"]
        assert "after the build that is running" in client.get(f"{page}.html").text
    [kept] = corrections(demo_copy, current_snapshot(demo_copy).vocabulary())
    assert (kept.value, kept.author) == ("+33536499999", "Camille")


def test_an_editor_confirms_rejects_and_adds_facts(page, demo_copy, loopback):
    expect = pytest.importorskip("playwright.sync_api").expect
    before = triples(current_snapshot(demo_copy))
    page.set_default_timeout(120_000)
    with application(demo_copy, edit=True, edit_token=TOKEN, map_tiles="") as app:
        page.goto(loopback(app) + "/doc/company/000900050")
        page.get_by_role("link", name="Sign in to correct").click()
        page.fill("[name=name]", "Camille")
        page.fill("[name=token]", TOKEN)
        page.get_by_role("button", name="Sign in").click()
        page.locator("#email").get_by_role("button", name="Confirm").click()
        expect(page.locator("#email .source")).to_contain_text("Checked by Camille")
        expect(page.locator("#email time")).to_be_visible()
        page.locator(".fact", has_text="05 36 49 05 01").get_by_role("button", name="Reject").click()
        expect(page.locator("#phone b")).to_have_text(["05 36 49 05 02"])
        page.get_by_role("button", name="Restore").click()
        expect(page.locator("#phone blockquote", has_text="05 36 49 05 01")).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#corrections li")).to_have_count(0)
        assert triples(current_snapshot(demo_copy)) == before
        for typed, outcome in (("xyzzyq", "Nothing was recorded."), ("43.91B", "Recorded and published.")):
            page.select_option("select[name=kind]", "activity")
            page.get_by_label("Value").fill(typed)
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.get_by_role("status")).to_contain_text(outcome)
        expect(page.locator("#activity .fact", has_text="43.91B")).to_contain_text("by Camille")
