"""The cells added to a row."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from extractors.model import PostalAddress
from kg.graph.snapshots import Snapshot
from kg.graph.tables import NUMBER, TEXT, disclosed
from kg.sources.registry import Registry
from kg.tools.enrich.identifying import MOST_CANDIDATES, Identification
from ontologies.vocabulary import Vocabulary

Row = dict[str, Any]
FIELDS = ("website", "phone", "email", "observed_naf")
_CANDIDATE = {"": TEXT, "_name": TEXT, "_address": TEXT, "_confidence": NUMBER}
COLUMNS = pl.Schema(
    {
        "siren": TEXT,
        "status": TEXT,
        **dict.fromkeys(FIELDS, TEXT),
        **dict.fromkeys(("observed_naf_all", "observed_naf_2025"), TEXT),
        **{f"{field}_confidence": NUMBER for field in ("siren", *FIELDS)},
        **dict.fromkeys(("registry_name", "registry_town", "declared_naf", "searched", "note"), TEXT),
        **dict.fromkeys(("siret", "registry_sign", "registry_address", "matched_on"), TEXT),
        **{
            f"candidate_{rank}{part}": kind
            for rank in range(1, MOST_CANDIDATES + 1)
            for part, kind in _CANDIDATE.items()
        },
    }
)
_EXPLANATIONS = {
    "none-found": "no site was proven to be the firm's",
    "unreachable": "a site or a source of leads was down",
    "robots": "a likely site forbids robots",
}
_KINDS = ("website", "phone", "email", "activity")
_SHOWN_REASONS = 2


class Answers:
    def __init__(self, records: Registry, snapshot: Snapshot | None, personal: bool) -> None:
        self.records = records
        self.firms = {row["siren"]: row for row in records.firms.iter_rows(named=True)}
        self.branches = {row["siret"]: row for row in records.establishments.iter_rows(named=True)}
        addresses = pl.concat([records.establishments, records.firm_addresses], how="diagonal")
        self.towns = dict(addresses.sort("head_office").select("siren", "town").drop_nulls().iter_rows())
        self.heads = dict(records.establishments.filter("head_office").select("siren", "siret").iter_rows())
        self.personal = personal
        self.sites: dict[str, Row] = {}
        self.facts: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)  # by firm and kind, surest first
        self.vocabulary: Vocabulary | None = None
        if snapshot:
            sirens = records.firms["siren"]
            facts = snapshot.tables.shown("facts", personal, sirens)
            self._take(snapshot.tables.read("sites", sirens), facts, snapshot.vocabulary())

    def take_search(self, sites: pl.DataFrame, facts: pl.DataFrame, vocabulary: Vocabulary) -> None:
        """For the firms of `sites`, this takes the place of what the graph says."""
        self._take(sites, disclosed("facts", facts.join(sites, on="siren", how="semi"), self.personal), vocabulary)

    def _take(self, sites: pl.DataFrame, facts: pl.DataFrame, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        # The rule on what is shown blanks these two, of which only the fact is told.
        told = {"turned_down": pl.col("rejected").list.len(), "is_withheld": pl.col("withheld").is_not_null()}
        for site in disclosed("sites", sites.with_columns(**told), self.personal).iter_rows(named=True):
            self.sites[site["siren"]] = site
            self.facts.update({(site["siren"], kind): [] for kind in _KINDS})
        ranked = facts.filter(pl.col("kind").is_in(_KINDS), pl.col("basis") != "certified").sort(
            pl.col("basis") == "corrected", "confidence", descending=True, nulls_last=True, maintain_order=True
        )
        for fact in ranked.select("siren", "siret", "kind", "value", "counterpart", "confidence").iter_rows(named=True):
            self.facts[fact["siren"], fact["kind"]].append(fact)

    def of(self, identity: Identification) -> Row:
        notes = list(identity.notes)
        row: Row = {"siren": identity.siren, "status": identity.status, "searched": "no"}
        if identity.siren and not identity.status:
            row |= self._of_firm(identity.siren, identity, notes)
        for rank, candidate in enumerate(identity.candidates, 1):
            row |= {f"candidate_{rank}{part}": cell for part, cell in zip(_CANDIDATE, candidate, strict=True)}
        return row | {"note": "; ".join(dict.fromkeys(notes)) or None}

    def _of_firm(self, siren: str, identity: Identification, notes: list[str]) -> Row:
        firm, branch = self.firms[siren], self.branches.get(identity.siret)
        row = {
            "siren_confidence": identity.confidence,
            "registry_name": firm["name"],
            "registry_town": branch["town"] if branch else self.towns.get(siren),
            "declared_naf": (branch and branch["activity_code"]) or firm["activity_code"] or firm["activity_2025"],
            "matched_on": identity.matched_on,
        }
        # A row that names the firm as a whole is given its head office.
        head = None if identity.siret or identity.is_local else firm["head_office"] or self.heads.get(siren)
        row["siret"] = branch["siret"] if branch else head
        if (shown := self.branches.get(row["siret"])) and firm["name"]:
            address = PostalAddress(shown["number"], shown["street"], postcode=shown["postcode"], city=shown["town"])
            row |= {
                "registry_sign": " | ".join(shown["shop_names"] or ()) or None,
                "registry_address": address.text or None,
            }
        if obstacle := _obstacle(firm, branch):
            notes.append(obstacle[1])
            return row | {"status": obstacle[0]}
        if identity.siret and not branch:
            notes.append("this establishment was not found, so the answer is its firm's")
        site = self.sites.get(siren) or {"status": "not-searched"}
        values = {
            "website": min(self.facts[siren, "website"], key=lambda f: f["value"] != site.get("url"), default=None)
        }
        values |= {kind: self._contact(kind, firm, branch, notes) for kind in ("phone", "email")}
        activities = list(self._activities(siren))
        values["observed_naf"] = next(iter(activities), None)
        for name, fact in values.items():
            row |= {name: fact["value"], f"{name}_confidence": fact["confidence"]} if fact else {}
        row["observed_naf_all"] = " | ".join(dict.fromkeys(fact["value"] for fact in activities)) or None
        row["observed_naf_2025"] = next((fact["value_2025"] for fact in activities), None)
        return row | _outcome(site, bool(values["website"]), notes)

    def _contact(self, kind: str, firm: Row, branch: Row | None, notes: list[str]) -> Row | None:
        """The branch's own, else the head office's. Another branch's stands only for the firm as a whole."""
        facts = self.facts[firm["siren"], kind]
        central = [fact for fact in facts if self._is_central(fact["siret"], firm)]
        if branch is None or branch["head_office"]:
            return next(iter(central or ([] if branch else facts)), None)
        own = [fact for fact in facts if fact["siret"] == branch["siret"]]
        if central and not own:
            notes.append(f"the {kind} is the firm's, not this branch's own")
        return next(iter(own or central), None)

    def _is_central(self, siret: str | None, firm: Row) -> bool:
        return siret in (None, firm["head_office"]) or bool(self.branches.get(siret, {}).get("head_office"))

    def _activities(self, siren: str) -> Iterator[Row]:
        """With the code of each in rev. 2 as `value`, and in NAF 2025 where its site tells."""
        facts = self.facts[siren, "activity"]
        if not (facts and (vocabulary := self.vocabulary)):
            return
        counterparts = {fact["value"]: fact["counterpart"] for fact in facts}
        for fact in (fact for fact in facts if vocabulary.concept(fact["value"])):
            own = vocabulary.official(fact["value"])
            codes = {
                each.scheme: each.code for each in (own, vocabulary.concept(counterparts.get(own.iri) or "")) if each
            }
            if "naf" in codes:
                yield fact | {"value": codes["naf"], "value_2025": codes.get("naf2025")}


