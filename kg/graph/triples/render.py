"""A snapshot's tables as N-Triples lines.

Every triple belongs either to one firm or to what firms share, so a firm can be redone on its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from extractors.rdf import address_triples, kind_triples
from kg.graph.activities import establishment_facts
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Tables, disclosed, table_addresses
from kg.graph.triples.columns import joined, series
from kg.graph.triples.facts import ranked, ranked_fact_triples, roll_up_triples, website_triples, withheld_triples
from kg.graph.triples.places import place_triples
from kg.graph.triples.registry import (
    establishment_triples,
    firm_triples,
    legal_category_triples,
    manager_triples,
    site_address_triples,
)
from ontologies.loading.layers import core_ntriples
from ontologies.vocabulary import Vocabulary

FIRMS_PER_BATCH = 12_500  # bounds memory, here and in Oxigraph's loader


@dataclass(frozen=True)
class TripleRenderer:
    """Lines may come twice; the store keeps one."""

    tables: Tables
    vocabulary: Vocabulary
    base: str

    def sirens(self) -> pl.Series:
        return self.tables.scan("firms").select("siren").collect().to_series()

    def shared(self) -> pl.Series:
        """The ontology, the vocabularies, the places, and the discovered sources that were published."""
        categories = self.tables.scan("firms").select("legal_category").drop_nulls().unique().collect().to_series()
        described = [core_ntriples(), kind_triples(), self.vocabulary.ntriples(), legal_category_triples(categories)]
        if self.tables.discovered.exists():
            described.append(iter(self.tables.discovered.read_text(encoding="utf-8").split("\n")[:-1]))
        lines = series(line.rstrip() for lines in described for line in lines)
        return joined([lines, place_triples(self.tables, self.base)])

    def firms(self, sirens: pl.Series) -> pl.Series:
        """All that is public of these firms."""
        names = ("firms", "establishments", "managers", "addresses", "sites")
        firms, establishments, managers, addresses, sites = (self.tables.shown(name, False, sirens) for name in names)
        facts = disclosed("facts", ranked(self.tables.read("facts", sirens)), personal=False)
        held = establishment_facts(facts, establishments, firms, self.vocabulary)
        parts = [
            firm_triples(firms, self.vocabulary, self.base),
            establishment_triples(establishments, firms, self.vocabulary, self.base),
            site_address_triples(establishments, self.base),
            manager_triples(managers, self.base),
            website_triples(sites, facts, self.base),
            series(ranked_fact_triples(facts, self.base)),
            series(line for address in table_addresses(addresses) for line in address_triples(address, self.base)),
            roll_up_triples(facts, held, self.vocabulary, self.base),
        ]
        return joined(parts)

    def personal_change(self) -> tuple[pl.Series, pl.Series]:
        """The lines to remove from the public graph, and to add to it, to get the one with personal data."""
        sensitive = pl.col("personal") | pl.any_horizontal(pl.col("personal_quote", "personal_page").is_not_null())
        sirens = self.tables.scan("facts").filter(sensitive).select("siren").unique().collect().to_series()
        facts = ranked(self.tables.read("facts", sirens)).filter(sensitive)
        managers, sites = self.tables.read("managers"), self.tables.scan("sites").drop_nulls("withheld").collect()

        def lines(personal: bool) -> pl.Series:
            parts = [
                series(ranked_fact_triples(disclosed("facts", facts, personal), self.base)),
                manager_triples(disclosed("managers", managers, personal), self.base),
                withheld_triples(disclosed("sites", sites, personal), self.base),
            ]
            return joined(parts)

        return difference(lines(personal=False), lines(personal=True))


def renderer_of(snapshot: Snapshot) -> TripleRenderer:
    return TripleRenderer(snapshot.tables, snapshot.vocabulary(), snapshot.base_uri)


def batches(items: pl.Series, size: int = FIRMS_PER_BATCH) -> Iterator[pl.Series]:
    return (items.slice(start, size) for start in range(0, len(items), size))


def difference(before: pl.Series, after: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The lines that left, and those that came."""
    before, after = before.unique(), after.unique()
    return before.filter(~before.is_in(after.implode())), after.filter(~after.is_in(before.implode()))
