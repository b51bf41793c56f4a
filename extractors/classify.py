"""What kind of site it is: the evidence of each other kind, weighed against the evidence of trading.

A site is a company's, a directory, a town hall's, a parked domain... `data/fr/site_kinds.toml` gives the points.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import fsum
from typing import NamedTuple

from extractors.fields.structured import StructuredItem
from extractors.html.blocks import HEADINGS
from extractors.html.pagetext import FieldMatch, PageText
from extractors.model import SiteKind
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import split_words
from ontologies.text import flatten

_RULES = PatternFile("site_kinds")
_PREMISES = {"phone", "address", "siren"}
_POINTS: dict[str, float] = _RULES.table["points"]
_KINDS, _DECISION = _RULES.table["kinds"], _RULES.table["decision"]
_EMPTY_SHELL, _HOLDING_PAGE = _RULES.compile("<EMPTY_SHELL>", re.M), _RULES.compile("<HOLDING_PAGE>")
_DECLARATIONS = [
    (kind, re.compile(_RULES.source(rules["name"])), re.compile(_RULES.source(rules["domain"])), rules)
    for kind, rules in _KINDS.items()
]
_MOST_REASONS = 5
_SHELL_PAGES = 3  # a parked domain has no more
_SHELL_TEXT, _HOLDING_TEXT, _NO_TEXT, _NO_TITLE = 3000, 1500, 20, 12  # characters

# How much of a site is read, in characters.
_TITLE, _HEADING, _DESCRIPTION, _MENU_ENTRY, _SUBHEADING = 200, 150, 400, 45, 80
_TEXT, _FOOT = 5000, 1500  # of the home page; and the part of that which is taken from its end
_SPLASH_PAGE, _AFTER_SPLASH_PAGE, _INNER_PAGE = 600, 2000, 1000
_LEGAL_PAGE, _NOTICE = 2500, 4000
# And in items.
_NAMES, _LINKS, _BLOCKS, _INNER_PAGES = 2, 200, 300, 6
_SPLASH_LINKS, _SPLASH_PAGES = 3, 4

_MANY_FIRMS, _MANY_ARTICLES = 12, 3
_SLUG_HYPHENS = 4  # in the name of a page that is an article
_COMMUNE_SIREN = "21"
_OTHER_PARTIES = re.compile("mediat|heberge")
_DATED = re.compile(
    rb" (?:\d\d? (?:(?:janv|fevr|mars|avr|mai|juin|juil|aout|sept|oct|nov|dec)[a-z]*|\d\d) 20\d\d|20\d\d \d\d \d\d)\b"
)
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


class KindFeature(NamedTuple):
    """One piece of evidence that a site is of a kind."""

    kind: SiteKind
    points: float
    reason: str


class SiteParts(NamedTuple):
    """The parts of a site that tell its kind, flattened."""

    identity: list[str]  # names, title and first heading
    description: str
    outline: str  # the menu and the home page's headings
    text: str
    inner: str  # the start of its next pages
    notice: str
    types: set[str]
    domain: str


def site_kind(
    pages: Sequence[PageText],
    names: Sequence[str],
    domains: Sequence[str],
    found: Sequence[StructuredItem],
    hits: Sequence[FieldMatch],
) -> tuple[SiteKind, str]:
    """The kind of the site, and the reasons for it in words."""
    site = _site_parts(pages, names, domains, found)
    own: set[str] = {hit.kind for hit in hits if hit.role == "own" and not hit.fault}
    if reason := _why_no_site(site, pages, own):
        return "other", reason
    margin = _DECISION["margin_with_premises" if own & _PREMISES else "margin"]
    margin += len(site.text) / _DECISION["stray_point"]
    evidence = list(_structure_features(site, pages, own, hits))
    seen: set[KindFeature] = set()
    evidence += _word_features(" ".join(site.identity), "identity", seen)
    evidence += _word_features(f"{site.outline} . {site.description}", "outline", seen)
    evidence += _word_features(site.text, "text", seen)
    # Most firms are plain from their home page's words, and the rest need not be weighed.
    if _best_rival(evidence)[1] > margin - _DECISION["beyond_declarations"]:
        evidence += _declared_features(site)
        if _best_rival(evidence)[1] > margin - _DECISION["beyond_inner_pages"]:
            evidence += _word_features(site.inner, "inner", seen)
    kind, advantage = _best_rival(evidence)
    if advantage < margin:
        return "company", "nothing shows it to be another kind of site"
    evidence.sort(key=lambda feature: (-feature.points, feature.reason))
    return kind, ", ".join([feature.reason for feature in evidence if feature.kind == kind][:_MOST_REASONS])


def _best_rival(evidence: Sequence[KindFeature]) -> tuple[SiteKind, float]:
    """The likeliest other kind, and its advantage over trading."""
    points: dict[SiteKind, list[float]] = {kind: [] for kind in _KINDS}
    for feature in evidence:
        points[feature.kind].append(feature.points)
    scores = {kind: fsum(found) for kind, found in points.items()}  # exact, whatever the features' order
    trading = scores.pop("company")
    kind, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    return kind, scores[kind] + _DECISION["runner_up"] * scores[second] - _KINDS[kind]["trading"] * trading


def _why_no_site(site: SiteParts, pages: Sequence[PageText], own: set[str]) -> str:
    """The reason to take it for a parked, holding or empty page, or ""."""
    title = "\n".join(site.identity)
    small = len(pages[0].flat) < _SHELL_TEXT and len(pages) <= _SHELL_PAGES
    shell = _EMPTY_SHELL.search(f"{title}\n{site.text}" if small else title)
    if shell and not {"address", "phone"} <= own:
        return f"a parked, for-sale or default page (“{shell[0].strip()}”)"
    if sum(len(page.flat) for page in pages) < _HOLDING_TEXT and not own & _PREMISES:
        if holding := _HOLDING_PAGE.search(f"{title}\n{site.text}"):
            return f"a holding or error page (“{holding[0].strip()}”)"
        if len(site.text) < _NO_TEXT and not site.description and not own and len(title) < _NO_TITLE:
            return "it shows no text"
    return ""


def _site_parts(
    pages: Sequence[PageText], names: Sequence[str], domains: Sequence[str], found: Sequence[StructuredItem]
) -> SiteParts:
    """The start of each telling part of a site. `found` is the home page's structured data."""
    home, text, links = pages[0].document, pages[0].flat, pages[0].document.links
    heading = next((block.text for block in home.blocks if block.tag == "h1"), "")
    identity = [*names[:_NAMES], *re.split(r" [-–—|·•:] ", home.title[:_TITLE]), heading[:_HEADING]]
    # A splash page or a frameset says little, so the next pages speak for it.
    if len(text) <= _SPLASH_PAGE:
        text = "".join(page.flat[:_AFTER_SPLASH_PAGE] for page in pages[:_SPLASH_PAGES])
    if len(links) <= _SPLASH_LINKS:
        links = [link for page in pages[:_SPLASH_PAGES] for link in page.document.links]
    outline = [link.text for link in links[:_LINKS] if link.zone in ("nav", "header") and len(link.text) < _MENU_ENTRY]
    outline += [block.text[:_SUBHEADING] for block in home.blocks[:_BLOCKS] if block.tag in HEADINGS]
    legal = (page.flat[:_LEGAL_PAGE] for page in pages if page.document.role == "legal")
    notice = "".join(_OTHER_PARTIES.split(flat, 1)[0] for flat in legal)
    return SiteParts(
        [flatten(part) for part in identity if part],
        flatten(home.meta.get("description", "")[:_DESCRIPTION]),
        flatten("\n".join(outline)),
        text if len(text) < _TEXT else text[: _TEXT - _FOOT] + text[-_FOOT:],
        "".join([page.flat[:_INNER_PAGE] for page in pages[1 : 1 + _INNER_PAGES] if page.document.role != "legal"]),
        f"{notice[:_NOTICE]} {text[-_FOOT:]}".replace("\n", " ").replace(" :", "").replace(":", ""),
        {name for entity in found if not entity.third_party for name in entity.types},
        domains[0] if domains else "",
    )


