import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug import Response

from kg.core.workspace import WorkspaceBusyError
from kg.sources.discovery.session import Session, names_in
from kg.tools.discover.crawling import FocusedCrawl
from ontologies.errors import InputError
from tests.support.discovery import article, names
from tests.support.web import slow


def test_results_are_ranked_with_their_terms_and_their_path(town):
    results = town.discover(start := town.street())
    assert set(names(results)[:2]) == {"voisin", "lointain"}
    assert [site.relevant_pages for site in results.sites] == [1, 1, 0, 0]
    far = results.sites[names(results).index("lointain")].best
    assert far.path == [start, "http://voisin.example/", "http://lointain.example/"]
    assert "Travaux de couverture par éléments" in dict(far.terms)


def test_many_links_do_not_raise_a_score(town):
    popular, hidden = town.firm("connu", "baker"), town.firm("discret", "roofer")
    fans = [town.firm(f"fan{number}", "club", [popular]) for number in range(4)]
    assert names(town.discover(town.firm("depart", "roofer", [popular, *fans, hidden])))[0] == "discret"


@pytest.mark.parametrize(("strategy", "third"), [("breadth", "pain"), ("dowser", "tuile"), ("best", "tuile")])
def test_focused_strategies_follow_the_relevant_parent_first(town, strategy, third):
    town.more_settings["discovery_hosts"] = 1
    baker = town.firm("fournil", "baker", [town.firm("pain", "baker")])
    roofer = town.firm("voisin", "roofer", [town.firm("tuile", "roofer")])
    other = town.firm("autre", "roofer", extra="<p>Velux, cheminée, charpente, isolation.</p>")
    town.discover(town.firm("depart", "roofer", [baker, roofer]), other, strategy=strategy, max_pages=3)
    assert third in town.fetched()


def test_best_reads_anchors(town):
    links = [(town.firm("a", "baker"), "Brioche"), (town.firm("b", "roofer"), "Couvreur et zinguerie")]
    assert names(town.discover(town.firm("depart", "roofer", links), max_pages=1)) == ["b"]


def test_best_reads_the_words_around_a_link(town):
    lines = {town.firm("a", "baker"): "Pour la brioche", town.firm("b", "roofer"): "Pour la zinguerie et les tuiles"}
    text = "".join(f'<p>{words}, voyez <a href="{url}">ici {url[7]}</a>.</p>' for url, words in lines.items())
    assert names(town.discover(town.firm("depart", "roofer", extra=text), max_pages=1)) == ["b"]


def test_one_host_does_not_take_the_budget_while_another_waits(town):
    town.more_settings |= {"discovery_host_cap": 2, "discovery_hosts": 1}
    own = [(f"/p{letter}", "Couvreur toiture zinguerie ardoise") for letter in "abcdefgh"]
    pages = {path: article("roofer", path) for path, _ in own}
    home = article("roofer", "Grand", [*own, (town.firm("petit", "baker"), "Mentions légales")])
    town.discover(town.site("grand.example", pages | {"/": home}), max_pages=5)
    assert town.fetched().index("petit") <= 2
    assert len(town.fetched()) == 6


def test_the_same_examples_resume_and_others_are_another_profile(town):
    start = town.street()
    first = town.discover(start, max_pages=2)
    again = town.discover(start.removeprefix("http://").join(["http://www.", ""]), max_pages=10)
    assert (len(first.pages), len(again.pages), again.name) == (2, 4, first.name)
    assert len(town.fetched()) == len(set(town.fetched())) == 5
    assert names(town.discover("http://voisin.example/")) == ["lointain"]
    assert len(names_in(town.workspace)) == 2


def test_an_interrupted_run_is_finished_within_its_budget(town, monkeypatch):
    town.more_settings["discovery_hosts"] = 1
    start, keep = town.street(), FocusedCrawl._keep

    def keep_then_die(crawl, entries):
        keep(crawl, entries)
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(FocusedCrawl, "_keep", keep_then_die)
        town.discover(start, max_pages=3)
    assert len(town.discover(start, max_pages=3).pages) == 3
    assert len(town.fetched()) == 4


def test_fresh_starts_again(town):
    town.discover(start := town.street())
    assert len(town.discover(start, fresh=True, max_pages=1).pages) == 1


