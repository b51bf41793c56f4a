"""Cuts a large registry into parts that each hold whole firms, so that only one is unpacked at a time."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl

UNPACKED_ROWS = 300_000


def in_parts(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Rows keep their order within a part. They wait compressed in memory, never on disk: they are not yet masked."""
    batches = iter(batches)
    first: list[pl.DataFrame] = []
    for batch in batches:
        first.append(batch)
        if sum(rows.height for rows in first) > UNPACKED_ROWS:
            break
    else:
        yield pl.concat(first)
        return
    packed: dict[object, list[bytes]] = defaultdict(list)
    for batch in chain((first.pop(0) for _ in range(len(first))), batches):
        for check_digit, rows in batch.group_by(pl.col("siren").str.tail(1).alias("check_digit")):
            rows.write_ipc(content := io.BytesIO(), compression="lz4")
            packed[check_digit].append(content.getvalue())
    while packed:
        yield pl.concat(map(pl.read_ipc, packed.popitem()[1]))
