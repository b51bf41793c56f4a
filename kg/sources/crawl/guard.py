"""Turns a host name into addresses that the crawler may connect to."""

import asyncio
import socket
from concurrent.futures import Executor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

from kg.core.http import HTTP_PORT, is_loopback
from kg.core.settings import Settings
from ontologies.errors import EnseigneError, Message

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


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        wrapped = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None)
        if wrapped:
            return is_public(str(wrapped))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def look_up(host: str, port: int, settings: Settings) -> list[tuple[str, int]]:
    """Addresses and ports, IPv4 first. Offline, DNS is never asked."""
    return _without_dns(host, port, settings) or _ask_dns(host, port)


def _without_dns(host: str, port: int, settings: Settings) -> list[tuple[str, int]]:
    if target := settings.resolve.get(f"{host}:{port}") or (port == HTTP_PORT and settings.resolve.get(host)):
        address, _, mapped_port = target.rpartition(":")
        return [(address.strip("[]"), int(mapped_port))]
    if host in settings.resolve:
        raise FetchError("down", Message("%(host)s does not listen on port %(port)s", host=host, port=str(port)))
    try:
        return [(str(ip_address(host)), port)]
    except ValueError:
        if is_loopback(host):
            return [("127.0.0.1", port), ("::1", port)]
    if settings.offline and settings.resolve:
        raise FetchError("absent", Message("the name %(host)s does not exist", host=host))
    if settings.offline:
        raise FetchError("refused", Message("--offline forbids a request to %(host)s", host=host))
    return []


def _ask_dns(host: str, port: int) -> list[tuple[str, int]]:
    try:
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or error.errno in _NO_SUCH_NAME:
            raise FetchError("absent", Message("the name %(host)s does not exist", host=host)) from None
        reason = Message("DNS failed for %(host)s: %(cause)s", host=host, cause=error.strerror)
        raise FetchError("down", reason) from None
    addresses = dict.fromkeys(str(answer[4][0]) for answer in answers)
    return [(address, port) for address in sorted(addresses, key=lambda address: ":" in address)]


def permitted(host: str, endpoints: list[tuple[str, int]], settings: Settings) -> list[tuple[str, int]]:
    if settings.offline and not all(is_loopback(address) for address, _ in endpoints):
        raise FetchError("refused", Message("--offline forbids a request to %(host)s", host=host))
    if not settings.allow_private and not all(is_public(address) for address, _ in endpoints):
        reason = Message("%(host)s is a private or loopback address, which needs --allow-private", host=host)
        raise FetchError("refused", reason)
    return endpoints


async def checked_endpoints(host: str, port: int, settings: Settings, threads: Executor) -> list[tuple[str, int]]:
    """The caller connects to these very addresses, so a second DNS answer cannot send it elsewhere."""
    endpoints = _without_dns(host, port, settings) or await asyncio.wrap_future(threads.submit(_ask_dns, host, port))
    return permitted(host, endpoints, settings)