def test_the_time_budget_ends_a_crawl_and_the_link_still_waits(town):
    start = town.firm("depart", "roofer", [town.site("lent.example", {"/": slow(2)})])
    assert not town.discover(start, max_seconds=0.2).pages
    town.firm("lent", "roofer")
    assert names(town.discover(start)) == ["lent"]


def test_a_near_duplicate_is_dropped(town):
    original = article("roofer", "Voisin")
    copy = town.site("copie.example", {"/": original.replace("</p>", " Copie.</p>")})
    start = town.firm("depart", "roofer", [town.site("voisin.example", {"/": original}), copy])
    assert names(town.discover(start, strategy="dowser")) == ["voisin"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda request: article("club", request.url, [f"/agenda?mois={int(request.args.get('mois', 0)) + 1}"]),
        lambda request: article("club", request.url, [request.path.rstrip("/") + "/suite/"]),
        lambda request: article("roofer", "Same", [f"/?s={time.monotonic_ns()}{copy}" for copy in range(9)]),
    ],
    ids=["calendar", "growing path", "sessions"],
)
def test_a_trap_is_left_long_before_the_budget_ends(town, answer):
    town.site("piege.example", lambda request: 404 if request.path == "/robots.txt" else answer(request))
    town.discover(town.firm("depart", "roofer", ["http://piege.example/"]), max_pages=100)
    assert 3 <= len(town.fetched()) <= 15


def test_robots_dead_links_and_redirects_are_dealt_with(town):
    shut = town.site("ferme.example", {"/robots.txt": "User-agent: *\nDisallow: /", "/": article("roofer", "Fermé")})
    moved = town.site("ancien.example", {"/": Response(status=301, headers={"Location": town.firm("neuf", "roofer")})})
    start = town.firm("depart", "roofer", [shut, town.dead("mort.example"), "http://inconnu.example/", moved])
    results = town.discover(start, max_pages=1)
    assert (names(results), town.paths("ferme.example")) == (["neuf"], ["/robots.txt"])
    assert results.pages[0].path == [start, "http://neuf.example/"]


def test_a_site_that_was_down_is_tried_at_the_next_run(town):
    start = town.firm("depart", "roofer", [town.site("panne.example", {"/": 500})])
    assert not town.discover(start).pages
    town.firm("panne", "roofer")
    assert names(town.discover(start)) == ["panne"]


def test_private_addresses_need_permission(town):
    town.more_settings["allow_private"] = False
    with pytest.raises(InputError, match="--allow-private"):
        town.discover(town.street())
    assert (town.hits, names_in(town.workspace)) == ([], [])


def test_one_bad_example_is_reported_and_the_rest_go_on(town, caplog):
    assert town.discover(town.street(), "http://depart.example/absent").sites
    assert "/absent answered 404" in caplog.text


def test_files_are_examples_too(town, tmp_path):
    (page := tmp_path / "page.html").write_text(article("roofer", "A", [town.firm("voisin", "roofer")]), "utf-8")
    (notes := tmp_path / "notes.txt").write_text("Le bardage, la sécurité et le bardage en été.", "cp1252")
    results = town.discover(page, notes)
    assert (names(results), next(iter(results.profile.keywords))) == (["voisin"], "bardage")


def test_feedback_reorders_a_running_crawl_which_no_other_may_join(town):
    town.more_settings["discovery_hosts"] = 1
    roofer, baker = (
        town.firm(name, trade, [town.firm(f"{name}2", trade)])
        for name, trade in [("toit", "roofer"), ("pain", "baker")]
    )

    def give_feedback(request):
        with Session(town.workspace, town.configured, "live") as session:
            session.mark(baker, True)
            session.mark(roofer, False)
        refusal.append(ThreadPoolExecutor(1).submit(town.discover, name="live").exception())
        return article("club", "Pause")

    refusal = []
    start = town.firm("depart", "roofer", [roofer, baker, town.site("pause.example", {"/": give_feedback})])
    town.discover(start, name="live", strategy="breadth", max_pages=2)
    town.discover(name="live", strategy="dowser", max_pages=2)
    assert town.fetched()[3:] == ["pause", "pain2"]
    assert isinstance(refusal[0], WorkspaceBusyError)
