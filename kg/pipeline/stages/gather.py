"""What the outside world says of firms: their points, the open lists' leads and facts, and their websites."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from kg.core.clock import timestamp
from kg.core.urls import is_local
from kg.curation.corrections.originals import Originals, with_originals
from kg.curation.corrections.site_pins import Decisions
from kg.graph.snapshots import Snapshot
from kg.graph.tables import conformed, empty
from kg.graph.triples.registry import address_line
from kg.pipeline.attempt import gathered_at
from kg.pipeline.context import Provenance, RunContext, TableSet
from kg.pipeline.stages.registry import file_version
from kg.sources.geocode import geocode
from kg.sources.open_lists import Listings, consult, is_licensed
from kg.sources.registry import Registry
from kg.sources.websites.finder import find_websites
from kg.sources.websites.history import add_proven
from kg.sources.websites.verdicts import SiteVerdict, is_waiting, verdict_rows, verdicts_of
from ontologies.relations import Relations


def place_establishments(run: RunContext, firms: Registry) -> Registry:
    """With a point for each establishment whose address can be found."""
    placed = geocode(firms.establishments, run.recipe.ban, run.workspace.geocode, run.settings)
    return replace(firms, establishments=placed)


def consult_lists(run: RunContext, firms: Registry) -> Listings:
    """The leads and facts that the open lists have on these firms."""
    before = (
        run.previous.table("facts").filter(pl.col("basis") != "observed").collect() if run.previous else empty("facts")
    )
    return consult(
        firms,
        run.workspace,
        run.settings,
        run.vocabulary,
        files=run.recipe.source_files,
        previous_facts=before,
        since=run.since,
    )


def find_sites(
    run: RunContext,
    firms: Registry,
    listings: Listings,
    leads: Sequence[tuple[str, str]],
    partial: bool,
    show: Callable[[pl.DataFrame], None] | None = None,
) -> pl.DataFrame:
    """The verdict on each firm's site, as rows of the sites table. `show` is given those so far, now and then."""
    may_be_cut_short = show is not None or run.settings.time_limit is not None
    verdicts = find_websites(
        firms,
        listings,
        run.recipe.websites,
        run.workspace,
        run.settings,
        run.sites,
        Relations(run.vocabulary),
        run.since,
        leads=leads,
        partial=partial,
        earlier=_standing_verdicts(run) if may_be_cut_short else None,
        show=show and (lambda so_far: show(verdict_rows(so_far))),
    )
    return verdict_rows(verdicts)


def _standing_verdicts(run: RunContext) -> dict[str, SiteVerdict]:
    """The published verdicts that a search gave, whose pages are still those archived. Their sites are not visited."""
    if not run.previous:
        return {}
    rows = Originals.of(run.previous).laid_over("sites", run.previous.tables.read("sites"))
    rows = rows.unique("siren", keep="last").filter(
        ~is_waiting(), ~pl.col("trusted").fill_null(False), pl.col("status") != "restricted"
    )
    verdicts, published = verdicts_of(rows), run.previous.tables.read("sites")
    digests = dict(published.drop_nulls("digest").select("site", "digest").iter_rows())

    def stands(site: str, source: str | None) -> bool:
        visit = run.sites.job.archive.visit(site)
        return bool(
            visit and visit.digest and visit.digest == digests.get(site) and is_licensed(source or "", run.settings)
        )

    standing = {siren: each for siren, each in verdicts.items() if not each.site or stands(each.site, each.source)}
    run.fetching_since(None).sites.read(each.site for each in standing.values() if each.site)
    return standing


def assemble(run: RunContext, firms: Registry, listings: Listings, sites: pl.DataFrame) -> tuple[TableSet, Provenance]:
    """All that was gathered, as tables that lack only what the sites say."""
    tables = TableSet(firms.firms, firms.establishments, firms.managers, sites)
    provenance = Provenance(
        gathered=timestamp(),
        registry=firms.summary.as_dict(),
        sources=[*firms.sources, *listings.credits(sites["source"].unique())],
        outages=listings.outages,
        inputs=[file_version(path) for path in run.recipe.files() if path.is_file()],
    )
    return tables + _listed_addresses(firms, run.recipe.registry) + TableSet(facts=listings.facts), provenance


def _listed_addresses(firms: Registry, files: Sequence[Path]) -> TableSet:
    """A file with SIRENs and no SIRET has no establishment to put its addresses on, so the firm takes them."""
    addresses = firms.firm_addresses.with_columns(value=address_line()).drop_nulls("value")
    saved = max((path.stat().st_mtime for path in files), default=0)
    facts = addresses.select(
        "siren",
        "value",
        kind=pl.lit("address"),
        basis=pl.lit("listed"),
        date=pl.lit(timestamp(datetime.fromtimestamp(saved, UTC))),
        extractor=pl.lit("registry"),
        confidence=1.0,
        author=pl.lit("registry file"),
        personal=False,
    )
    return TableSet(facts=conformed("facts", facts), addresses=conformed("addresses", addresses))


def carried_from(snapshot: Snapshot) -> tuple[TableSet, Provenance]:
    """What its build had gathered, before any correction, for a run that consults no source."""
    read, manifest = snapshot.tables.read, snapshot.manifest
    tables = TableSet(read("firms"), read("establishments"), read("managers"), read("sites"))
    tables += carried_over(read("facts"), read("addresses"))
    entries = {key: manifest[key] for key in ("registry", "sources", "outages", "inputs")}
    provenance = Provenance(gathered=timestamp(gathered_at(snapshot)), **entries)
    return tables.updated(with_originals(tables.by_name(), snapshot)), provenance


def carried_over(facts: pl.DataFrame, addresses: pl.DataFrame) -> TableSet:
    """The facts that came from a list or a registry file, with their addresses."""
    given = facts.filter(pl.col("basis").is_in(["listed", "certified", "stated"]), pl.col("kind") != "website")
    return TableSet(facts=given, addresses=addresses.join(given, on=["siren", "value"], how="semi"))


def joined_to_graph(run: RunContext, fresh: TableSet, news: Provenance) -> tuple[TableSet, Provenance]:
    """A few firms with those already published. Their sites are remembered as proven, and put in the archive."""
    found, by_hand = fresh.sites.filter(status="found"), Decisions.of(run.workspace).added
    add_proven(run.workspace, run.settings, found.select("siren", "site", "source").iter_rows())
    run.sites.read(site for siren in fresh.firms["siren"] for site in by_hand.get(siren, ()) if not is_local(site))
    if not run.previous:
        return fresh, news
    before, provenance = carried_from(run.previous)
    # A firm that was there keeps its records, and takes the new verdict on its site unless it says less.
    additions = replace(
        fresh.filtered(~pl.col("siren").is_in(before.firms["siren"].implode())),
        establishments=fresh.establishments.join(before.establishments, on="siret", how="anti"),
        sites=tells_more(fresh.sites, before.sites),
    )
    tables = replace(before, sites=before.sites.join(additions.sites, on="siren", how="anti")) + additions
    return tables, replace(
        provenance,
        sources=[*provenance.sources, *(source for source in news.sources if source not in provenance.sources)],
        outages=list(dict.fromkeys([*provenance.outages, *news.outages])),
    )


def tells_more(verdicts: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """The new verdicts, less those that say less than the earlier one on the same firm."""
    is_new = ~pl.col("siren").is_in(earlier["siren"].implode())
    had_site = pl.col("siren").is_in(earlier.filter(status="found")["siren"].implode())
    return verdicts.filter(is_new | (pl.col("status") == "found") | (~had_site & (pl.col("status") != "not-searched")))
