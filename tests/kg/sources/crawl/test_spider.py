import asyncio
import gzip
import shutil

import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from kg.core.settings import Settings
from kg.sources.crawl import load_site
from ontologies.errors import ServiceError
from tests.support.web import FILLER, page, slow

SHELL = '<!doctype html><title>A</title><div id="app"></div><script src="/app.js"></script>'


def site_of(web, home, *paths, **pages):
    return web.site("a.example", {"/": home} | {path: page(path) for path in paths} | pages)


def test_the_legal_notice_and_contact_come_first_under_the_page_cap(web, read):
    links = ["/blog", "/b", "/services", "/contact", "/mentions-legales"]
    site = site_of(web, page("A", links=links), *links)
    assert read(site, crawl_max_pages=4) == ["/", "/mentions-legales", "/contact", "/services"]


def test_only_the_first_level_is_read_save_for_a_legal_notice(web, read):
    web.site("other.example", page("Other"))
    home = page("A", links=["/b", "/b#top", "/index.html", "/a.pdf", "http://other.example/", "mailto:a@a.example"])
    site = site_of(web, home, "/deep", "/mentions", **{"/b": page("B", links=["/deep", "/mentions"])})
    assert read(site) == ["/", "/b", "/mentions"]
    assert web.paths("other.example") == []


def test_a_site_on_a_shared_host_keeps_to_its_folder(web, read):
    links = ["contact", "/mentions-legales", "/dupont-bis/"]
    web.site("a.example", lambda request: page(request.path, links=links))
    assert read("http://a.example/dupont/") == ["/dupont/", "/dupont/contact"]


def test_a_copy_served_from_a_subfolder_has_its_links_followed_there(web, read):
    home = page("A", links=["/b", "https://a.example/c"], head='<link rel="canonical" href="https://a.example/">')
    web.hosts["127.0.0.1"] = {"/copy/": home, "/copy/b": page("B"), "/copy/c": page("C")}
    assert read(f"{web.url}/copy/") == ["/copy/", "/copy/b", "/copy/c"]


def test_sitemaps_give_the_pages_that_no_link_shows(web, read):
    urls = "".join(f"<url><loc>http://a.example{path}</loc></url>" for path in ("/zinc", "/x/y", "/x/contact"))
    maps = {
        "/robots.txt": "Sitemap: http://a.example/maps.xml",
        "/maps.xml": "<sitemapindex><sitemap><loc>http://a.example/pages.xml.gz</loc></sitemap></sitemapindex>",
        "/pages.xml.gz": gzip.compress(f"<urlset>{urls}</urlset>".encode()),
    }
    assert read(site_of(web, page("A"), "/zinc", "/x/y", "/x/contact", **maps)) == ["/", "/x/contact", "/zinc"]


@pytest.mark.parametrize(
    ("home", "kept"),
    [
        ('<frameset><frame src="real"></frameset>', []),
        ('<frameset><frame src="real"><frame src="gone"></frameset>', ["/"]),
        ('<meta http-equiv="Refresh" content="0; URL=\'/real\'">', []),
        ('<script>window.location.href = "/real";</script>', []),
        ('<a href="/real">Entrer</a>', ["/"]),
    ],
)
def test_frames_refreshes_and_entrance_pages_lead_to_the_real_home_page(web, read, home, kept):
    assert read(site_of(web, home, "/b", **{"/real": page("Real", links=["/b"])})) == [*kept, "/real", "/b"]


@pytest.mark.parametrize(
    ("host", "asked"), [("www.a.example", "https://a.example/"), ("xn--caf-dma.example", "https://www.café.example")]
)
def test_scheme_www_and_accented_variants_are_tried(web, host, asked):
    web.site(host, {"/": page("A")})
    assert load_site(asked, Settings(**web.settings))[0].url == f"http://{host}/"


def test_a_site_that_moved_is_read_at_its_new_address(web, visit, archive):
    moved = web.site("new.example", {"/": page("New", links=["/b"]), "/b": page("B")})
    visited = visit(web.site("old.example", redirect(moved, 301)))
    assert (visited.url, len(archive.pages(visited.site))) == (moved, 2)


def test_a_slow_site_is_left_when_its_time_is_spent(web, read):
    links = [f"/{n}" for n in range(20)]
    site = site_of(web, page("A", links=links), **{link: slow(0.2, page(link)) for link in links})
    assert len(read(site, crawl_site_seconds=0.5)) <= 4


def test_a_dead_site_is_an_error_that_names_it(web):
    with pytest.raises(ServiceError, match=r"dead\.example"):
        load_site(web.dead("dead.example"), Settings(**web.settings))


def test_a_site_loads_inside_a_running_event_loop(web):
    async def notebook_cell():
        return load_site(site_of(web, page("A")), Settings(**web.settings))

    assert len(asyncio.run(notebook_cell())) == 1


def test_a_script_only_site_is_reported_when_it_is_not_rendered(web, visit):
    visited = visit(site_of(web, SHELL))
    assert visited.status == "script-only" and "written by scripts" in visited.reason


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is absent")
def test_chromium_renders_a_script_only_site_under_the_crawlers_rules(web, visit, archive):
    pytest.importorskip("playwright")
    web.site("gone.example", "forgotten")
    web.hosts["127.0.0.1"] = "reached directly"
    script = f"""
        new WebSocket("{web.url.replace("http", "ws")}/socket");
        const tries = ["/private/data", "http://gone.example/"].map(url => fetch(url).catch(() => null));
        Promise.all(tries).then(() => fetch("/text")).then(reply => reply.text()).then(text => {{
            app.innerHTML = `<p>${{text}} ${{location.pathname}}</p><a href="/contact">Contact</a>`;
        }});"""
    pages = {"/app.js": Response(script, mimetype="text/javascript"), "/text": FILLER, "/contact": SHELL}
    site = site_of(web, SHELL, **pages, **{"/robots.txt": "User-agent: *\nDisallow: /private"})
    assert visit(site, render=True, forbidden={"gone.example"}).status == "read"
    home, contact = (found.body.decode() for found in archive.pages(site))
    assert f"{FILLER} /<" in home and f"{FILLER} /contact<" in contact
    assert {hit.host for hit in web.hits} == {"a.example"} and "/private/data" not in web.paths("a.example")
