"""Filters such as `(solaire OR couvreur) AND NOT has:website`, and all of an area's establishments that pass one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import declared_activities, within
from kg.graph.snapshots import Snapshot
from kg.graph.triples.registry import address_line, with_firm
from kg.vocabularies.lookup import find_concepts
from ontologies.errors import InputError
from ontologies.vocabulary import Concept, Vocabulary

BASES = ("declared", "certified", "observed")
POSSESSIONS = ("website", "phone", "email", "qualification")
MAX_TOKENS = 200  # which bounds nesting too
_GROUND = ("siret", "basis", "concept", "counterpart", "quotation", "source")
_OPERATORS = {"AND": "AND", "ET": "AND", "OR": "OR", "OU": "OR", "NOT": "NOT", "SAUF": "NOT"}
_TOKEN = re.compile(r'[()]|[^\s()"]*"[^"]*"|[^\s()"]+|"')


@dataclass(frozen=True)
class Does:
    text: str
    concepts: tuple[str, ...]
    bases: tuple[str, ...]


@dataclass(frozen=True)
class Has:
    kind: str


@dataclass(frozen=True)
class Joined:
    operator: str
    parts: tuple["Filter", ...]


Filter = Does | Has | Joined


def parse_filter(text: str, vocabulary: Vocabulary) -> Filter:
    """NOT binds tighter than AND, and AND than OR. Words in a row are one phrase."""
    tokens = _TOKEN.findall(text)
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"A filter may have {MAX_TOKENS} words; this one has {len(tokens)}.")
    if '"' in tokens:
        raise InputError(f"A quotation mark is not closed in {text!r}.")
    waiting = tokens[::-1]

    def operator() -> str | None:
        # "et" and "ou" are part of many phrases, so the French operators count in capitals only.
        word = waiting[-1] if waiting else ""
        return _OPERATORS.get(word.upper() if word in ("and", "or", "not") else word)

    def joined(name: str) -> Filter:
        parts = [joined("AND") if name == "OR" else single()]
        while operator() == name:
            waiting.pop()
            parts.append(joined("AND") if name == "OR" else single())
        return Joined(name, tuple(parts)) if len(parts) > 1 else parts[0]

    def single() -> Filter:
        if operator() == "NOT":
            waiting.pop()
            return Joined("NOT", (single(),))
        if waiting[-1:] == ["("]:
            waiting.pop()
            inner = joined("OR")
            if not waiting or waiting.pop() != ")":
                raise InputError(f"A parenthesis is not closed in {text!r}.")
            return inner
        words = []
        while waiting and waiting[-1] not in "()" and not operator():
            words.append(waiting.pop().replace('"', ""))
        if not words:
            raise InputError(
                f"An activity is missing {f'before {waiting[-1]!r}' if waiting else 'at the end'} in {text!r}."
            )
        return _term(" ".join(words), vocabulary)

    parsed = joined("OR")
    if waiting:
        raise InputError(f"AND or OR is missing before {waiting[-1]!r} in {text!r}.")
    return parsed


def _term(text: str, vocabulary: Vocabulary) -> Does | Has:
    prefix, _, rest = text.partition(":")
    if prefix.lower() == "has":
        if rest.lower() not in POSSESSIONS:
            raise InputError(f"has: takes one of {', '.join(POSSESSIONS)}, not {rest!r}.")
        return Has(rest.lower())
    bases, name = ((prefix.lower(),), rest.strip()) if prefix.lower() in BASES else (BASES, text)
    return Does(text, tuple(concept.iri for concept in find_concepts(name, vocabulary)), bases)


def terms(condition: Filter | None, wanted: bool = True) -> Iterator[tuple[Does | Has, bool]]:
    """Each term, and whether it counts for a row (True) or against it."""
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from terms(part, wanted != (condition.operator == "NOT"))
    elif condition:
        yield condition, wanted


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
        sirens = rows["siren"].unique()
        firms, sites = snapshot.tables.read("firms", sirens), snapshot.tables.read("sites", sirens)
        facts = snapshot.tables.shown("facts", personal, sirens)
        grounds = _grounds(rows, firms, facts)
        rows = with_firm(rows, firms).with_columns(
            declared_naf=pl.coalesce("activity_code", "activity_2025", "firm_activity")
        )
        rows = rows.join(sites.select("siren", "site", "digest", website_status="status"), on="siren", how="left")
        return cls(snapshot.vocabulary(), rows, facts, grounds)

    def matching(self, term: Does) -> pl.DataFrame:
        on_basis = self.grounds.filter(pl.col("basis").replace("corrected", "observed").is_in(term.bases))
        return under(term, on_basis, self.vocabulary)

    def passing(self, condition: Filter | None) -> pl.Expr:
        if condition is None:
            return pl.lit(True)
        if isinstance(condition, Does):
            return pl.col("siret").is_in(self.matching(condition)["siret"].implode())
        if isinstance(condition, Has):
            return pl.col("siren").is_in(self.facts.filter(kind=condition.kind)["siren"].implode())
        parts = [self.passing(part) for part in condition.parts]
        if condition.operator == "NOT":
            return ~parts[0]
        return pl.all_horizontal(parts) if condition.operator == "AND" else pl.any_horizontal(parts)

    def rows(self, condition: Filter | None) -> pl.DataFrame:
        rows = self.establishments.filter(self.passing(condition))
        for extra in (self._reasons(condition), self._contacts(rows, "phone"), self._contacts(rows, "email")):
            rows = rows.join(extra, on="siret", how="left")
        websites = self.facts.filter(kind="website").group_by("siren").agg(website=pl.col("value").last())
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
        )
        return listed.with_columns(pl.col(pl.List(pl.String)).fill_null([])).sort(
            "town", "name", "siret", nulls_last=True
        )

    def _reasons(self, condition: Filter | None) -> pl.DataFrame:
        found = [self.matching(term) for term, wanted in terms(condition) if wanted and isinstance(term, Does)]
        matches = pl.concat([self.grounds.clear(), *found]).unique().sort(_GROUND)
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


def _grounds(establishments: pl.DataFrame, firms: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    keys = establishments.select("siren", "siret")
    own = declared_activities(establishments, "siret").with_columns(source=pl.lit("SIRENE (establishment)"))
    firm = keys.join(declared_activities(firms, "siren"), on="siren").drop("siren")
    firm = firm.join(own, on=["siret", "concept", "counterpart"], how="anti", nulls_equal=True)
    declared = pl.concat([own, firm.with_columns(source=pl.lit("SIRENE (firm)"))])
    stated = facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).select(
        "siren", "basis", "counterpart", concept="value", quotation="quote", source=pl.coalesce("author", "page")
    )
    return pl.concat(
        [
            declared.with_columns(basis=pl.lit("declared"), quotation=pl.lit(None, pl.String)).select(_GROUND),
            keys.join(stated, on="siren").select(_GROUND),
        ]
    )
