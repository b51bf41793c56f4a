"""What kind of site it is: the evidence of each other kind, weighed against the evidence of trading."""

import re
from collections.abc import Iterator, Sequence
from math import fsum
from typing import NamedTuple

from extractors.classify.features import EMPTY_SHELL, HOLDING_PAGE, SIGNS
from extractors.classify.words import VOCABULARY
from extractors.fields.structured import StructuredItem
from extractors.html.blocks import HEADINGS
from extractors.html.pagetext import FieldMatch, PageText, flatten
from extractors.model import SiteKind

# Points by which another kind must outweigh trading: few where no address, phone or SIREN is given, as firms give one.
_MARGIN, _MARGIN_WITH_PREMISES = 2.5, 4.0
_STRAY_POINT = 1500  # characters in which a stray word earns one point
# The weight of trading against each kind. Directories and newspapers speak of other people's trades.
_TRADING: dict[SiteKind, float] = {"council": 1.0, "association": 1.0, "directory": 0.55, "media": 0.9, "other": 1.2}
_RUNNER_UP = 0.3  # a club's news or a festival's volunteers also show that a site is no firm's
_MOST_DECLARED, _MOST_INNER = 35.0, 12.0  # leads for trading that declarations and inner pages do not make up
_DECLARED = 9.0
_SHORT_PAGE = 1500  # characters
_TEXT_READ = 5000
_MANY_FIRMS = 12
_PREMISES = {"phone", "address", "siren"}
_OTHER_PARTIES = re.compile("mediat|heberge")
_DATED = re.compile(
    rb" (?:\d\d? (?:(?:janv|fevr|mars|avr|mai|juin|juil|aout|sept|oct|nov|dec)[a-z]*|\d\d) 20\d\d|20\d\d \d\d \d\d)\b"
)
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


class _Sign(NamedTuple):
    kind: SiteKind
    points: float
    wording: str


class _Phrase(NamedTuple):
    words: set[bytes]
    spaced: bytes
    sign: _Sign


class _View(NamedTuple):
    """The parts of a site that tell its kind, flattened."""

    identity: list[str]  # names, title and first heading
    description: str
    outline: str  # the menu and the home page's headings
    text: str
    inner: str  # the start of its next pages
    notice: str
    types: set[str]
    domain: str


def _index_terms() -> tuple[dict[bytes, list[_Sign]], dict[bytes, list[_Phrase]]]:
    """Single words; then phrases under their longest word, so that few need be sought in a text."""
    single: dict[bytes, list[_Sign]] = {}
    phrases: dict[bytes, list[_Phrase]] = {}
    for kind, tiers in VOCABULARY.items():
        for points, terms in tiers.items():
            for term in terms.split():
                phrase = term.rstrip("!").replace("_", " ")
                sign = _Sign(kind, points, f"“{phrase}”")
                for form in map(str.encode, [phrase] if term.endswith(("!", "s")) else [phrase, f"{phrase}s"]):
                    if b" " in form:
                        words = form.split()
                        phrases.setdefault(max(words, key=len), []).append(_Phrase(set(words), b" %b " % form, sign))
                    else:
                        single.setdefault(form, []).append(sign)
    return single, phrases


_SINGLE_WORDS, _PHRASES = _index_terms()
_TERM_WORDS = frozenset((*_SINGLE_WORDS, *_PHRASES))


def site_kind(
    pages: Sequence[PageText],
    names: Sequence[str],
    domains: Sequence[str],
    found: Sequence[StructuredItem],
    hits: Sequence[FieldMatch],
) -> tuple[SiteKind, str]:
    view = _view(pages, names, domains, found)
    own: set[str] = {hit.kind for hit in hits if hit.role == "own" and not hit.fault}
    if reason := _no_site(view, pages, own):
        return "other", reason
    margin = (_MARGIN_WITH_PREMISES if own & _PREMISES else _MARGIN) + len(view.text) / _STRAY_POINT
    signs = list(_structure(view, pages, own, hits))
    seen: set[_Sign] = set()
    for text, weight in ((" ".join(view.identity), 2.0), (f"{view.outline} . {view.description}", 1.5), (view.text, 1)):
        signs += _vocabulary(text, weight, seen)
    # Most firms are plain from their home page's words, and the rest need not be weighed.
    if _best_rival(signs)[1] > margin - _MOST_DECLARED:
        signs += _declarations(view)
        if _best_rival(signs)[1] > margin - _MOST_INNER:
            signs += _vocabulary(view.inner, 0.4, seen)
    kind, lead = _best_rival(signs)
    if lead >= margin:
        signs.sort(key=lambda sign: (-sign.points, sign.wording))
        return kind, ", ".join([sign.wording for sign in signs if sign.kind == kind][:5])
    return "company", "nothing shows it to be another kind of site"


def _best_rival(signs: Sequence[_Sign]) -> tuple[SiteKind, float]:
    """The likeliest other kind, and its lead over trading."""
    points: dict[SiteKind, list[float]] = {kind: [] for kind in SIGNS}
    for sign in signs:
        points[sign.kind].append(sign.points)
    scores = {kind: fsum(found) for kind, found in points.items()}  # exact, whatever the signs' order
    trading = scores.pop("company")
    kind, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    return kind, scores[kind] + _RUNNER_UP * scores[second] - _TRADING[kind] * trading


