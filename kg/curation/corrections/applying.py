"""Corrections laid over a build's facts, quotations and page texts."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from extractors.fields.addresses import parse_address
from extractors.fields.registry import KINDS
from extractors.model import CONCEPT_KINDS, Evidence, Fact, FirmAddress, PostalAddress
from extractors.roles.people.accounts import is_public_mailbox
from kg.core.progress import log
from kg.curation.corrections.correction import Correction, in_force
from kg.curation.privacy.care_of import without_host
from kg.curation.privacy.disclosure import Identity
from kg.curation.privacy.forgotten import Forgotten, digest
from kg.graph.tables import Frames, addresses_table, facts_table, table_facts
from ontologies.vocabulary import Vocabulary

_CONTACTS = {name: kind.value_type for name, kind in KINDS.items() if kind.value_type in ("phone", "email")}
_PROSE = {"facts": ("quote", "personal_quote"), "texts": ("text",)}


class _CorrectedFirm(NamedTuple):
    identity: Identity
    sirets: set[str]


def corrected(frames: Frames, corrections: list[Correction], vocabulary: Vocabulary) -> Frames:
    """The `facts` and `addresses` tables. A correction on a firm that is absent or restricted waits in its file."""
    firms = _firms(frames, pl.col("siren").is_in([correction.siren for correction in corrections]))
    concerned = pl.col("siren").is_in(list(firms))
    facts = facts_by_firm(frames["facts"].filter(concerned))
    for correction in in_force(corrections):
        siren = correction.siren
        if correction.kind in CONCEPT_KINDS and not vocabulary.concept(correction.value):
            log.warning("A correction of %s is kept but has no effect: %s is unknown.", siren, correction.value)
        elif siren in firms:
            facts[siren] = _after(correction, firms[siren], facts[siren], vocabulary)
    kept = [fact for siren in firms for fact in facts[siren]]
    table = pl.concat([frames["facts"].filter(~concerned), facts_table(kept)])
    added = addresses_table(
        FirmAddress.of(fact.owner, fact.value, parse_address(fact.value) or PostalAddress())
        for fact in kept
        if fact.kind == "address" and fact.basis == "corrected" and not fact.siret
    )
    key = ["siren", "value"]
    addresses = pl.concat([frames["addresses"], added.join(frames["addresses"], on=key, how="anti")])
    return {"facts": table, "addresses": addresses.join(table, on=key, how="semi", maintain_order="left")}


def unjudged(facts: pl.DataFrame, corrections: list[Correction]) -> pl.DataFrame:
    """Facts that are inferred from the corrected ones, less those that a correction itself speaks of."""
    judged = [(correction.siren, correction.value) for correction in corrections]
    pairs = pl.DataFrame(judged, facts.select("siren", "value").schema, orient="row")
    return facts.join(pairs, on=["siren", "value"], how="anti", maintain_order="left")


def scrubbed(frames: Frames, corrections: list[Correction]) -> Frames:
    """The `facts` and `texts` tables, with no rejected number or mailbox in their words.

    A number that was rejected as a phone and stands as a fax stays.
    """
    rejected = {
        (each.siren, _CONTACTS[each.kind], each.value)
        for each in in_force(corrections)
        if each.action == "reject" and each.kind in _CONTACTS
    }
    contacts = frames["facts"].filter(
        pl.col("siren").is_in([siren for siren, _, _ in rejected]), pl.col("kind").is_in(list(_CONTACTS))
    )
    standing = contacts.select("siren", pl.col("kind").replace(_CONTACTS), "value").iter_rows()
    digests: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for siren, kind, value in rejected - set(standing):
        digests[siren][kind].add(digest(kind, value))
    hidden = {
        siren: Forgotten(emails=frozenset(own["email"]), phones=frozenset(own["phone"]))
        for siren, own in digests.items()
    }
    return {name: _cleaned(frames[name], columns, hidden) for name, columns in _PROSE.items()}


def facts_by_firm(rows: pl.DataFrame) -> defaultdict[str, list[Fact]]:
    facts = defaultdict(list)
    for fact in table_facts(rows):
        facts[fact.owner].append(fact)
    return facts


def _firms(frames: Frames, concerned: pl.Expr) -> dict[str, _CorrectedFirm]:
    branches = frames["establishments"].filter(concerned).rows_by_key("siren", named=True)
    managers = frames["managers"].filter(concerned, pl.col("manager_siren").is_null()).rows_by_key("siren", named=True)
    firms = {}
    for firm in frames["firms"].filter(concerned, ~pl.col("restricted")).iter_rows(named=True):
        own, people = branches.get(firm["siren"], []), managers.get(firm["siren"], [])
        identity = Identity.of(firm, own, (person["name"] for person in people))
        firms[firm["siren"]] = _CorrectedFirm(identity, {branch["siret"] for branch in own})
    return firms


def _after(correction: Correction, firm: _CorrectedFirm, facts: list[Fact], vocabulary: Vocabulary) -> list[Fact]:
    """A fact that is confirmed keeps its page and its quotation. A certificate stands by itself, beside it."""
    if correction.kind == "address":  # as the graph shows it
        correction = replace(correction, value=without_host(correction.value, firm.identity.names, street=True))
    if correction.action == "reject":
        return correction.spared(facts, vocabulary)
    same = [fact for fact in facts if correction.names(fact) and fact.basis != "certified"]
    signed = Evidence("", "", f"{correction.date}T00:00:00Z", "correction", 1.0, correction.author)
    if same:
        fact = replace(same[0], evidence=replace(signed, page=same[0].evidence.page, quote=same[0].evidence.quote))
    else:
        personal = _is_personal(correction, firm.identity)
        fact = Fact(correction.siren, correction.kind, correction.value, signed, personal=personal)
    siret = correction.siret if correction.siret in firm.sirets else fact.siret
    return [*(other for other in facts if other not in same), replace(fact, basis="corrected", siret=siret)]


def _is_personal(correction: Correction, firm: Identity) -> bool:
    known = firm.names, firm.managers, firm.towns, firm.sole_trader
    return _CONTACTS.get(correction.kind) == "email" and not is_public_mailbox(correction.value, *known)


def _cleaned(rows: pl.DataFrame, columns: tuple[str, ...], hidden: dict[str, Forgotten]) -> pl.DataFrame:
    concerned = pl.col("siren").is_in(list(hidden))
    cleaned = [
        row | {column: hidden[row["siren"]].clean(row[column]) for column in columns if row[column]}
        for row in rows.filter(concerned).iter_rows(named=True)
    ]
    return pl.concat([rows.filter(~concerned), pl.DataFrame(cleaned, schema=rows.schema)])
