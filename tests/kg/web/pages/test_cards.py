"""The pages of firms and establishments."""

import json

import httpx
import pytest

from kg.web.opening_hours import timetable
from tests.support.pages import establishment_page, firm_page, read, texts
from tests.support.search import siret_of

BROWSER = {"Accept": "text/html"}
HEAD_OFFICE_PHONE = ("05 36 49 01 00", "+33536490100")


def test_a_firm_opens_on_its_sign_its_trade_and_how_to_reach_it(shops_app):
    tree = read(shops_app, firm_page(2))
    assert texts(tree, "#card h1, #card .byline span")[:2] == ["LE CHAT QUI PÊCHE", "SARL VASSEUR"]
    assert texts(tree, "#card .declared .code") == ["56.10A"]
    assert texts(tree, "#card dd") == [
        "05 36 49 02 00",
        "firm2.example",
        "1 RUE DES PINS, 33210 Langon",
        "Every day 11:00 – 23:00",
    ]


def test_hours_are_in_french_words_on_a_french_page(shops_app):
    tree = read(shops_app, establishment_page(1, 1), **{"Accept-Language": "fr"})
    assert texts(tree, "#card .hours tr") == ["Du mardi au samedi de 7 h à 12 h 30, de 15 h à 19 h"]


def test_a_firm_with_several_signs_keeps_its_name_and_its_head_offices_contacts(shops_app):
    tree = read(shops_app, firm_page(1))
    assert texts(tree, "h1") == ["SOGEPAIN"]
    assert texts(tree, "#card .phone") == [HEAD_OFFICE_PHONE[0]]
    assert texts(tree, "#card .hours tr") == ["Monday to Friday 9:00 – 17:00"]
    assert texts(tree, "#phone b") == ["05 36 49 01 00", "05 36 49 01 01"]
    assert len(tree.css("#establishments li")) == 5


def test_a_firm_takes_neither_the_sign_nor_the_address_of_the_one_branch_that_the_graph_holds(shops_app):
    tree = read(shops_app, firm_page(3))
    assert texts(tree, "h1") == ["RÉSEAU LOINTAIN"]
    assert (texts(tree, "#card .phone"), tree.css("#card .place-line")) == (["05 36 49 02 00"], [])
    assert "1 RUE DES PINS" in texts(tree, f"#registry dd:has(a[href='{establishment_page(3)}'])")[0]


def test_an_establishments_iri_leads_a_browser_to_its_page(shops_site):
    answer = httpx.get(f"{shops_site}/id/establishment/{siret_of(1, 1)}", headers=BROWSER, follow_redirects=True)
    assert "<h1>LA MIE DORÉE</h1>" in answer.text


def test_a_branch_has_its_own_contacts_and_evidence_its_firm_and_its_sisters(shops_app):
    tree = read(shops_app, establishment_page(1, 1))
    assert texts(tree, "#card .phone") == texts(tree, "#phone b") == ["05 36 49 01 01"]
    assert texts(tree, "#card .hours tr") == ["Tuesday to Saturday 7:00 – 12:30, 15:00 – 19:00"]
    assert tree.css("#phone blockquote") and tree.css(f"#firm a[href='{firm_page(1)}']")
    sisters = [link.attributes["href"] for link in tree.css("#establishments a")]
    assert sisters == [establishment_page(1, rank) for rank in (0, 2, 4, 3)]  # the closed one last
    described = json.loads(tree.css_first("script[type='application/ld+json']").text())
    assert (described["name"], described["telephone"]) == ("LA MIE DORÉE", ["+33536490101"])


@pytest.mark.parametrize("path", [establishment_page(1, 1), establishment_page(1, 2), establishment_page(3)])
def test_a_branch_never_shows_the_head_offices_phone_mailbox_or_hours(shops_app, path):
    html = read(shops_app, path).html
    assert [text for text in (*HEAD_OFFICE_PHONE, "+33536490200", "siege@", "17:00", "23:00") if text in html] == []


def test_the_head_office_has_the_contacts_that_are_given_for_no_branch(shops_app):
    assert texts(read(shops_app, establishment_page(1)), "#card .phone") == [HEAD_OFFICE_PHONE[0]]


def test_each_branch_shows_its_own_trade(shops_app):
    roofer, bakery = (read(shops_app, establishment_page(1, rank)) for rank in (2, 1))
    assert [texts(tree, "#card .declared .code") for tree in (roofer, bakery)] == [["43.91B"], ["10.71C"]]
    assert [len(tree.css("#card .theme")) for tree in (roofer, bakery)] == [1, 0]


def test_a_code_that_is_only_the_commonest_of_its_branches_describes_neither_a_firm_nor_another_branch(shops_app):
    paths = [firm_page(4), *(establishment_page(4, rank) for rank in range(3))]
    assert [texts(read(shops_app, path), "#card .declared .code") for path in paths] == [[], ["85.20Z"], ["93.11Z"], []]


def test_a_persons_mailbox_shows_on_a_branch_only_on_the_operators_machine(shops_app):
    assert "odile.secret" in read(shops_app, establishment_page(1, 1)).html
    assert "odile.secret" not in read(shops_app, establishment_page(1, 1), **{"X-Forwarded-For": "192.0.2.1"}).html


@pytest.mark.parametrize(("rank", "notice"), [(3, "has closed down"), (4, "asked INSEE to restrict")])
def test_a_closed_or_restricted_branch_says_so(shops_app, rank, notice):
    tree = read(shops_app, establishment_page(1, rank))
    assert notice in texts(tree, "#card .notice")[0]
    assert bool(tree.css("meta[content=noindex]")) == (rank == 4)


@pytest.mark.parametrize(
    ("values", "rows", "disputed"),
    [
        (["Mo-Th 08:00-12:00", "Fr 08:00-12:00"], [("Monday to Friday", ["8:00 – 12:00"])], False),
        (["We 16:00-19:00", "We 07:00-13:00"], [("Wednesday", ["7:00 – 13:00", "16:00 – 19:00"])], False),
        (["Mo 19:00-22:30", "Mo 11:45-14:00,19:00-22:30"], [("Monday", ["11:45 – 14:00", "19:00 – 22:30"])], False),
        (["Mo-Tu 08:00-19:00", "Mo 08:30-19:00"], [("Monday and Tuesday", ["8:00 – 19:00"])], True),
        (["Mo,We 18:00-00:00"], [("Monday", ["18:00 – midnight"]), ("Wednesday", ["18:00 – midnight"])], False),
        (["Sa 22:00-05:00", "Sa 23:00-23:30"], [("Saturday", ["22:00 – 5:00"])], True),
        (["Su-Mo 00:00-23:59"], [("Monday", ["24 hours a day"]), ("Sunday", ["24 hours a day"])], False),
        (["sur rendez-vous"], [], False),
    ],
)
def test_rules_of_opening_hours_make_one_week_in_words(shops_app, values, rows, disputed):
    with shops_app.test_request_context("/?lang=en"):
        week = timetable(values)
    assert (week.rows, week.disputed, week.remarks) == (rows, disputed, [] if rows else values)
