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
from kg.search.territory.criteria import Criterion
from kg.search.territory.filters import Does, Filter, Has, sought, terms
from kg.search.territory.listing import Territory, under
from kg.sources.crawl import Archive
from kg.sources.registry import Selection
from ontologies.codes.naf import correspondence
from ontologies.codes.schemes import EDITIONS
from ontologies.rdf.statements import local_name

Row = dict[str, Any]
Codes = dict[str, str | None]  # declared codes, each with its counterpart where the record gives one
Grounds = set[tuple[str, str]]  # each a basis and a concept
# The columns compared, and what a change in each comes from.
SOURCES = {
    **dict.fromkeys(("name", "shop_name", "address", "staff_band", "declared_naf", "legal_category"), "registry"),
    **dict.fromkeys(("website", "phone", "email", "firm_phone", "firm_email"), "website"),
}
BASIS_SOURCES = {"certified": "certification", "corrected": "correction"}
HAS_SOURCES = {"qualification": "certification"}
_ANSWERS = {True: "yes", False: "no", None: "unknown"}
NOT_REAL = {"vocabulary", "correction", "outage", "recoding", "first-search"}
_TEXT = ("cause", "siret", "siren", "name", "town", "details")
_POINT = dict.fromkeys(("lon", "lat"), pl.Float64())
SCHEMA = pl.Schema(
    {
        "change": pl.String(),
        "real": pl.Boolean(),
        **dict.fromkeys(_TEXT, pl.String()),
        **_POINT,
        "shop_name": pl.String(),
    }
)