def _declared_features(site: SiteParts) -> Iterator[KindFeature]:
    """What the site says it is: in its name, its legal notice, its structured data and its address."""
    for kind, names, domains, rules in _DECLARATIONS:
        if name := next(filter(None, map(names.search, site.identity)), None):
            points = _POINTS["company_name" if kind == "company" else "name"]
            yield KindFeature(kind, points, f"calls itself “{name[0].strip()}”")
        elif name := names.search(site.description):
            yield KindFeature(kind, _POINTS["description"], f"describes itself as “{name[0].strip()}”")
        if status := next(filter(site.notice.__contains__, rules["status"]), None):
            yield KindFeature(kind, _POINTS["status"], f"gives its status as “{status.strip()}”")
        if types := site.types.intersection(rules["types"].split()):
            yield KindFeature(kind, _POINTS["schema_type"], f"is marked up as {min(types)}")
        if domains.search(site.domain):
            yield KindFeature(kind, _POINTS["domain"], f"is at {site.domain}")


def _structure_features(
    site: SiteParts, pages: Sequence[PageText], own: set[str], hits: Sequence[FieldMatch]
) -> Iterator[KindFeature]:
    """Dates, articles and lists of firms. `own` holds the kinds of value that the site gives as its own."""
    if own & {"phone", "hours"}:
        yield KindFeature("media", _POINTS["takes_calls"], "takes calls or visits")
    elif (dates := len(set(_DATED.findall(b" ".join([b"", *_words(site.text)]))))) >= _MANY_ARTICLES:
        yield KindFeature("media", min(dates + 1, _POINTS["most_for_dates"]), f"{dates} dated articles")
    if not own & _PREMISES and sum(map(_is_article, pages[1:])) >= _MANY_ARTICLES:
        yield KindFeature("media", _POINTS["articles"], "articles, and no address or phone")
    sirens = [hit for hit in hits if hit.kind == "siren"]
    if any(hit.role == "own" and hit.value.startswith(_COMMUNE_SIREN) for hit in sirens):
        yield KindFeature("council", _POINTS["commune_siren"], "has a commune's SIREN")
    if (firms := len({hit.value for hit in sirens})) >= _MANY_FIRMS:
        yield KindFeature("directory", _POINTS["many_sirens"], f"{firms} SIREN numbers")
    if (streets := len({hit.value for hit in hits if hit.address and hit.address.has_street})) >= _MANY_FIRMS:
        yield KindFeature("directory", _POINTS["many_addresses"], f"{streets} addresses")


