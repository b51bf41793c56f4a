"""The public rows that the index is made from, one for each establishment. Nothing personal gets past here."""

from functools import cached_property

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.activities import establishment_activities, establishment_facts
from kg.graph.concepts import declared_activities
from kg.graph.tables import IS_NAMED, Tables, disclosed
from kg.search.columns import PER_FIRM
from kg.search.index import NOWHERE
from ontologies.vocabulary import Vocabulary

_UNQUOTED = ("siren", "siret", "kind", "value", "counterpart", "basis", "confidence")
_ADDRESS = ("number", "street", "postcode", "town", "commune", "country", "lon", "lat", "precision")
_OWN = ("siren", "siret", "head_office", "active", "shop_names", "activity_code", "activity_scheme", *_ADDRESS)


class IndexRows:
    """Those of these firms, or of all."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary, sirens: pl.Series | None = None) -> None:
        self.vocabulary = vocabulary
        self.firms = tables.read("firms", sirens).with_columns(listed=IS_NAMED)
        self.establishments = tables.read("establishments", sirens)
        self.addresses = self._listed(tables.read("addresses", sirens))
        if sirens is None:  # the quotations of a whole region are large, and only cards show them
            facts = disclosed("facts", tables.scan("facts"), personal=False).select(_UNQUOTED)
            self.facts = self._listed(facts.collect())
        else:
            self.facts = self._listed(tables.shown("facts", False, sirens))

    def _listed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(self.firms.filter("listed"), on="siren", how="semi", maintain_order="left")

    @cached_property
    def results(self) -> pl.DataFrame:
        """What a search may find, by `key`: each firm's open establishments, or all if none is open, head office first.

        The other addresses that its site gives follow, and a firm with no address at all has a row of its own.
        """
        still_open = pl.col("active").fill_null(True)
        known = self._listed(self.establishments).filter(still_open | ~still_open.any().over("siren")).select(_OWN)
        known = known.with_columns(pl.col("head_office").fill_null(False))
        known = known.sort("siren", "head_office", "siret", descending=[False, True, False])
        rows = pl.concat([known, self.addresses.sort("siren", "value").select("siren", *_ADDRESS)], how="diagonal")
        bare = self.firms.join(rows, on="siren", how="anti").select("siren")
        rows = pl.concat([rows, bare], how="diagonal").sort("siren", maintain_order=True)
        firms = self.firms.select(
            *("siren", "name", "listed", "staff_band"),
            firm_active=pl.col("active").fill_null(True),
            firm_code="activity_code",
            firm_scheme="activity_scheme",
            seat="head_office",
        )
        rank, coded = pl.int_range(pl.len()).over("siren"), pl.col("activity_code").is_not_null()
        siret, alone = pl.col("siret"), pl.col("siret").count().over("siren") == 1
        is_seat = pl.col("head_office").fill_null(False) | siret.eq_missing(pl.col("seat")) & siret.is_not_null()
        return rows.join(firms, on="siren", maintain_order="left").with_columns(
            pl.col("commune").fill_null(NOWHERE),
            key=pl.col("siren").cast(pl.Int64) * PER_FIRM + rank,
            first=rank == 0,
            spare=siret.is_null() & (rank > 0),
            head_office=is_seat,
            speaks_for_firm=siret.is_null() | is_seat | (alone & pl.col("seat").is_null()),
            typical=~coded | pl.col("activity_code").eq_missing(pl.col("firm_code")),
            open=still_open & pl.col("firm_active"),
            sign=pl.col("shop_names").list.first(),
            activity_code=pl.when(coded).then("activity_code").otherwise("firm_code"),
            activity_scheme=pl.when(coded).then("activity_scheme").otherwise("firm_scheme"),
        )

    @cached_property
    def declared(self) -> pl.DataFrame:
        """`key`, `concept` and `counterpart` of what each row declares."""
        own = establishment_activities(self.establishments, self.firms)
        return self._by_key(own, declared_activities(self.firms, "siren")).select("key", "concept", "counterpart")

    @cached_property
    def concept_facts(self) -> pl.DataFrame:
        """The facts about concepts, in their order, once for each `key` that they hold for."""
        facts = self.facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).with_row_index("order")
        own = establishment_facts(facts, self.establishments, self.firms, self.vocabulary)
        return self._by_key(own, facts).sort("order").rename({"value": "concept"})

    def _by_key(self, of_establishments: pl.DataFrame, of_firms: pl.DataFrame) -> pl.DataFrame:
        """A row that is no establishment has what its firm has."""
        rows = self.results.filter("listed")
        own = of_establishments.join(rows.select("siret", "key"), on="siret")
        others = of_firms.join(rows.filter(pl.col("siret").is_null()).select("siren", "key"), on="siren")
        return pl.concat([own, others], how="diagonal")
