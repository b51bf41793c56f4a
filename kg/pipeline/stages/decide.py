"""Which sites are read for a firm, once people's rejections and additions are counted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.urls import is_local, site_key, typed_url
from kg.curation.corrections import Correction, corrections
from kg.curation.corrections.originals import Originals
from kg.curation.corrections.site_pins import Decisions
from kg.graph.tables import SITES, empty
from kg.pipeline.context import RunContext, TableSet
from kg.pipeline.sites import Sites
from kg.sources.registry import Registry
from kg.sources.websites.trusted import Chosen, verdicts_on_trust
from kg.sources.websites.verdicts import SiteVerdict, verdict_rows
from ontologies.relations import Relations
from ontologies.text import short_digest

Row = dict[str, Any]
Pair = tuple[str, str]  # a SIREN and a `site_key`
Trust = Callable[[Chosen], dict[str, SiteVerdict]]


@dataclass(frozen=True)
class DecidedSites:
    """Tables of verdicts, and the decisions that they were made under."""

    main: pl.DataFrame  # one for each firm
    seconds: list[pl.DataFrame]  # added sites beside those; no firm is twice in one table
    originals: pl.DataFrame  # for the corrected firms: what the search gave, rejected or not
    barred: set[Pair]  # sites that no confirmation may show: rejected since, or in other hands
    corrections: list[Correction]
    firms: dict[str, str]  # as `corrected_firms` gives them
    earlier_links: pl.DataFrame  # the previous snapshot's website facts, for their dates

    def allowed_corrections(self) -> list[Correction]:
        return [
            each
            for each in self.corrections
            if each.kind != "website"
            or each.action == "reject"
            or (each.siren, site_key(each.value)) not in self.barred
        ]


def decide_sites(run: RunContext, tables: TableSet) -> DecidedSites:
    """Each firm's sites, read, once people's rejections and additions are counted."""
    sites, earlier = run.sites, Originals.of(run.previous)
    decided, decisions = corrections(run.workspace, run.vocabulary), Decisions.of(run.workspace)
    firms = corrected_firms(tables.firms, decided, decisions)
    sirens = tables.firms.filter(pl.col("siren").is_in([*firms, *earlier.firms]), ~pl.col("restricted"))["siren"]
    concerned = pl.col("siren").is_in(sirens.implode())
    before = _uncorrected(run, earlier, "sites", concerned).rows_by_key("siren", named=True, include_key=True)
    candidates = {
        latest["siren"]: [*_passed_over(before.get(latest["siren"], []), latest, decisions, sites), latest]
        for latest in tables.sites.filter(concerned).iter_rows(named=True)
    }
    kept = {siren: [first_standing(rows, decisions)] for siren, rows in candidates.items()}
    registry = Registry(tables.firms, tables.establishments, tables.managers)
    trust = partial(
        verdicts_on_trust,
        registry=registry,
        read=sites.read,
        workspace=run.workspace,
        relations=Relations(run.vocabulary),
    )
    barred = _with_added(kept, decisions, trust, sites)
    barred |= {(siren, site_key(site)) for siren, refused in decisions.rejections.items() for site in refused}
    main, *seconds = [_table(rank) for rank in zip_longest(*kept.values())] or [_table([])]
    links = _uncorrected(run, earlier, "facts", pl.col("kind") == "website")
    return DecidedSites(
        main=_with_digests(pl.concat([tables.sites.filter(~concerned), main]), sites),
        seconds=[_with_digests(verdicts, sites) for verdicts in seconds],
        originals=_table([row for rows in candidates.values() for row in rows]),
        barred=barred,
        corrections=decided,
        firms=firms,
        earlier_links=links.unique(["siren", "value"], keep="first"),
    )


def corrected_firms(firms: pl.DataFrame, decided: list[Correction], decisions: Decisions) -> dict[str, str]:
    """For each of the public `firms` that people corrected, a digest that changes with what they decided."""
    said: defaultdict[str, list[object]] = defaultdict(list)
    for siren, sites in decisions.rejections.items():
        said[siren] += sites
    for correction in decided:
        said[correction.siren].append(correction)
    public = firms.filter(pl.col("siren").is_in(list(said)), ~pl.col("restricted"))["siren"]
    return {siren: short_digest(repr(said[siren])) for siren in public}


def _uncorrected(run: RunContext, earlier: Originals, name: str, wanted: pl.Expr) -> pl.DataFrame:
    """Rows of the previous snapshot as they were before its corrections, less what is forgotten."""
    rows = run.previous.table(name).filter(wanted).collect() if run.previous else empty(name)
    return run.forgotten.removed_from(name, earlier.laid_over(name, rows).filter(wanted))


def _with_digests(verdicts: pl.DataFrame, sites: Sites) -> pl.DataFrame:
    visits = sites.read(verdicts.filter(status="found")["site"].drop_nulls()).visits
    digests = {site: visit.digest for site, visit in visits.items()}
    digest = pl.col("site").replace_strict(digests, default=None, return_dtype=pl.String)
    return verdicts.with_columns(digest=pl.when(pl.col("status") == "found").then(digest))


def _passed_over(before: list[Row], latest: Row, decisions: Decisions, sites: Sites) -> Iterator[Row]:
    """A search skips a rejected site, so its verdict is kept until a search may try it again."""
    searched = sites.job.since is not None
    for place, row in enumerate(before, 1):
        awaits_search = not searched and place < len(before)
        is_kept = row["site"] not in (None, latest["site"]) and (awaits_search or _is_rejected(row, decisions))
        if is_kept and (row["status"] != "found" or sites.job.archive.visit(row["site"])):
            yield row


def _is_rejected(verdict: Row, decisions: Decisions) -> bool:
    return any(decisions.rejects(verdict["siren"], name) for name in _names(verdict))


def _names(verdict: Row) -> list[str]:
    return list(filter(None, (verdict["site"], verdict["url"])))


def first_standing(candidates: list[Row], decisions: Decisions) -> Row:
    """The first verdict that nobody rejected; else that no site was found."""
    none_found = dict.fromkeys(SITES) | {"siren": candidates[0]["siren"], "status": "none-found"}
    return next((row for row in candidates if not _is_rejected(row, decisions)), none_found)


def _with_added(kept: dict[str, list[Row]], decisions: Decisions, trust: Trust, sites: Sites) -> set[Pair]:
    """An added site joins the firm's own, and is its main one only if it has none. Returns those that changed hands."""
    withheld = {(siren, key) for siren, (main,) in kept.items() for key in _aliases(main["withheld"], sites)}

    def is_new(siren: str, names: list[str]) -> bool:
        known = {site_key(name) for row in kept[siren] for name in _names(row)}
        return bool(names) and all(key not in known and (siren, key) not in withheld for key in map(site_key, names))

    def is_at_hand(site: str) -> bool:
        return not is_local(site) and bool(sites.job.since or sites.job.archive.visit(site))

    added = {siren: decisions.added[siren] for siren in kept if siren in decisions.added}
    for turn in zip_longest(*added.values()):
        pairs = ((siren, site) for siren, site in zip(added, turn, strict=True) if site)
        due = {siren: (site, "pinned") for siren, site in pairs if is_new(siren, [site]) and is_at_hand(site)}
        for row in verdict_rows(list(trust(due).values())).iter_rows(named=True):
            siren, main = row["siren"], kept[row["siren"]][0]
            if row["withheld"]:
                withheld.add((siren, site_key(row["withheld"])))
                why = [*row["rejected"], *(main["rejected"] or ())]
                kept[siren][0] = main | {"withheld": row["withheld"], "rejected": why}
            elif is_new(siren, _names(row)) and not _is_rejected(row, decisions):
                if main["site"]:
                    kept[siren].append(row)
                else:
                    kept[siren] = [row | {"withheld": main["withheld"], "rejected": main["rejected"]}]
    return withheld


def _aliases(site: str | None, sites: Sites) -> set[str]:
    """The keys that a correction may know it by: it was confirmed under the address that the graph showed."""
    if not site:
        return set()
    visit = sites.job.archive.visit(site)
    names = (site, visit and visit.url, typed_url(Path(site).name) if is_local(site) else None)
    return {site_key(name) for name in names if name}


def _table(rows: Collection[Row | None]) -> pl.DataFrame:
    return pl.DataFrame(list(filter(None, rows)), schema=SITES)
