"""What follows from a firm's facts: the points of its addresses, and the defined classes that it belongs to."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import polars as pl

from extractors.model import CONCEPT_KINDS, Evidence, Fact
from kg.curation.corrections import corrections
from kg.curation.corrections.applying import unjudged
from kg.graph.concepts import declared_activities
from kg.graph.tables import conformed, facts_table
from kg.pipeline.context import CorrectedTables, RunContext, TableSet
from kg.pipeline.firm_facts import CANDIDATE
from kg.pipeline.stages.gather import carried_over
from kg.sources.geocode import geocode
from ontologies.vocabulary import Vocabulary

ADDRESS_KEY = ["siren", "value"]


def place_addresses(run: RunContext, graph: CorrectedTables) -> CorrectedTables:
    """With a point for each address. One that gave no town stays only if its street is in the firm's commune."""
    tables, originals = graph.tables, graph.originals
    # A listed address that is rejected is placed all the same, so that it comes back with its point.
    addresses = pl.concat([originals.frames["addresses"], tables.addresses])
    addresses = addresses.unique(ADDRESS_KEY, keep="first", maintain_order=True)
    known = tables.establishments.select("commune", "lon", "lat")
    placed = conformed("addresses", geocode(addresses, run.recipe.ban, run.workspace.geocode, run.settings, known))
    listed = carried_over(originals.frames["facts"], placed).addresses

    shown = placed.join(tables.facts, on=ADDRESS_KEY, how="semi", maintain_order="left")
    on_a_street = shown.filter(pl.col("precision").is_in(["housenumber", "street"]))
    unconfirmed = tables.facts.filter(extractor=CANDIDATE).join(on_a_street, on=ADDRESS_KEY, how="anti")
    tables = replace(
        tables,
        facts=tables.facts.join(unconfirmed, on=[*ADDRESS_KEY, "kind"], how="anti", maintain_order="left"),
        addresses=shown.join(unconfirmed, on=ADDRESS_KEY, how="anti", maintain_order="left"),
    )
    return CorrectedTables(tables, replace(originals, frames=originals.frames | {"addresses": listed}))


def classify_firms(run: RunContext, graph: CorrectedTables) -> CorrectedTables:
    """With a topic for each class that an ontologist defined and that a firm's concepts satisfy."""
    if not run.vocabulary.definitions:
        return graph
    topics = facts_table(_defined_classes(graph.tables, run.vocabulary))
    return graph + CorrectedTables(TableSet(facts=unjudged(topics, corrections(run.workspace, run.vocabulary))))


def _defined_classes(tables: TableSet, vocabulary: Vocabulary) -> Iterator[Fact]:
    """Each is dated as the latest of the firm's concepts."""
    certified = pl.col("basis") == "certified"
    found = (
        tables.facts.filter(pl.col("kind").is_in(CONCEPT_KINDS))
        .group_by("siren")
        .agg(
            pl.col("date").max(),
            observed=pl.col("value").filter(~certified).append(pl.col("counterpart").filter(~certified)).drop_nulls(),
            certified=pl.col("value").filter(certified),
        )
    )
    declared = declared_activities(tables.firms, "siren").select(
        "siren", declared=pl.concat_list("concept", "counterpart").list.drop_nulls()
    )
    firms = tables.firms.select("siren", "created").join(declared, on="siren", how="left")
    for firm in firms.join(found, on="siren", how="left").iter_rows(named=True):
        for concept in vocabulary.classify(*(firm[basis] or () for basis in ("observed", "declared", "certified"))):
            dated = firm["date"] or f"{firm['created'] or date.today()}T00:00:00Z"
            evidence = Evidence("", "", dated, "defined-class", 1.0, author="the class's definition")
            yield Fact(firm["siren"], "topic", concept, evidence)
