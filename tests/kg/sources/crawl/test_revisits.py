from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from kg.core.clock import timestamp
from tests.support.web import page

LINKS = ["/mentions", "/contact", "/services", "/tarifs"]
KEY_PAGES = ["/robots.txt", "/", "/mentions", "/contact"]


@pytest.fixture
def pages():
    contact = page("Contact", "<p>Tél. : 05 36 49 10 20</p><p>Ouvert du lundi au vendredi de 9h à 18h</p>")
    return {link: page(link) for link in LINKS} | {"/": page("Dupont", links=LINKS), "/contact": contact}


@pytest.fixture
def asked(web, pages, visit):
    """The paths that a visit asks for, after a first one."""
    visit(site := web.site("a.example", pages))

    def again(**settings):
        web.hits.clear()
        assert visit(site, **{"crawl_refresh_days": 90} | settings).status == "read"
        return web.paths("a.example")

    return again


def test_an_unchanged_site_is_asked_for_its_key_pages_only(asked, archive):
    before = archive.pages("http://a.example/")
    assert asked() == KEY_PAGES and archive.pages("http://a.example/") == before


def test_a_piece_of_news_costs_only_the_new_page(asked, pages, archive):
    pages["/"] = page("Dupont", "<p>Fermé pour la fête du village.</p>", links=[*LINKS[:-1], "/fete"])
    pages["/fete"] = page("Fête")
    assert asked() == [*KEY_PAGES, "/fete"]
    assert [found.url.split("/")[-1] for found in archive.pages("http://a.example/")[3:]] == ["services", "fete"]


@pytest.mark.parametrize(("old", "new"), [("10 20", "10 21"), ("18h", "17h")])
def test_a_new_detail_on_a_key_page_has_every_page_read_again(asked, pages, old, new):
    pages["/contact"] = pages["/contact"].replace(old, new)
    assert asked() == ["/robots.txt", "/", *LINKS]


def test_brief_visits_do_not_put_off_the_full_one(asked, archive):
    earlier = timestamp(datetime.now(UTC) - timedelta(days=60))
    archive.save(replace(archive.visit("http://a.example/"), last_read=earlier))
    assert asked() == asked() == KEY_PAGES
    assert asked(crawl_refresh_days=59) == ["/robots.txt", "/", *LINKS]
    assert asked(crawl_refresh_days=59) == KEY_PAGES


def test_a_new_ban_on_a_page_that_is_not_asked_for_drops_it(asked, pages, archive):
    pages["/robots.txt"] = "User-agent: *\nDisallow: /tarifs"
    assert asked() == KEY_PAGES and len(archive.pages("http://a.example/")) == 4


def test_dead_moved_and_duplicate_links_are_not_tried_at_each_visit(web, pages, visit):
    pages["/"] = page("Dupont", links=[*LINKS, "/dead", "/contact?devis", "/failing"])
    pages |= {"/mentions": redirect("/legal"), "/legal": page("Légal"), "/failing": 500}
    pages |= {"/tarifs": redirect("/prix"), "/prix": page("Prix")}
    first = visit(site := web.site("a.example", pages), crawl_retries=0)
    for _ in range(2):
        web.hits.clear()
        assert visit(site, crawl_retries=0).digest == first.digest
        assert web.paths("a.example") == ["/robots.txt", "/", "/legal", "/contact", "/failing"]


def test_a_new_token_in_each_reply_is_no_change(web, visit):
    tokens = count()
    home = page("A", "<script>var token = {};</script>")
    site = web.site("a.example", {"/": lambda request: Response(home.format(next(tokens)), mimetype="text/html")})
    assert visit(site).digest == visit(site).digest and next(tokens) == 2
