"""Tries one firm's leads, best first. A lead is judged on a few pages, and crawled in full only if it may be proven."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from extractors.model import SiteReading
from kg.core.cache import AnswerCache
from kg.core.clock import instant
from kg.core.urls import is_local, is_under, site_key
from kg.curation.corrections.site_pins import Decisions
from kg.sources.crawl import Preview, Visit
from kg.sources.open_lists import SOURCES
from kg.sources.websites import strangers, takeovers
from kg.sources.websites.firms import Firm
from kg.sources.websites.history import Marks
from kg.sources.websites.leads import Lead, referrals
from kg.sources.websites.memory import FirmRecord, Refusal, SiteRecord, Term
from kg.sources.websites.previews import Previews
from kg.sources.websites.proof import Proof, own_sirens, prove
from kg.sources.websites.verdicts import SiteVerdict, Status, Visitor, remarks, status_of, withholding
from ontologies.relations import Relations

CUT_OFF = "no site was answering, so the network may be down"


class OutOfTimeError(Exception):
    """The time limit came before a firm's search ended."""


@dataclass
class FirmSearch:
    """One firm's search so far."""

    firm: Firm
    record: FirmRecord = field(default_factory=FirmRecord)
    deadline: float = math.inf  # on the monotonic clock
    queue: list[Lead] = field(default_factory=list)
    known: set[str] = field(default_factory=set)  # every lead offered, by `site_key`
    tried: int = 0
    rejected: list[str] = field(default_factory=list)
    obstacles: list[tuple[Status, str]] = field(default_factory=list)  # why "no website" cannot be said
    answered: list[str] = field(default_factory=list)  # the sources that did
    outages: list[str] = field(default_factory=list)  # of lists
    unjudged: int = 0  # speculative leads that could not be read, or looked up
    found: SiteVerdict | None = None
    conclusive: bool = False
    withheld: tuple[str, str] | None = None  # a site that was the firm's, and why it no longer is

    @property
    def siren(self) -> str:
        return self.firm.siren

    def follow(self, trusted: SiteVerdict | None) -> None:
        """A firm whose `trusted` site is withheld may have another."""
        if trusted and trusted.withheld:
            self.known.add(site_key(trusted.withheld))
            self.withheld, self.tried = (trusted.withheld, trusted.rejected[0]), 1
            if trusted.status == "unreachable":
                self.obstacles.append(("unreachable", "its site is withheld"))

    def offer(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            if (key := site_key(lead.site)) not in self.known:
                self.known.add(key)
                self.queue.append(lead)

    def check_time(self) -> None:
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError

    def verdict(self) -> SiteVerdict:
        verdict = self.found or self._without_site()
        if not self.withheld:
            return verdict
        return replace(verdict, withheld=self.withheld[0], rejected=(self.withheld[1], *verdict.rejected))

    def _without_site(self) -> SiteVerdict:
        order = ["robots", "unreachable", "not-searched"]
        status = min((status for status, _ in self.obstacles), key=order.index, default=None)
        if not status and self.outages and not self.answered:
            status = "unreachable"
        reasons = [*(reason for _, reason in self.obstacles), *self.outages]
        if self.unjudged:
            reasons.append(f"possible domains that could not be checked: {self.unjudged}")
        if self.answered:
            reasons.append(f"sources that answered: {', '.join(dict.fromkeys(self.answered))}")
        status = status or ("none-found" if self.answered or self.tried else "not-searched")
        return SiteVerdict(self.siren, status, reasons=tuple(dict.fromkeys(reasons)), rejected=tuple(self.rejected))


@dataclass
class Verifier:
    """Reads leads, and holds each to the proof."""

    visitor: Visitor
    previews: Previews
    cache: AnswerCache
    decisions: Decisions
    blacklist: Collection[str]
    max_leads: int
    marks: Marks
    relations: Relations
    knows_all_firms: bool  # so that an archived site which none of them holds is nobody's

    async def run(self, case: FirmSearch) -> None:
        """Until the firm is proven or has no lead left."""
        while lead := self._next(case):
            if not lead.proven:
                case.check_time()
            if refusal := self._recalled(case, lead):
                _refuse(case, lead, refusal)
            elif lead.proven or is_local(lead.site) or self.visitor.is_at_hand(lead.site):
                self._judge(case, lead, *await self.crawl(lead.site))
            elif preview := await self._deserves_crawl(case, lead):
                self._judge(case, lead, *await self.crawl(lead.site, preview))

    async def crawl(self, site: str, preview: Preview | None = None) -> tuple[Visit, SiteReading | None]:
        is_ours = not self.visitor.archived(site) or (self.knows_all_firms and preview)
        visit, reading = await self.visitor.read(site, preview)
        if is_ours:
            self.cache.put("crawled", {site: visit.checked})
        if visit.status == "read" and not is_local(site):
            self.previews.heard()
        return visit, reading

    def discard_unproven(self, held: Collection[str]) -> None:
        """The leads that were crawled leave the archive, but for the sites whose `site_key` is `held`."""
        crawled = dict(self.cache.items_of("crawled"))
        visits = (self.visitor.archived(site) for site in crawled if site_key(site) not in held)
        # After a kill, another run may have visited one for a firm of its own.
        self.visitor.discard([visit.site for visit in visits if visit and visit.checked == crawled[visit.site]])
        self.cache.drop("crawled", crawled)

    def _next(self, case: FirmSearch) -> Lead | None:
        while case.queue and not case.found:
            lead = case.queue.pop(0)
            if self.decisions.rejects(case.siren, lead.site):
                case.rejected.append(f"{lead.label}: you rejected it")
            elif case.tried < self.max_leads or lead.source in ("search", "link"):
                case.tried += 1
                return lead
            else:
                case.obstacles.append(("not-searched", f"only its first {self.max_leads} leads were tried (max_leads)"))
        return None

    def _recalled(self, case: FirmSearch, lead: Lead) -> Refusal | None:
        if lead.is_asked_for or lead.is_secret:
            return None
        refusal = case.record.refusals.get(site_key(lead.site))
        if refusal and refusal.grounds == _grounds(lead):
            return refusal
        record = self.previews.memory.site(lead.site)
        return _ruled_out(record, case.firm) if lead.is_speculative and record and record.until > instant() else None

    async def _deserves_crawl(self, case: FirmSearch, lead: Lead) -> Preview | None:
        """If it does not, it is turned down."""
        look = await self.previews.look(lead)
        visit, reading = look.preview.visit, look.reading
        if visit.forgotten:
            return None
        if reading is None and not lead.is_secret:  # which keeps the date of its outage from being swept
            case.record.refusals[site_key(lead.site)] = Refusal(visit.reason, until="")
        if self.knows_all_firms and reading and (copy := self.visitor.archived(lead.site)):
            self.cache.put("crawled", {lead.site: copy.checked})
        if lead.is_speculative and look.cut_off:
            case.obstacles.append(("unreachable", CUT_OFF))
        elif lead.is_speculative and look.is_bad_day:
            case.obstacles.append(("unreachable", f"{lead.label}: {visit.reason}"))
        elif reading and not self.decisions.rejects(case.siren, visit.url) and self._may_be(case, lead, visit, reading):
            return look.preview
        elif lead.is_speculative and (refusal := _ruled_out(look.record, case.firm)):
            _refuse(case, lead, refusal)
        else:
            self._judge(case, lead, visit, reading)
        return None

    def _may_be(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading) -> bool:
        proof = self._proof(case, lead, visit, reading)
        is_recommended = lead.listed or lead.is_asked_for
        if is_recommended and not takeovers.notice_shown(reading):
            # A chain's site gives the franchisor's SIREN, and its branches on other pages.
            return proof.accepted or proof.bears_name or not own_sirens(reading)
        return proof.accepted or (proof.promising and reading.kind != "directory")

    def _proof(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading) -> Proof:
        former = self.marks.former(case.siren, lead.site) if lead.proven else []
        as_proven = bool(former) and takeovers.shares_contact(takeovers.marks_of(reading, visit.url), former)
        listed_by = SOURCES[lead.source] if lead.listed else None
        return prove(case.firm, reading, visit.url, self.relations, self.blacklist, listed_by, as_proven)

    def _judge(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading | None) -> None:
        if visit.forgotten:
            return
        elsewhere = is_under(lead.site, self.blacklist) or is_under(visit.url, self.blacklist)
        why = "it could not be read" if lead.is_secret else visit.reason
        if self.decisions.rejects(case.siren, visit.url):
            case.rejected.append(f"{lead.label}: it leads to a site that you rejected")
        elif reading is None and (visit.status == "absent" or elsewhere):
            _refuse(case, lead, Refusal(why, until=""))
        elif reading is None and lead.is_speculative:
            _refuse(case, lead, Refusal(why, until="", unread=True))
        elif reading is None:
            case.obstacles.append((status_of(visit), f"{lead.label}: {why}"))
        else:
            self._judge_pages(case, lead, visit, reading, elsewhere)

    def _judge_pages(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading, elsewhere: bool) -> None:
        proof, notice = self._proof(case, lead, visit, reading), takeovers.notice_shown(reading)
        former = self.marks.former(case.siren, lead.site) if lead.proven else []
        hidden = None if elsewhere else _hindrance(lead, visit, reading)
        refers = (elsewhere or reading.kind != "company") and lead.source != "link"
        # A parking page takes the firm's name from its domain, which with a list's word would be proof enough.
        questioned = (lead.proven and not (proof.accepted and proof.conclusive)) or (proof.accepted and notice)
        if questioned and (doubt := takeovers.doubt_of(case.firm, reading, visit.url, self.relations, former)):
            _turn_down(case, lead, doubt)
        elif proof.accepted:
            self._accept(case, lead, visit, reading, proof)
            return
        else:
            objections = () if lead.source == "search" else proof.reasons if lead.is_asked_for else proof.unquoted
            why = "; ".join([f"not proven, score {proof.score}", *objections])
            term = Term.SHORT if lead.listed or proof.promising or not strangers.has_owner(reading) else Term.LONG
            links = [link.site for link in referrals(case.firm, reading, self.blacklist)] if refers else []
            _refuse(case, lead, Refusal(why, "" if hidden else term.until(lead.site), links=links))
        if hidden and not lead.is_speculative:
            case.obstacles.append(("unreachable", f"{lead.label}: {hidden}"))

    def _accept(self, case: FirmSearch, lead: Lead, visit: Visit, reading: SiteReading, proof: Proof) -> None:
        found = SiteVerdict(case.siren, "found", lead.site, visit.url, proof.score, lead.source)
        reasons, rejected = proof.reasons + remarks(visit), tuple(case.rejected)
        case.found = replace(
            found, reasons=reasons, rejected=rejected, shared=proof.shared, stale_since=visit.stale_since
        )
        case.conclusive = proof.conclusive
        self.marks.note(case.siren, lead.site, takeovers.marks_of(reading, visit.url))


def _ruled_out(record: SiteRecord, firm: Firm) -> Refusal | None:
    why = record.fault or strangers.rules_out(record, firm)
    return Refusal(why, record.until, unread=record.unread) if why else None


def _refuse(case: FirmSearch, lead: Lead, refusal: Refusal) -> None:
    case.rejected.append(f"{lead.label}: {refusal.why}")
    case.unjudged += refusal.unread
    case.offer(Lead(link, "link") for link in refusal.links)
    if not (lead.is_asked_for or lead.is_secret):
        case.record.refusals[site_key(lead.site)] = replace(refusal, grounds=_grounds(lead))


def _grounds(lead: Lead) -> str:
    """A site that was turned down is judged again when a list, or its own SIREN, comes to speak for it."""
    return "speculative" if lead.is_speculative else lead.source


def _hindrance(lead: Lead, visit: Visit, reading: SiteReading) -> str | None:
    """Why an unproven lead may yet be the firm's site."""
    if hindrance := strangers.hindrance(visit, reading):
        return "it could not be read" if lead.is_secret else hindrance
    is_emptied = lead.proven and not takeovers.notice_shown(reading) and takeovers.is_bare(reading)
    return takeovers.BARE if is_emptied else None


def _turn_down(case: FirmSearch, lead: Lead, doubt: takeovers.Doubt) -> None:
    if doubt.lost and lead.proven and not case.withheld:
        case.withheld = lead.site, withholding(lead.site, "once proven", doubt.reason)
    else:
        case.rejected.append(f"{lead.label}: {doubt.reason}")
    if doubt.passing and not lead.is_speculative:
        case.obstacles.append(("unreachable", f"{lead.label}: {doubt.reason}"))
