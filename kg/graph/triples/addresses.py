"""Establishments' addresses as triples, a column at a time. They have the terms of the emitter's addresses."""

import polars as pl

from extractors.iris import minted
from extractors.rdf import ADDRESS_PREDICATES, BAN_ID, BAN_PAGE
from kg.graph.iris import establishment_iri, place_iri
from kg.graph.triples.columns import describe, joined, link, point_triples, term, text


def address_line() -> pl.Expr:
    """An establishment's address on one line; null where the registry gives no part of it."""
    street = pl.concat_str("number", "street", separator=" ", ignore_nulls=True).replace("", None)
    town = pl.concat_str("postcode", pl.coalesce("town", "commune"), separator=" ", ignore_nulls=True).replace("", None)
    return pl.concat_str("supplement", street, town, "country", separator=", ", ignore_nulls=True).replace("", None)


def site_address_triples(establishments: pl.DataFrame, base: str) -> pl.Series:
    """An establishment that has a point and no address bears the point itself."""
    rows = establishments.with_columns(value=address_line())
    iris = [line and minted(base, "address", siret, line) for siret, line in rows.select("siret", "value").iter_rows()]
    rows = rows.with_columns(address=pl.Series(iris, dtype=pl.String))
    rows = rows.with_columns(bearer=pl.coalesce("address", establishment_iri(base) + pl.col("siret")))
    parts = [
        describe(rows, link("siret", establishment_iri(base)), ("org:siteAddress", link("address"))),
        describe(rows, link("address"), ("rdf:type", term("locn:Address"))),
        describe(
            rows,
            link("bearer"),
            ("ens:commune", link("commune", place_iri(base, "commune"))),
            ("rdfs:seeAlso", pl.when(pl.col("ban_id").str.contains(BAN_ID.pattern)).then(link("ban_id", BAN_PAGE))),
            *((predicate, text(name)) for name, predicate in ADDRESS_PREDICATES.items() if name in rows.columns),
        ),
        point_triples(rows, "bearer"),
    ]
    return joined(parts)
