"""The order in which a firm's leads are tried: sites once proven, lists, guessed domains, then web search."""

from collections.abc import Collection, Sequence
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
from kg.curation.site_lists import ListedSite
from kg.curation.site_pins import Decisions
from kg.sources.crawl import Archive
from kg.sources.websites.firms import RegistryTables, firms_of
from kg.sources.websites.guessing import can_resolve, existing, guess_hosts
from kg.sources.websites.history import Marks, Proven, proven_before, remember_proven
from kg.sources.websites.leads import Credit, Lead
from kg.sources.websites.leads.blacklist import blacklist
from kg.sources.websites.leads.lists import Lists, Rows, gather
from kg.sources.websites.owners import possible_owners
from kg.sources.websites.sharing import settle_chains
from kg.sources.websites.trusted import WARNINGS, trusted_sites, verdicts_on_trust
from kg.sources.websites.verdicts import Read, SiteVerdict
from kg.sources.websites.verification import LIST_NAMES, FirmSearch, Verifier, settle_namesakes
from kg.sources.websites.web_search import SearchEngine, SearchStage
from ontologies.errors import InputError, ServiceError


@dataclass(frozen=True)
class Websites:
    verdicts: list[SiteVerdict]  # one for each firm, in the registry's order
    wikidata: dict[str, str]  # SIREN -> item IRI
    rge: Rows  # one row for each qualification
    sources: list[Credit]
    set_aside: list[ListedSite]  # the rows of users' files that were not used
    outages: list[str]


def find_websites(
    registry: RegistryTables,
    trusted_csvs: Sequence[Path],
    workspace: Workspace,
    settings: Settings,
    read: Read,
    since: str | None = None,
    rge_files: Sequence[Path] = (),
) -> Websites:
    """Lists, DNS answers and searches from `since` on are not asked for again."""
    restricted = dict(zip(registry.firms["siren"], registry.firms["restricted"].fill_null(False), strict=True))
    search = SearchEngine.of(settings) if "search" in settings.lead_sources else None
    if settings.proof == "paper" and not search:
        raise InputError("The paper's rule needs web search: set ENSEIGNE_SEARCH_PROVIDER.")
    decisions, before = Decisions.of(workspace), proven_before(workspace, settings)
    chosen, set_aside = trusted_sites(trusted_csvs, restricted, decisions, workspace)
    verdicts = verdicts_on_trust(chosen, registry, read, workspace)
    public = {siren for siren, hidden in restricted.items() if not hidden}
    hunt = Verifier(read, decisions, blacklist(workspace), settings.max_leads, Marks.of(workspace))
    due = sorted(siren for siren in public if siren not in verdicts or verdicts[siren].withheld)
    with open_answers(workspace.websites / "memo.sqlite", instant(since)) as memo:
        memo.drop_old("dns")
        memo.drop_old("search")
        lists = gather(public, rge_files, workspace, settings, memo)
        if lists.unowned:
            for siren, lead in possible_owners(lists.unowned, registry, read):
                lists.leads[siren].append(lead)
        searching = SearchStage(search, hunt, memo) if search else None
        Finder(lists, before, hunt, searching, settings, memo).find(registry, due, verdicts)
        if searching:
            held = (site for verdict in verdicts.values() for site in (verdict.site, verdict.withheld) if site)
            kept = hunt.needed | set(map(site_key, held))
            for site in searching.unproven(kept):
                Archive(Storage.of(workspace, settings)).forget(site)
    settle_chains(verdicts, registry, read)
    hunt.marks.save(public)
    _warn(verdicts.values())
    found = ((each.siren, each.site, each.source) for each in verdicts.values() if each.site and each.source)
    remember_proven(workspace, found, public)
    _report(workspace, set_aside := set_aside + lists.set_aside)
    # A share-alike licence binds the graph only if something came from that source.
    used = {verdict.source for verdict in verdicts.values()}
    return Websites(
        verdicts=[
            verdicts.get(siren) or SiteVerdict(siren, "restricted" if hidden else "not-searched")
            for siren, hidden in restricted.items()
        ],
        wikidata=dict(sorted((row["siren"], row["item"]) for row in lists.rows.get("wikidata", []) if "item" in row)),
        rge=lists.rows.get("rge", []),
        sources=[source for source in lists.sources if not source.share_alike or source.key in used],
        set_aside=set_aside,
        outages=lists.outages,
    )


