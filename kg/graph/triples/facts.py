"""Facts from websites, lists and corrections as triples, each with its evidence."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from extractors.model import CONCEPT_KINDS, Evidence, minted
from extractors.rdf import PROPERTIES, evidence_triples, statement, value_term
from kg.graph.concepts import within
from kg.graph.triples.columns import describe, joined, link, series
from ontologies.vocabulary import Vocabulary


def fact_triples(facts: pl.DataFrame, vocabulary: Vocabulary, base: str) -> pl.Series:
    firm = link("siren", f"{base}id/company/")
    concepts = facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).select(
        "siren", "counterpart", concept="value", certified=pl.col("basis") == "certified"
    )
    recoded = facts.drop_nulls("counterpart").with_columns(
        value="counterpart", extractor=pl.format("recoding of {}", pl.col("value").str.split("/").list.last())
    )
    parts = [
        series(line for fact in pl.concat([facts, recoded]).iter_rows(named=True) for line in _lines(fact, base)),
        describe(within(concepts.filter(certified=False), vocabulary), firm, ("ens:observedWithin", link("concept"))),
        describe(within(concepts.filter(certified=True), vocabulary), firm, ("ens:certifiedWithin", link("concept"))),
    ]
    return joined(parts)


def _lines(fact: dict[str, Any], base: str) -> Iterator[str]:
    siren, siret, kind, value = fact["siren"], fact["siret"], fact["kind"], fact["value"]
    firm = f"{base}id/company/{siren}"
    certified = fact["basis"] == "certified" and kind in CONCEPT_KINDS
    predicate = "ens:certifiedActivity" if certified else PROPERTIES[kind]
    # An address given for a branch is that establishment's own address, not a copy of it.
    term = value_term(kind, value, base, siret or siren)
    yield statement(firm, predicate, term)
    if siret and kind != "address":
        yield statement(f"{base}id/establishment/{siret}", predicate, term)
    node = minted(base, "evidence", siret or siren, kind, value, fact["basis"], fact["page"] or "", fact["extractor"])
    evidence = Evidence(fact["page"], fact["quote"], fact["date"], fact["extractor"], fact["confidence"])
    yield from evidence_triples(node, firm, predicate, term, evidence, fact["author"])
