import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from kg.core.settings import load_settings
from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.official.importing import import_vocabularies
from kg.web.routes import workbench
from ontologies.editing.decisions import Decision
from tests.support.endpoint import application
from tests.support.vocab import OTHER_ANIMALS, both_editions
from tests.support.workbench import PLUMBER

TOKEN = "a-token-for-the-tests"
EDITOR = {"Authorization": f"Bearer {TOKEN}", "X-Editor": "Ada"}


@pytest.fixture
def app(town):
    with application(town, edit=True, edit_token=TOKEN, map_tiles="") as app:
        yield app


@pytest.fixture
def signed_in(app, page, loopback):
    page.set_default_timeout(120_000)
    page.goto((url := loopback(app)) + "/workbench")
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Sign in").click()
    return url


def decisions(workspace):
    return {(each.action, each.phrase, each.author) for each in DecisionStore(workspace).active()}


def test_suggest_review_apply_and_find_the_firm_by_its_new_phrase(town, page, signed_in):
    def finds_the_plumber(query):
        return (
            PLUMBER
            in page.request.get(
                f"{signed_in}/search", params={"q": query}, headers={"Accept": "application/json"}
            ).text()
        )

    assert not finds_the_plumber("43.91B")
    page.get_by_role("link", name="43.91B").click()
    closers = page.get_by_role("form", name="pose de closoirs ventilés")
    closers.focus()
    page.keyboard.press("p")
    closers.get_by_role("row").filter(has_text="Eaux Pujolaises").filter(has_text="gains").wait_for()
    assert not decisions(town)
    page.keyboard.press("a")
    closers.get_by_text("Accepted").wait_for()
    (moss := page.get_by_role("form", name="démoussage de toiture", exact=True)).focus()
    assert "<b>vite</b>" in moss.inner_text()
    page.keyboard.type("ru")
    page.wait_for_function("() => document.querySelectorAll('.decided').length === 1")
    page.keyboard.type("edémoussage de toits\n")
    moss.get_by_text("Edited").wait_for()
    assert decisions(town) == {("accept", "pose de closoirs ventilés", "Ada"), ("edit", "démoussage de toits", "Ada")}
    page.get_by_role("button", name="Apply and publish").click()
    page.get_by_role("row").filter(has_text="Eaux Pujolaises").filter(has_text="gains").wait_for()
    assert finds_the_plumber("43.91B")
    page.goto(f"{signed_in}/search?q=pose+de+closoirs+ventilés")
    page.get_by_role("link", name="Eaux Pujolaises").first.click()
    page.get_by_role("link", name="Roofers").first.wait_for()


def test_the_naf_2025_queue_is_settled_from_the_keyboard(town, tmp_path, page, signed_in):
    import_vocabularies(load_settings(town.root), both_editions(tmp_path / "editions"), town)
    DecisionStore(town).record([Decision("accept", "rucher", OTHER_ANIMALS, "Ada")])
    page.get_by_role("link", name="NAF 2025 queue").click()
    page.locator(".current").wait_for()
    page.keyboard.type("ja")
    page.get_by_text("Accepted").wait_for()
    assert DecisionStore(town).active()[-1].concept.endswith("01.48G")
    page.reload()
    assert page.get_by_text("Nothing is left to review.").is_visible()


def test_every_screen_needs_editing_and_a_token_and_every_change_a_csrf_token(app, town):
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("workbench")]
    calls = [(rule.rule, "POST" if "POST" in rule.methods else "GET") for rule in rules]
    client = app.test_client()
    assert {client.open(path, method=method).status_code for path, method in calls} == {401}
    with client.session_transaction() as session:
        session["csrf"] = "expected"
    client.post("/sign-in", data={"name": "Ada", "token": app.config["EDIT_TOKEN"], "csrf": "expected"})
    assert {client.post(path).status_code for path, method in calls if method == "POST"} == {403}
    with application(town) as closed:
        assert {closed.test_client().open(p, method=m, headers=EDITOR).status_code for p, m in calls} == {403}


def test_two_reviewers_at_once_lose_nothing(app, town):
    def review(name):
        for number in range(4):
            answer = {"action": "accept", "phrase": f"toit {name} {number}", "concept": "43.91B"}
            app.test_client().post("/workbench/decisions", data=answer, headers=EDITOR | {"X-Editor": name})

    with ThreadPoolExecutor() as pool:
        list(pool.map(review, ["Ada", "Bob"]))
    assert decisions(town) == {("accept", f"toit {name} {n}", name) for name in ("Ada", "Bob") for n in range(4)}


def test_a_sheet_is_downloaded_filled_and_sent_back(app, town, monkeypatch):
    monkeypatch.setattr(workbench, "PATIENCE", 120)
    client = app.test_client()
    sheet = client.get("/workbench/concept?iri=96.02A&csv=1", headers=EDITOR).data
    filled = sheet.replace(b"\n;balayage;", b"\noui;balayage;")
    client.post("/workbench/sheet", data={"sheet": (io.BytesIO(filled), "relu.csv")}, headers=EDITOR)
    assert decisions(town) == {("accept", "balayage", "Ada")}
    assert "balayage" in client.get("/workbench/decisions", headers=EDITOR).text


def test_a_trade_with_too_few_sites_says_so_and_a_phrase_finds_its_concept(app):
    client = app.test_client()
    assert "at least three sites" in client.get("/workbench/concept?iri=43.22A&lang=en", headers=EDITOR).text
    assert client.get("/workbench/concepts?q=travaux+charpente", headers=EDITOR).json[0]["code"] == "naf:43.91A"