def _warn(verdicts: Collection[SiteVerdict]) -> None:
    withheld = sorted((verdict.siren, verdict.rejected[0]) for verdict in verdicts if verdict.withheld)
    for siren, why in withheld[:WARNINGS]:
        log.warning("%s: %s.", siren, why)
    if withheld:
        log.warning(
            "Sites withheld: %d. `enseigne websites withheld` lists them. If one really is the firm's, "
            "run `enseigne websites vouch SIREN SITE`.",
            len(withheld),
        )


def _report(workspace: Workspace, rows: list[ListedSite]) -> None:
    path = workspace.websites / "rejects.csv"
    if not rows:
        path.unlink(missing_ok=True)
        return
    cells = [(str(link.file), link.row, link.siren, link.site, link.fault) for link in rows]
    schema = {"file": pl.String, "row": pl.Int64, "siren": pl.String, "site": pl.String, "reason": pl.String}
    write_table(path, pl.DataFrame(cells, schema=schema, orient="row"), excel=False)
    for link in rows[:3]:
        log.warning("%s, row %d is set aside: %s.", link.file.name, link.row, link.fault)
    log.warning("Rows of website lists set aside: %d. They are in %s.", len(rows), path)


BATCH = 2000  # firms


@dataclass
class Finder:
    lists: Lists
    before: Proven
    hunt: Verifier
    searching: SearchStage | None
    settings: Settings
    memo: AnswerCache
    dns_outage: str | None = None

    def find(self, registry: RegistryTables, sirens: list[str], verdicts: dict[str, SiteVerdict]) -> None:
        guessing = "guess" in self.settings.lead_sources and can_resolve(self.settings)
        if not (guessing or self.searching or self.lists.consulted or self.lists.outages):
            sirens = [siren for siren in sirens if siren in self.lists.leads or siren in self.before]
        firm_ground = {siren for siren, verdict in verdicts.items() if not verdict.withheld}
        with progress("Looking for websites", len(sirens)) as advance:
            for start in range(0, len(sirens), BATCH):
                firms = firms_of(registry, sirens[start : start + BATCH])
                cases = [FirmSearch.after(firm, verdicts.get(firm.siren or "")) for firm in firms]
                if self.settings.proof != "paper":
                    self._try_lists(cases)
                    if guessing:
                        self._try_guesses([case for case in cases if not case.found])
                if self.searching:
                    self.searching.run(cases)
                verdicts.update((case.siren, case.verdict()) for case in cases)
                firm_ground.update(case.siren for case in cases if case.firm_ground)
                advance(len(cases))
        settle_namesakes(verdicts, firm_ground)

    def _try_lists(self, cases: list[FirmSearch]) -> None:
        for case in cases:
            leads = self.lists.leads.get(case.siren, [])
            case.offer(_renewed(earlier, leads) for earlier in self.before.get(case.siren, ()))
            case.offer(leads)
            case.searched = self.lists.consulted
            case.obstacles += [("unreachable", outage) for outage in self.lists.outages]
        self.hunt.run(cases)

    def _try_guesses(self, cases: list[FirmSearch]) -> None:
        guesses = [guess_hosts(case.firm, self.settings.guesses) for case in cases if not self.dns_outage]
        try:
            exists = existing((host for hosts in guesses for host in hosts), self.settings, self.memo)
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
        self.hunt.run(cases)


def _renewed(earlier: Lead, leads: list[Lead]) -> Lead:
    """A list's word stands after it drops the firm, but not once it gives the firm another site."""
    if again := next((lead for lead in leads if site_key(lead.site) == site_key(earlier.site)), None):
        return replace(again, proven=True)
    return replace(
        earlier, listed=earlier.source in LIST_NAMES and all(lead.source != earlier.source for lead in leads)
    )
