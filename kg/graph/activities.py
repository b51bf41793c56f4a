"""What each establishment does: the code that it declares, and the facts about its firm that hold for it."""

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import declared_activities
from ontologies.vocabulary import Vocabulary

_PAIR = ["concept", "counterpart"]
_OFFERS = ("mainProduct", "typicalProduct", "mainJob", "typicalJob")


def establishment_activities(establishments: pl.DataFrame, firms: pl.DataFrame) -> pl.DataFrame:
    """`siren`, `siret`, `concept` and `counterpart` of each one's `own` declared code, or its firm's if it has none.

    A file with no head office gives a firm the commonest of its branches' codes. If they differ, that guess passes to
    none of them: a town that runs many schools has other things too. Give all of each firm's open establishments.
    """
    keys = establishments.select("siren", "siret", "active")
    own = keys.join(declared_activities(establishments, "siret"), on="siret")
    of_firms = declared_activities(firms, "siren")
    varied = own.filter(pl.col("active").fill_null(True)).filter(pl.col("concept").n_unique().over("siren") > 1)
    guessed = varied.join(of_firms, on=["siren", "concept"], how="semi")
    guessed = guessed.join(firms.drop_nulls("head_office"), on="siren", how="anti")
    inherited = keys.join(own, on="siret", how="anti").join(guessed, on="siren", how="anti").join(of_firms, on="siren")
    return pl.concat([own.with_columns(own=True), inherited.with_columns(own=False)]).drop("active")


def establishment_facts(
    facts: pl.DataFrame, establishments: pl.DataFrame, firms: pl.DataFrame, vocabulary: Vocabulary
) -> pl.DataFrame:
    """The facts about concepts, in their order, once for each establishment that they hold for, with its `siret`.

    A site or a qualification speaks of the whole firm. What it shows holds for the branches that declare that very
    trade. It also holds for the head office and the branches that declare what the firm does, unless that trade is
    left to a branch of another division: a town hall is no swimming pool. Give all of each firm's establishments.
    """
    facts = facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).with_row_index("fact")
    general = facts.filter(pl.col("siret").is_null()).select("fact", "siren", "counterpart", concept="value")
    branches = establishments.join(general, on="siren", how="semi")
    firms = firms.join(general, on="siren", how="semi")
    trades = _trades(establishment_activities(branches, firms), vocabulary)
    declaring = trades.join(_trades(general, vocabulary, offers=False), on=["siren", "trade"])
    still_open = branches.filter(pl.col("active").fill_null(True))
    taken = declaring.join(still_open, on="siret", how="semi").group_by("fact").agg(taken_by="division")
    principal = _principal(branches, firms, trades, vocabulary).join(general.select("fact", "siren"), on="siren")
    principal = principal.join(taken, on="fact", how="left").filter(
        pl.col("taken_by").list.contains(pl.col("division")).fill_null(True)
    )
    tied = facts.join(establishments, on="siret", how="semi")
    holding = pl.concat(rows.select("fact", "siret") for rows in (declaring, principal, tied)).unique()
    return facts.drop("siret").join(holding, on="fact").sort("fact", "siret").select(facts.columns).drop("fact")


def _principal(
    branches: pl.DataFrame, firms: pl.DataFrame, trades: pl.DataFrame, vocabulary: Vocabulary
) -> pl.DataFrame:
    """The establishments that stand for their firm, with their division. Where nothing tells which, they all do."""
    firm_trades = _trades(declared_activities(firms, "siren"), vocabulary, offers=False)
    alike = trades.join(firm_trades, on=["siren", "trade"], how="semi")["siret"].implode()
    rows = branches.select("siren", "siret", "head_office").join(firms.select("siren", seat="head_office"), on="siren")
    rows = rows.join(trades.select("siret", "division").unique(), on="siret", how="left")
    stands = pl.col("head_office").fill_null(False) | pl.col("siret").is_in(alike) | pl.col("division").is_null()
    return rows.filter(stands | (pl.col("seat").is_null() & ~stands.any().over("siren")))


def _trades(rows: pl.DataFrame, vocabulary: Vocabulary, offers: bool = True) -> pl.DataFrame:
    """Each row once for each `trade`: its finest official concepts in both editions, and their products and jobs."""
    found = []
    for pair in rows.select(_PAIR).unique().iter_rows():
        # In rev. 2 first, so that a firm whose records are not all recoded yet is judged in one edition.
        around = sorted(filter(None, map(vocabulary.concept, vocabulary.enclosing(*pair))), key=lambda c: c.scheme)
        division = next((concept.iri for concept in around if concept.level == "division"), pair[0])
        trades = [concept.iri for concept in around if concept.is_leaf] or [pair[0]]
        if offers:
            trades += [offer for iri in trades for link in _OFFERS for offer in vocabulary.links(iri, link)]
        found += [(*pair, trade, division) for trade in set(trades)]
    table = pl.DataFrame(found, schema=dict.fromkeys([*_PAIR, "trade", "division"], pl.String), orient="row")
    return rows.join(table, on=_PAIR, nulls_equal=True)
