"""N-Triples written a column at a time. A null cell gives no triple."""

from collections.abc import Iterable

import polars as pl

from ontologies.namespaces import expand

DIGITS = 6  # of a decimal; for a coordinate, about 10 cm
# Two spellings of one literal would only differ as text: the store reads both as the same term.
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}


def text(cell: pl.Expr | str, datatype: str | None = None) -> pl.Expr:
    """A literal. One with a `datatype` is not escaped."""
    value = (pl.col(cell) if isinstance(cell, str) else cell).cast(pl.String)
    if datatype:
        return pl.concat_str(pl.lit('"'), value, pl.lit(f'"^^<{expand(datatype)}>'))
    return pl.concat_str(pl.lit('"'), value.str.replace_many(_ESCAPES), pl.lit('"'))


def link(column: str, prefix: str = "", suffix: str = "") -> pl.Expr:
    """The column must hold codes or IRIs that were checked on the way in."""
    return pl.concat_str(pl.lit(f"<{prefix}"), pl.col(column), pl.lit(f"{suffix}>"))


def term(name: str) -> pl.Expr:
    return pl.lit(f"<{expand(name)}>")


def flag(column: str) -> pl.Expr:
    """`true` where the column is, and no triple elsewhere."""
    return pl.when(column).then(text(column, "xsd:boolean"))


def point_triples(rows: pl.DataFrame, column: str, prefix: str = "") -> pl.Series:
    """Gives the things of that column their geometry, where the row has `lon` and `lat`."""
    placed, geometry = rows.drop_nulls(["lon", "lat"]), link(column, prefix, "#point")
    lon, lat = (pl.col(axis).round(DIGITS).cast(pl.Decimal(scale=DIGITS)).cast(pl.String) for axis in ("lon", "lat"))
    point = text(pl.format("POINT({} {})", lon, lat), "geo:wktLiteral")
    parts = [
        describe(placed, link(column, prefix), ("geo:hasGeometry", geometry)),
        describe(placed, geometry, ("geo:asWKT", point)),
    ]
    return joined(parts)


def describe(rows: pl.DataFrame, subject: pl.Expr, *statements: tuple[str, pl.Expr]) -> pl.Series:
    """One line for each row and each pair of a prefixed property and a term."""
    columns = rows.with_columns(_subject=subject).select(
        pl.concat_str("_subject", pl.lit(f" <{expand(predicate)}> "), value, pl.lit(" .")).alias(str(position))
        for position, (predicate, value) in enumerate(statements)
    )
    return joined(column.drop_nulls() for column in columns)


def joined(parts: Iterable[pl.Series]) -> pl.Series:
    return pl.concat([part.alias("line") for part in parts])


def series(lines: Iterable[str]) -> pl.Series:
    return pl.Series("line", list(lines), dtype=pl.String)
