"""A snapshot's tables as N-Triples lines.

Every triple belongs either to one firm or to what firms share, so a firm can be redone on its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from kg.graph.tables import Tables, disclosed
from kg.graph.triples.addresses import address_triples, with_address_iris
from kg.graph.triples.columns import describe, joined, link, series, text
from kg.graph.triples.facts import fact_triples
from kg.graph.triples.places import place_triples
from kg.graph.triples.registry import establishment_triples, firm_triples, legal_category_triples, manager_triples
from ontologies.loading.layers import core_ntriples
from ontologies.vocabulary import Vocabulary

FIRMS_PER_BATCH = 12_500  # bounds memory, here and in Oxigraph's loader


@dataclass(frozen=True)
class TripleRenderer:
    tables: Tables
    vocabulary: Vocabulary
    base: str

    def sirens(self) -> pl.Series:
        return self.tables.scan("firms").select("siren").collect().to_series()

    def shared(self) -> pl.Series:
        """The ontology, the vocabularies, the places, and the discovered sources that were published."""
        legal_categories = self.tables.scan("firms").select("legal_category").drop_nulls().unique().collect()
        described = [core_ntriples(), self.vocabulary.ntriples(), legal_category_triples(legal_categories.to_series())]
        if self.tables.discovered.exists():
            described.append(iter(self.tables.discovered.read_text(encoding="utf-8").split("\n")[:-1]))
        return joined([*(series(line.rstrip() for line in lines) for lines in described), self.places()])

    def places(self) -> pl.Series:
        return place_triples(self.tables, self.base)

    def firms(self, sirens: pl.Series, personal: bool = False) -> pl.Series:
        rows = {name: self.tables.read(name, sirens) for name in ("firms", "establishments", "addresses", "sites")}
        searched = rows["sites"].filter(pl.col("status") != "not-searched")
        parts = [
            firm_triples(rows["firms"], self.vocabulary, self.base),
            establishment_triples(rows["establishments"], rows["firms"], self.base),
            address_triples(with_address_iris(rows["addresses"], "siren", self.base), self.base),
            describe(searched, link("siren", f"{self.base}id/company/"), ("ens:websiteStatus", text("status"))),
            self._sensitive(self.tables.read("facts", sirens), self.tables.read("managers", sirens), personal),
        ]
        return joined(parts)

    def everything(self, personal: bool = False) -> Iterator[pl.Series]:
        yield self.shared()
        for sirens in batches(self.sirens()):
            yield self.firms(sirens, personal)

    def personal_change(self) -> tuple[pl.Series, pl.Series]:
        """The lines to remove from the public graph, and to add to it, to get the one with personal data."""
        masked = pl.any_horizontal(pl.col("personal_quote", "personal_page").is_not_null())
        facts = self.tables.scan("facts").filter(pl.col("personal") | masked).collect()
        managers = self.tables.read("managers")
        return difference(self._sensitive(facts, managers, False), self._sensitive(facts, managers, True))

    def _sensitive(self, facts: pl.DataFrame, managers: pl.DataFrame, personal: bool) -> pl.Series:
        facts, managers = disclosed("facts", facts, personal), disclosed("managers", managers, personal)
        return joined([fact_triples(facts, self.vocabulary, self.base), manager_triples(managers, self.base)])


def batches(sirens: pl.Series, size: int = FIRMS_PER_BATCH) -> Iterator[pl.Series]:
    return (sirens.slice(start, size) for start in range(0, len(sirens), size))


def difference(before: pl.Series, after: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The lines that left, and those that came."""
    before, after = before.unique(), after.unique()
    return before.filter(~before.is_in(after.implode())), after.filter(~after.is_in(before.implode()))
