"""Corrections laid over a build's facts."""

from dataclasses import replace
from typing import Any

import polars as pl

from extractors.fields.addresses import parse_address
from extractors.model import CONCEPT_KINDS
from extractors.roles.people.accounts import is_public_mailbox
from kg.core.progress import log
from kg.curation.corrections.correction import Correction, in_force
from kg.curation.privacy.disclosure import Identity
from kg.curation.privacy.hosts import without_host
from kg.graph.tables import ADDRESSES, FACTS, Frames
from ontologies.vocabulary import Vocabulary

Row = dict[str, Any]


def corrected(frames: Frames, corrections: list[Correction], vocabulary: Vocabulary) -> Frames:
    """The `facts` and `addresses` tables. A correction on a firm that is absent or restricted waits in its file."""
    concerned = pl.col("siren").is_in([correction.siren for correction in corrections])
    firms = _firms(frames, concerned)
    facts: dict[str, list[Row]] = {siren: [] for siren in firms}
    for fact in frames["facts"].filter(pl.col("siren").is_in(list(facts))).iter_rows(named=True):
        facts[fact["siren"]].append(fact)
    for correction in in_force(corrections):
        if correction.kind in CONCEPT_KINDS and not vocabulary.concept(correction.value):
            log.warning(
                "A correction of %s is kept but has no effect: %s is unknown.", correction.siren, correction.value
            )
        elif (siren := correction.siren) in facts:
            facts[siren] = _after(correction, firms[siren], facts[siren], vocabulary)
    rows = [fact for kept in facts.values() for fact in kept]
    table = pl.concat([frames["facts"].filter(~pl.col("siren").is_in(list(facts))), pl.DataFrame(rows, schema=FACTS)])
    added = [
        _address(fact)
        for fact in rows
        if (fact["kind"], fact["basis"], fact["siret"]) == ("address", "corrected", None)
    ]
    new = pl.DataFrame(added, schema=ADDRESSES).join(frames["addresses"], on=["siren", "value"], how="anti")
    addresses = pl.concat([frames["addresses"], new])
    return {
        "facts": table,
        "addresses": addresses.join(table, on=["siren", "value"], how="semi", maintain_order="left"),
    }


def unjudged(facts: pl.DataFrame, corrections: list[Correction]) -> pl.DataFrame:
    """Facts that are inferred from the corrected ones, less those that a correction itself speaks of."""
    judged = [(correction.siren, correction.value) for correction in corrections]
    pairs = pl.DataFrame(judged, facts.select("siren", "value").schema, orient="row")
    return facts.join(pairs, on=["siren", "value"], how="anti", maintain_order="left")


def _firms(frames: Frames, concerned: pl.Expr) -> dict[str, Row]:
    """Each with its `sirets` and its `identity`."""
    branches = frames["establishments"].filter(concerned).rows_by_key("siren", named=True)
    managers = frames["managers"].filter(concerned, pl.col("manager_siren").is_null()).rows_by_key("siren", named=True)
    firms = {}
    for firm in frames["firms"].filter(concerned, ~pl.col("restricted")).iter_rows(named=True):
        own, people = branches.get(firm["siren"], []), managers.get(firm["siren"], [])
        identity = Identity.of(firm, own, (person["name"] for person in people))
        firms[firm["siren"]] = {"sirets": {branch["siret"] for branch in own}, "identity": identity}
    return firms


def _after(correction: Correction, firm: Row, facts: list[Row], vocabulary: Vocabulary) -> list[Row]:
    if correction.kind == "address":  # as the graph shows it
        correction = replace(correction, value=without_host(correction.value, firm["identity"].names, street=True))
    if correction.action == "reject":
        return correction.spared(facts, vocabulary)
    # A certificate stands by itself.
    same = [fact for fact in facts if correction.names(fact) and fact["basis"] != "certified"]
    new = {"value": correction.value, "siret": None, "personal": _is_personal(correction, firm["identity"])}
    fact = same[0] if same else new
    signed = {
        "siren": correction.siren,
        "siret": correction.siret if correction.siret in firm["sirets"] else fact["siret"],
        "kind": correction.kind,
        "basis": "corrected",
        "date": f"{correction.date}T00:00:00Z",
        "extractor": "correction",
        "confidence": 1.0,
        "author": correction.author,
    }
    return [*(other for other in facts if other not in same), fact | signed]


def _is_personal(correction: Correction, firm: Identity) -> bool:
    known = firm.names, firm.managers, firm.towns, firm.sole_trader
    return correction.kind == "email" and not is_public_mailbox(correction.value, *known)


def _address(fact: Row) -> Row:
    parsed = parse_address(fact["value"])
    parts = parsed._asdict() if parsed else {}
    return {name: parts.get("city" if name == "town" else name) for name in ADDRESSES} | {
        "siren": fact["siren"],
        "value": fact["value"],
    }
