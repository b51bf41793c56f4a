"""From codes to concepts, and from concepts to all that encloses them in both editions of NAF."""

import polars as pl

from ontologies.codes.schemes import EDITIONS
from ontologies.namespaces import PREFIXES
from ontologies.vocabulary import Vocabulary

_PAIR = ["concept", "counterpart"]


def _subclass(edition: str, code: str | pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit(PREFIXES[edition]), code)


def own_rev2_code() -> pl.Expr:
    """The code that a record bears in NAF rev. 2; null once it is recoded."""
    return pl.when(pl.col("activity_scheme") == "naf").then("activity_code")


def _declared() -> tuple[pl.Expr, pl.Expr]:
    """The concepts of the codes that a record bears, in rev. 2 and in NAF 2025."""
    new = pl.coalesce("activity_2025", pl.when(pl.col("activity_scheme") == "naf2025").then("activity_code"))
    return _subclass("naf", own_rev2_code()), _subclass("naf2025", new)


def declared_concepts(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """One row of `key` and `concept` for each code that a record bears: two, if it has both editions'."""
    return pl.concat(rows.select(key, concept=concept) for concept in _declared()).drop_nulls().unique()


def declared_activities(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """One row for each record: its `concept`, and the `counterpart` in the other edition where that is known."""
    old, new = _declared()
    counterpart = pl.when(old.is_null()).then(_subclass("naf", "activity_former")).otherwise(new)
    return rows.select(key, concept=pl.coalesce(old, new), counterpart=counterpart).drop_nulls("concept").unique()


def has_other_edition(declared: pl.DataFrame, edition: str) -> bool:
    """Whether any of these declared activities has no code in that edition, so that one has to be presumed."""
    alone = declared.filter(pl.col("counterpart").is_null())["concept"]
    return edition in EDITIONS and not alone.str.starts_with(PREFIXES[edition]).all()


def registry_edition(firms: pl.LazyFrame) -> str:
    """The edition in which most firms are declared, which is the one that pages show."""
    old, new = _declared()
    recoded = firms.select((old.is_null() & new.is_not_null()).sum() > old.is_not_null().sum()).collect().item()
    return "naf2025" if recoded else "naf"


def with_declared_codes(vocabulary: Vocabulary, *tables: pl.DataFrame) -> Vocabulary:
    """The registry may use codes that an imported list lacks."""
    for edition, concept in zip(EDITIONS, _declared(), strict=True):
        used = pl.concat(rows.select(code=concept.str.strip_prefix(PREFIXES[edition])) for rows in tables)
        vocabulary = vocabulary.with_codes(edition, used["code"].drop_nulls().unique())
    return vocabulary


def within(rows: pl.DataFrame, vocabulary: Vocabulary, key: str = "siren") -> pl.DataFrame:
    """From `key`, `concept` and `counterpart`, to `key` and each `concept` that encloses one of its own.

    Concepts are punned, so no reasoner would climb their hierarchy for a firm: the graph states it.
    """
    pairs = rows.select(_PAIR).unique().iter_rows()
    enclosing = pl.DataFrame(
        [(*pair, iri) for pair in pairs for iri in vocabulary.enclosing(*pair)],
        schema=dict.fromkeys([*_PAIR, "enclosing"], pl.String),
        orient="row",
    )
    return rows.join(enclosing, on=_PAIR, nulls_equal=True).select(key, concept="enclosing").unique()
