"""Facts that come from a list or a registry file rather than from a site's pages."""

from datetime import UTC, datetime

import polars as pl

from kg.core.clock import timestamp
from kg.graph.tables import Frames, conformed
from kg.graph.triples.addresses import address_line
from kg.pipeline.recipe import Recipe

REGISTRY = "registry"


def listed_addresses(firm_addresses: pl.DataFrame, recipe: Recipe) -> Frames:
    """A file with SIRENs and no SIRET has no establishment to put its addresses on, so the firm takes them."""
    addresses = firm_addresses.with_columns(value=address_line()).drop_nulls("value")
    saved = max((path.stat().st_mtime for path in recipe.registry), default=0)
    facts = addresses.select(
        "siren",
        "value",
        kind=pl.lit("address"),
        date=pl.lit(timestamp(datetime.fromtimestamp(saved, UTC))),
        extractor=pl.lit(REGISTRY),
        author=pl.lit("registry file"),
    )
    return {"facts": _listed(facts), "addresses": conformed("addresses", addresses)}


def carried_over(facts: pl.DataFrame, addresses: pl.DataFrame) -> Frames:
    """The given facts of a snapshot, for a new edition that consults no source."""
    given = facts.filter(pl.col("basis").is_in(["listed", "certified"]), pl.col("kind") != "website")
    return {"facts": given, "addresses": addresses.join(given, on=["siren", "value"], how="semi")}


def _listed(facts: pl.DataFrame) -> pl.DataFrame:
    return conformed("facts", facts.with_columns(basis=pl.lit("listed"), confidence=1.0, personal=False))