def _declarations(view: _View) -> Iterator[_Sign]:
    for kind, signs in SIGNS.items():
        if name := next(filter(None, map(signs.name.search, view.identity)), None):
            yield _Sign(kind, _DECLARED - 3 * (kind == "company"), f"calls itself “{name[0].strip()}”")
        elif name := signs.name.search(view.description):
            yield _Sign(kind, 3, f"describes itself as “{name[0].strip()}”")
        if status := next(filter(view.notice.__contains__, signs.status), None):
            yield _Sign(kind, _DECLARED, f"gives its status as “{status.strip()}”")
        if types := view.types & signs.types:
            yield _Sign(kind, 4, f"is marked up as {min(types)}")
        if signs.domain.search(view.domain):
            yield _Sign(kind, 5, f"is at {view.domain}")


def _vocabulary(text: str, weight: float, seen: set[_Sign]) -> list[_Sign]:
    """A term counts once, for the most prominent place that it stands in: it is added to those `seen`."""
    words = _words(text)
    present, line = set(words), b" %b " % b" ".join(words)
    terms: set[_Sign] = set()
    for word in present & _TERM_WORDS:
        terms.update(_SINGLE_WORDS.get(word, ()))
        for parts, spaced, sign in _PHRASES.get(word, ()):
            if parts <= present and spaced in line:
                terms.add(sign)
    terms -= seen
    seen |= terms
    return [_Sign(sign.kind, sign.points * weight, sign.wording) for sign in terms]


def _words(flat: str) -> list[bytes]:
    return flat.encode("latin-1").translate(_WORDS_ONLY).split()


def _structure(view: _View, pages: Sequence[PageText], own: set[str], hits: Sequence[FieldMatch]) -> Iterator[_Sign]:
    if own & {"phone", "hours"}:
        yield _Sign("media", -1.5, "takes calls or visits")
    elif (dates := len(set(_DATED.findall(b" ".join([b"", *_words(view.text)]))))) >= 3:
        yield _Sign("media", min(dates, 6) + 1, f"{dates} dated articles")
    if not own & _PREMISES:
        articles = sum(
            "article:published_time" in p.document.meta or p.document.page.name.count("-") >= 4 for p in pages[1:]
        )
        if articles >= 3:
            yield _Sign("media", 5, "articles, and no address or phone")
    sirens = [hit for hit in hits if hit.kind == "siren"]
    if any(hit.role == "own" and hit.value.startswith("21") for hit in sirens):
        yield _Sign("council", _DECLARED, "has a commune's SIREN")
    if (firms := len({hit.value for hit in sirens})) >= _MANY_FIRMS:
        yield _Sign("directory", 2 * _DECLARED, f"{firms} SIREN numbers")
    if (streets := len({hit.value for hit in hits if hit.address and hit.address.has_street})) >= _MANY_FIRMS:
        yield _Sign("directory", 5, f"{streets} addresses")


def _view(
    pages: Sequence[PageText], names: Sequence[str], domains: Sequence[str], found: Sequence[StructuredItem]
) -> _View:
    home = pages[0].document
    heading = next((block.text for block in home.blocks if block.tag == "h1"), "")
    identity = [*names[:2], *re.split(r" [-–—|·•:] ", home.title[:200]), heading[:150]]
    # A splash page or a frameset says little, so the next pages speak for it.
    text = pages[0].flat if len(pages[0].flat) > 600 else "".join(page.flat[:2000] for page in pages[:4])
    links = home.links if len(home.links) > 3 else [link for page in pages[:4] for link in page.document.links]
    outline = [link.text for link in links[:200] if link.zone in ("nav", "header") and len(link.text) < 45]
    outline += [block.text[:80] for block in home.blocks[:300] if block.tag in HEADINGS]
    notice = "".join(_OTHER_PARTIES.split(page.flat[:2500], 1)[0] for page in pages if page.document.role == "legal")
    return _View(
        [flatten(part) for part in identity if part],
        flatten(home.meta.get("description", "")[:400]),
        flatten("\n".join(outline)),
        text if len(text) < _TEXT_READ else text[: _TEXT_READ - 1500] + text[-1500:],
        "".join([page.flat[:1000] for page in pages[1:7] if page.document.role != "legal"]),
        f"{notice[:4000]} {text[-1500:]}".replace("\n", " ").replace(" :", "").replace(":", ""),
        {name for entity in found if not entity.third_party for name in entity.types},
        domains[0] if domains else "",
    )


def _no_site(view: _View, pages: Sequence[PageText], own: set[str]) -> str:
    title, length = "\n".join(view.identity), len(pages[0].flat)
    shell = EMPTY_SHELL.search(f"{title}\n{view.text}" if length < 2 * _SHORT_PAGE and len(pages) < 4 else title)
    if shell and not {"address", "phone"} <= own:
        return f"a parked, for-sale or default page (“{shell[0].strip()}”)"
    if sum(len(page.flat) for page in pages) < _SHORT_PAGE and not own & _PREMISES:
        if holding := HOLDING_PAGE.search(f"{title}\n{view.text}"):
            return f"a holding or error page (“{holding[0].strip()}”)"
        if len(view.text) < 20 and not view.description and not own and len(title) < 12:
            return "it shows no text"
    return ""
