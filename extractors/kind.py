"""What kind of site it is. A site is a company's unless enough signs say otherwise."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extractors.findings import SiteKind
from extractors.kind_signs import COMPANY, EMPTY_SHELL, HOLDING_PAGE, SIGNS, Signs
from extractors.pagetext import Hit, PageText, flatten
from extractors.structured import Entity

_ENOUGH = 4.0
_SHORT_PAGE = 1500  # characters
_TEXT_READ = 8000
_MANY_FIRMS = 12
_DATED = re.compile(r"\b\d\d? (?:janv|fevr|mars|avr|mai|juin|juil|aout|sept|oct|nov|dec)[a-z.]* 20\d\d")


class _View(NamedTuple):
    """The parts of a site that tell its kind, flattened."""

    identity: list[str]  # names, title and first heading
    description: str
    menu: set[str]
    text: str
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
    own = {hit.kind for hit in hits if hit.role == "own" and not hit.fault}
    if reason := _no_site(view, pages, own):
        return "other", reason
    company, _ = _score(COMPANY, view)
    scores = {kind: _score(signs, view) for kind, signs in SIGNS.items()}
    if (dates := len(set(_DATED.findall(view.text)))) >= 4 and not own & {"phone", "hours"}:
        scores["media"] = (scores["media"][0] + 2.5, [*scores["media"][1], f"{dates} dated articles"])
    if (streets := len({hit.value for hit in hits if hit.kind == "address"})) >= _MANY_FIRMS:
        scores["directory"] = (scores["directory"][0] + 2, [*scores["directory"][1], f"{streets} addresses"])
    if not own & {"phone", "address", "siren"}:
        company -= 1.5
    kind = max(scores, key=lambda kind: scores[kind][0])
    score, signs = scores[kind]
    # Directories and newspapers are run by companies, and speak of quotes and prices too.
    if score >= _ENOUGH + min(company, 2 if kind in ("directory", "media") else 4) and score >= 3:
        return kind, ", ".join(signs[:5])
    return "company", "nothing shows it to be another kind of site"


def _view(pages: Sequence[PageText], names: Sequence[str], domains: Sequence[str], found: Sequence[Entity]) -> _View:
    home = pages[0].document
    heading = next((block.text for block in home.blocks if block.tag == "h1"), "")
    identity = [*names[:2], *re.split(r" [-–—|·•:] ", home.title[:200]), heading[:150]]
    # A splash page or a frameset says little, so the next pages speak for it.
    text = pages[0].flat if len(pages[0].flat) > 600 else "".join(page.flat[:2000] for page in pages[:4])
    links = home.links if len(home.links) > 3 else [link for page in pages[:4] for link in page.document.links]
    return _View(
        [flatten(part) for part in identity if part],
        flatten(home.meta.get("description", "")[:400]),
        set(flatten("\n".join([link.text for link in links[:300] if len(link.text) < 45])).split("\n")),
        text if len(text) < _TEXT_READ else text[: _TEXT_READ - 1500] + text[-1500:],
        "".join(page.flat[:2500] for page in pages if page.document.role == "legal")[:5000],
        {name for entity in found if not entity.third_party for name in entity.types},
        domains[0] if domains else "",
    )


def _no_site(view: _View, pages: Sequence[PageText], own: set[str]) -> str:
    title, length = "\n".join(view.identity), len(pages[0].flat)
    shell = EMPTY_SHELL.search(f"{title}\n{view.text}" if length < 2 * _SHORT_PAGE and len(pages) < 4 else title)
    if shell and (not {"address", "siren"} <= own or length < _SHORT_PAGE):
        return f"a parked, for-sale or default page (“{shell[0].strip()}”)"
    if sum(len(page.flat) for page in pages) < _SHORT_PAGE and not own & {"phone", "address", "siren"}:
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
    if status := signs.status.search(view.notice) or signs.status.search(view.text[-1500:]):
        score, seen = score + 3.5, [*seen, f"gives its status as “{status[0].strip()}”"]
    if types := view.types & signs.types:
        score, seen = score + 2.5, [*seen, f"is marked up as {min(types)}"]
    if signs.domain and signs.domain.search(view.domain):
        score, seen = score + 2.5, [*seen, f"is at {view.domain}"]
    menu = "\n".join(view.menu)
    phrases = [phrase for phrase in signs.phrases if phrase in view.text]
    score += min(6.0, sum(1.25 if phrase in menu else 0.75 for phrase in phrases))
    return score, seen + [f"“{phrase.strip()}”" for phrase in phrases]
