"""Sites that a browser reads, however oddly they answer; and those that turn robots away."""

import gzip
import io
import sys
import tracemalloc
import zlib

import brotli
import pytest
from warcio import StatusAndHeaders, WARCWriter
from werkzeug import Response
from werkzeug.utils import redirect

from kg.sources.crawl import load_site
from kg.sources.crawl.bodies import decompressed
from ontologies.errors import InputError
from tests.support.web import page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HOME = page("Zéphyrin").encode()
ENCODINGS = [
    pytest.param("gzip", gzip.compress, id="gzip"),
    pytest.param("gzip", lambda body: gzip.compress(body[:50]) + gzip.compress(body[50:]), id="two members"),
    pytest.param("br", lambda body: brotli.compress(body, quality=1), id="brotli"),
    pytest.param("ZSTD", zstd.compress, id="zstd"),
    pytest.param("deflate", zlib.compress, id="deflate"),
    pytest.param("deflate", lambda body: zlib.compress(body, wbits=-15), id="raw deflate"),
    pytest.param("deflate", gzip.compress, id="mislabelled"),
    pytest.param("gzip, br", lambda body: brotli.compress(gzip.compress(body), quality=1), id="twice"),
]
PLAIN = [pytest.param(name, bytes, id=f"plain as {name}") for name in ("br", "UTF-8", "identity")]


def html(body, status=200, **headers):
    return Response(body, status, {name.replace("_", "-"): value for name, value in headers.items()}, "text/html")


def warc(path, body, **headers):
    with path.open("wb") as file:
        writer, fields = WARCWriter(file), [(name.replace("_", "-"), value) for name, value in headers.items()]
        http = StatusAndHeaders("200 OK", [("Content-Type", "text/html"), *fields], protocol="HTTP/1.1")
        record = writer.create_warc_record(
            "https://a.example/", "response", io.BytesIO(body), len(body), http_headers=http
        )
        writer.write_record(record)
    return path


@pytest.mark.parametrize(("encoding", "compress"), ENCODINGS + PLAIN)
def test_a_compressed_page_is_read_from_the_web_and_from_a_warc(web, visit, archive, tmp_path, encoding, compress):
    body = compress(HOME)
    site = visit(web.site("a.example", {"/": html(body, Content_Encoding=encoding)})).site
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    whole = warc(tmp_path / "a.warc.gz", body, Content_Encoding=encoding)
    chunked = warc(tmp_path / "b.warc.gz", chunks, Content_Encoding=encoding, Transfer_Encoding="chunked")
    assert [pages[0].body for pages in (archive.pages(site), load_site(whole), load_site(chunked))] == [HOME] * 3


@pytest.mark.parametrize(("encoding", "compress"), ENCODINGS)
def test_a_bomb_is_not_expanded_past_the_bound(encoding, compress):
    bomb = compress(bytes(30_000_000))
    tracemalloc.start()
    size, (_, peak) = len(decompressed(bomb, encoding, 100_000)), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size == 100_001 and peak < 3_000_000


@pytest.mark.parametrize("encoding", ["br", "zstd", "compress"])
def test_a_body_that_cannot_be_decompressed_is_no_empty_site(web, visit, tmp_path, encoding):
    garbled = bytes(range(255, 100, -1))
    visited = visit(web.site("a.example", {"/": html(garbled, Content_Encoding=encoding)}))
    assert visited.status == "unreachable" and "badly compressed" in visited.reason
    with pytest.raises(InputError, match="badly compressed"):
        load_site(warc(tmp_path / "a.warc.gz", garbled, Content_Encoding=encoding))


def test_the_shared_brotli_warc_is_read(shared):
    assert b"</" in load_site(shared / "cases/pages/br.warc")[0].body


@pytest.mark.parametrize(
    "ballast",
    [
        "<style>{}</style>",
        "<SCRIPT>{}</SCRIPT >",
        "<!--{}-->",
        '<img src="data:image/png;base64,{}">',
        "<path d='{}'/>",
    ],
)
def test_a_heavy_page_keeps_its_text_and_its_data(web, visit, archive, tmp_path, ballast):
    data = f'<script type="application/ld+json">{{"name": "{"z" * 3000}"}}</script>'
    heavy = page("A", ballast.format("A" * 6_000_000) + data + "<footer>Le pied de page</footer>")
    (tmp_path / "index.html").write_text(heavy, encoding="utf-8")
    visited = visit(web.site("a.example", {"/": heavy}))
    for found in (archive.pages(visited.site)[0], load_site(tmp_path / "index.html")[0]):
        assert len(found.body) < 10_000 and data.encode() in found.body and b"Le pied de page" in found.body


def test_a_page_with_too_much_text_is_cut_between_tags_and_says_so(web, visit, archive):
    visited = visit(web.site("a.example", {"/": page("A", "<p>05 36 49 10 20</p>" * 200)}), crawl_max_bytes=2000)
    assert visited.status == "read" and "only the first" in visited.reason
    assert archive.pages(visited.site)[0].body.endswith((b"10 20", b"</p>"))


def test_a_cookie_set_by_a_redirect_goes_back_to_its_site_alone(web, read):
    def gate(request):
        if "visit" not in request.cookies:
            return html("", 302, Location=request.path, Set_Cookie="visit=1; Path=/")
        pages = {"/": page("A", links=["/contact", "/away"]), "/away": redirect("http://b.example/")}
        return (pages | {"/robots.txt": "User-agent: *\nDisallow: /x", "/contact": page("C")}).get(request.path, 404)

    web.site("b.example", page("B"))
    assert read(web.site("a.example", gate)) == ["/", "/contact"]
    assert web.paths("a.example").count("/") == 1
    assert {hit.headers.get("Cookie") for hit in web.hits if hit.host == "b.example"} == {None}


def test_a_contact_page_is_followed_from_the_second_level(web, read):
    pages = {"/": page("A", links=["/mentions", "/b"]), "/mentions": page("M"), "/contact": page("C"), "/c": page("D")}
    site = web.site("a.example", pages | {"/b": page("B", "<p>Encore.</p>" * 300, links=["/c", "/contact"])})
    assert read(site) == ["/", "/mentions", "/b", "/contact"]


@pytest.mark.parametrize(
    "challenge",
    [
        html("<title>Just a moment...</title>", 403, cf_mitigated="challenge"),
        html("<script>window._cf_chl_opt = {};</script>", 503),
        html("", 202, x_amzn_waf_action="challenge"),
        html("", 429, x_vercel_mitigated="challenge"),
        html('<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">', 202),
        html('<script id="anubis_challenge" type="application/json">{}</script><script src="/solve.js"></script>'),
    ],
)
def test_a_bot_challenge_is_reported_and_left_alone(web, visit, challenge):
    web.site("www.a.example", page("A"))
    visited = visit(web.site("a.example", {"/": challenge}), render=True)
    assert visited.status == "unreachable" and "bot challenge" in visited.reason
    assert [hit.path for hit in web.hits] == ["/robots.txt", "/"]


def test_a_challenge_on_an_inner_page_ends_the_visit(web, read):
    pages = {"/": page("A", links=["/mentions", "/contact"]), "/mentions": html("", 403, cf_mitigated="challenge")}
    assert read(web.site("a.example", pages | {"/contact": page("C")})) == ["/"]
    assert "/contact" not in web.paths("a.example")
