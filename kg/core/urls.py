"""What a SITE is called. It is an absolute path or an http(s) URL; hosts are kept in their ASCII form."""

import os
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import httpx
from tldextract import TLDExtract

from ontologies.errors import InputError, Message

_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_MISTYPED_SCHEME = re.compile(r"^(?:(https?)(?::/*|/+:?/*))+", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:.]+")
_TRACKING = re.compile(rb"(?:utm_\w+|fbclid|gclid|phpsessid|jsessionid)=", re.IGNORECASE)
INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.(?:x?html?|php|aspx?)$", re.IGNORECASE)
MAX_URL = 2000


def is_local(site: str) -> bool:
    return not _SCHEME.match(site)


def clean_url(url: str, base: str = "") -> str | None:
    """An absolute http(s) URL without fragment, password or tracking; None if it is not one."""
    try:
        parsed = httpx.URL(urljoin(base, url.strip()))
        host = parsed.raw_host.decode("ascii")
    except (httpx.InvalidURL, ValueError):
        return None
    if parsed.scheme not in ("http", "https") or not _HOST.fullmatch(host) or not 0 < (parsed.port or 80) < 65536:
        return None
    path, _, query = parsed.raw_path.partition(b"?")
    query = b"&".join(part for part in query.split(b"&") if not _TRACKING.match(part))
    cleaned = f"{parsed.scheme}://{parsed.netloc.decode()}{path.decode()}{'?' if query else ''}{query.decode()}"
    return cleaned if len(cleaned) <= MAX_URL else None


def is_domain(name: str) -> bool:
    parts = _split_host(name)
    return bool(parts.domain and parts.suffix) or name.endswith((".example", ".test", ".localhost"))


def typed_url(text: str) -> str | None:
    """A web address as people type it: `www.Café.fr`, `http//a.fr`, `127.0.0.1:8000/a`."""
    text = _MISTYPED_SCHEME.sub(r"\1://", unicodedata.normalize("NFC", text.strip()))
    if not is_local(text):
        return clean_url(text)
    if "@" in text.partition("/")[0] or not (url := clean_url(f"https://{text}")):
        return None
    host = host_of(url)
    if urlsplit(url).port:
        url = url.replace("https", "http", 1)
    return url if is_domain(host) or host == "localhost" or _split_host(host).ipv4 else None


def site_name(text: str, folder: Path | None = None) -> str:
    """The SITE that a user means. A path, relative to `folder`, wins over a domain of the same name."""
    text = text.strip()
    if text and is_local(text):
        for spelling in (text, text.replace("\\", "/")):
            if os.path.exists(path := (folder or Path()) / spelling):  # noqa: PTH110 - it never raises
                return os.path.abspath(path)  # noqa: PTH100 - a link keeps its own name, which may be a domain
    if url := typed_url(text):
        return url
    raise InputError(Message("%(text)r is neither a web address nor an existing file or folder.", text=text))


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".")


def bare_host(url: str) -> str:
    """The host and port that `www` and scheme variants share."""
    return urlsplit(url).netloc.removeprefix("www.")


def site_key(site: str) -> str:
    """The same for every spelling of one site or page."""
    if is_local(site):
        return site
    parts = urlsplit(site)
    return bare_host(site) + INDEX_FILE.sub("", parts.path).rstrip("/") + (f"?{parts.query}" if parts.query else "")


@lru_cache(maxsize=65536)
def domain_of(site: str) -> str:
    """The registered domain, by which work is shared out so that one worker alone visits a host."""
    if is_local(site):
        return site
    host = host_of(site)
    parts = _split_host(host)
    return parts.top_domain_under_public_suffix or (host if parts.ipv4 else ".".join(host.split(".")[-2:]))


def is_under(url: str, domains: Collection[str]) -> bool:
    """Whether the URL's host is one of these, or below one."""
    labels = host_of(url).split(".")
    return any(".".join(labels[start:]) in domains for start in range(len(labels)))


def covers(rejected: str, site: str) -> bool:
    """Whether it is the rejected site, or a page of the rejected host."""
    whole_host = not is_local(site) and site_key(rejected) == bare_host(site)
    return whole_host or site_key(rejected) == site_key(site)
