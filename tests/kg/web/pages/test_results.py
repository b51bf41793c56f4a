"""The page of a search's results."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.support.pages import establishment_page, firm_page, read, texts
from tests.support.search import siren_of

CONTACTS = "[href^='tel:'], [href^='mailto:']"


def found(app, status=200, **parameters):
    return read(app, "/search?" + urlencode(parameters), status)


def links(tree, selector):
    return [link.attributes["href"] for link in tree.css(selector)]


def total(tree):
    return int(tree.css_first("[data-total]").attributes["data-total"])


def test_a_hit_is_a_shop_under_its_sign_with_its_firm_second(shops_app):
    tree = found(shops_app, q="restaurant")
    assert texts(tree, "#hits h2, #hits .owner") == ["LE CHAT QUI PÊCHE", "SARL VASSEUR"]
    assert links(tree, "#hits h2 a, #hits .owner a") == [establishment_page(2), firm_page(2)]
    assert texts(tree, "#hits .contacts span") == ["05 36 49 02 00", "firm2.example"]


def test_a_hit_shows_the_same_contacts_as_its_page(shops_app):
    hits = found(shops_app, q="boulangerie").css("#hits .hit")
    assert len(hits) > 1
    for hit in hits:
        card = read(shops_app, links(hit, "h2 a")[0], **{"X-Forwarded-For": "192.0.2.1"}).css_first("#card")
        assert texts(hit, CONTACTS) == texts(card, CONTACTS)


def test_a_firms_name_gives_one_hit_with_its_branches(shops_app):
    tree = found(shops_app, q="sogepain")
    assert links(tree, "#hits h2 a") == [establishment_page(1)]
    assert {"LA MIE DORÉE", "TOITS DU GAVE"} <= set(texts(tree, ".sisters li a"))


def test_corrections_and_ignored_words_are_listed(shops_app):
    remarks = " ".join(texts(found(shops_app, q="restaurnat langon pas cher"), ".remarks li"))
    assert "“restaurnat” was read as “restaurant”" in remarks
    assert "cher" in remarks.partition("Ignored:")[2]


def test_what_might_match_stands_apart_from_no_match(shops_app):
    tree = found(shops_app, q="tatoueur")
    assert (texts(tree, "h1"), tree.css("#hits")) == (["Nothing matches"], [])
    assert texts(tree, ".alternative h3")[0].startswith("SERVICES")
    assert total(read(shops_app, links(tree, ".alternative > p a")[0])) == 7


def test_a_towns_centre_has_no_distance_and_nothing_is_at_zero(shops_app):
    centred = found(shops_app, q="salon 138", near="Langon", radius=10).css_first("#hits .hit")
    assert (texts(centred, "h2"), centred.css(".distance")) == (["SALON 138"], [])
    assert texts(found(shops_app, q="restaurant", near="44.553,-0.249"), "#hits .distance") == ["· 10 m"]


def test_a_siren_is_found_whatever_the_filters_and_the_place(shops_app):
    tree = found(shops_app, q=siren_of(2), has_site="false", near="Pau", radius=2)
    assert texts(tree, "#hits h2") == ["LE CHAT QUI PÊCHE"]


def test_filters_that_hide_every_result_say_so_and_can_be_removed(shops_app):
    tree = found(shops_app, q="restaurant", has_site="false")
    assert "Your filters hide 1 establishment." in texts(tree, ".nothing p")
    assert total(read(shops_app, "/search" + links(tree, ".nothing a")[0])) == 1


def test_a_where_that_is_not_understood_is_marked_and_can_be_dropped(shops_app):
    tree = found(shops_app, 400, q="restaurant", near="Zzyzxq")
    assert tree.css_first("[aria-invalid]").attributes["value"] == "Zzyzxq"
    assert total(read(shops_app, "/search" + links(tree, ".nothing a")[0])) == 1


@pytest.mark.parametrize(
    ("changed", "kept"),
    [({}, {"town", "has_site"}), ({"near": "Pau"}, {"near", "has_site"}), ({"q": "boulangerie"}, set())],
)
def test_the_form_keeps_the_filters_that_still_make_sense(shops_app, changed, kept):
    fields = found(shops_app, q="coiffeur", town="33227", has_site="false").css("#search input")
    sent = {field.attributes["name"]: field.attributes["value"] or "" for field in fields} | changed
    answer = shops_app.test_client().get("/search", query_string=sent)
    assert parse_qs(urlsplit(answer.location).query).keys() == {"q", *kept}


def test_a_filter_on_how_a_trade_is_known_is_a_chip_that_paging_and_downloads_keep(shops_app):
    tree = found(shops_app, declared="96.02A")
    assert texts(tree, ".chip.selected")[0].startswith("Declared: ")
    assert all("declared=96.02A" in link for link in links(tree, ".pager a, .downloads a"))
    assert total(tree) == 40
