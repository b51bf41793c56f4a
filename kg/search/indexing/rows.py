"""What the index takes from a snapshot's tables. Nothing personal gets past here."""

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import declared_activities, within
from kg.graph.tables import Tables, disclosed
from kg.search.index import NOWHERE
from ontologies.vocabulary import Vocabulary

MAIN_CONFIDENCE = 0.85  # from which a site is surely about a concept
_UNQUOTED = ("siren", "kind", "value", "counterpart", "basis", "confidence")


class IndexRows:
    """The public rows of these firms, or of all."""

    def __init__(self, tables: Tables, sirens: pl.Series | None = None) -> None:
        self.firms = tables.read("firms", sirens)
        # A person who withheld their name is found by identifier only, never by trade or place.
        self.listed = self.firms.filter(~(pl.col("restricted") & pl.col("name").is_null()).fill_null(False))
        self.establishments = tables.read("establishments", sirens)
        still_open = pl.col("active").fill_null(True)
        self.open = self._listed(self.establishments).filter(still_open | ~still_open.any().over("siren"))
        self.addresses = self._listed(tables.read("addresses", sirens))
        if sirens is None:  # the quotations of a whole region are large, and only cards show them
            facts = disclosed("facts", tables.scan("facts"), personal=False).select(_UNQUOTED)
            self.facts = self._listed(facts.collect())
        else:
            self.facts = self._listed(tables.shown("facts", False, sirens))

    def _listed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(self.listed, on="siren", how="semi", maintain_order="left")

    def locations(self) -> pl.DataFrame:
        """Where each firm is, head office first. Cards and columns number them alike."""
        known = self.open.sort("siren", "head_office", "siret", descending=[False, True, False], nulls_last=True)
        others = self.addresses.sort("siren", "value")
        rows = pl.concat([known, others], how="diagonal").sort("siren", maintain_order=True)
        return rows.with_columns(pl.col("commune").fill_null(NOWHERE))

    def declared(self) -> pl.DataFrame:
        """The activities of the firms and of their open establishments."""
        return pl.concat([declared_activities(rows, "siren") for rows in (self.listed, self.open)]).unique()

    def concept_facts(self) -> pl.DataFrame:
        return self.facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).rename({"value": "concept"})

    def concepts(self, vocabulary: Vocabulary) -> dict[str, pl.DataFrame]:
        """`siren` and `concept` for each concept field of the index."""
        facts = self.concept_facts()
        observed = facts.filter(pl.col("basis") != "certified")
        direct = {
            "declared": self.declared(),
            "certified": facts.filter(basis="certified"),
            "observed": observed,
            "main": observed.filter(pl.col("confidence").fill_null(1) >= MAIN_CONFIDENCE),
        }
        return {field: within(rows, vocabulary) for field, rows in direct.items()}
