"""From the registry to one verdict for each firm.

A site taken on trust comes first. Leads are then tried in this order: sites once proven, lists, guessed domains, and
web search.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from kg.core.cache import AnswerCache, open_answers
from kg.core.clock import instant
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.tabular.writing import write_table
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from kg.curation.corrections.site_pins import Decisions
from kg.curation.site_lists import ListedSite
from kg.sources.crawl import Archive
from kg.sources.open_lists import Listings, is_chosen
from kg.sources.registry import Registry
from kg.sources.websites.firms import firms_in_batches
from kg.sources.websites.guessing import can_resolve, existing, guess_hosts
from kg.sources.websites.history import Marks, Proven, proven_before, remember_proven
from kg.sources.websites.leads import KnownLeads, Lead, blacklist, lists_by_siren
from kg.sources.websites.sharing import settle_chains, settle_namesakes
from kg.sources.websites.trusted import WARNINGS, trusted_sites, verdicts_on_trust
from kg.sources.websites.verdicts import Read, SiteVerdict
from kg.sources.websites.verification import FirmSearch, Verifier
from kg.sources.websites.web_search import SearchEngine, SearchStage
from ontologies.errors import InputError, ServiceError
from ontologies.relations import Relations

REJECTS_SHOWN = 3


def find_websites(
    registry: Registry,
    listings: Listings,
    trusted_csvs: Sequence[Path],
    workspace: Workspace,
    settings: Settings,
    read: Read,
    relations: Relations,
    since: str | None = None,
    *,
    leads: Sequence[tuple[str, str]] = (),
    partial: bool = False,
) -> list[SiteVerdict]:
    """One verdict for each firm, in the registry's order. DNS answers and searches from `since` on are reused.

    `leads` are further pairs of a SIREN and a site. If the registry is `partial`, unused rows of files are no fault.
    """
    restricted = dict(zip(registry.firms["siren"], registry.firms["restricted"].fill_null(False), strict=True))
    public = {siren for siren, hidden in restricted.items() if not hidden}
    engine = SearchEngine.of(settings) if is_chosen("search", settings) else None
    if settings.proof == "paper" and not engine:
        raise InputError("The paper's rule needs web search: set ENSEIGNE_SEARCH_PROVIDER.")

    decisions = Decisions.of(workspace)
    chosen, set_aside = trusted_sites(trusted_csvs, restricted, decisions, workspace)
    verdicts = verdicts_on_trust(chosen, registry, read, workspace, relations)
    due = sorted(siren for siren in public if siren not in verdicts or verdicts[siren].withheld)

    known = KnownLeads(registry, public, workspace, partial)
    known.gather(leads, listings, settings, read)
    verifier = Verifier(read, decisions, blacklist(workspace), settings.max_leads, Marks.of(workspace), relations)
    with open_answers(workspace.website_answers, instant(since)) as cache:
        cache.drop_old("dns")
        cache.drop_old("search")
        search = SearchStage(engine, verifier, cache) if engine else None
        proven = proven_before(workspace, settings)
        _Finder(known.by_siren, listings, proven, verifier, search, settings, cache).find(registry, due, verdicts)
        if search:
            search.forget_unproven(verdicts.values(), Archive(Storage.of(workspace, settings)))
    settle_chains(verdicts, registry, read)

    verifier.marks.save(public)
    found = ((each.siren, each.site, each.source) for each in verdicts.values() if each.site and each.source)
    remember_proven(workspace, found, public)
    _warn_of_withheld(verdicts.values())
    if not partial:
        _report(workspace.websites / "rejects.csv", set_aside + known.set_aside)
    return [
        verdicts.get(siren) or SiteVerdict(siren, "restricted" if hidden else "not-searched")
        for siren, hidden in restricted.items()
    ]


@dataclass
class _Finder:
    leads: Mapping[str, list[Lead]]
    listings: Listings
    proven: Proven
    verifier: Verifier
    search: SearchStage | None
    settings: Settings
    cache: AnswerCache
    dns_outage: str | None = None

    def __post_init__(self) -> None:
        of_leads = [reply for reply in self.listings.replies if reply.source.gives_leads]
        self.list_answered = any(reply.is_current for reply in of_leads)
        self.list_outages = [reply.outage for reply in of_leads if reply.outage]

    def find(self, registry: Registry, sirens: list[str], verdicts: dict[str, SiteVerdict]) -> None:
        guessing = is_chosen("guess", self.settings) and can_resolve(self.settings)
        if not (guessing or self.search or self.list_answered or self.list_outages):
            sirens = [siren for siren in sirens if siren in self.leads or siren in self.proven]
        conclusive = {siren for siren, verdict in verdicts.items() if not verdict.withheld}
        with progress("Looking for websites", len(sirens)) as advance:
            for firms in firms_in_batches(registry, sirens):
                cases = [FirmSearch.after(firm, verdicts.get(firm.siren)) for firm in firms]
                if self.settings.proof != "paper":
                    self._try_lists(cases)
                    if guessing:
                        self._try_guesses([case for case in cases if not case.found])
                if self.search:
                    self.search.run(cases)
                verdicts.update((case.siren, case.verdict()) for case in cases)
                conclusive.update(case.siren for case in cases if case.conclusive)
                advance(len(cases))
        settle_namesakes(verdicts, conclusive)

    def _try_lists(self, cases: list[FirmSearch]) -> None:
        for case in cases:
            leads = self.leads.get(case.siren, [])
            case.offer(_renewed(earlier, leads) for earlier in self.proven.get(case.siren, ()))
            case.offer(leads)
            case.searched = self.list_answered
            case.obstacles += [("unreachable", outage) for outage in self.list_outages]
        self.verifier.run(cases)

    def _try_guesses(self, cases: list[FirmSearch]) -> None:
        guesses = [guess_hosts(case.firm, self.settings.guesses) for case in cases if not self.dns_outage]
        try:
            exists = existing((host for hosts in guesses for host in hosts), self.settings, self.cache)
        except ServiceError as error:
            log.warning("%s No domain is guessed in this build.", error)
            self.dns_outage = str(error).rstrip(".")
        if self.dns_outage:
            for case in cases:
                case.obstacles.append(("unreachable", self.dns_outage))
            return
        for case, hosts in zip(cases, guesses, strict=True):
            case.searched = True
            case.offer(Lead(f"https://{host}/", "guess") for host in hosts if exists[host])
            case.obstacles += [("unreachable", f"DNS failed for {host}") for host in hosts if exists[host] is None]
        self.verifier.run(cases)


def _renewed(earlier: Lead, leads: list[Lead]) -> Lead:
    """A list's word stands after it drops the firm, but not once it gives the firm another site."""
    if again := next((lead for lead in leads if site_key(lead.site) == site_key(earlier.site)), None):
        return replace(again, proven=True)
    superseded = any(lead.source == earlier.source for lead in leads)
    return replace(earlier, listed=lists_by_siren(earlier.source) and not superseded)


def _warn_of_withheld(verdicts: Collection[SiteVerdict]) -> None:
    withheld = sorted((verdict.siren, verdict.rejected[0]) for verdict in verdicts if verdict.withheld)
    for siren, why in withheld[:WARNINGS]:
        log.warning("%s: %s.", siren, why)
    if withheld:
        log.warning(
            "Sites withheld: %d. `enseigne websites withheld` lists them. If one really is the firm's, "
            "run `enseigne websites vouch SIREN SITE`.",
            len(withheld),
        )


def _report(path: Path, rows: list[ListedSite]) -> None:
    if not rows:
        path.unlink(missing_ok=True)
        return
    cells = [(str(link.file), link.row, link.siren, link.site, link.fault) for link in rows]
    schema = {"file": pl.String, "row": pl.Int64, "siren": pl.String, "site": pl.String, "reason": pl.String}
    write_table(path, pl.DataFrame(cells, schema=schema, orient="row"), excel=False)
    for link in rows[:REJECTS_SHOWN]:
        log.warning("%s, row %d is set aside: %s.", link.file.name, link.row, link.fault)
    log.warning("Rows of website lists set aside: %d. They are in %s.", len(rows), path)
