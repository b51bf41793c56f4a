"""What a first look at a site tells of whose it is not, in a form that can be kept: numbers, and none of its words."""

from extractors.model import LISTING_KINDS, SiteReading
from kg.sources.crawl import Visit
from kg.sources.crawl.notices import FOR_GOOD
from kg.sources.websites import takeovers
from kg.sources.websites.firms import Firm
from kg.sources.websites.memory import SiteRecord, Term
from kg.sources.websites.proof import FRANCHISE_TOWNS, own_sirens, own_towns
from ontologies.places import places


def has_owner(reading: SiteReading) -> bool:
    """Whether these pages say whose the site is, or that it is nobody's."""
    return bool(own_sirens(reading) or own_towns(reading)) or takeovers.notice_shown(reading) in FOR_GOOD


def hindrance(visit: Visit, reading: SiteReading) -> str | None:
    """What hides the site behind these pages, if anything."""
    if visit.status == "script-only":
        return visit.reason
    return takeovers.NOTICES["trouble"] if takeovers.notice_shown(reading) == "trouble" else None


def summary(site: str, reading: SiteReading, is_blacklisted: bool) -> SiteRecord:
    sirens, notice = sorted({found.value for found in reading.identifiers}), takeovers.notice_shown(reading)
    if notice and not sirens and not own_towns(reading):
        return SiteRecord(site, Term.SHORT.until(site), takeovers.NOTICES[notice])
    if is_blacklisted or reading.kind == "directory":
        return SiteRecord(site, Term.LONG.until(site), sirens=sirens, is_firm=False)
    towns = own_towns(reading)
    # An address with no known town may be anywhere.
    placed = [] if None in towns or not towns or reading.address_candidates else [*towns, *reading.towns]
    departments = {commune.department for code in placed if code and (commune := places().commune(code))}
    return SiteRecord(
        site,
        Term.LONG.until(site),
        sirens=sirens,
        owners=sorted(own_sirens(reading)),
        departments=sorted(departments),
        towns=len(towns),
        is_firm=reading.kind not in LISTING_KINDS,
    )


def rules_out(record: SiteRecord, firm: Firm) -> str | None:
    """Why no other clue could prove that it is this firm's, short of a list's word."""
    if firm.siren in record.sirens or not record.is_firm:
        return None
    ours = {premises.commune and premises.commune.department for premises in firm.premises}
    if record.departments and ours and None not in ours and ours.isdisjoint(record.departments):
        return f"it is somewhere else, in department {', '.join(record.departments)}"
    if record.owners and record.towns < FRANCHISE_TOWNS:
        return "it gives another SIREN as its own"
    return None
