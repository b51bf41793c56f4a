"""Where a site may answer, and how far it extends."""

import re
from urllib.parse import urlsplit

from kg.core.urls import host_of, is_domain

_WHOLE_SITE = re.compile(
    r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:(?:accueil|home|index\.php|pages?|contact|mentions-legales|web|wp)/.*)?",
    re.IGNORECASE,
)


def variants(url: str) -> list[str]:
    """The URL, then with or without `www`, then both on the other scheme; a port of its own speaks only one."""
    parts, host = urlsplit(url), host_of(url)
    hosts = [parts.netloc]
    if is_domain(host):
        hosts.append(parts.netloc.removeprefix("www.") if host.startswith("www.") else f"www.{parts.netloc}")
    schemes = [parts.scheme] if parts.port else dict.fromkeys([parts.scheme, "https", "http"])
    return [parts._replace(scheme=scheme, netloc=netloc).geturl() for scheme in schemes for netloc in hosts]


def folder_of(url: str) -> str:
    """The path below which a site lives: on a shared host or in a chain, its neighbours are other firms."""
    path = urlsplit(url).path
    folder, _, last = path.rpartition("/")
    path = f"{folder}/" if "." in last or not last else f"{path}/"
    return "/" if _WHOLE_SITE.fullmatch(path) else path
