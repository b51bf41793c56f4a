"""From the registry to one verdict for each firm.

A site taken on trust comes first. The other firms are searched, the likeliest first: `job` says how.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import polars as pl

from kg.core.cache import open_answers
from kg.core.clock import instant
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.tabular.writing import write_table
from kg.core.workspace import Workspace
from kg.curation.corrections.site_pins import Decisions
from kg.curation.site_lists import ListedSite
from kg.sources.crawl.visiting import run
from kg.sources.open_lists import Listings, is_chosen
from kg.sources.registry import Registry
from kg.sources.websites.history import Marks, proven_before, remember_proven
from kg.sources.websites.job import Outcome, SearchJob
from kg.sources.websites.leads import KnownLeads, blacklist
from kg.sources.websites.memory import remembering
from kg.sources.websites.previews import Previews
from kg.sources.websites.sharing import settle_chains, settle_namesakes
from kg.sources.websites.trusted import WARNINGS, trusted_sites, verdicts_on_trust
from kg.sources.websites.verdicts import SiteAccess, SiteVerdict
from kg.sources.websites.verification import Verifier
from kg.sources.websites.web_search import SearchEngine, SearchStage
from ontologies.errors import InputError
from ontologies.relations import Relations

REJECTS_SHOWN = 3


def find_websites(
    registry: Registry,
    listings: Listings,
    trusted_csvs: Sequence[Path],
    workspace: Workspace,
    settings: Settings,
    sites: SiteAccess,
    relations: Relations,
    since: str | None = None,
    *,
    leads: Sequence[tuple[str, str]] = (),
    partial: bool = False,
    earlier: Mapping[str, SiteVerdict] | None = None,
    show: Callable[[list[SiteVerdict]], None] | None = None,
) -> list[SiteVerdict]:
    """One verdict for each firm, in the registry's order. Web searches from `since` on are reused.

    `leads` are further pairs of a SIREN and a site. If the registry is `partial`, its firms were asked for one by one,
    and unused rows of files are no fault. A firm that the search has not reached keeps its `earlier` verdict.
    `show` is given the verdicts so far, now and then, in another thread.
    """
    restricted = dict(zip(registry.firms["siren"], registry.firms["restricted"].fill_null(False), strict=True))
    public = {siren for siren, hidden in restricted.items() if not hidden}
    engine = SearchEngine.of(settings) if is_chosen("search", settings) else None
    if settings.proof == "paper" and not engine:
        raise InputError("The paper's rule needs web search: set ENSEIGNE_SEARCH_PROVIDER.")

    decisions, banned = Decisions.of(workspace), blacklist(workspace)
    chosen, set_aside = trusted_sites(trusted_csvs, restricted, decisions, workspace)
    trusted = verdicts_on_trust(chosen, registry, sites.read, workspace, relations)
    known = KnownLeads(registry, public, workspace, partial)
    known.gather(leads, listings, settings, sites.read)
    marks, proven = Marks.of(workspace), proven_before(workspace, settings)

    def settled(outcome: Outcome) -> list[SiteVerdict]:
        verdicts = dict(outcome.verdicts)
        settle_namesakes(verdicts, outcome.conclusive)
        settle_chains(verdicts, registry, sites.read)
        found = ((each.siren, each.site, each.source) for each in verdicts.values() if each.site and each.source)
        remember_proven(workspace, found, public)
        return [
            verdicts.get(siren) or SiteVerdict(siren, "restricted" if hidden else "not-searched")
            for siren, hidden in restricted.items()
        ]

    async def search() -> Outcome:
        with open_answers(workspace.website_answers, instant(since)) as cache, remembering(workspace) as memory:
            for kind in ("dns", "failed", "search"):
                cache.drop_old(kind)
            async with sites.visiting() as visitor:
                previews = Previews(visitor, memory, cache, public, banned)
                verifier = Verifier(
                    visitor, previews, cache, decisions, banned, settings.max_leads, marks, relations, not partial
                )
                stage = SearchStage(engine, verifier, cache) if engine else None
                job = SearchJob(registry, settings, known.by_siren, listings, proven, verifier, stage, partial)
                outcome = await job.run(public, trusted, earlier or {}, show and (lambda so_far: show(settled(so_far))))
            memory.keep_only(public.__contains__)
        return outcome

    verdicts = settled(run(search()))
    marks.save(public)
    _warn_of_withheld(verdicts)
    if not partial:
        _report(workspace.websites / "rejects.csv", set_aside + known.set_aside)
    return verdicts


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
