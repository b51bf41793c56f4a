import asyncio
import gzip
import shutil
import socket
import ssl
import struct
import subprocess
import threading
import time
from itertools import pairwise

import pytest
from werkzeug import Response
from werkzeug.serving import make_server
from werkzeug.utils import redirect

from kg.core.settings import Settings
from kg.sources.crawl import connection, fetcher, pacing, visit_sites
from kg.sources.crawl.guard import FetchError
from tests.support.web import endless, in_turn, page, slow


def gaps(web):
    return [after.started - before.started for before, after in pairwise(web.hits)]


def test_the_longest_rule_of_robots_txt_wins(web, read):
    robots = "\ufeffUser-agent: *\nDisallow: /prive/\nAllow: /prive/mentions\nDisallow: /*.php$"
    links = ["/prive/mentions", "/prive/x", "/a.php", "/moved"]
    pages = {link: page(link) for link in links} | {"/moved": redirect("/prive/x")}
    assert read(web.site("a.example", pages | {"/": page("A", links=links), "/robots.txt": robots})) == ["/", links[0]]
    assert not {"/prive/x", "/a.php"} & set(web.paths("a.example"))


@pytest.mark.parametrize(
    ("robots", "status"),
    [
        (404, "read"),
        (403, "read"),
        (500, "unreachable"),
        (429, "unreachable"),
        ("User-agent: *\nDisallow: /", "robots"),
        ("User-agent: *\nAllow: /\n\nUser-agent: ENSEIGNE\nDisallow: /", "robots"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: enseigne\nDisallow:", "read"),
        (redirect("/rules"), "robots"),
        (redirect("/robots.txt"), "read"),
        pytest.param("# note\n" * 70_000 + "User-agent: *\nDisallow: /\n" + "# note\n" * 70_000, "robots", id="long"),
    ],
)
def test_robots_txt_follows_rfc_9309(web, visit, robots, status):
    pages = {"/": page("A"), "/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /"}
    assert visit(web.site("a.example", pages)).status == status
    assert ("/" in web.paths("a.example")) == (status == "read")


def test_two_sites_of_one_host_share_its_crawl_delay(web, archive):
    web.site("a.example", {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1", "/one/": page("1"), "/two/": page("2")})
    visit_sites(["http://a.example/one/", "http://a.example/two/"], archive, Settings(**web.settings))
    assert min(gaps(web)) >= 0.1 and web.paths("a.example").count("/robots.txt") == 1
    assert all(hit.headers["User-Agent"].startswith("Enseigne/") for hit in web.hits)


def test_hosts_are_crawled_at_once(web, archive):
    together = threading.Barrier(5, timeout=15)
    sites = [web.site(f"{n}.example", {"/": lambda request: page(together.wait())}) for n in range(5)]
    assert {visit.status for visit in visit_sites(sites, archive, Settings(**web.settings)).values()} == {"read"}


def test_hosts_that_share_a_server_share_its_places(web, archive):
    present, crowds = [], []

    def home(request):
        present.append(request)
        time.sleep(0.1)
        crowds.append(len(present))
        present.pop()
        return page("A")

    sites = [web.site(f"{n}.example", {"/": home}) for n in range(6)]
    visit_sites(sites, archive, Settings(**web.settings, crawl_server_requests=2))
    assert len(crowds) == 6 and max(crowds) <= 2


def test_hosts_that_share_a_server_share_its_pace(web, archive):
    sites, started = [web.site(f"{n}.example", "User-agent: *\nDisallow: /") for n in range(6)], time.monotonic()
    visit_sites(sites, archive, Settings(**web.settings | {"crawl_delay": 0.2}, crawl_server_requests=2))
    assert len(web.hits) == 6 and web.hits[-1].started - started >= 0.5


def test_idle_hosts_are_forgotten_and_those_to_wait_for_are_not(monkeypatch):
    monkeypatch.setattr(pacing, "REMEMBERED", 3)
    hosts = pacing.Recent(lambda: pacing.HostPace(delay=60))
    waiting, idle = hosts["waiting"], hosts["idle"]
    waiting.last = time.monotonic()
    assert all(hosts[str(number)].wait == 0 for number in range(5))
    assert hosts["waiting"] is waiting and hosts["idle"] is not idle


def test_retry_after_is_waited_for(web, visit):
    site = web.site("a.example", {"/": in_turn(Response(status=429, headers={"Retry-After": "1"}), page("A"))})
    assert visit(site).status == "read" and gaps(web)[1] >= 1


def test_a_host_that_asks_for_a_long_wait_is_left_alone(web, visit):
    visited = visit(web.site("a.example", {"/": Response(status=503, headers={"Retry-After": "3600"})}))
    assert (visited.status, web.paths("a.example")) == ("unreachable", ["/robots.txt", "/"])


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (endless(), "larger than"),
        (endless(b" ", pause=0.05), "took more than"),
        (slow(3), "took more than"),
        (Response(gzip.compress(b" " * 10**7), mimetype="text/html", headers={"Content-Encoding": "gzip"}), "larger"),
        (Response(b"plain", mimetype="text/html", headers={"Content-Encoding": "gzip"}), "badly compressed"),
        (Response(b"%PDF", mimetype="application/pdf"), "not a web page"),
        (redirect("/"), "redirects more than"),
        (redirect("ftp://a.example/"), "not a web address"),
        (403, "answered 403"),
    ],
)
def test_a_bad_reply_is_given_up_with_its_reason(web, visit, answer, reason):
    visited = visit(web.site("a.example", {"/": answer}), crawl_max_bytes=100_000, crawl_timeout=1.5)
    assert visited.digest is None and reason in visited.reason


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_certificate_is_checked_against_the_name_and_not_the_address(web, visit, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=a"
    subprocess.run([*command.split(), "-addext", "subjectAltName=DNS:a.example"], cwd=tmp_path, check=True)
    monkeypatch.setattr(connection, "certificates", lambda: ssl.create_default_context(cafile=tmp_path / "cert"))
    server = make_server("127.0.0.1", 0, web, threaded=True, ssl_context=(tmp_path / "cert", tmp_path / "key"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for host in ("a.example", "b.example"):
        web.hosts[host], web.resolve[f"{host}:443"] = {"/": page("A")}, f"127.0.0.1:{server.server_port}"
    try:
        assert visit("http://a.example/").url == "https://a.example/"
        assert "certificate" in visit("https://b.example/").reason
    finally:
        server.shutdown()


def test_a_reset_connection_names_its_cause():
    async def reset(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.transport.abort()

    async def fetch():
        settings = Settings(offline=True, allow_private=True, crawl_retries=0)
        async with await asyncio.start_server(reset, "127.0.0.1", 0) as server, fetcher.Fetcher(settings) as client:
            await client.get(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")

    with pytest.raises(FetchError, match=r"broke off: \S"):
        asyncio.run(fetch())
