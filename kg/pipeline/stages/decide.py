"""Which sites are read for a firm, once people's rejections and additions are counted."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.urls import is_local, site_key, typed_url
from kg.core.workspace import Workspace
from kg.curation.corrections import Correction
from kg.curation.site_pins import Decisions
from kg.graph.tables import SITES, Frames
from kg.pipeline.sites import Sites
from kg.sources.registry import Registry
from kg.sources.websites.trusted import Chosen, verdicts_on_trust
from kg.sources.websites.verdicts import SiteVerdict, verdict_rows
from ontologies.relations import Relations

Row = dict[str, Any]
Pair = tuple[str, str]  # a SIREN and a `site_key`
Trust = Callable[[Chosen], dict[str, SiteVerdict]]


@dataclass(frozen=True)
class DecidedSites:
    """Each is a table of verdicts."""

    main: pl.DataFrame  # one for each firm
    seconds: list[pl.DataFrame]  # added sites beside those; no firm is twice in one table
    originals: pl.DataFrame  # for the corrected firms: what the search gave, rejected or not
    barred: set[Pair]  # sites that no confirmation may show: rejected since, or in other hands

    def allowed(self, corrections: list[Correction]) -> list[Correction]:
        return [
            each
            for each in corrections
            if each.kind != "website"
            or each.action == "reject"
            or (each.siren, site_key(each.value)) not in self.barred
        ]


def decide_sites(
    frames: Frames,
    earlier: pl.DataFrame,
    corrected: Collection[str],
    decisions: Decisions,
    sites: Sites,
    workspace: Workspace,
    relations: Relations,
) -> DecidedSites:
    """`earlier` holds the original verdicts of the previous snapshot, for the `corrected` firms."""
    concerned = pl.col("siren").is_in(list(corrected))
    before = earlier.rows_by_key("siren", named=True, include_key=True)
    candidates = {
        latest["siren"]: [*_passed_over(before.get(latest["siren"], []), latest, decisions, sites), latest]
        for latest in frames["sites"].filter(concerned).iter_rows(named=True)
    }
    kept = {siren: [first_standing(rows, decisions)] for siren, rows in candidates.items()}
    registry = Registry(frames["firms"], frames["establishments"], frames["managers"])
    trust = partial(verdicts_on_trust, registry=registry, read=sites.read, workspace=workspace, relations=relations)
    barred = _with_added(kept, decisions, trust, sites)
    main, *seconds = [_table(rank) for rank in zip_longest(*kept.values())] or [_table([])]
    originals = _table([row for rows in candidates.values() for row in rows])
    barred |= {(siren, site_key(site)) for siren, refused in decisions.rejections.items() for site in refused}
    return DecidedSites(pl.concat([frames["sites"].filter(~concerned), main]), seconds, originals, barred)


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
