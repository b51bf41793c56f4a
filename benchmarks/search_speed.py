"""Time of a search with text, concept and radius as JSON over HTTP, beside the same query on bare tantivy.

python -m benchmarks.search_speed WORKSPACE [--queries 300] [--seed 1]
"""

import argparse
import http.client
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from tantivy import Query

from kg.graph.snapshots import current_snapshot
from kg.pipeline.opening import open_workspace
from kg.search.columns import PER_FIRM
from kg.search.index import SearchIndex, card_of, open_index
from kg.search.interpretation import interpret
from kg.search.ranking import queries
from kg.search.ranking.selection import within_reach
from kg.search.request import SearchRequest

OURS, BARE, BARE_LOADED = "Enseigne over HTTP", "tantivy, top 10", "tantivy, top 10 and their documents"
ROUNDS = 3


def requests(index: SearchIndex, count: int, seed: int) -> Iterator[SearchRequest]:
    """Each describes a random firm that has a site: its trade, a word of its pages, its commune, and a radius.

    So trades and towns come up as often as they have firms.
    """
    rng, columns, thesaurus = random.Random(seed), index.columns, index.thesaurus
    phrases: dict[str, str] = {}
    for _, phrase, concept in sorted(thesaurus.starting_with(""), key=lambda entry: len(entry[0])):
        phrases.setdefault(concept, phrase)
    sirens = sorted(set(columns.siren[columns.has_site].tolist()))
    if not sirens:
        sys.exit("No firm of this workspace has a site.")
    for siren in rng.choices(sirens, k=count * 2):
        [document] = index.documents([siren * PER_FIRM]).values()
        card = card_of(document)
        trades = [phrases[code] for code in card["codes"] or () if code in phrases]
        pages = [page.decode() for page in document["pages"]]
        words = [word for page in pages for word in page.split() if word.isalpha() and len(word) > 4]
        if trades and words and card["lon"] is not None and card["commune"] in index.gazetteer.known.communes:
            place = index.gazetteer.place("commune", card["commune"]).name
            yield SearchRequest(f"{trades[0]} {rng.choice(words)}", place, rng.choice([5, 10, 20, 50]))


def bare_query(request: SearchRequest, index: SearchIndex) -> Query:
    """The very query that the server runs, built beforehand."""
    read = interpret(request, index)
    query = queries.ranking(read.parts, read.name, index)
    assert query is not None and read.area is not None
    return within_reach(query, read.area, index)


@contextmanager
def serving(workspace: Path) -> Iterator[http.client.HTTPConnection]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "kg", "serve", "--offline", "-w", str(workspace), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            while connection.sock is None:
                if server.poll() is not None:
                    sys.exit(f"`{' '.join(command)}` failed.")
                try:
                    connection.connect()
                except ConnectionRefusedError:
                    time.sleep(0.2)
            yield connection
        finally:
            server.terminate()


def measure(workspace: Path, count: int = 300, seed: int = 1) -> dict[str, list[float]]:
    """Milliseconds per search, by system: the best of a few rounds, in which the systems take turns."""
    index = open_index(current_snapshot(open_workspace(workspace)))
    asked = [request for request, _ in zip(requests(index, count, seed), range(count), strict=False)]
    with serving(workspace) as connection:

        def over_http(request: SearchRequest, query: Query) -> None:
            given = {"q": request.text, "near": request.near, "radius": request.radius, "format": "json"}
            connection.request("GET", f"/search?{urlencode(given)}")
            reply = connection.getresponse()
            body = reply.read()
            if reply.status != 200:
                sys.exit(f"{given} was refused: {reply.status} {body[:200]!r}")

        systems: dict[str, Callable[[SearchRequest, Query], object]] = {
            OURS: over_http,
            BARE: lambda _, query: index.searcher.search(query, 10).hits,
            BARE_LOADED: lambda _, query: [
                index.searcher.doc(address).to_dict() for _, address in index.searcher.search(query, 10).hits
            ],
        }
        times = {name: [float("inf")] * len(asked) for name in systems}
        prepared = [(request, bare_query(request, index)) for request in asked]
        for _ in range(ROUNDS):
            for name, run in systems.items():
                for number, arguments in enumerate(prepared):
                    started = time.perf_counter()
                    run(*arguments)
                    times[name][number] = min(times[name][number], 1000 * (time.perf_counter() - started))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    times = measure(arguments.workspace, arguments.queries, arguments.seed)
    slow = {name: quantiles(found, n=20)[-1] for name, found in times.items()}
    for name, found in times.items():
        ratio = "" if name == OURS else f", Enseigne at {slow[OURS] / slow[name]:.1f}×"
        print(f"{name:<36} median {median(found):5.2f} ms, 95th percentile {slow[name]:5.2f} ms{ratio}")


if __name__ == "__main__":
    main()
