"""What kind of site it is. A site is a company's unless enough signs say otherwise."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractors.findings import SiteKind
from extractors.kind_signs import COMMERCE, COMPANY, EMPTY_SHELL, HOLDING_PAGE, RECURRING, SIGNS, Signs
from extractors.pagetext import Hit, PageText, flatten
from extractors.structured import Entity

_ENOUGH = 4.0
_SHORT_PAGE = 1500  # characters
_TEXT_READ = 6000
# Directories and newspapers are run by companies, and speak of quotes and trades too.
_MOST_FOR_COMPANY = {"directory": 0, "media": 2}
_OTHER_PARTIES = re.compile("mediat|heberge")
_RECURRENCE = 2500  # once in so many characters
_MANY_FIRMS = 12
_PREMISES = {"phone", "address", "siren"}
_UNCOMMERCIAL = (2.5, 2.0, 1.0)  # points allowed to a site with no, one or two words of commerce
_DATED = re.compile(r"\b\d\d? (?:janv|fevr|mars|avr|mai|juin|juil|aout|sept|oct|nov|dec)[a-z.]* 20\d\d")


class _View(NamedTuple):
    """The parts of a site that tell its kind, flattened."""

    identity: list[str]  # names, title and first heading
    description: str
    menu: str
    text: str
    pages: str  # the start of its first pages
    notice: str
    types: set[str]
    domain: str


def site_kind(
    pages: Sequence[PageText],
    names: Sequence[str],
    domains: Sequence[str],
    found: Sequence[Entity],
    hits: Sequence[Hit],
) -> tuple[SiteKind, str]:
    view = _view(pages, names, domains, found)
    own: set[str] = {hit.kind for hit in hits if hit.role == "own" and not hit.fault}
    if reason := _no_site(view, pages, own):
        return "other", reason
    scores = {kind: _score(signs, view) for kind, signs in SIGNS.items()}
    for kind, points, sign in _circumstances(view, pages, own, hits):
        scores[kind] = (scores[kind][0] + points, scores[kind][1] + sign)
    kind = max(scores, key=lambda kind: scores[kind][0])
    score, signs = scores[kind]
    if score >= _ENOUGH - max(_UNCOMMERCIAL):
        company = _score(COMPANY, view)[0]
        allowance = max(_uncommercial(view, own), 1.5 if score >= _ENOUGH - 1 and not own & _PREMISES else 0.0)
        if score >= _ENOUGH + min(company - allowance, _MOST_FOR_COMPANY.get(kind, 4)):
            return kind, ", ".join(signs[:5])
    return "company", "nothing shows it to be another kind of site"


def _uncommercial(view: _View, own: set[str]) -> float:
    """A firm's site nearly always has something to sell. Where nothing is sold, fewer signs tell another kind."""
    text = " ".join([*view.identity, view.pages])
    selling = sum(word in text for word in COMMERCE) + ("siren" in own) + ({"address", "phone"} <= own)
    return _UNCOMMERCIAL[selling] if selling < len(_UNCOMMERCIAL) else 0.0


def _circumstances(
    view: _View, pages: Sequence[PageText], own: set[str], hits: Sequence[Hit]
) -> Iterator[tuple[SiteKind, float, list[str]]]:
    if own & {"phone", "hours"}:
        yield "media", -1, []
    elif (dates := len(set(_DATED.findall(view.text)))) >= 4:
        yield "media", 2.5, [f"{dates} dated articles"]
    if any(hit.kind == "siren" and hit.role == "own" and hit.value.startswith("21") for hit in hits):
        yield "council", 2.5, ["has a commune's SIREN"]
    for kind, words in RECURRING.items():
        if (count := sum(map(view.pages.count, words))) >= 5 and count * _RECURRENCE > len(view.pages):
            yield kind, 2, [f"“{words[0]}” and the like {count} times"]
    articles = sum("article:published_time" in page.document.meta for page in pages[1:])
    if not own & _PREMISES and (
        articles >= 3 or sum(1 for page in pages[1:] if page.document.page.name.count("-") >= 4) >= 3
    ):
        yield "media", 1.5, ["articles, and no address or phone"]
    if (streets := len({hit.value for hit in hits if hit.address and hit.address.has_street})) >= _MANY_FIRMS:
        yield "directory", 2, [f"{streets} addresses"]
    if (firms := len({hit.value for hit in hits if hit.kind == "siren"})) >= _MANY_FIRMS:
        yield "directory", 4, [f"{firms} SIREN numbers"]


def _view(pages: Sequence[PageText], names: Sequence[str], domains: Sequence[str], found: Sequence[Entity]) -> _View:
    home = pages[0].document
    heading = next((block.text for block in home.blocks if block.tag == "h1"), "")
    identity = [*names[:2], *re.split(r" [-–—|·•:] ", home.title[:200]), heading[:150]]
    # A splash page or a frameset says little, so the next pages speak for it.
    text = pages[0].flat if len(pages[0].flat) > 600 else "".join(page.flat[:2000] for page in pages[:4])
    links = home.links if len(home.links) > 3 else [link for page in pages[:4] for link in page.document.links]
    notice = "".join(_OTHER_PARTIES.split(page.flat[:2500], 1)[0] for page in pages if page.document.role == "legal")
    return _View(
        [flatten(part) for part in identity if part],
        flatten(home.meta.get("description", "")[:400]),
        flatten("".join([f"{link.text}\n" for link in links[:300] if len(link.text) < 45])),
        text if len(text) < _TEXT_READ else text[: _TEXT_READ - 1500] + text[-1500:],
        "".join([page.flat[:_TEXT_READ] for page in pages[:8] if page.document.role != "legal"]),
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


def _score(signs: Signs, view: _View) -> tuple[float, list[str]]:
    score, seen = 0.0, []
    if name := next(filter(None, map(signs.name.search, view.identity)), None):
        score, seen = 4.0, [f"calls itself “{name[0].strip()}”"]
    elif name := signs.name.search(view.description):
        score, seen = 2.0, [f"describes itself as “{name[0].strip()}”"]
    if status := next((phrase for phrase in signs.status if phrase in view.notice), None):
        score, seen = score + _ENOUGH, [*seen, f"gives its status as “{status.strip()}”"]
    if types := view.types & signs.types:
        score, seen = score + 2.5, [*seen, f"is marked up as {min(types)}"]
    if signs.domain.search(view.domain):
        score, seen = score + 2.5, [*seen, f"is at {view.domain}"]
    telling, usual = (list(filter(view.text.__contains__, phrases)) for phrases in (signs.telling, signs.usual))
    score += 2 * min(3, len(telling)) + min(3.0, sum(1 if phrase in view.menu else 0.6 for phrase in usual))
    return score, seen + [f"“{phrase.strip()}”" for phrase in telling + usual]