def _obstacle(firm: Row, branch: Row | None) -> tuple[str, str] | None:
    if not firm["active"]:
        return "closed", "the firm is closed"
    if firm["restricted"]:
        return "restricted", "its registry record is restricted, so it is never searched"
    if branch and not branch["active"]:
        return "closed", "this establishment is closed, but its firm is active: ask by its SIREN"
    return None


def _outcome(site: Row, has_website: bool, notes: list[str]) -> Row:
    status, reasons = site["status"], list(site.get("reasons") or ())
    if site.get("stale_since"):
        notes.append(f"its site is stale since {site['stale_since']}: these facts come from its last good copy")
    if site.get("is_withheld"):
        notes.append("its former site is now parked or someone else's")
    if status == "found" or (has_website and not site.get("url")):
        if status != "found":
            notes.append("you added this website; the next build reads it")
        return {"status": "found", "searched": "yes"}
    if status == "not-searched":
        notes.append(f"not searched: {'; '.join(reasons[:_SHOWN_REASONS]) or 'no source of leads was within reach'}")
        return {"status": status}
    details = reasons[:_SHOWN_REASONS] or [f"leads turned down: {site['turned_down'] or 0}"]
    notes.append(f"{_EXPLANATIONS[status]} ({'; '.join(details)})")
    return {"status": status, "searched": "yes"}
