"""Arrivals, departures and changes between two snapshots, each with its cause."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from extractors.site import SiteReader
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.curation.corrections import corrections
from kg.curation.corrections.originals import recorrected
from kg.graph.snapshots import Snapshot, current_snapshot, find_snapshot, snapshot_before
from kg.pipeline.summary import tally
from kg.search.territory.filters import Does, Filter, terms
from kg.search.territory.listing import Territory, under
from kg.sources.crawl import Archive
from kg.tools.territory.recodings import Recodings
from kg.tools.territory.searches import Listing, Search
from ontologies.errors import InputError

Row = dict[str, Any]
# The columns compared, and what a change in each comes from.
SOURCES = {
    **dict.fromkeys(("name", "shop_name", "address", "staff_band", "declared_naf"), "registry"),
    **dict.fromkeys(("website", "phone", "email", "firm_phone", "firm_email"), "website"),
}
BASIS_SOURCES = {"certified": "certification", "corrected": "correction"}
NOT_REAL = {"vocabulary", "correction", "outage", "recoding"}
_TEXT = ("change", "cause", "siret", "siren", "name", "town", "details")
SCHEMA = pl.Schema(
    {"real": pl.Boolean(), **dict.fromkeys(_TEXT, pl.String()), "lon": pl.Float64(), "lat": pl.Float64()}
)


def differences(workspace: Workspace, settings: Settings, name: str | None, since: str | None) -> Listing:
    search, new = Search.saved(workspace, name) if name else Search(), current_snapshot(workspace)
    before = snapshot_before(workspace, new)
    if not (start := since or name or (before and before.id)):
        raise InputError("There is no earlier snapshot to compare with. Pin this one, and come back after a build.")
    old = find_snapshot(workspace, start)
    rows = compare(workspace, settings, old, new, search)
    notes = [f"From {old.manifest['built']} to {new.manifest['built']}."]
    unreal = rows.filter(real=False)
    title = "From the vocabulary or corrections"
    if not set(unreal["cause"].str.split(", ").explode().drop_nulls()) <= {"vocabulary", "correction"}:
        title = "Not real"
    notes += [
        f"Real: {tally(Counter(rows.filter('real')['change']))}.",
        f"{title}: {tally(Counter(unreal['change']))}.",
    ]
    return Listing(rows, notes)


def compare(
    workspace: Workspace,
    settings: Settings,
    old: Snapshot,
    new: Snapshot,
    search: Search,
    sirens: pl.Series | None = None,
) -> pl.DataFrame:
    """`sirens`, if known, are the only firms whose rows differ."""
    archive = Archive(Storage.of(workspace, settings))
    recent = (each for each in corrections(workspace, new.vocabulary()) if each.date >= old.manifest["built"][:10])
    corrected = {correction.siren for correction in recent} | recorrected(old, new)
    were, are = (set(snapshot.tables.read("sites", sirens).drop_nulls("withheld")["siren"]) for snapshot in (old, new))
    corrected -= are - were  # a site that changed hands is news, even if someone once confirmed it
    personal = settings.publish_personal
    condition, communes = search.condition(new.vocabulary()), search.commune_codes()
    before, after = (Territory.of(snapshot, communes, personal, sirens) for snapshot in (old, new))
    comparison = _Comparison(before, after, condition, archive, corrected, Recodings(old, before, after))
    was, now = ({row["siret"]: row for row in area.rows(condition).iter_rows(named=True)} for area in (before, after))
    changes = (comparison.change(was.get(siret), now.get(siret)) for siret in was | now)
    rows = pl.DataFrame([change for change in changes if change], schema=SCHEMA)
    return rows.sort(~pl.col("real"), "change", "town", "name", "siret").select(
        "change", "real", *_TEXT[1:], "lon", "lat"
    )


@dataclass(frozen=True)
class _Comparison:
    before: Territory
    after: Territory
    condition: Filter | None
    archive: Archive
    corrected: set[str]
    recodings: Recodings

    def change(self, was: Row | None, now: Row | None) -> Row | None:
        row = now or was or {}
        siret = row["siret"]
        if was and now:
            kind, columns = "change", [name for name in (*SOURCES, "match") if was[name] != now[name]]
            if not columns:
                return None
            details = "; ".join(f"{name}: {_shown(was[name])} → {_shown(now[name])}" for name in columns)
        else:
            kind, columns, details = (
                "arrival" if now else "departure",
                ["match"],
                _shown(row["match"] + row["quotation"]),
            )
        if all(siret in known for known in self._sites):
            causes = self._causes(siret, columns)
        else:
            causes = {"recoding" if now and self.recodings.brought_in(siret) else "registry"}
        told = {"change": kind, "real": bool(causes - NOT_REAL), "cause": ", ".join(sorted(causes)), "details": details}
        return {name: row.get(name) for name in SCHEMA} | told

    def _causes(self, siret: str, columns: list[str]) -> set[str]:
        was, now = (known[siret] for known in self._sites)
        edited = was["digest"] != now["digest"]
        by_hand = now["siren"] in self.corrected
        # With the same pages and no correction, only Enseigne's own reading can have changed.
        reading = (
            "correction" if by_hand and (not edited or not now["digest"]) else "website" if edited else "vocabulary"
        )
        if reading == "website" and {was["website_status"], now["website_status"]} == {"found", "unreachable"}:
            reading = "outage"
        sources = (SOURCES[name] for name in columns if name not in ("declared_naf", "match"))
        causes = {reading if source == "website" else source for source in sources}
        if "declared_naf" in columns:
            causes.add(self.recodings.of_code(siret, was["declared_naf"], now["declared_naf"]))
        if "match" in columns:
            old, new = (grounds.get(siret, set()) for grounds in self._matches)
            bases = {basis for basis, _ in old ^ new}
            causes |= {BASIS_SOURCES[basis] for basis in bases - {"observed", "declared"}}
            if "declared" in bases:
                causes.add(self.recodings.of_match(siret))
            if "observed" in bases:
                causes |= self._observed_causes(now, old, new) if reading == "website" else {reading}
        return causes or {reading}

    def _observed_causes(self, site: Row, old: set[tuple[str, str]], new: set[tuple[str, str]]) -> set[str]:
        """Where the pages and the vocabulary both changed, today's pages are read with the old vocabulary."""
        if not site["digest"] or self.before.vocabulary.fingerprint == self.after.vocabulary.fingerprint:
            return {"website"}
        found = self._old_reader.read(self.archive.pages(site["site"])).assertions
        concepts = pl.Series("concept", [assertion.concept for assertion in found], dtype=pl.String)
        grounds = concepts.to_frame().with_columns(counterpart=pl.lit(None, pl.String))
        between = {iri for term in self._terms for iri in under(term, grounds, self.before.vocabulary)["concept"]}
        was, now = ({concept for basis, concept in grounds if basis == "observed"} for grounds in (old, new))
        return {cause for cause, differs in (("website", was != between), ("vocabulary", between != now)) if differs}

    @cached_property
    def _old_reader(self) -> SiteReader:
        return SiteReader(self.before.vocabulary)

    @cached_property
    def _terms(self) -> list[Does]:
        return [term for term, _ in terms(self.condition) if isinstance(term, Does)]

    @cached_property
    def _sites(self) -> list[dict[str, Row]]:
        columns = ("siret", "siren", "site", "digest", "declared_naf", "website_status")
        tables = (area.establishments.select(columns) for area in (self.before, self.after))
        return [{row["siret"]: row for row in table.iter_rows(named=True)} for table in tables]

    @cached_property
    def _matches(self) -> list[dict[str, set[tuple[str, str]]]]:
        matches: list[dict[str, set[tuple[str, str]]]] = [{}, {}]
        for found, area in zip(matches, (self.before, self.after), strict=True):
            for term in self._terms:
                for siret, basis, concept in area.matching(term).select("siret", "basis", "concept").iter_rows():
                    found.setdefault(siret, set()).add((basis, concept))
        return matches


def _shown(value: str | list[str] | None) -> str:
    return (" | ".join(value) if isinstance(value, list) else value) or "none"
