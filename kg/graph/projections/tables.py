"""The public tables, rebuilt from a store alone.

Private, and so left null: `facts.personal_page`, `facts.personal_quote`, `sites.rejected` and `sites.withheld`.
The pages' `texts` stay empty.
"""

import polars as pl

from kg.graph.projections.records import FirmRecord, read_firms
from kg.graph.queries import Select, all_firms, in_batches
from kg.graph.tables import SCHEMAS, Tables, addresses_table, empty, facts_table


def project_tables(select: Select, tables: Tables) -> None:
    """Writes every table of that folder from what `select` reads, a batch of firms at a time."""
    batches = [_frames(read_firms(select, firms)) for firms in in_batches(all_firms(select))]
    for name in SCHEMAS:
        tables.write(name, pl.concat([empty(name), *(frames.pop(name) for frames in batches)]))


def _frames(records: list[FirmRecord]) -> dict[str, pl.DataFrame]:
    rows = {
        "firms": [record.firm for record in records],
        "establishments": [row for record in records for row in record.establishments],
        "managers": [row for record in records for row in record.managers],
        "sites": [record.site for record in records],
        "texts": [],
    }
    return {name: pl.DataFrame(found, schema=SCHEMAS[name]) for name, found in rows.items()} | {
        "facts": facts_table(fact for record in records for fact in record.facts),
        "addresses": addresses_table(address for record in records for address in record.addresses),
    }
