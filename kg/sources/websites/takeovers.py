"""Whether a site that was the firm's still is. Proof needs clues that it is; this needs clues that it is not."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from extractors.model import LISTING_KINDS, SiteReading
from kg.core.urls import domain_of
from kg.sources.crawl.notices import FOR_GOOD, Notice, notice_of, without_addresses
from kg.sources.crawl.page_view import details_of, word_count
from kg.sources.websites.firms import Firm
from kg.sources.websites.names import FirmName
from kg.sources.websites.proof import CHAIN_TOWNS, HOLDERS, SUPPLIERS, Clue, observed_trades, other_trade, place_names
from kg.sources.websites.proof.naming import NameMatch, best_naming, same_person
from kg.sources.websites.proof.place import AddressMatch, closest

PLAINLY = 3.0  # points against the firm
THIN_SITE = 150  # words
BARE = "it shows little text, and no address or contact"
MARK_LENGTH = 8
NAMING = {NameMatch.NONE: 1.0, NameMatch.PARTLY: 0.0, NameMatch.MENTIONED: -1.0}  # any firmer naming: -3
PLACE = {
    AddressMatch.ADDRESS: -3.0,
    AddressMatch.STREET: -3.0,
    AddressMatch.TOWN: -1.0,
    AddressMatch.NAMED: -1.0,
    AddressMatch.OTHER_STREET: 1.0,
    AddressMatch.CITY_OTHER_STREET: 1.0,
    AddressMatch.CLAIMED: 1.0,
    AddressMatch.NEARBY: 1.0,
    AddressMatch.DEPARTMENT: 1.0,
    AddressMatch.ELSEWHERE: 2.0,
}
NOTICES: dict[Notice, str] = {
    "parked": "its domain is parked or for sale",
    "spam": "it advertises gambling, pills or the like",
    "foreign": "it is in another alphabet, and does not name the firm",
    "vacant": "it shows a suspended account or a bare server",
    "host": "it shows a host's page",
    "trouble": "it shows only a notice, an error or nothing",
}
# The trades whose own sites may use those words.
SPEAKS_SO = {"spam": ("92", "93.2", "47.26", "56.3", "64", "66")}  # otherwise, hosts


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why nothing may be taken from a site."""

    reason: str
    lost: bool  # it is parked or someone else's, so that even its address is withheld
    passing: bool  # the firm's site may well be behind it


def marks_of(reading: SiteReading, url: str) -> list[str]:
    """Digests of what a site says of its owner, to know it again. What comes with the domain is no mark."""
    domain = domain_of(url)
    details = {(kind, value) for kind, value in details_of(reading) if not value.endswith(f"@{domain}")}
    names = {("name", FirmName.of(name).joined) for name in _apart_from_domain(reading).names[:2]}
    return sorted(f"{kind}:{digest(value)}" for kind, value in details | names)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:MARK_LENGTH]


def shares_contact(marks: Collection[str], former: Collection[str]) -> bool:
    return any(mark in former for mark in marks if mark.startswith(("phone", "email", "siren")))


def doubt_of(firm: Firm, reading: SiteReading, url: str, former: Collection[str] = ()) -> Doubt | None:
    """`former` are the marks that the site had when it last counted as the firm's."""
    own = {found.value for found in reading.identifiers if found.role == "own"}
    if firm.siren in own:
        return None
    notice, marks, reading = notice_shown(reading), marks_of(reading, url), _apart_from_domain(reading)
    naming, _ = best_naming(firm, reading, "")
    place, their_place = closest(firm, reading, place_names(reading))
    unchanged = shares_contact(marks, former)
    if notice and place < AddressMatch.STREET and not unchanged and not _is_its_own(notice, firm, reading, naming):
        return Doubt(NOTICES[notice], lost=notice != "trouble", passing=notice not in FOR_GOOD)
    clues = [*_identity(firm, reading, own, naming), *_business(firm, reading, place, their_place)]
    if unchanged:
        clues.append((-3.0, ""))
    elif is_telling(former) and set(marks).isdisjoint(former):
        clues.append((4.0, "it has no name, address or contact in common with the site as it was"))
    if sum(points for points, _ in clues) < PLAINLY:
        return None
    if is_bare(reading):
        return Doubt(BARE, lost=False, passing=True)
    against = "; ".join(reason for points, reason in sorted(clues, reverse=True) if points > 0)
    return Doubt(f"it is someone else's: {against}", lost=True, passing=False)


