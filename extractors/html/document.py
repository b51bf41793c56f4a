"""A page decoded and parsed once for all extractors, with what its markup hides from robots put back."""

import html
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import unquote

from bs4.dammit import UnicodeDammit
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from extractors.html.blocks import Block, Link, Template, Walker
from extractors.html.limits import check_markup, check_size
from extractors.model import Page
from ontologies.text import fold

PageRole = Literal["home", "legal", "contact", "other"]
Item = dict[str, Any]

_LEGAL = re.compile(
    r"(?=[cdilmnprtv])(?:\b(?:mentions?|legal|cg[uv]s?|rgpd|terms)\b|(?:mention|info|information|notice)s?.?legal"
    r"|conditions.?(?:generales|d.utilisation|de.vente)|confidentialite|privacy|donnees.?personnelles"
    r"|vie.privee|\bcookies\b.*politique|politique.*\bcookies|imprint|impressum|^credits\b)"
)
_CONTACT = re.compile(
    r"(?=[acfinp])(?:(?<!de.)(?<!sans.)contact(?!eur)|(?:formulaire|page).de.contact|coordonnees|nous.?(?:trouver|joindre"
    r"|situer|ecrire)|\bacces\b|infos?.?pratiques)"
)
_NOT_ITS_NAME = re.compile(r"^\w+://[^/]*|/?index\.\w+$")
_META = frozenset("description keywords og:description og:site_name og:url article:published_time".split())
# Browsers read Latin-1 as Windows-1252, a page whose markup can be read is not in UTF-16, and escapes are no charset.
_CHARSET = re.compile(r"charset ?= ?[\"']?(?!(?:iso.?8859.?1|latin.?1)\b|utf|\S*escape)([\w-]+)")
_CHARSET_REACH = 1024  # bytes
_MAX_ITEMS = 200
_MAX_MICRODATA_NODES = 1000
_FIRST_IMAGES = 3  # among which the logo is sought
_LONGEST_VALUE, _LONGEST_HEADING, _LONGEST_TITLE = 1000, 60, 80  # characters
_JOOMLA_MAILBOX = re.compile(r"var addy\w* = ([^\n]{1,2000}?);\s+addy\w* = addy\w* \+ ([^\n]{1,2000}?);\s")
_QUOTED = re.compile(r"'([^']*)'")
_MOST_REPLACED = 500
_LONGEST_SCRIPT = 5000  # characters read of one that may hide a mailbox


@dataclass(slots=True)
class Document:
    page: Page
    role: PageRole  # "legal" covers legal notices, terms and privacy policies
    title: str
    meta: dict[str, str]  # the content of the meta tags that are read; for a home page, "canonical" and "logo" too
    blocks: list[Block]
    links: list[Link]
    items: list[Item]  # top-level JSON-LD objects (@graph unpacked), then microdata in the same shape
    language: str


def decode(body: bytes, content_type: str = "") -> str:
    """The text, by its byte order mark, else as UTF-8, else in the charset that the header or the markup declares.

    UTF-8 comes before what is declared, since other encodings hardly ever pass for it and servers often mislabel it.
    """
    return _decoded(body, content_type).unicode_markup or ""


def charset_of(body: bytes, content_type: str = "") -> str:
    """The encoding in which `decode` reads it."""
    return _decoded(body, content_type).original_encoding or "utf-8"


def _decoded(body: bytes, content_type: str) -> UnicodeDammit:
    declared = _CHARSET.findall(f"{content_type} {body[:_CHARSET_REACH].decode('latin-1')}".lower())
    return UnicodeDammit(body or b" ", user_encodings=["utf-8", *declared, "windows-1252"])


def parse(page: Page, home: bool = False, template: Template | None = None) -> Document:
    """Raises `UnreadablePageError` past the limits in `extractors.html.limits`. A site's pages share one `template`."""
    check_size(page.body)
    html = decode(page.body, page.content_type)
    check_markup(html)
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    _reveal(tree, page.body)
    template = template or Template()
    walker = Walker(template)
    if tree.body is not None:
        walker.read(tree.body)
    title, meta = _head(tree)
    if home:
        meta |= _signature(tree)
    items = _json_ld_items(tree, template) if b"ld+json" in page.body else []
    if b"itemscope" in page.body:
        items += _microdata(tree)
    role = "home" if home else _role(page, title, walker.blocks)
    language = (tree.root.attrs.get("lang") or "") if tree.root else ""
    return Document(page, role, title, meta, walker.blocks, walker.links, items[:_MAX_ITEMS], language.lower()[:2])


