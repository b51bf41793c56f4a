"""What the crawler needs of a page: where it leads, and whether scripts write its text."""

import html
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from bs4.dammit import UnicodeDammit
from selectolax.lexbor import LexborHTMLParser

from extractors.html.limits import UnreadablePageError, check_markup
from kg.core.urls import clean_url, host_of, is_domain
from ontologies.text import fold

MAX_LINKS = 1000
FEW_WORDS = 15
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(r"location(?:\.href)?\s*(?:=|\.replace\(|\.assign\()\s*['\"]([^'\"]+)['\"]\s*(?:[;)<]|$)")
_LOCATION = re.compile(rb"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]{1,2000})")
_NOT_A_PAGE = re.compile(
    r"^(?:#|mailto:|tel:|javascript:)|/cdn-cgi/|/wp-(?:admin|login|json)|/feed/?$|add-to-cart="
    r"|\.(?:jpe?g|png|gif|webp|avif|svg|ico|pdf|docx?|xlsx?|pptx?|od[ts]|zip|rar|gz|mp[34]|avi|mov|css|js|xml|ics|vcf)"
    r"(?:[?#]|$)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Outline:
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


def outline(url: str, body: bytes) -> Outline:
    """Empty for a page past the extractors' limits."""
    markup = UnicodeDammit(body, is_html=True, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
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
            anchors[href] = node.text(separator=" ", strip=True)[:200] or node.attributes.get("title") or ""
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
    if timed and (found.is_shell or int(timed[1]) <= 10):
        found.forward = clean_url(timed[2], base)
    elif found.is_shell and (jump := _SCRIPT_REDIRECT.search(";".join(text for text in scripts if len(text) < 300))):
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
        body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, max_bytes)
    addresses = (html.unescape(found.decode(errors="replace")) for found in _LOCATION.findall(body)[:MAX_LINKS])
    is_index = b"<sitemapindex" in body[:2000]
    wanted = (address for address in addresses if is_index or not _NOT_A_PAGE.search(address))
    return [url for address in wanted if (url := clean_url(address))], is_index


_BY_WORTH = [
    re.compile(r"mentions?|legal|impressum"),
    re.compile(r"contact|coordonnees|nous.trouver|nous.joindre|\bacces\b|infos?.pratiques|horaires"),
    re.compile(r"propos|qui.sommes|about|entreprise|societe|presentation|equipe|agences?\b|cabinet"),
    re.compile(r"services?|prestations?|activites?|metiers?|savoir.faire|produits?|\bcarte\b|\bmenus?\b|tarifs?"),
]
_LAST = re.compile(r"blog|actualit|news|/tag/|categor|panier|cart\b|login|connexion|compte\b|cookie|/20\d\d/|\?")
LEGAL, CONTACT, ORDINARY = 0, 1, len(_BY_WORTH)


def priority(address: str, anchor: str = "") -> int:
    """Lower is read first: legal notice, contact, presentation, offer, the rest, then news and shop pages."""
    text = fold(f"{unquote(address)} {anchor[:80]}")
    rank = next((rank for rank, pattern in enumerate(_BY_WORTH) if pattern.search(text)), ORDINARY)
    return ORDINARY + 1 if rank > CONTACT and _LAST.search(text) else rank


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
