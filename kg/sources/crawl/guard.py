"""Turns a host name into addresses that the crawler may connect to."""

import asyncio
import socket
from concurrent.futures import Executor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

import dns.exception
import dns.resolver

from kg.core.http import HTTP_PORT, is_loopback
from kg.core.settings import Settings
from ontologies.errors import EnseigneError, Message

Endpoint = tuple[str, int]  # an address and a port
Failure = Literal[
    "down",  # may work later: timeouts, 5xx, 403, a DNS failure
    "absent",  # no such name or page
    "unusable",  # too large, not a web page, endless redirects
    "robots",
    "refused",  # a private address, or --offline
    "forgotten",
]
_WSANO_DATA = 11004  # on Windows, a name that has no address
_NO_SUCH_NAME = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME), _WSANO_DATA}
_NAT64 = ip_network("64:ff9b::/96")


class FetchError(EnseigneError):
    def __init__(self, kind: Failure, reason: str, answered: bool = False) -> None:
        """`answered`: the server itself said so."""
        super().__init__(kind, reason, answered)
        self.kind, self.reason, self.answered = kind, reason, answered

    def __str__(self) -> str:
        return self.reason


class TurnedAwayError(FetchError):
    """The server works, and will not serve this crawler."""


class ChallengeError(TurnedAwayError):
    """It asks for proof that a person is there."""


class NotAPageError(FetchError):
    """The address is that of a picture, a PDF or some other file."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        wrapped = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None)
        if wrapped:
            return is_public(str(wrapped))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def look_up(host: str, port: int, settings: Settings) -> list[Endpoint]:
    """Addresses and ports, IPv4 first. Offline, only a DNS server on loopback is asked."""
    return _without_dns(host, port, settings) or _ask_dns(host, port, settings)


def asks_dns(settings: Settings) -> bool:
    return not settings.offline or (
        settings.dns_server is not None and is_loopback(endpoint_of(settings.dns_server)[0])
    )


def endpoint_of(text: str) -> Endpoint:
    address, _, port = text.rpartition(":")
    return address.strip("[]"), int(port)


def _without_dns(host: str, port: int, settings: Settings) -> list[Endpoint]:
    if target := settings.resolve.get(f"{host}:{port}") or (port == HTTP_PORT and settings.resolve.get(host)):
        return [endpoint_of(target)]
    if host in settings.resolve:
        raise FetchError("down", Message("%(host)s does not listen on port %(port)s", host=host, port=str(port)))
    try:
        return [(str(ip_address(host)), port)]
    except ValueError:
        if is_loopback(host):
            return [("127.0.0.1", port), ("::1", port)]
    if asks_dns(settings):
        return []
    if settings.resolve:
        raise FetchError("absent", Message("the name %(host)s does not exist", host=host))
    raise FetchError("refused", Message("--offline forbids a request to %(host)s", host=host))


def _ask_dns(host: str, port: int, settings: Settings) -> list[Endpoint]:
    try:
        addresses = _ask_server(host, settings.dns_server) if settings.dns_server else _ask_system(host, port)
    except (OSError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or error.errno in _NO_SUCH_NAME:
            raise FetchError("absent", Message("the name %(host)s does not exist", host=host)) from None
        reason = Message("DNS failed for %(host)s: %(cause)s", host=host, cause=error.strerror)
        raise FetchError("down", reason) from None
    return [(address, port) for address in sorted(dict.fromkeys(addresses), key=lambda address: ":" in address)]


def _ask_system(host: str, port: int) -> list[str]:
    """IPv6 doubles the queries, so it is asked for only when the name, or this machine, has no IPv4 address."""
    try:
        answers = socket.getaddrinfo(host, port, socket.AF_INET, socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
    except socket.gaierror as error:
        if error.errno == socket.EAI_AGAIN:
            raise
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


def _ask_server(host: str, server: str) -> list[str]:
    """It fails as the system's resolver does."""
    resolver = dns.resolver.Resolver(configure=False)
    address, resolver.port = endpoint_of(server)
    resolver.nameservers = [address]
    try:
        return list(resolver.resolve_name(f"{host}.").addresses())
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        raise socket.gaierror(socket.EAI_NONAME, "no such name") from None
    except dns.exception.DNSException as error:
        raise socket.gaierror(socket.EAI_AGAIN, str(error)) from None


def permitted(host: str, endpoints: list[Endpoint], settings: Settings) -> list[Endpoint]:
    if settings.offline and not all(is_loopback(address) for address, _ in endpoints):
        raise FetchError("refused", Message("--offline forbids a request to %(host)s", host=host))
    if not settings.allow_private and not all(is_public(address) for address, _ in endpoints):
        reason = Message("%(host)s is a private or loopback address, which needs --allow-private", host=host)
        raise FetchError("refused", reason)
    return endpoints


async def checked_endpoints(host: str, port: int, settings: Settings, threads: Executor) -> list[Endpoint]:
    """The caller connects to these very addresses, so a second DNS answer cannot send it elsewhere."""
    endpoints = _without_dns(host, port, settings)
    endpoints = endpoints or await asyncio.wrap_future(threads.submit(_ask_dns, host, port, settings))
    return permitted(host, endpoints, settings)
