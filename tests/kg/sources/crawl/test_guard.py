import socket

import pytest
from dnslib.server import DNSLogger, DNSServer
from dnslib.zoneresolver import ZoneResolver
from werkzeug.utils import redirect

from kg.core.settings import Settings
from kg.sources.crawl import guard
from kg.sources.crawl.guard import FetchError, is_public, look_up, permitted
from tests.support.web import page

PRIVATE = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1 fd00::1"
WRAPPED = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"


def answers(*addresses):
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, 80)) for address in addresses]


@pytest.mark.parametrize("address", f"{PRIVATE} {WRAPPED}".split())
def test_addresses_that_are_not_on_the_internet_are_not_public(address):
    assert not is_public(address)


def test_one_private_address_among_public_ones_refuses_the_host():
    online, public = Settings(offline=False), [("11.22.33.44", 80), ("2a00::1", 80)]
    assert permitted("a.example", public, online) == public
    with pytest.raises(FetchError, match="--allow-private"):
        permitted("a.example", [*public, ("10.0.0.1", 80)], online)
    with pytest.raises(FetchError, match="--offline"):
        permitted("a.example", public, Settings(offline=True, allow_private=True))


def test_offline_never_asks_dns(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: pytest.fail("DNS was asked"))
    with pytest.raises(FetchError, match="--offline"):
        look_up("a.example", 80, Settings(offline=True))


@pytest.mark.parametrize(("code", "kind"), [(socket.EAI_NONAME, "absent"), (socket.EAI_AGAIN, "down")])
def test_a_dns_outage_is_not_a_missing_name(monkeypatch, code, kind):
    def fail(*arguments, **options):
        raise socket.gaierror(code, "failed")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(FetchError) as failure:
        look_up("a.example", 80, Settings(offline=False))
    assert failure.value.kind == kind


@pytest.mark.parametrize(("address", "questions"), [("192.0.2.1", 1), ("2001:db8::1", 2)])
def test_ipv6_is_asked_for_only_when_there_is_no_ipv4(monkeypatch, address, questions):
    asked = []

    def resolve(host, port, family=socket.AF_UNSPEC, *rest, **options):
        asked.append(family)
        if family == socket.AF_INET and ":" in address:
            raise socket.gaierror(socket.EAI_NONAME, "no address")
        return answers(address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    assert look_up("a.example", 80, Settings(offline=False)) == [(address, 80)]
    assert asked == [socket.AF_INET, socket.AF_UNSPEC][:questions]


def test_the_chosen_dns_server_is_asked_in_place_of_the_systems():
    zone = ZoneResolver("a.example. 60 IN AAAA ::1\na.example. 60 IN A 127.0.0.7")
    (server := DNSServer(zone, "127.0.0.1", 0, logger=DNSLogger("error"))).start_thread()
    settings = Settings(offline=True, dns_server=f"127.0.0.1:{server.server.server_address[1]}")
    try:
        assert look_up("a.example", 80, settings) == [("127.0.0.7", 80), ("::1", 80)]
        with pytest.raises(FetchError, match="does not exist"):
            look_up("b.example", 80, settings)
    finally:
        server.stop()
        server.server.server_close()


def test_a_name_that_resolves_to_loopback_gets_no_request(web, visit):
    visited = visit(web.site("a.example", {"/": page("A")}), allow_private=False)
    assert (visited.status, web.hits) == ("refused", [])
    assert "--allow-private" in visited.reason


def test_every_redirect_passes_the_guard(web, visit, loopback, monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
    web.site("inner.example", {"/": page("Inner")})
    web.resolve["inner.example"] = loopback(web, "127.0.0.2").removeprefix("http://")
    assert (
        visit(web.site("a.example", {"/": redirect("http://inner.example/")}), allow_private=False).status == "refused"
    )
    assert (web.paths("a.example"), web.paths("inner.example")) == (["/robots.txt", "/"], [])


def test_the_connection_goes_to_the_checked_address_with_no_second_lookup(web, visit, monkeypatch):
    web.hosts["a.example"], asked = {"/": page("A")}, []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest, **options: asked.append(host) or answers("127.0.0.1")
    )
    assert visit(web.url.replace("127.0.0.1", "a.example") + "/", offline=False).status == "read"
    assert asked.count("a.example") == 1


def test_a_forgotten_domain_is_neither_requested_nor_kept(web, visit, archive):
    site = web.site("www.gone.example", {"/": page("Gone")})
    forwarding = web.site("a.example", {"/": redirect(site)})
    assert visit(site).digest and visit(forwarding).digest
    web.hits.clear()
    for _ in range(2):
        assert (
            visit(site, forbidden={"gone.example"}).forgotten
            and visit(forwarding, forbidden={"gone.example"}).forgotten
        )
    assert (web.paths("www.gone.example"), archive.storage.list("archive")) == ([], [])
