"""Why the graph says what it says of one firm, and what was seen and set aside."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import polars as pl

from extractors.model import SiteReading, findings, is_own
from kg.core.storage import Storage
from kg.graph.snapshots import Snapshot
from kg.graph.tables import as_written
from kg.graph.triples.addresses import address_line
from kg.pipeline.readings import Readings
from kg.search.territory.filters import concept_name
from ontologies.errors import InputError
from ontologies.text import printable
from ontologies.vocabulary import Vocabulary


def explain(snapshot: Snapshot, storage: Storage, identifier: str) -> dict[str, Any]:
    digits = re.sub(r"[\s.]", "", identifier)
    if not re.fullmatch(r"[0-9]{9}([0-9]{5})?", digits):
        raise InputError(f"{identifier!r} is neither a SIREN (9 digits) nor a SIRET (14).")
    siren, vocabulary = pl.Series([digits[:9]]), snapshot.vocabulary()
    firm = snapshot.tables.read("firms", siren).with_columns(pl.col("created").cast(pl.String))
    if firm.is_empty():
        raise InputError(f"SIREN {digits[:9]} is not in the graph. `enseigne status` shows what the graph covers.")
    site = snapshot.tables.read("sites", siren).row(0, named=True)
    stored = Readings(storage, vocabulary.fingerprint).get(site["site"]) if site["digest"] else None
    facts = as_written(snapshot.tables.read("facts", siren)).drop("siren").to_dicts()
    branches = snapshot.tables.read("establishments", siren)
    return {
        "firm": firm.row(0, named=True),
        "establishments": branches.select("siret", "head_office", "precision", address=address_line()).to_dicts(),
        "website": site | {"kind": stored and stored.reading.kind},
        "facts": [fact | {"label": _label(fact["value"], vocabulary, fact["counterpart"])} for fact in facts],
        "rejected": list(_rejected(stored.reading, facts, vocabulary)) if stored else [],
    }


def _label(value: str, vocabulary: Vocabulary, counterpart: str | None = None) -> str:
    concept, other = vocabulary.concept(value), vocabulary.concept(counterpart or "")
    return (concept_name(concept) if concept else value) + (f" / {concept_name(other)}" if other else "")


def _rejected(reading: SiteReading, facts: list[dict[str, Any]], vocabulary: Vocabulary) -> Iterator[dict[str, str]]:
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
