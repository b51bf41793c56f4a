"""Tries the leads of a batch of firms in rounds, best first, so that a proven firm costs no more crawls."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from extractors.model import SiteReading
from kg.core.urls import is_under, site_key
from kg.curation.corrections.site_pins import Decisions
from kg.sources.crawl import Visit
from kg.sources.open_lists import SOURCES
from kg.sources.websites import takeovers
from kg.sources.websites.firms import Firm
from kg.sources.websites.history import Marks
from kg.sources.websites.leads import Lead, referrals
from kg.sources.websites.proof import prove
from kg.sources.websites.verdicts import Read, ReadSites, SiteVerdict, Status, remarks, status_of, withholding
from ontologies.relations import Relations


@dataclass
class FirmSearch:
    """One firm's search so far."""

    firm: Firm
    queue: list[Lead] = field(default_factory=list)
    known: dict[str, Lead] = field(default_factory=dict)  # every lead offered, by `site_key`
    tried: int = 0
    rejected: list[str] = field(default_factory=list)
    obstacles: list[tuple[Status, str]] = field(default_factory=list)  # why "no website" cannot be said
    searched: bool = False
    found: SiteVerdict | None = None
    conclusive: bool = False
    withheld: tuple[str, str] | None = None  # a site that was the firm's, and why it no longer is

    @classmethod
    def after(cls, firm: Firm, trusted: SiteVerdict | None) -> "FirmSearch":
        """A firm whose `trusted` site is withheld may have another."""
        case = cls(firm)
        if trusted and trusted.withheld:
            case.known[site_key(trusted.withheld)] = Lead(trusted.withheld, "trusted")
            case.withheld, case.tried = (trusted.withheld, trusted.rejected[0]), 1
            if trusted.status == "unreachable":
                case.obstacles.append(("unreachable", "its site is withheld"))
        return case

    @property
    def siren(self) -> str:
        return self.firm.siren

    def offer(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            if (key := site_key(lead.site)) not in self.known:
                self.known[key] = lead
                self.queue.append(lead)

    def verdict(self) -> SiteVerdict:
        verdict = self.found or self._without_site()
        if not self.withheld:
            return verdict
        return replace(verdict, withheld=self.withheld[0], rejected=(self.withheld[1], *verdict.rejected))

    def _without_site(self) -> SiteVerdict:
        order = ["robots", "unreachable", "not-searched"]
        status = min((status for status, _ in self.obstacles), key=order.index, default=None)
        reasons = tuple(dict.fromkeys(reason for _, reason in self.obstacles))
        status = status or ("none-found" if self.searched or self.tried else "not-searched")
        return SiteVerdict(self.siren, status, reasons=reasons, rejected=tuple(self.rejected))


@dataclass
class Verifier:
    """Reads leads, and holds each to the proof."""

    read: Read
    decisions: Decisions
    blacklist: Collection[str]
    max_leads: int
    marks: Marks
    relations: Relations
    needed: set[str] = field(default_factory=set)  # keys of the sites that came from elsewhere than web search

    def run(self, cases: Sequence[FirmSearch]) -> None:
        """Until each firm is proven or has no lead left."""
        while turn := [(case, lead) for case in cases if (lead := self._next(case))]:
            sites = self.read(dict.fromkeys(lead.site for _, lead in turn))
            for case, lead in turn:
                self._try(case, lead, sites)

    def _next(self, case: FirmSearch) -> Lead | None:
        while case.queue and not case.found:
            lead = case.queue.pop(0)
            if lead.proven:
                self.needed.add(site_key(lead.site))
            if self.decisions.rejects(case.siren, lead.site):
                case.rejected.append(f"{lead.label}: you rejected it")
            elif case.tried < self.max_leads or lead.source in ("search", "link"):
                case.tried += 1
                if lead.source != "search":
                    self.needed.add(site_key(lead.site))
                return lead
            else:
                case.obstacles.append(("not-searched", f"only its first {self.max_leads} leads were tried (max_leads)"))
        return None

    def _try(self, case: FirmSearch, lead: Lead, sites: ReadSites) -> None:
        if lead.site not in sites.visits:
            case.obstacles.append(("not-searched", f"{lead.label} has not been visited yet"))
            return
        visit, reading = sites[lead.site]
        elsewhere = is_under(lead.site, self.blacklist) or is_under(visit.url, self.blacklist)
        why = "it could not be read" if lead.is_secret else visit.reason
        if visit.forgotten:
            return
        if self.decisions.rejects(case.siren, visit.url):
            case.rejected.append(f"{lead.label}: it leads to a site that you rejected")
        elif reading is None and (visit.status == "absent" or elsewhere):
            case.rejected.append(f"{lead.label}: {why}")
        elif reading is None:
            case.obstacles.append((status_of(visit), f"{lead.label}: {why}"))
        elif not self._is_proven(case, lead, visit, reading):
            if not elsewhere and (hidden := _hindrance(lead, visit, reading, why)):
                case.obstacles.append(("unreachable", f"{lead.label}: {hidden}"))
            if (elsewhere or reading.kind != "company") and lead.source != "link":
                case.offer(referrals(case.firm, reading, self.blacklist))

    def _is_proven(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading) -> bool:
        former = self.marks.former(case.siren, lead.site) if lead.proven else []
        marks, listed_by = takeovers.marks_of(reading, visit.url), SOURCES[lead.source] if lead.listed else None
        as_proven = takeovers.shares_contact(marks, former)
        proof = prove(case.firm, reading, visit.url, self.relations, self.blacklist, listed_by, as_proven)
        # A parking page takes the firm's name from its domain, which with a list's word would be proof enough.
        questioned = (lead.proven and not (proof.accepted and proof.conclusive)) or (
            proof.accepted and takeovers.notice_shown(reading) is not None
        )
        if questioned and (doubt := takeovers.doubt_of(case.firm, reading, visit.url, self.relations, former)):
            _turn_down(case, lead, doubt)
        elif proof.accepted:
            found = SiteVerdict(case.siren, "found", lead.site, visit.url, proof.score, lead.source)
            reasons, rejected = proof.reasons + remarks(visit), tuple(case.rejected)
            case.found = replace(
                found, reasons=reasons, rejected=rejected, shared=proof.shared, stale_since=visit.stale_since
            )
            case.conclusive = proof.conclusive
            self.marks.note(case.siren, lead.site, marks)
        else:
            objections = () if lead.source == "search" else proof.reasons
            case.rejected.append("; ".join([f"{lead.label}: not proven, score {proof.score}", *objections]))
        return case.found is not None


def _hindrance(lead: Lead, visit: Visit, reading: SiteReading, why: str) -> str | None:
    """Why an unproven lead may yet be the firm's site."""
    if visit.status == "script-only":
        return why
    notice = takeovers.notice_shown(reading)
    if notice == "trouble":
        return takeovers.NOTICES[notice]
    return takeovers.BARE if lead.proven and not notice and takeovers.is_bare(reading) else None


def _turn_down(case: FirmSearch, lead: Lead, doubt: takeovers.Doubt) -> None:
    if doubt.lost and lead.proven and not case.withheld:
        case.withheld = lead.site, withholding(lead.site, "once proven", doubt.reason)
    else:
        case.rejected.append(f"{lead.label}: {doubt.reason}")
    if doubt.passing:
        case.obstacles.append(("unreachable", f"{lead.label}: {doubt.reason}"))
