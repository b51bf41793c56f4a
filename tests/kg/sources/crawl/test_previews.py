import asyncio
import socket
from dataclasses import replace

import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from kg.core.settings import Settings
from kg.sources.crawl import Crawler
from tests.support.web import page

LINKS = ["/services", "/contact", "/mentions-legales"]
PAGES = {"/": page("A", links=LINKS)} | {link: page(link) for link in LINKS}


@pytest.fixture
def crawl(web, archive):
    def run(work, scrub=None, **settings):
        async def session():
            async with Crawler(archive, Settings(**web.settings | settings), scrub=scrub) as crawler:
                return await work(crawler)

        return asyncio.run(session())

    return run


def test_a_preview_reads_the_home_page_and_legal_notice_and_stores_nothing(web, crawl, archive):
    site = web.site("a.example", PAGES)
    preview = crawl(lambda crawler: crawler.preview(site))
    assert web.paths("a.example") == ["/robots.txt", "/", "/mentions-legales"]
    assert (len(preview.captures), preview.visit.status, archive.storage.list("archive")) == (2, "read", [])


def test_no_page_is_asked_for_twice_from_preview_to_archive(web, crawl, archive):
    site = web.site("a.example", PAGES)

    async def prove(crawler):
        return await crawler.visit(site, await crawler.preview(site, 3, await crawler.preview(site)))

    assert crawl(prove).status == "read" and len(archive.pages(site)) == 4
    assert web.paths("a.example") == ["/robots.txt", "/", "/mentions-legales", "/contact", "/services"]


def test_a_site_on_www_costs_four_requests(web, crawl):
    web.site("www.a.example", PAGES)
    site = web.site("a.example", lambda request: redirect(f"http://www.a.example{request.path}", 301))
    assert crawl(lambda crawler: crawler.preview(site)).visit.url == "http://www.a.example/"
    assert len(web.hits) == 4


def test_a_robots_txt_kept_on_another_site_does_not_lead_there(web, crawl):
    web.site("other.example", {"/": page("Other"), "/robots.txt": "User-agent: *\nDisallow: /mentions"})
    site = web.site("a.example", PAGES | {"/robots.txt": redirect("http://other.example/robots.txt")})
    urls = [capture.page.url for capture in crawl(lambda crawler: crawler.preview(site)).captures]
    assert urls == [site, f"{site}contact"]


def test_a_server_that_forbids_is_asked_under_two_names_at_most(web, crawl):
    web.site("www.a.example", 403)
    site = web.site("a.example", 403)
    preview = crawl(lambda crawler: crawler.preview(site))
    assert (preview.captures, preview.answered, preview.turned_away, len(web.hits)) == ([], True, True, 4)


def test_a_silent_server_is_waited_for_once(web, crawl):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        web.resolve.update(dict.fromkeys(["a.example", "www.a.example"], f"127.0.0.1:{silent.getsockname()[1]}"))
        preview = crawl(lambda crawler: crawler.preview("http://a.example/"), crawl_timeout=0.5)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert (preview.visit.status, preview.answered) == ("unreachable", False)


def test_a_silent_bare_name_does_not_hide_www_on_another_server(web, crawl):
    web.site("www.a.example", PAGES)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        web.resolve["a.example"] = f"127.0.0.1:{silent.getsockname()[1]}"
        assert crawl(lambda crawler: crawler.preview("http://a.example/"), crawl_timeout=1.5).captures


def test_a_preview_is_scrubbed(web, crawl):
    site = web.site("a.example", {"/": Response(page("secret"), mimetype="text/html")})
    preview = crawl(lambda crawler: crawler.preview(site), scrub=lambda found: replace(found, body=b"<p>public"))
    assert preview.captures[0].page.body == b"<p>public"
    assert crawl(lambda crawler: crawler.preview(site), scrub=lambda found: None).visit.forgotten


def test_a_cancelled_preview_frees_its_host_and_its_server(web, crawl):
    site = web.site("a.example", PAGES)

    async def twice(crawler):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(crawler.preview(site), 0.1)
        return await crawler.preview(site)

    assert len(crawl(twice, crawl_delay=0.2, crawl_server_requests=1, crawl_hosts=1).captures) == 2
