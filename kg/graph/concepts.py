"""From codes to concepts, and from concepts to all that encloses them."""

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


def enclosing(concept: str, vocabulary: Vocabulary, also: tuple[str, ...] = ()) -> set[str]:
    own = {concept, *also}
    return own.union(*(vocabulary.ancestors(member) for member in own))


def within(rows: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Each firm's concepts, their counterparts in the other edition of NAF, and the ancestors of both.

    Concepts are punned, so no reasoner would climb their hierarchy for a firm: the graph states it.
    A counterpart is used only where the firm has no concept of its own in that edition.
    """
    widened = []
    for concept in rows["concept"].unique():
        others = tuple(vocabulary.equivalents(concept))
        widened += [(concept, found, None) for found in enclosing(concept, vocabulary)]
        widened += [(concept, found, _edition(other)) for other in others for found in enclosing(other, vocabulary)]
    closure = pl.DataFrame(widened, schema=dict.fromkeys(("concept", "wider", "edition"), pl.String), orient="row")
    editions = rows.select("siren", edition=pl.col("concept").str.extract(r"/codes/(nafr2|naf2025)/")).unique()
    wider = rows.join(closure, on="concept").join(editions, on=["siren", "edition"], how="anti")
    return wider.select("siren", concept="wider").unique()


def _edition(concept: str) -> str:
    return "naf2025" if "/codes/naf2025/" in concept else "nafr2"
