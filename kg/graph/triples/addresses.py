"""Addresses, from the registry or from websites, as triples."""

import polars as pl

from extractors.model import minted
from extractors.rdf import ADDRESS_PROPERTIES
from kg.graph.triples.columns import describe, joined, link, point, term, text

BAN_PAGE = "https://adresse.data.gouv.fr/carte-base-adresse-nationale?id="


def address_line() -> pl.Expr:
    """An establishment's address on one line; null where the registry gives no part of it."""
    street = pl.concat_str("number", "street", separator=" ", ignore_nulls=True).replace("", None)
    town = pl.concat_str("postcode", pl.coalesce("town", "commune"), separator=" ", ignore_nulls=True).replace("", None)
    return pl.concat_str("supplement", street, town, "country", separator=", ", ignore_nulls=True).replace("", None)


def with_address_iris(rows: pl.DataFrame, owner: str, base: str) -> pl.DataFrame:
    """Adds `address`, minted from the owner's identifier and the line in `value`."""
    pairs = zip(rows[owner].to_list(), rows["value"].to_list(), strict=True)
    iris = [line and minted(base, "address", key, line) for key, line in pairs]
    return rows.with_columns(address=pl.Series(iris, dtype=pl.String))


def address_triples(rows: pl.DataFrame, base: str) -> pl.Series:
    rows = rows.drop_nulls("address").rename({"town": "city"})
    ban_id = pl.when(pl.col("ban_id").str.contains(r"^[0-9A-Za-z_-]+$")).then("ban_id")
    placed = rows.drop_nulls(["lon", "lat"]).with_columns(ban_id=ban_id)
    geometry = link("address", suffix="#point")
    parts = [
        describe(
            rows,
            link("address"),
            ("rdf:type", term("locn:Address")),
            ("locn:fullAddress", text("value")),
            ("ens:commune", link("commune", f"{base}id/commune/")),
            ("locn:adminUnitL1", text("country")),
            *((predicate, text(field)) for field, predicate in ADDRESS_PROPERTIES.items() if field in rows.columns),
        ),
        describe(
            placed,
            link("address"),
            ("geo:hasGeometry", geometry),
            ("ens:precision", text("precision")),
            ("locn:addressId", text("ban_id")),
            ("rdfs:seeAlso", link("ban_id", BAN_PAGE)),
        ),
        describe(placed, geometry, ("geo:asWKT", point())),
    ]
    return joined(parts)
