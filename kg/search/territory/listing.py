"""All of an area's establishments that pass a filter, each with its grounds and its contacts."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kg.graph.activities import establishment_activities, establishment_facts
from kg.graph.concepts import within
from kg.graph.snapshots import Snapshot
from kg.graph.triples.registry import address_line, with_firm
from kg.search.territory.criteria import Criterion
from kg.search.territory.filters import Does, Filter, Has
from ontologies.codes.registry_labels import legal_category_label
from ontologies.vocabulary import Concept, Vocabulary

_GROUND = ("siret", "basis", "concept", "counterpart", "quotation", "source")


def concept_name(concept: Concept) -> str:
    return f"{concept.code} {concept.label}" if concept.is_official else concept.label


@dataclass(frozen=True)
class Territory:
    """A snapshot's rows for some communes; all of them if none is named."""

    vocabulary: Vocabulary
    establishments: pl.DataFrame  # active ones, with their firm's name and site
    facts: pl.DataFrame
    grounds: pl.DataFrame  # one row for each establishment, basis and concept

    @classmethod
    def of(
        cls, snapshot: Snapshot, communes: Sequence[str], personal: bool, only: pl.Series | None = None
    ) -> "Territory":
        """`only` narrows it to these SIRENs."""
        local = snapshot.table("establishments").filter("active")
        if only is not None:
            local = local.filter(pl.col("siren").is_in(only.implode()))
        rows = (local.filter(pl.col("commune").is_in(communes)) if communes else local).collect()
        sirens, vocabulary = rows["siren"].unique(), snapshot.vocabulary()
        firms, sites, everywhere = (snapshot.tables.read(name, sirens) for name in ("firms", "sites", "establishments"))
        facts = snapshot.tables.shown("facts", personal, sirens)
        grounds = _grounds(everywhere, firms, facts, vocabulary).join(rows, on="siret", how="semi")
        rows = _with_firm_record(with_firm(rows, firms), firms, everywhere)
        rows = rows.join(sites.select("siren", "site", "digest", website_status="status"), on="siren", how="left")
        return cls(vocabulary, rows, facts, grounds)

    def matching(self, term: Does) -> pl.DataFrame:
        on_basis = self.grounds.filter(pl.col("basis").replace("corrected", "observed").is_in(term.bases))
        return under(term, on_basis, self.vocabulary)

    def passing(self, condition: Filter | None) -> pl.Expr:
        """Null where that turns on a value which the record lacks."""
        if condition is None:
            return pl.lit(True)
        if isinstance(condition, Criterion):
            return condition.test
        if isinstance(condition, Does):
            return pl.col("siret").is_in(self.matching(condition)["siret"].implode())
        if isinstance(condition, Has):
            return pl.col("siren").is_in(self.facts.filter(kind=condition.kind)["siren"].implode())
        parts = [self.passing(part) for part in condition.parts]
        if condition.operator == "NOT":
            return ~parts[0]
        return pl.all_horizontal(parts) if condition.operator == "AND" else pl.any_horizontal(parts)

    def undecided(self, condition: Filter | None) -> pl.DataFrame:
        """The establishments that may or may not pass."""
        return self.establishments.filter(self.passing(condition).is_null())

    def rows(self, condition: Filter | None, shown: Sequence[Does], keep_unknown: bool) -> pl.DataFrame:
        """Those that pass, each with its grounds for the `shown` activities."""
        rows = self.establishments.filter(self.passing(condition).fill_null(keep_unknown))
        for extra in (self._reasons(shown), self._contacts(rows, "phone"), self._contacts(rows, "email")):
            rows = rows.join(extra, on="siret", how="left")
        websites = self.facts.filter(kind="website").group_by("siren").agg(website=pl.col("value").last())
        forms = {code: legal_category_label(code) for code in rows["legal_category"].drop_nulls().unique()}
        listed = rows.join(websites, on="siren", how="left").select(
            "siret",
            "siren",
            "name",
            pl.col("shop_names").list.first().alias("shop_name"),
            "head_office",
            address_line().alias("address"),
            *("postcode", "town", "commune"),
            "declared_naf",
            "staff_band",
            *("basis", "match", "quotation", "source"),
            *("website", "website_status", "phone", "email", "firm_phone", "firm_email"),
            *("lon", "lat", "precision", "country"),
            *("created", "firm_created", "firm_staff_band", "legal_category"),
            legal_form=pl.col("legal_category").replace_strict(forms, default=None, return_dtype=pl.String),
        )
        return listed.with_columns(pl.col(pl.List(pl.String)).fill_null([])).sort(
            "town", pl.coalesce("shop_name", "name"), "siret", nulls_last=True
        )

    def _reasons(self, shown: Sequence[Does]) -> pl.DataFrame:
        matches = pl.concat([self.grounds.clear(), *map(self.matching, shown)]).unique().sort(_GROUND)
        names = {iri: concept_name(self.vocabulary.concepts[iri]) for iri in matches["concept"].unique()}
        named = pl.format("{}: {}", "basis", pl.col("concept").replace(names))
        columns = (pl.col("basis"), named.alias("match"), pl.col("quotation"), pl.col("source"))
        return matches.group_by("siret").agg(column.drop_nulls().unique(maintain_order=True) for column in columns)

    def _contacts(self, rows: pl.DataFrame, kind: str) -> pl.DataFrame:
        """A contact tied to no branch is the head office's; for any other branch it is only the firm's."""
        given = self.facts.filter(kind=kind).select("siren", "value", branch="siret")
        pairs = rows.select("siren", "siret", "head_office").join(given, on="siren").sort("value")
        own = (pl.col("branch") == pl.col("siret")).fill_null(pl.col("head_office")).fill_null(False)
        values = {kind: pl.col("value").filter(own), f"firm_{kind}": pl.col("value").filter(~own)}
        return pairs.group_by("siret").agg(
            **{name: found.unique(maintain_order=True) for name, found in values.items()}
        )


