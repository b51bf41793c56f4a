"""From the registry to one verdict for each firm."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg.crawl import Archive
from kg.crawl.archive import timestamp
from kg.crawl.sites import site_key
from kg.files import write_text
from kg.progress import log, progress
from kg.settings import Settings
from kg.spreadsheets import write_table
from kg.storage import Storage
from kg.websites.firms import RegistryTables, firms_of
from kg.websites.hunt import Case, Hunt, settle_namesakes
from kg.websites.leads import Lead, Source, dns, osm
from kg.websites.leads.blacklist import blacklist
from kg.websites.leads.guessing import guess_hosts
from kg.websites.leads.lists import Lists, Rows, gather
from kg.websites.leads.search import WebSearch
from kg.websites.links import Decisions, Link
from kg.websites.memo import Memo, open_memo
from kg.websites.owners import possible_owners
from kg.websites.searching import Searching
from kg.websites.trusted import trusted_verdicts
from kg.websites.verdicts import ON_TRUST, Read, Verdict
from kg.workspace import Workspace
from ontologies.errors import InputError, ServiceError

BATCH = 2000  # firms


@dataclass(frozen=True)
class Websites:
    verdicts: list[Verdict]  # one for each firm, in the registry's order
    wikidata: dict[str, str]  # SIREN -> item IRI
    rge: Rows  # one row for each qualification
    sources: list[Source]
    set_aside: list[Link]  # the rows of users' files that were not used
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
    decisions, search = Decisions.of(workspace), WebSearch.of(settings) if "search" in settings.lead_sources else None
    if settings.proof == "paper" and not search:
        raise InputError("The paper's rule needs web search: set ENSEIGNE_SEARCH_PROVIDER.")
    verdicts, set_aside = trusted_verdicts(trusted_csvs, restricted, decisions, read)
    public = {siren for siren, hidden in restricted.items() if not hidden}
    hunt = Hunt(read, decisions, blacklist(workspace), settings.max_leads)
    with open_memo(workspace.websites / "memo.sqlite", since or timestamp()) as memo:
        memo.drop_old("dns")
        memo.drop_old("search")
        lists = gather(public, rge_files, workspace, settings, memo)
        for siren, lead in possible_owners(lists.unowned, registry, read) if lists.unowned else ():
            lists.leads[siren].append(lead)
        finder = _Finder(
            lists, _proven_before(workspace, settings), hunt, search and Searching(search, hunt, memo), settings, memo
        )
        finder.find(registry, sorted(public - verdicts.keys()), verdicts)
        if finder.searching:
            archive = Archive(Storage.of(workspace, settings))
            kept = hunt.needed | {site_key(verdict.site) for verdict in verdicts.values() if verdict.site}
            for site in finder.searching.unproven(kept):
                archive.forget(site)
    _remember_proven(workspace, verdicts, finder.before)
    _report(workspace, set_aside := set_aside + lists.set_aside)
    every = [
        verdicts.get(siren) or Verdict(siren, "restricted" if hidden else "not-searched")
        for siren, hidden in restricted.items()
    ]
    items = {
        row["siren"]: row["item"]
        for row in sorted(lists.rows.get("wikidata", []), key=lambda row: row.get("item", ""))
        if "item" in row
    }
    credited = [source for source in lists.sources if source is not osm.SOURCE or any(v.source == "osm" for v in every)]
    return Websites(every, items, lists.rows.get("rge", []), credited, set_aside, lists.outages)


@dataclass
class _Finder:
    lists: Lists
    before: dict[str, Lead]
    hunt: Hunt
    searching: Searching | None
    settings: Settings
    memo: Memo
    dns_outage: str | None = None

    def find(self, registry: RegistryTables, sirens: list[str], verdicts: dict[str, Verdict]) -> None:
        guessing = "guess" in self.settings.lead_sources and dns.can_resolve(self.settings)
        if not (guessing or self.searching or self.lists.consulted or self.lists.outages):
            sirens = [siren for siren in sirens if siren in self.lists.leads or siren in self.before]
        firm_ground = set(verdicts)
        with progress("Looking for websites", len(sirens)) as advance:
            for start in range(0, len(sirens), BATCH):
                cases = [Case(firm) for firm in firms_of(registry, sirens[start : start + BATCH])]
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

    def _try_lists(self, cases: list[Case]) -> None:
        for case in cases:
            leads = self.lists.leads.get(case.siren, [])
            if earlier := self.before.get(case.siren):
                again = (lead for lead in leads if site_key(lead.site) == site_key(earlier.site))
                case.offer([next(again, earlier)])
            case.offer(leads)
            case.searched = self.lists.consulted
            case.obstacles += [("unreachable", outage) for outage in self.lists.outages]
        self.hunt.run(cases)

    def _try_guesses(self, cases: list[Case]) -> None:
        guesses = [guess_hosts(case.firm, self.settings.guesses) for case in cases if not self.dns_outage]
        try:
            exists = dns.existing((host for hosts in guesses for host in hosts), self.settings, self.memo)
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


def _proven_before(workspace: Workspace, settings: Settings) -> dict[str, Lead]:
    try:
        saved = json.loads((workspace.websites / "proven.json").read_text(encoding="utf-8"))
        leads = {siren: Lead(site, source) for siren, (site, source) in saved.items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}  # it only saves crawls
    return {siren: lead for siren, lead in leads.items() if settings.share_alike or lead.source != osm.SOURCE.key}


def _remember_proven(workspace: Workspace, verdicts: dict[str, Verdict], before: dict[str, Lead]) -> None:
    """A site that is only out of reach is remembered too, and tried first next time."""
    proven = {}
    for siren, verdict in verdicts.items():
        if verdict.site and verdict.source not in ON_TRUST:
            proven[siren] = [verdict.site, verdict.source]
        elif siren in before and verdict.status in ("unreachable", "robots", "not-searched"):
            proven[siren] = [before[siren].site, before[siren].source]
    write_text(workspace.websites / "proven.json", json.dumps(proven, indent=0, sort_keys=True))


def _report(workspace: Workspace, rows: list[Link]) -> None:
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
