"""Each example with its patterns shuffled: the worst order once rewritten, beside bare Oxigraph's best and worst.

python -m benchmarks.query_orders WORKSPACE [--orders 12]

Times are CPU milliseconds. "First" includes checking and planning, which a server does once for a query's text.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

from kg.core.files import data_folder
from kg.core.settings import Settings
from kg.graph.snapshots import current_snapshot
from kg.pipeline.opening import open_workspace
from kg.sparql.evaluate import evaluate, prepare
from kg.sparql.jobs import QueryJob, QueryTarget, source_for
from kg.sparql.optimizer.parser import Parser, Triple
from kg.sparql.tokens import tokenize


def shuffled(query: str, count: int) -> Iterator[str]:
    """The query as written, then with the triples of its main group in seeded random orders."""
    yield query
    select, rng = Parser(query, tokenize(query)).parse(), random.Random(1)
    triples = [element.text for element in select.groups[0] if isinstance(element, Triple)]
    others = [element.text for element in select.groups[0] if not isinstance(element, Triple)]
    for order in sorted({tuple(rng.sample(triples, len(triples))) for _ in range(count)}):
        yield f"{select.head} {{ {' '.join([*order, *others])} }} {select.tail}".replace("?_step", "?via")


def milliseconds(query: str, source: QueryTarget, *, plan: bool = False) -> float:
    def once() -> float:
        started = time.process_time()
        evaluate(QueryJob(source, prepare(query, source) if plan else query, trusted=True))
        return 1000 * (time.process_time() - started)

    first = once()
    return first if first > 100 else min(first, once(), once())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--orders", type=int, default=12)
    arguments = parser.parse_args()
    source = source_for(current_snapshot(open_workspace(arguments.workspace)), Settings(), personal=False)
    print(f"{'':38}{'bare best':>10}{'worst':>10}{'our worst':>10}{'ratio':>7}{'first':>8}")
    for path in sorted((data_folder("sparql") / "examples").glob("*.rq")):
        orders = list(shuffled(path.read_text(encoding="utf-8"), arguments.orders))
        bare = [milliseconds(query, source) for query in orders]
        ours = [milliseconds(prepare(query, source), source) for query in orders]
        first = milliseconds(orders[0], source, plan=True)
        ratio = max(ours) / min(bare + ours)
        print(f"{path.stem:38}{min(bare):10.2f}{max(bare):10.2f}{max(ours):10.2f}{ratio:7.1f}{first:8.2f}", flush=True)


if __name__ == "__main__":
    main()
