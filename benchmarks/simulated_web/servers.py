"""The DNS server and the web servers, which count what they are asked."""

import asyncio
import ssl
import sys
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from random import Random

import brotli
import trustme
from aiohttp import web
from dnslib import QTYPE, RCODE, RR, A, DNSRecord
from dnslib.server import BaseResolver, DNSLogger, DNSServer

from benchmarks.simulated_web import hosts, pages
from benchmarks.simulated_web.chance import ASSUMED
from benchmarks.simulated_web.hosts import Host, World
from kg.core.http import GZIP, HTTP_PORT, HTTPS_PORT

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RESOLVER = "127.0.0.1"
ENCODINGS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "br": ("br", partial(brotli.compress, quality=1)),
    "zstd": ("zstd", zstd.compress),
    "raw_deflate": ("deflate", partial(zlib.compress, level=1, wbits=-zlib.MAX_WBITS)),
}
GZIPPED = "gzip", partial(zlib.compress, level=1, wbits=GZIP)


@dataclass
class Traffic:
    """What one build asked for."""

    queries: Counter[int] = field(default_factory=Counter)  # to DNS, by second
    names: set[str] = field(default_factory=set)  # asked of DNS, less their `www`
    requests: Counter[str] = field(default_factory=Counter)  # by domain
    by_server: Counter[tuple[str, int]] = field(default_factory=Counter)  # by address and second
    open: Counter[str] = field(default_factory=Counter)  # by address
    most_open: int = 0
    sent: int = 0  # bytes of bodies


class Internet(BaseResolver):
    def __init__(self, world: World) -> None:
        self.world, self.traffic, self.authority = world, Traffic(), trustme.CA()
        self._counting = threading.Lock()
        self._certified = lru_cache(maxsize=2000)(self._certify)

    async def start(self) -> None:
        pages.page(self.world.host(hosts.WITNESS), "/", 0)  # fills the stocks, for which no build should wait
        DNSServer(self, RESOLVER, logger=DNSLogger("error")).start_thread()
        loop, server = asyncio.get_running_loop(), web.Server(self._serve, access_log=None)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.sni_callback = self._choose_certificate
        addresses = [*hosts.LARGE, *hosts.SMALL, *hosts.PARKING]
        await loop.create_server(server, addresses, HTTP_PORT)
        await loop.create_server(server, addresses, HTTPS_PORT, ssl=tls)
        for port in (HTTP_PORT, HTTPS_PORT):
            await loop.create_server(asyncio.Protocol, hosts.SILENT, port)

    def resolve(self, request: DNSRecord, handler: object) -> DNSRecord:
        name, reply = str(request.q.qname).rstrip(".").lower(), request.reply()
        with self._counting:
            self.traffic.queries[int(time.monotonic())] += 1
            self.traffic.names.add(name.removeprefix("www."))
        if address := self.world.address(name):
            if request.q.qtype == QTYPE.A:
                reply.add_answer(RR(name, rdata=A(address), ttl=3600))
        elif not self.world.address(f"www.{name}"):  # a name with another below it exists, though it has no address
            reply.header.rcode = RCODE.NXDOMAIN
        time.sleep(Random(name).uniform(*ASSUMED["seconds"]["dns"]))
        return reply

    def _choose_certificate(self, connection: ssl.SSLObject, name: str | None, default: ssl.SSLContext) -> int | None:
        if not (host := self.world.host(name or "")) or "without_tls" in host.traits:
            return ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME
        connection.context = self._certified(host.domain)
        return None

    def _certify(self, domain: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.authority.issue_cert(domain, f"www.{domain}").configure_cert(context)
        return context

    async def _serve(self, request: web.BaseRequest) -> web.Response:
        if not (host := self.world.host(request.host)):
            return web.Response(status=421)
        traffic = self.traffic
        traffic.requests[host.domain] += 1
        traffic.by_server[host.address, int(time.monotonic())] += 1
        traffic.open[host.address] += 1
        traffic.most_open = max(traffic.most_open, traffic.open[host.address])
        await asyncio.sleep(host.latency)
        traffic.open[host.address] -= 1
        response = self._turn_away(host, request) or self._answer(host, request)
        traffic.sent += len(response.body or b"")
        return response

    def _turn_away(self, host: Host, request: web.BaseRequest) -> web.Response | None:
        """Whatever answers in place of the site."""
        path = request.path
        if host.behaviour == "parked":
            return web.Response(text=pages.parking_page(host), content_type="text/html")
        if host.behaviour == "forbidding":
            return web.Response(status=403, text="<h1>Forbidden</h1>", content_type="text/html")
        if host.behaviour == "forwarding":
            return _redirect(self._forwarded(host).url + path[1:])
        if f"{request.scheme}://{request.host}/" != host.url:
            return _redirect(host.url + path[1:])
        if host.behaviour == "challenge" and path != "/robots.txt":
            headers = {"cf-mitigated": "challenge"}
            return web.Response(status=403, text=pages.CHALLENGE, content_type="text/html", headers=headers)
        if host.behaviour == "cookie" and path != "/robots.txt" and "session" not in request.cookies:
            return web.Response(status=302, headers={"Location": path, "Set-Cookie": "session=1; Path=/"})
        return None

    def _forwarded(self, host: Host) -> Host:
        candidates = (self.world.host(f"g{int(host.draw(str(turn)) * 1e6)}.com") for turn in range(1000))
        return next(other for other in candidates if other and other.behaviour == "ordinary")

    def _answer(self, host: Host, request: web.BaseRequest) -> web.Response:
        path = request.path
        if path == "/robots.txt" and host.behaviour == "closed_to_robots":
            return web.Response(text="User-agent: *\nDisallow: /\n")
        if path == "/robots.txt" and "robots_txt" in host.traits:
            return web.Response(text="User-agent: *\nDisallow: /wp-admin/\n")
        if path == "/sitemap.xml" and "cms" in host.traits and "deep_contact" not in host.traits:
            return web.Response(text=pages.sitemap(host), content_type="application/xml")
        if path not in pages.paths_of(host):
            return web.Response(status=404, text="<h1>Page introuvable</h1>", content_type="text/html")
        changing = {"cms", "changing_bytes"} <= host.traits
        body = pages.page(host, path, self.world.month, str(time.monotonic_ns()) if changing else "").encode()
        headers = {} if changing else {"ETag": f'"{zlib.crc32(body):x}"'}
        if headers and request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        headers["Content-Encoding"], compress = ENCODINGS.get(host.behaviour, GZIPPED)
        return web.Response(body=compress(body), content_type="text/html", charset="utf-8", headers=headers)


def _redirect(url: str) -> web.Response:
    return web.Response(status=301, headers={"Location": url})
