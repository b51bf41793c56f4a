import gzip
import io
import os

import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from kg.core.settings import Settings
from kg.sources.crawl import DamagedArchiveError, load_site
from ontologies.errors import InputError
from tests.support.web import page


def folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


def foreign_warc(path, replies, compressed=True):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=compressed)
        for url, status, kind, text in replies:
            headers = StatusAndHeaders(status, [("Content-Type", kind), ("Content-Encoding", "gzip")], "HTTP/1.1")
            payload = io.BytesIO(gzip.compress(text.encode()))
            writer.write_record(writer.create_warc_record(url, "response", payload, http_headers=headers))
    return path


def test_a_folder_gives_its_home_page_then_the_legal_notice(tmp_path):
    files = dict.fromkeys(["a/été.htm", "index.html", "mentions-legales.html", "style.css"], page("A"))
    pages = load_site(folder(tmp_path / "a.example", files | {"CNAME": "a.example"}))
    assert [(found.name, found.url) for found in pages] == [
        ("index.html", "https://a.example/"),
        ("mentions-legales.html", "https://a.example/mentions-legales.html"),
        ("a/été.htm", "https://a.example/a/%C3%A9t%C3%A9.htm"),
    ]


def test_with_no_index_the_home_page_is_the_one_linked_to_first(tmp_path):
    files = dict.fromkeys(["contact.html", "zinc.html", "maison.html"], page("A", links=["maison.html", "zinc.html"]))
    assert load_site(folder(tmp_path, files))[0].name == "maison.html"


@pytest.mark.parametrize(
    ("head", "start"),
    [
        ('<link rel="canonical" href="https://b.example/site">', "https://b.example/site/"),
        ('<meta property="og:url" content="https://c.example/index.html">', "https://c.example/"),
        ('<link rel="canonical" href="http://localhost:4000/">', "file:///"),
    ],
)
def test_pages_take_their_address_from_the_home_page(tmp_path, head, start):
    site = folder(tmp_path, {"index.html": page("A", head=head), "b.html": page("B")})
    assert [found.url.startswith(start) for found in load_site(site)] == [True, True]
    assert load_site(site / "index.html")[0].url.startswith(start)


@pytest.mark.parametrize("compressed", [True, False])
def test_another_tools_warc_gives_the_html_of_its_first_site(tmp_path, compressed):
    replies = [
        ("http://a.example/contact", "200 OK", "text/html", "contact"),
        ("http://a.example/", "200 OK", "text/html", "old"),
        ("http://a.example/gone", "404 Not Found", "text/html", "gone"),
        ("http://a.example/a.png", "200 OK", "image/png", "image"),
        ("http://adverts.example/", "200 OK", "text/html", "advert"),
        ("http://a.example/", "200 OK", "text/html", "new"),
    ]
    assert [found.body for found in load_site(foreign_warc(tmp_path / "a", replies, compressed))] == [
        b"new",
        b"contact",
    ]


@pytest.mark.parametrize("compressed", [True, False])
def test_a_cut_warc_is_refused(tmp_path, compressed):
    path = foreign_warc(tmp_path / "a.warc", [("http://a.example/", "200 OK", "text/html", page("A"))], compressed)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(InputError, match="cut"):
        load_site(path)


@pytest.mark.parametrize(("name", "message"), [("a.warc", "not in the WARC format"), ("a.txt", "no web page")])
def test_a_file_of_another_kind_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load_site(folder(tmp_path, {name: "some words\nand more"}) / name)


def test_limits_on_pages_and_size_are_reported(tmp_path, caplog):
    site = folder(tmp_path, {"index.html": "<p>", "contact.html": "<p>" * 200, "a.html": "<p>", "b.html": "<p>"})
    assert [p.name for p in load_site(site, Settings(local_max_pages=3, crawl_max_bytes=99))] == [
        "index.html",
        "a.html",
    ]
    assert "local_max_pages" in caplog.text and "contact.html is skipped" in caplog.text


def test_the_archive_is_standard_warc_and_is_itself_a_site(tmp_path, web, visit, archive):
    local = folder(tmp_path / "b.example", {"index.html": page("B"), "été.html": page("Été")})
    for site in (web.site("a.example", {"/": page("A", links=["/b"]), "/b": page("B")}), str(local)):
        visit(site)
        (path,) = (tmp_path / "store").rglob("*.warc.gz")
        with path.open("rb") as file:
            assert len(list(ArchiveIterator(file, check_digests="raise"))) == 2
        assert load_site(path) == archive.pages(site)
        archive.forget(site)
    assert archive.storage.list("archive") == []


def test_a_local_site_changes_only_when_its_content_does(tmp_path, visit, archive):
    site = folder(tmp_path / "a", {"index.html": page("A")})
    first, pages = visit(site), archive.pages(str(site))
    assert visit(site) == first
    os.utime(site / "index.html", (1e9, 1e9))
    assert (visit(site).digest, archive.pages(str(site))) == (first.digest, pages)
    assert visit(folder(site, {"b.html": page("B")})).digest != first.digest


def test_a_damaged_archive_is_named_and_made_again(tmp_path, visit, archive):
    site = str(folder(tmp_path / "a", {"index.html": page("A")}))
    first = visit(site)
    (path,) = (tmp_path / "store").rglob("*.warc.gz")
    path.write_bytes(path.read_bytes()[:-30])
    assert archive.visit(site) is None
    with pytest.raises(DamagedArchiveError, match="cut"):
        archive.pages(site)
    assert visit(site).digest == first.digest and len(archive.pages(site)) == 1
