"""Facts that come from a list or a registry file rather than from a site's pages."""

from dataclasses import fields
from datetime import UTC, datetime

import polars as pl

from kg.core.clock import timestamp
from kg.graph.tables import SITES, Frames, conformed
from kg.graph.triples.addresses import address_line
from kg.pipeline.recipe import Recipe
from kg.sources.websites.leads import Credit
from kg.sources.websites.verdicts import ON_TRUST, SiteVerdict

REGISTRY = "registry"
WIKIDATA = "wikidata"


def verdict_rows(verdicts: list[SiteVerdict]) -> pl.DataFrame:
    columns = {field.name: [getattr(verdict, field.name) for verdict in verdicts] for field in fields(SiteVerdict)}
    rows = pl.DataFrame(columns, schema={name: SITES[name] for name in columns})
    return conformed("sites", rows.with_columns(trusted=pl.col("source").is_in(ON_TRUST)))


def credit(source: Credit) -> dict[str, str]:
    return {"name": source.name, "url": source.url, "licence": source.licence}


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


def wikidata_facts(items: dict[str, str], before: pl.DataFrame) -> pl.DataFrame:
    """A link keeps the date on which it was first seen, so that a rebuild does not count it as changed."""
    links = pl.DataFrame(
        {"siren": list(items), "value": list(items.values())}, dict.fromkeys(("siren", "value"), pl.String)
    )
    dated = links.join(before.filter(kind=WIKIDATA).select("siren", "value", "date"), on=["siren", "value"], how="left")
    source = pl.lit(WIKIDATA)
    return _listed(
        dated.with_columns(pl.col("date").fill_null(timestamp()), kind=source, extractor=source, page="value")
    )


def carried_over(facts: pl.DataFrame, addresses: pl.DataFrame) -> Frames:
    """The given facts of a snapshot, for a new edition that consults no source."""
    given = facts.filter(pl.col("basis").is_in(["listed", "certified"]), pl.col("kind") != "website")
    return {"facts": given, "addresses": addresses.join(given, on=["siren", "value"], how="semi")}


def _listed(facts: pl.DataFrame) -> pl.DataFrame:
    return conformed("facts", facts.with_columns(basis=pl.lit("listed"), confidence=1.0, personal=False))
