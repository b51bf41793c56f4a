"""Which addresses the crawler follows: a page's links, sitemaps, their priorities, and how far a site extends."""

import html
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from extractors.html.document import decode
from extractors.html.limits import UnreadablePageError, check_markup
from extractors.model import Page
from extractors.text.wordlists import data_table
from kg.core.http import GZIP
from kg.core.urls import clean_url, host_of, is_domain
from ontologies.text import fold

MAX_LINKS = 1000
FEW_WORDS = 15
LONGEST_ANCHOR, RANKED_ANCHOR = 200, 80  # characters kept; and those that count for a priority
SLOWEST_REFRESH = 10  # seconds; a later one reloads a page rather than forwards it
SHORT_SCRIPT = 300  # characters
SITEMAP_HEAD = 2000  # bytes
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(r"location(?:\.href)?\s*(?:=|\.replace\(|\.assign\()\s*['\"]([^'\"]+)['\"]\s*(?:[;)<]|$)")
_LOCATION = re.compile(rb"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]{1,2000})")
_WHOLE_SITE = re.compile(
    r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:(?:accueil|home|index\.php|pages?|contact|mentions-legales|web|wp)/.*)?",
    re.IGNORECASE,
)
_PRIORITIES = data_table("page_priorities")
_BY_WORTH = [re.compile(pattern) for pattern in _PRIORITIES["first"].values()]
_LAST = re.compile(_PRIORITIES["others"]["last"])
_NOT_A_PAGE = re.compile(_PRIORITIES["others"]["not_a_page"], re.IGNORECASE | re.VERBOSE)
LEGAL, CONTACT, ORDINARY = 0, 1, len(_BY_WORTH)


@dataclass(slots=True)
class Outline:
    """Where a page leads, and whether scripts write its text."""

    links: dict[str, str] = field(default_factory=dict)  # absolute URL -> anchor text
    frames: list[str] = field(default_factory=list)
    forward: str | None = None  # where a meta refresh or a one-line script sends the visitor
    canonical: str | None = None
    words: int = 0  # counted up to FEW_WORDS
    has_scripts: bool = False

    @property
    def is_shell(self) -> bool:
        return self.words < FEW_WORDS

    @property
    def script_only(self) -> bool:
        return self.is_shell and self.has_scripts and not self.frames and not self.links


def outline(page: Page) -> Outline:
    """Empty for a page past the extractors' limits."""
    url, markup = page.url, decode(page.body, page.content_type)
    try:
        check_markup(markup)
    except UnreadablePageError:
        return Outline()
    tree = LexborHTMLParser(markup)
    declared = tree.css_first("base[href]")
    base = (declared and clean_url(declared.attributes["href"] or "", url)) or url
    anchors: dict[str, str] = {}
    for node in tree.css("a[href], area[href]")[:MAX_LINKS]:
        href = (node.attributes.get("href") or "").strip()
        if href and not anchors.get(href) and not _NOT_A_PAGE.search(href):
            anchors[href] = node.text(separator=" ", strip=True)[:LONGEST_ANCHOR] or node.attributes.get("title") or ""
    links = {target: text for href, text in anchors.items() if (target := clean_url(href, base))}
    sources = (node.attributes.get("src") or "" for node in tree.css("frame[src], iframe[src]")[:MAX_LINKS])
    frames = [target for source in sources if not _NOT_A_PAGE.search(source) and (target := clean_url(source, base))]
    scripts = [node.text() for node in tree.tags("script") if "json" not in (node.attributes.get("type") or "")]
    refresh = tree.css_first('meta[http-equiv="refresh" i]')
    timed = _REFRESH.match(refresh.attributes.get("content") or "") if refresh else None
    if refresh and refresh.parent and refresh.parent.tag == "noscript":
        timed = None
    tree.strip_tags(["script", "style", "noscript", "noframes", "template"])
    words = len(tree.body.text(separator=" ").split(maxsplit=FEW_WORDS)) if tree.body else 0
    found = Outline(links, frames, None, declared_url(tree), words, bool(scripts))
    one_liners = ";".join(text for text in scripts if len(text) < SHORT_SCRIPT)
    if timed and (found.is_shell or int(timed[1]) <= SLOWEST_REFRESH):
        found.forward = clean_url(timed[2], base)
    elif found.is_shell and (jump := _SCRIPT_REDIRECT.search(one_liners)):
        found.forward = clean_url(jump[1], base)
    return found


def declared_url(tree: LexborHTMLParser) -> str | None:
    """The address that a page gives as its own, unless that is the developer's `localhost`."""
    for selector, attribute in (('link[rel="canonical" i]', "href"), ('meta[property="og:url" i]', "content")):
        node = tree.css_first(selector)
        if node and (url := clean_url(node.attributes.get(attribute) or "")) and is_domain(host_of(url)):
            return url
    return None


def sitemap_entries(body: bytes, max_bytes: int) -> tuple[list[str], bool]:
    """A sitemap's URLs, and whether they are further sitemaps."""
    with suppress(zlib.error):
        body = zlib.decompressobj(GZIP).decompress(body, max_bytes)
    addresses = (html.unescape(found.decode(errors="replace")) for found in _LOCATION.findall(body)[:MAX_LINKS])
    is_index = b"<sitemapindex" in body[:SITEMAP_HEAD]
    wanted = (address for address in addresses if is_index or not _NOT_A_PAGE.search(address))
    return [url for address in wanted if (url := clean_url(address))], is_index


def priority(address: str, anchor: str = "") -> int:
    """Lower is read first: legal notice, contact, presentation, offer, the rest, then news and shop pages."""
    text = fold(f"{unquote(address)} {anchor[:RANKED_ANCHOR]}")
    rank = next((rank for rank, pattern in enumerate(_BY_WORTH) if pattern.search(text)), ORDINARY)
    return ORDINARY + 1 if rank > CONTACT and _LAST.search(text) else rank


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