def under(term: Does, grounds: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The rows whose `concept` and `counterpart` fall under the term, in either edition of NAF."""
    pair = ["concept", "counterpart"]
    pairs = grounds.select(pair).unique().with_row_index("pair")
    met = within(pairs, vocabulary, "pair").filter(pl.col("concept").is_in(term.concepts))
    return grounds.join(pairs.join(met, on="pair", how="semi"), on=pair, how="semi", nulls_equal=True)


def _with_firm_record(rows: pl.DataFrame, firms: pl.DataFrame, everywhere: pl.DataFrame) -> pl.DataFrame:
    """A firm's staff and date stand in for those of its only establishment, unless that is known to be a branch."""
    records = firms.select("siren", "legal_category", firm_staff_band="staff_band", firm_created="created")
    only = everywhere.filter("active").filter(pl.col("siren").is_unique())["siret"]
    alone = pl.col("siret").is_in(only.implode()) & pl.col("head_office").fill_null(True)
    return rows.join(records, on="siren").with_columns(
        declared_naf=pl.coalesce("activity_code", "activity_2025", "firm_activity"),
        **{
            f"known_{name}": pl.coalesce(name, pl.when(alone).then(f"firm_{name}"))
            for name in ("staff_band", "created")
        },
    )


def _grounds(
    establishments: pl.DataFrame, firms: pl.DataFrame, facts: pl.DataFrame, vocabulary: Vocabulary
) -> pl.DataFrame:
    declared = establishment_activities(establishments, firms).with_columns(
        basis=pl.lit("declared"),
        quotation=pl.lit(None, pl.String),
        source=pl.when("own").then(pl.lit("SIRENE (establishment)")).otherwise(pl.lit("SIRENE (firm)")),
    )
    stated = establishment_facts(facts, establishments, firms, vocabulary).with_columns(
        concept="value", quotation="quote", source=pl.coalesce("author", "page")
    )
    return pl.concat([declared.select(_GROUND), stated.select(_GROUND)])
