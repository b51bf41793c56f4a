"""Whether a site that was the firm's still is. Proof needs clues that it is; this needs clues that it is not."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

from extractors.matching.firm_names import FirmName
from extractors.matching.similarity import NameMatch
from extractors.model import LISTING_KINDS, SiteReading
from kg.core.urls import domain_of
from kg.sources.crawl.notices import FOR_GOOD, Notice, notice_of, without_addresses
from kg.sources.crawl.stand_ins import details_of, word_count
from kg.sources.websites import proof
from kg.sources.websites.firms import Firm
from kg.sources.websites.proof import Clue
from kg.sources.websites.proof.naming import best_naming
from kg.sources.websites.proof.place import AddressMatch, closest
from ontologies.relations import Relations

THIN_SITE = 150  # words
BARE = "it shows little text, and no address or contact"
MARK_LENGTH = 8
NAMES_MARKED = 2
NOTICES: dict[Notice, str] = proof.RULES["notices"]
_clue = partial(Clue.of, "takeover")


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
    names = {("name", FirmName.of(name).joined) for name in _apart_from_domain(reading).names[:NAMES_MARKED]}
    return sorted(f"{kind}:{digest(value)}" for kind, value in details | names)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:MARK_LENGTH]


def shares_contact(marks: Collection[str], former: Collection[str]) -> bool:
    return any(mark in former for mark in marks if mark.startswith(("phone", "email", "siren")))


def doubt_of(
    firm: Firm, reading: SiteReading, url: str, relations: Relations, former: Collection[str] = ()
) -> Doubt | None:
    """None if the site may still be the firm's. `former` are the marks that it had when it last counted as such."""
    if firm.siren in proof.own_sirens(reading):
        return None
    notice, marks, reading = notice_shown(reading), marks_of(reading, url), _apart_from_domain(reading)
    naming, _ = best_naming(firm, reading, "")
    place, their_place = closest(firm, reading, proof.place_names(reading))
    akin = bool(proof.observed_trades(reading)) and not proof.other_trade(firm, reading, relations)
    unchanged = shares_contact(marks, former)
    if notice and place < AddressMatch.STREET and not unchanged and not _is_its_own(notice, firm, akin, naming):
        return Doubt(NOTICES[notice], lost=notice != "trouble", passing=notice not in FOR_GOOD)
    clues = [*_identity(firm, reading, naming), *_business(firm, reading, akin, place, their_place)]
    if unchanged:
        clues.append(_clue("same_contacts"))
    elif is_telling(former) and set(marks).isdisjoint(former):
        clues.append(_clue("nothing_in_common"))
    if proof.total(clues) < proof.RULES["takeover"]["enough"]:
        return None
    if is_bare(reading):
        return Doubt(BARE, lost=False, passing=True)
    against = "; ".join(clue.reason for clue in sorted(clues, reverse=True) if clue.points > 0)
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


def _is_its_own(notice: Notice, firm: Firm, akin: bool, naming: NameMatch) -> bool:
    """A small site can be outweighed by its own cookie banner or footer, and a host's site speaks of hosting."""
    if notice in ("trouble", "host") and akin:
        return True
    speaks_so = proof.any_under(firm.activities, proof.TRADES["like_spam" if notice == "spam" else "suppliers"])
    return (speaks_so or notice in ("trouble", "foreign")) and naming >= NameMatch.PROMINENT


def _identity(firm: Firm, reading: SiteReading, naming: NameMatch) -> Iterator[Clue]:
    if naming >= NameMatch.PROMINENT:
        yield _clue("name_borne")
    elif naming is NameMatch.MENTIONED or (naming is NameMatch.NONE and reading.names):
        yield _clue(f"name_{naming.name}")
    own = proof.own_sirens(reading)
    if own & set(firm.parents) or any(found.value == firm.siren for found in reading.identifiers):
        yield _clue("its_siren_or_its_parents")
    elif own:
        yield _clue("other_siren", min(own))
    if proof.names_a_manager(firm, reading):
        yield _clue("manager")


def _business(firm: Firm, reading: SiteReading, akin: bool, place: AddressMatch, their_place: str) -> Iterator[Clue]:
    trades = [] if proof.is_holder(firm) else proof.observed_trades(reading)
    if trades and akin:
        if any(ours[: proof.GROUP] == theirs[: proof.GROUP] for ours in firm.activities for theirs in trades):
            yield _clue("same_trade")
    elif trades:
        yield _clue("other_trade", trades[0])
    elif reading.kind in LISTING_KINDS:
        yield _clue("other_kind", reading.kind)
    chain = trades and akin and len(proof.own_towns(reading)) >= proof.CHAIN_TOWNS
    # A chain's site need not give every branch on the pages that are read.
    if (clue := _clue(f"place_{place.name}", their_place)).points < 0 or not chain:
        yield clue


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
