"""Takes the operator's file and folder names out of the rows that speak of a site read from disk."""

from typing import TypeVar

import polars as pl

Rows = TypeVar("Rows", pl.DataFrame, pl.LazyFrame)

SAVED_COPY = "urn:enseigne:saved-copy:"  # then the SIREN: the source of a page that has no web address
_WEB = r"(?i)^https?://"
_PATH = r"""(?:^|[\s'"“(=])(?:file:|/[^\s/]|[A-Za-z]:[\\/]|\\\\)"""
_UNREAD = "its saved copy could not be read"


def public_page(column: str = "page") -> pl.Expr:
    page = pl.col(column)
    return pl.when(page.str.starts_with("file:")).then(SAVED_COPY + pl.col("siren")).otherwise(page).alias(column)


def facts_without_paths(facts: Rows) -> Rows:
    """A folder is no website: its facts stand, and the firm has no `schema:url`."""
    website = pl.col("kind") == "website"
    reasons = pl.col("quote").str.split("; ").list.eval(_reason()).list.join("; ")
    return facts.filter(~website | pl.col("value").str.contains(_WEB)).with_columns(
        public_page(), quote=pl.when(website).then(reasons).otherwise("quote")
    )


def sites_without_paths(sites: Rows) -> Rows:
    addresses = (pl.when(pl.col(name).str.contains(_WEB)).then(name) for name in ("site", "url", "withheld"))
    pathless = pl.element().filter(~pl.element().str.contains(_PATH))
    return sites.with_columns(
        *addresses, pl.col("reasons").list.eval(_reason()), pl.col("rejected").list.eval(pathless)
    )


def _reason() -> pl.Expr:
    """A path may hold any character, so nothing tells where it ends: the whole reason goes."""
    return pl.when(pl.element().str.contains(_PATH)).then(pl.lit(_UNREAD)).otherwise(pl.element())