def _is_article(page: PageText) -> bool:
    return "article:published_time" in page.document.meta or page.document.page.name.count("-") >= _SLUG_HYPHENS


def _index_terms() -> dict[bytes, list[tuple[set[bytes], bytes, KindFeature]]]:
    """Each term's words, spelling and feature, under its longest word, so that few need be sought in a text."""
    terms = defaultdict(list)
    for kind, rules in _KINDS.items():
        for points, listed in rules["words"].items():
            for term in split_words(listed):
                phrase = term.rstrip("!")
                feature = KindFeature(kind, float(points), f"“{phrase}”")
                for form in [phrase] if term.endswith(("!", "s")) else [phrase, f"{phrase}s"]:
                    words = form.encode().split()
                    terms[max(words, key=len)].append((set(words), f" {form} ".encode(), feature))
    return dict(terms)


_TERMS = _index_terms()


def _word_features(text: str, place: str, seen: set[KindFeature]) -> list[KindFeature]:
    """The terms of a text that are not among those `seen`, weighed by their place. They are added to `seen`."""
    words = _words(text)
    present, line = set(words), b" %b " % b" ".join(words)
    found = {
        feature
        for word in _TERMS.keys() & present
        for parts, spelling, feature in _TERMS[word]
        if parts <= present and (spelling[1:-1] == word or spelling in line) and feature not in seen
    }
    seen |= found
    weight = _RULES.table["places"][place]
    return [KindFeature(kind, points * weight, reason) for kind, points, reason in found]


def _words(flat: str) -> list[bytes]:
    return flat.encode("latin-1").translate(_WORDS_ONLY).split()