def is_bare(reading: SiteReading) -> bool:
    return not details_of(reading) and word_count(reading.texts.values()) <= THIN_SITE


def notice_shown(reading: SiteReading) -> Notice | None:
    """What the whole site shows in place of a business, if anything. An empty site counts as in trouble."""
    texts = list(reading.texts.values())
    if not any(map(str.strip, texts)):
        return None if details_of(reading) else "trouble"
    notice = notice_of(texts[0])
    if notice is None or notice in FOR_GOOD:
        return notice
    if word_count(texts) > THIN_SITE and not notice_of("\n".join(texts)):
        return None  # only its entrance page
    return "trouble" if notice == "gone" else notice


def _is_its_own(notice: Notice, firm: Firm, reading: SiteReading, naming: NameMatch) -> bool:
    """A small site can be outweighed by its own cookie banner or footer, and a host's site speaks of hosting."""
    same_trade = bool(observed_trades(reading)) and not other_trade(firm, reading)
    if notice in ("trouble", "host") and same_trade:
        return True
    fits = notice in ("trouble", "foreign") or any(
        code.startswith(SPEAKS_SO.get(notice, SUPPLIERS)) for code in firm.activities
    )
    return fits and naming >= NameMatch.PROMINENT


def _identity(firm: Firm, reading: SiteReading, own: set[str], naming: NameMatch) -> Iterator[Clue]:
    if naming is not NameMatch.NONE:
        yield NAMING.get(naming, -3.0), ""
    elif reading.names:
        yield NAMING[naming], "it does not bear the firm's name"
    if own & set(firm.parents) or any(found.value == firm.siren for found in reading.identifiers):
        yield -3.0, ""
    elif own:
        yield 2.0, f"it gives another SIREN as its own, {min(own)}"
    if any(same_person(manager, person) for manager in firm.managers for person in reading.people):
        yield -3.0, ""


def _business(firm: Firm, reading: SiteReading, place: AddressMatch, their_place: str) -> Iterator[Clue]:
    trades = observed_trades(reading)
    trading = any(not code.startswith(HOLDERS) for code in firm.activities)
    same_trade = bool(trades) and trading and not other_trade(firm, reading)
    if same_trade:
        same_group = any(ours[:4] == theirs[:4] for ours in firm.activities for theirs in trades)
        yield -1.0 if same_group else 0.0, ""
    elif trades and trading:
        yield 2.0, f"it shows another trade, {trades[0]}"
    elif reading.kind in LISTING_KINDS:
        yield 2.0, f"it is no firm's site ({reading.kind})"
    chain = same_trade and len({each.commune for each in reading.addresses if each.role == "own"}) >= CHAIN_TOWNS
    # A chain's site need not give every branch on the pages that are read.
    if (points := PLACE.get(place, 0.0)) < 0 or not chain:
        yield points, f"it is at another place, {their_place}"


def is_telling(marks: Collection[str]) -> bool:
    """A name alone may have been a holding page's title."""
    return any(not mark.startswith("name") for mark in marks)


def _apart_from_domain(reading: SiteReading) -> SiteReading:
    names = [name for name in reading.names if without_addresses(name) == name]
    texts = {page: without_addresses(text) for page, text in reading.texts.items()}
    quotes = ((found, found.evidence.quote) for found in reading.assertions)
    assertions = [found for found, quote in quotes if without_addresses(quote) == quote]
    if word_count(texts.values()) > THIN_SITE:
        assertions = reading.assertions  # they have other grounds than the line that is quoted
    return replace(reading, names=names, texts=texts, assertions=assertions)
