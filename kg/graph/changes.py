"""What differs between two snapshots."""

from dataclasses import dataclass

import polars as pl

from kg.graph.tables import SCHEMAS, Tables


@dataclass(frozen=True)
class Changes:
    firms_added: int
    firms_removed: int
    websites_added: int
    websites_removed: int
    facts_added: int
    facts_removed: int
    records_changed: int  # of firms with no establishment, which `diff` does not list


def changed_firms(before: Tables, after: Tables) -> pl.Series:
    """The firms that any row differs for: new, gone or changed."""
    differing = []
    for name in SCHEMAS:
        if name == "texts":  # large, and follows from the digest and the managers
            continue
        old, new = (_hashed(tables.read(name)) for tables in (before, after))
        differing += [_only_in(old, new)["siren"], _only_in(new, old)["siren"]]
    return pl.concat(differing).unique().sort()


def count_changes(before: Tables, after: Tables, sirens: pl.Series) -> Changes:
    def both_ways(old: pl.DataFrame, new: pl.DataFrame) -> tuple[int, int]:
        return len(_only_in(new, old)), len(_only_in(old, new))

    firms = [tables.read("firms", sirens).select("siren") for tables in (before, after)]
    facts = [tables.read("facts", sirens).select("siren", "kind", "value").unique() for tables in (before, after)]
    websites = [rows.filter(kind="website") for rows in facts]
    return Changes(*both_ways(*firms), *both_ways(*websites), *both_ways(*facts), _records(before, after, sirens))


def _records(before: Tables, after: Tables, sirens: pl.Series) -> int:
    alone = after.read("firms", sirens).join(after.read("establishments", sirens), on="siren", how="anti")
    both = alone.join(before.read("firms", sirens), on="siren", suffix="_before")

    def differs(column: str) -> pl.Expr:
        return pl.col(column).ne_missing(pl.col(f"{column}_before"))

    other_trade = differs("activity_code") & ~differs("activity_scheme")
    return len(both.filter(differs("name") | differs("staff_band") | other_trade))


def _hashed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select("siren", hash=rows.hash_rows())


def _only_in(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return rows.join(others, on=rows.columns, how="anti")