def _head(tree: LexborHTMLParser) -> tuple[str, dict[str, str]]:
    titles = tree.tags("title")
    meta = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        name = (attributes.get("name") or attributes.get("property") or "").lower()
        if name in _META and (content := attributes.get("content")):
            meta[name] = " ".join(content.split())
    return " ".join(titles[0].text().split()) if titles else "", meta


def _signature(tree: LexborHTMLParser) -> dict[str, str]:
    canonical = tree.css_first("link[rel=canonical]")
    logos = (node.attrs for node in tree.tags("img")[:_FIRST_IMAGES])
    logo = next(
        (image for image in logos if "logo" in f"{image.get('class')} {image.get('src')} {image.get('alt')}".lower()),
        None,
    )
    return {
        "canonical": (canonical.attrs.get("href") if canonical else "") or "",
        "logo": (logo.get("alt") if logo else "") or "",
    }


def _json_ld_items(tree: LexborHTMLParser, template: Template) -> list[Item]:
    items = []
    for node in tree.tags("script"):
        if "ld+json" in (node.attributes.get("type") or "").lower():
            if (source := node.text()) not in template.data:
                template.data[source] = _json_ld(source)
            items += template.data[source]
    return items


def _json_ld(source: str) -> list[Item]:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return []
    items = []
    for item in data if isinstance(data, list) else [data]:
        graph = item.get("@graph") if isinstance(item, dict) else None
        items += graph if isinstance(graph, list) else [item]
    return [item for item in items if isinstance(item, dict)]


def _microdata(tree: LexborHTMLParser) -> list[Item]:
    items: list[Item] = []
    scopes: dict[int, Item] = {}
    for node in tree.css(":is([itemscope], [itemprop])")[:_MAX_MICRODATA_NODES]:
        attributes = node.attributes
        name = attributes.get("itemprop")
        owner = _enclosing(node, scopes) if name else None
        value: Item | str
        if "itemscope" in attributes:
            value = scopes[node.mem_id] = {"@type": (attributes.get("itemtype") or "").rstrip("/").rpartition("/")[2]}
            if owner is None:
                items.append(value)
        elif owner is None or name in ("text", "articleBody", "mainContentOfPage"):
            continue
        else:
            target = attributes.get("href") if name in ("url", "sameAs") else None
            value = attributes.get("content") or target or " ".join(node.text(separator=" ")[:_LONGEST_VALUE].split())
        if owner is not None and name:
            owner.setdefault(name, value)
    return items


def _enclosing(node: LexborNode, scopes: dict[int, Item]) -> Item | None:
    parent = node.parent
    while parent is not None and parent.mem_id not in scopes:
        parent = parent.parent
    return None if parent is None else scopes[parent.mem_id]


def _role(page: Page, title: str, blocks: list[Block]) -> PageRole:
    path = _NOT_ITS_NAME.sub("", unquote(page.name)).rstrip("/").rpartition("/")[2]
    heading = next((block.text for block in blocks if block.tag == "h1"), "")
    labels = (path.replace("_", "-"), heading if len(heading) < _LONGEST_HEADING else "", title[:_LONGEST_TITLE])
    return next(filter(None, map(_named, labels)), "other")


@lru_cache(maxsize=1024)
def _named(label: str) -> PageRole | None:
    folded = fold(label)
    return "legal" if _LEGAL.search(folded) else "contact" if _CONTACT.search(folded) else None


def cloudflare_email(code: str) -> str:
    """Cloudflare writes hexadecimal bytes, each XORed with the first."""
    try:
        key, *hidden = bytes.fromhex(code)
        return bytes(byte ^ key for byte in hidden).decode(errors="replace")
    except ValueError:
        return ""


def _reveal(tree: LexborHTMLParser, source: bytes) -> None:
    """Puts in the text what a visitor sees but the markup hides."""
    if b"data-cfemail" in source:
        for node in tree.css("[data-cfemail]")[:_MOST_REPLACED]:
            node.insert_before(f" {cloudflare_email(node.attrs.get('data-cfemail') or '')} ")
            node.remove(recursive=False)
    if b"var addy" in source:
        for node in tree.tags("script")[:_MOST_REPLACED]:
            if pieces := _JOOMLA_MAILBOX.search(node.text()[:_LONGEST_SCRIPT]):
                node.insert_before(f" {html.unescape(''.join(_QUOTED.findall(pieces[1] + pieces[2])))} ")
    if b"@<span" in source:
        for node in tree.css("span[style*=none], span[hidden]")[:_MOST_REPLACED]:
            if node.prev is not None and (node.prev.text_content or "").endswith("@"):
                node.remove()  # a decoy for robots
    if b"-fax" in source:
        for icon in tree.css("i[class*=-fax], span[class*=-fax]:empty, svg[class*=-fax]")[:_MOST_REPLACED]:
            icon.insert_after(" Fax ")  # often the number's only label
