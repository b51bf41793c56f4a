from dataclasses import replace

import pytest
from werkzeug import Response

from kg.core.clock import instant
from tests.support.web import page

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def pages():
    return {"/": page("A", links=["/contact", "/mentions"]), "/contact": page("secret"), "/mentions": page("Légal")}


@pytest.fixture
def site(web, pages, visit):
    visit(url := web.site("a.example", pages))
    web.hits.clear()
    return url


def test_a_revisit_is_conditional_and_keeps_unchanged_pages_as_they_were(web, site, pages, visit, archive):
    first, before = archive.visit(site), archive.pages(site)
    assert (visit(site).digest, archive.pages(site)) == (first.digest, before)
    assert [hit.status for hit in web.hits[1:]] == [304, 304, 304]
    pages["/contact"] = page("New")
    assert visit(site).digest != first.digest and archive.pages(site)[:2] == before[:2]


def test_last_modified_is_sent_back(web, visit):
    date = "Wed, 01 Jan 2020 00:00:00 GMT"
    site = web.site("a.example", {"/": Response(page("A"), mimetype="text/html", headers={"Last-Modified": date})})
    assert visit(site).digest == visit(site).digest
    assert [hit.headers.get("If-Modified-Since") for hit in web.hits if hit.path == "/"] == [None, date]


def test_a_resumed_build_fetches_nothing_again_but_the_next_one_does(web, site, visit):
    assert visit(site, since=LONG_AGO).status == "read" and web.hits == []
    assert visit(site, since=instant()).status == "read" and web.hits


@pytest.mark.parametrize("answer", [503, 404])
def test_a_site_that_is_down_keeps_its_pages_for_the_grace(web, site, visit, archive, answer):
    first = archive.save(replace(archive.visit(site), last_read=LONG_AGO))
    web.site("a.example", answer)
    down = visit(site)
    assert (down.status, down.digest, down.last_read) == ("stale", first.digest, LONG_AGO)
    archive.save(replace(down, down_since=LONG_AGO))
    assert visit(site).digest is None and archive.pages(site) == []


def test_an_offline_rebuild_keeps_pages_without_starting_the_grace(site, visit):
    kept = visit(site, resolve={}, crawl_grace_days=0)
    assert (kept.status, kept.down_since) == ("stale", None)
    assert visit(site, since=LONG_AGO).status == "read"


def test_a_failing_page_is_kept_and_a_removed_one_is_dropped(site, pages, read):
    pages.update({"/contact": 500, "/mentions": 410})
    assert read(site) == ["/", "/contact"]


def test_a_new_ban_in_robots_txt_drops_the_pages_at_once(site, pages, visit, archive):
    pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert (visit(site).status, archive.pages(site)) == ("robots", [])


def test_what_is_scrubbed_stays_out_when_the_page_changes(site, pages, visit, archive):
    def scrub(found):
        return None if found.url.endswith("/mentions") else replace(found, body=found.body.replace(b"secret", b""))

    assert not visit(site, scrub=scrub).stale_since and len(archive.pages(site)) == 2
    pages["/contact"] = page("secret again")
    visit(site, scrub=scrub)
    assert b"again" in archive.pages(site)[1].body and b"secret" not in archive.pages(site)[1].body
    assert visit(site, scrub=lambda found: None).forgotten and archive.pages(site) == []
