"""From codes to concepts, and from concepts to all that encloses them."""

from collections.abc import Callable

import polars as pl

from ontologies.namespaces import PREFIXES
from ontologies.vocabulary import Vocabulary


def declared_codes(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """One row of `key`, `scheme` and `code` per declared activity, in either current edition of NAF."""
    main = rows.select(key, scheme="activity_scheme", code="activity_code")
    newer = rows.select(key, scheme=pl.lit("naf2025"), code="activity_2025")
    return pl.concat([main, newer]).drop_nulls().filter(pl.col("scheme").is_in(["naf", "naf2025"])).unique()


def declared_concepts(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    namespace = pl.col("scheme").replace({scheme: PREFIXES[scheme] for scheme in ("naf", "naf2025")})
    return declared_codes(rows, key).select(key, concept=namespace + pl.col("code"))


def with_declared_codes(vocabulary: Vocabulary, *tables: pl.DataFrame) -> Vocabulary:
    """The registry may use codes of a scheme that is not imported yet."""
    declared = pl.concat(declared_codes(rows, "siren") for rows in tables)
    for scheme in ("naf", "naf2025"):
        vocabulary = vocabulary.with_codes(scheme, declared.filter(scheme=scheme)["code"].unique())
    return vocabulary


def within(rows: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Each firm's concepts, their counterparts in the other edition of NAF, and the ancestors of both.

    Concepts are punned, so no reasoner would climb their hierarchy for a firm: the graph states it.
    Where a code splits and the firm has one of the counterparts itself, the others are left out.
    """
    rows = rows.select("siren", "concept")
    counterparts = rows.join(_related(rows["concept"], vocabulary.equivalents), on="concept")
    settled = counterparts.join(rows, left_on=["siren", "related"], right_on=["siren", "concept"], how="semi")
    open_ones = counterparts.join(settled, on=["siren", "concept"], how="anti")
    rows = pl.concat([rows, open_ones.select("siren", concept="related")])
    above = rows.join(_related(rows["concept"], vocabulary.ancestors), on="concept")
    return pl.concat([rows, above.select("siren", concept="related")]).unique()


def _related(concepts: pl.Series, relation: Callable[[str], list[str]]) -> pl.DataFrame:
    pairs = [(concept, related) for concept in concepts.unique() for related in relation(concept)]
    return pl.DataFrame(pairs, schema={"concept": pl.String, "related": pl.String}, orient="row")
