"""Why the graph says what it says of one firm, and what was seen and set aside."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import polars as pl

from extractors.model import SiteReading, findings, is_own
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.graph.iris import firm_iri
from kg.graph.projections import FirmRecord, Row, read_firms
from kg.graph.snapshots import Snapshot
from kg.graph.tables import FIRMS, SAVED_COPY, SITES, as_written, facts_table
from kg.pipeline.readings import Readings
from kg.search.territory.listing import concept_name
from kg.sparql.evaluate import evaluate
from kg.sparql.jobs import source_for
from kg.sparql.local import select_through
from ontologies.errors import InputError
from ontologies.text import printable
from ontologies.vocabulary import Vocabulary

# What the graph leaves out of a site's verdict: local paths, the site's own words, the leads turned down.
PRIVATE_NOTES = ("site", "url", "reasons", "rejected", "withheld")


def explain(snapshot: Snapshot, storage: Storage, identifier: str, settings: Settings) -> dict[str, Any]:
    """What is published comes from the store; what was set aside, from the workspace's private files."""
    record, vocabulary = _record(snapshot, identifier, settings), snapshot.vocabulary()
    firm, site = record.firm, {name: record.site.get(name) for name in SITES}
    for notes in snapshot.tables.read("sites", pl.Series([firm["siren"]])).select(PRIVATE_NOTES).to_dicts():
        site |= notes
    stored = Readings(storage, vocabulary.fingerprint).get(site["site"]) if site["site"] and site["digest"] else None
    facts = as_written(facts_table(record.facts)).drop("siren").to_dicts()
    if stored:
        facts = _with_local_pages(facts, stored.reading)
    return {
        "firm": {name: firm[name] for name in FIRMS} | {"created": firm["created"] and str(firm["created"])},
        "establishments": [
            {name: row[name] for name in ("siret", "head_office", "precision")} | {"address": row["value"]}
            for row in record.establishments
        ],
        "website": site | {"kind": stored and stored.reading.kind},
        "facts": [fact | {"label": _label(fact["value"], vocabulary, fact["counterpart"])} for fact in facts],
        "rejected": list(_rejected(stored.reading, facts, vocabulary)) if stored else [],
    }


def _record(snapshot: Snapshot, identifier: str, settings: Settings) -> FirmRecord:
    digits = re.sub(r"[\s.]", "", identifier)
    if not (found := re.fullmatch(r"([0-9]{9})([0-9]{5})?", digits)):
        raise InputError(f"{identifier!r} is neither a SIREN (9 digits) nor a SIRET (14).")
    snapshot.check_intact()
    select = select_through(evaluate, source_for(snapshot, settings, personal=True))
    if not (records := read_firms(select, [firm_iri(snapshot.base_uri, found[1])])):
        raise InputError(f"SIREN {found[1]} is not in the graph. `enseigne status` shows what the graph covers.")
    return records[0]


def _with_local_pages(facts: list[Row], reading: SiteReading) -> list[Row]:
    """The graph names no file of the operator's. The reading tells which one a quotation is from."""
    pages = {(kind, found.evidence.quote): found.evidence.page for kind, _, found in findings(reading)}
    return [
        fact | {"page": pages.get((fact["kind"], fact["quote"]), fact["page"])}
        if (fact["page"] or "").startswith(SAVED_COPY)
        else fact
        for fact in facts
    ]


def _label(value: str, vocabulary: Vocabulary, counterpart: str | None = None) -> str:
    concept, other = vocabulary.concept(value), vocabulary.concept(counterpart or "")
    return (concept_name(concept) if concept else value) + (f" / {concept_name(other)}" if other else "")


def _rejected(reading: SiteReading, facts: list[Row], vocabulary: Vocabulary) -> Iterator[dict[str, str]]:
    for kind, value, found in findings(reading):
        if not is_own(found):
            seen = {"page": found.evidence.page, "quote": found.evidence.quote}
            yield {"kind": kind, "value": value, "reason": f"someone else's: {getattr(found, 'reason', '')}"} | seen
    quoted = {fact["quote"] for fact in facts if fact["kind"] == "address"}
    for found in reading.address_candidates:
        if found.evidence.quote not in quoted:
            seen = {"page": found.evidence.page, "quote": found.evidence.quote}
            yield {"kind": "address", "value": found.text, "reason": "no town, and none confirms it"} | seen
    for rejection in reading.rejections:
        yield asdict(rejection) | {"value": _label(rejection.value, vocabulary)}


def explanation_lines(explanation: dict[str, Any]) -> list[str]:
    """The explanation as text for a terminal."""
    firm, site = explanation["firm"], explanation["website"]
    lines = [f"{firm['name'] or 'Unnamed firm'}, SIREN {firm['siren']}"]
    codes = dict.fromkeys(filter(None, (firm["activity_code"], firm["activity_2025"])))
    formerly = f", formerly {firm['activity_former']}" if firm["activity_former"] else ""
    lines.append(f"  declared activity: {' / '.join(codes) or 'none'}{formerly}")
    for branch in explanation["establishments"]:
        head = " (head office)" if branch["head_office"] else ""
        lines.append(
            f"  {branch['siret']}{head}: {branch['address'] or 'no address'} [{branch['precision'] or 'no point'}]"
        )
    lines += ["", f"Website: {site['status']} {site['url'] or ''}"]
    lines += [f"  {reason}" for reason in site["reasons"] or ()]
    lines += [f"  turned down: {lead}" for lead in site["rejected"] or ()]
    lines += ["", "Facts"] if explanation["facts"] else []
    for fact in explanation["facts"]:
        branch = f", branch {fact['siret']}" if fact["siret"] else ""
        lines.append(f"  {fact['kind']}: {fact['label']}  ({fact['basis']}, {fact['confidence']:.2f}{branch})")
        lines += _grounds(fact["quote"], f"{fact['page'] or fact['author']}, {fact['date'][:10]}")
    lines += ["", "Rejected"] if explanation["rejected"] else []
    for rejection in explanation["rejected"]:
        lines.append(f"  {rejection['kind']}: {rejection['value']}  ({rejection['reason']})")
        lines += _grounds(rejection["quote"], rejection["page"])
    return [printable(line).rstrip() for line in lines]


def _grounds(quote: str | None, source: str) -> list[str]:
    return [*([f"      “{quote}”"] if quote else []), f"      {source}"]
