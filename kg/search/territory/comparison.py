"""Arrivals, departures and changes between two snapshots, each with its cause."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from extractors.model import Page, SiteReading
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.curation.corrections import corrections
from kg.curation.corrections.originals import recorrected
from kg.graph.concepts import registry_edition
from kg.graph.snapshots import Snapshot
from kg.search.territory.listing import Does, Filter, Territory, terms, under
from kg.sources.crawl import Archive
from kg.sources.registry import Selection
from ontologies.codes.naf import correspondence
from ontologies.rdf.statements import local_name

Row = dict[str, Any]
Codes = dict[str, str | None]  # declared codes, each with its counterpart where the record gives one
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


def compare(
    workspace: Workspace,
    settings: Settings,
    old: Snapshot,
    new: Snapshot,
    condition: Filter | None = None,
    communes: Sequence[str] = (),
    sirens: pl.Series | None = None,
) -> pl.DataFrame:
    """A row for each establishment that came, left or changed. `sirens`, if known, are all the firms that differ."""
    archive = Archive(Storage.of(workspace, settings))
    recent = (each for each in corrections(workspace, new.vocabulary()) if each.date >= str(old.built_on))
    corrected = {correction.siren for correction in recent} | recorrected(old, new)
    were, are = (set(snapshot.tables.read("sites", sirens).drop_nulls("withheld")["siren"]) for snapshot in (old, new))
    corrected -= are - were  # a site that changed hands is news, even if someone once confirmed it
    personal = settings.publish_personal
    before, after = (Territory.of(snapshot, communes, personal, sirens) for snapshot in (old, new))
    comparison = _Comparison(before, after, condition, archive, corrected, Recodings(old, before, after))
    was, now = ({row["siret"]: row for row in area.rows(condition).iter_rows(named=True)} for area in (before, after))
    changes = (comparison.change(was.get(siret), now.get(siret)) for siret in was | now)
    rows = pl.DataFrame([change for change in changes if change], schema=SCHEMA)
    return rows.sort(~pl.col("real"), "change", "town", "name", "siret").select(
        "change", "real", *_TEXT[1:], "lon", "lat"
    )


@dataclass(frozen=True)
class Recodings:
    """Tells the registry's move to another edition of NAF from a change of trade."""

    old: Snapshot
    before: Territory
    after: Territory

    def of_code(self, siret: str, was: str | None, now: str | None) -> str:
        """The cause of a change in an establishment's own code."""
        given = self._declared[0].get(siret, {})
        return "recoding" if was and now and _follows(was, given.get(was), {now}) else "registry"

    def of_match(self, siret: str) -> str:
        """The cause of a change in what an establishment or its firm matches by declared activity."""
        was, now = (codes.get(siret, {}) for codes in self._declared)
        if was == now:
            return "vocabulary"
        stayed = all(code in now or _follows(code, known, now.keys()) for code, known in was.items())
        came = (code for code in now if code not in was and code not in was.values())
        return "recoding" if stayed and all(_follows(code, None, was.keys()) for code in came) else "registry"

    def brought_in(self, siret: str) -> bool:
        """Whether an establishment that `--naf` left out has come in because its old code merged with a chosen one."""
        if not self._chosen or siret in self._created_since:
            return False
        origins = {old for code in self._declared[1].get(siret, ()) for old in correspondence().equivalents(code)}
        return bool(origins & self._chosen and origins - self._chosen)

    @cached_property
    def _created_since(self) -> set[str]:
        rows = self.after.establishments
        return set(rows.filter(rows["created"] >= self.old.built_on)["siret"])

    @cached_property
    def _chosen(self) -> set[str]:
        naf = self.old.manifest["recipe"].get("naf")
        in_rev2 = naf and registry_edition(self.old.table("firms")) == "naf"
        return set(Selection(naf=naf).subclasses("naf")) if in_rev2 else set()

    @cached_property
    def _declared(self) -> list[dict[str, Codes]]:
        found: list[dict[str, Codes]] = [{}, {}]
        for codes, area in zip(found, (self.before, self.after), strict=True):
            for siret, code, known in area.grounds.filter(basis="declared")["siret", "concept", "counterpart"].rows():
                codes.setdefault(siret, {})[local_name(code)] = known and local_name(known)
        return found


def _follows(code: str, counterpart: str | None, others: Collection[str]) -> bool:
    return counterpart in others or any(other in others for other in correspondence().equivalents(code))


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
            kind, columns = "arrival" if now else "departure", ["match"]
            details = _shown(row["match"] + row["quotation"])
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
        found = self._read_as_before(self.archive.pages(site["site"])).assertions
        concepts = pl.Series("concept", [assertion.concept for assertion in found], dtype=pl.String)
        grounds = concepts.to_frame().with_columns(counterpart=pl.lit(None, pl.String))
        between = {iri for term in self._terms for iri in under(term, grounds, self.before.vocabulary)["concept"]}
        was, now = ({concept for basis, concept in grounds if basis == "observed"} for grounds in (old, new))
        return {cause for cause, differs in (("website", was != between), ("vocabulary", between != now)) if differs}

    @cached_property
    def _read_as_before(self) -> Callable[[list[Page]], SiteReading]:
        from extractors.site import SiteReader  # slow to load, and seldom needed

        return SiteReader(self.before.vocabulary).read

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