def compare(
    workspace: Workspace,
    settings: Settings,
    old: Snapshot,
    new: Snapshot,
    condition: Filter | None = None,
    communes: Sequence[str] = (),
    sirens: pl.Series | None = None,
    keep_unknown: bool = False,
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
    listed = (area.rows(condition, comparison.watched, keep_unknown) for area in (before, after))
    was, now = ({row["siret"]: row for row in rows.iter_rows(named=True)} for rows in listed)
    changes = (comparison.change(was.get(siret), now.get(siret)) for siret in was | now)
    rows = pl.DataFrame([change for change in changes if change], schema=SCHEMA)
    return rows.sort(~pl.col("real"), "change", "town", "name", "siret")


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
        codes = [*self._declared[1].get(siret, ()), *filter(None, [self._firm_codes[siret]])]
        origins = {old for code in codes for old in correspondence().equivalents(code)}
        return bool(origins & self._chosen and origins - self._chosen)

    @cached_property
    def _firm_codes(self) -> dict[str, str | None]:
        """`--naf` takes an establishment for its firm's code too."""
        return dict(self.after.establishments.select("siret", "firm_activity").iter_rows())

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

    @cached_property
    def watched(self) -> list[Does]:
        """The activities that the filter seeks; if it seeks none, all that are observed or certified."""
        concepts = (concept for area in (self.before, self.after) for concept in area.vocabulary.concepts.values())
        sections = {concept.iri for concept in concepts if concept.scheme in EDITIONS and not concept.parents}
        return sought(self.condition) or [Does("", tuple(sections), ("certified", "observed"))]

    def change(self, was: Row | None, now: Row | None) -> Row | None:
        row = now or was or {}
        siret = row["siret"]
        if was and now:
            kind, columns = "change", [name for name in SOURCES if was[name] != now[name]]
            parts = [f"{name}: {_shown(was[name])} → {_shown(now[name])}" for name in columns]
            if was["match"] != now["match"] and self._matches[0].get(siret) != self._matches[1].get(siret):
                columns.append("match")
                parts += [f"gained {match}" for match in now["match"] if match not in was["match"]]
                parts += [f"lost {match}" for match in was["match"] if match not in now["match"]]
            if not columns:
                return None
            details = "; ".join(parts)
        else:
            kind, columns = "arrival" if now else "departure", ["match", "filter"]
            grounds = row["match"] + row["quotation"] if sought(self.condition) else []
            details = _shown([told for _, told in self._turned.get(siret, ())] + grounds)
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
        elif reading == "website" and was["website_status"] == "not-searched":
            reading = "first-search"
        sources = [SOURCES[name] for name in columns if name in SOURCES and name != "declared_naf"]
        if "filter" in columns:
            sources += [source for source, _ in self._turned.get(siret, ())]
        causes = {reading if source == "website" else source for source in sources}
        if "declared_naf" in columns:
            causes.add(self.recodings.of_code(siret, was["declared_naf"], now["declared_naf"]))
        if "match" in columns:
            old, new = (grounds.get(siret, set()) for grounds in self._matches)
            if moved := {ground for ground in old ^ new if (now["siren"], *ground) in self._lasting}:
                moved &= self._grounds[0].get(siret, set()) ^ self._grounds[1].get(siret, set())
            if moved:  # the firm's fact stands, and the registry now gives it to another of its establishments
                causes.add("recoding" if self.recodings.of_match(siret) == "recoding" else "registry")
                old, new = old - moved, new - moved
            bases = {basis for basis, _ in old ^ new}
            causes |= {BASIS_SOURCES[basis] for basis in bases - {"observed", "declared"}}
            if "declared" in bases:
                causes.add(self.recodings.of_match(siret))
            if "observed" in bases:
                causes |= self._observed_causes(now, old, new) if reading == "website" else {reading}
        return causes or {reading}

    def _observed_causes(self, site: Row, old: Grounds, new: Grounds) -> set[str]:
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
        return list({*self.watched, *(term for term, _ in terms(self.condition) if isinstance(term, Does))})

    @cached_property
    def _turned(self) -> dict[str, list[tuple[str, str]]]:
        """By SIRET, the terms other than activities whose answer changed: what each rests on, and the change."""
        turned: dict[str, list[tuple[str, str]]] = {}
        for term, _ in terms(self.condition):
            if isinstance(term, Does):
                continue
            source = "registry" if isinstance(term, Criterion) else HAS_SOURCES.get(term.kind, "website")
            name = f"has:{term.kind}" if isinstance(term, Has) else term.reading
            was, now = (
                area.establishments.select("siret", answer=area.passing(term)) for area in (self.before, self.after)
            )
            both = was.join(now, on="siret").filter(pl.col("answer").ne_missing(pl.col("answer_right")))
            for siret, old, new in both.iter_rows():
                turned.setdefault(siret, []).append((source, f"{name}: {_ANSWERS[old]} → {_ANSWERS[new]}"))
        return turned

    @cached_property
    def _lasting(self) -> set[tuple[str, str, str]]:
        """The SIREN, basis and value of the facts that both snapshots hold."""
        was, now = (area.facts.select("siren", "basis", "value") for area in (self.before, self.after))
        return set(was.join(now, on=was.columns, how="semi").iter_rows())

    @cached_property
    def _grounds(self) -> list[dict[str, Grounds]]:
        return [_by_siret(area.grounds) for area in (self.before, self.after)]

    @cached_property
    def _sites(self) -> list[dict[str, Row]]:
        columns = ("siret", "siren", "site", "digest", "declared_naf", "website_status")
        tables = (area.establishments.select(columns) for area in (self.before, self.after))
        return [{row["siret"]: row for row in table.iter_rows(named=True)} for table in tables]

    @cached_property
    def _matches(self) -> list[dict[str, Grounds]]:
        return [_by_siret(pl.concat(map(area.matching, self._terms))) for area in (self.before, self.after)]


def _by_siret(grounds: pl.DataFrame) -> dict[str, Grounds]:
    found: dict[str, Grounds] = {}
    for siret, basis, concept in grounds.select("siret", "basis", "concept").iter_rows():
        found.setdefault(siret, set()).add((basis, concept))
    return found


def _shown(value: str | list[str] | None) -> str:
    return (" | ".join(value) if isinstance(value, list) else value) or "none"
