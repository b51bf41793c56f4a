"""Time of each page over HTTP: the first request to a new server, then the median of the next ones.

python -m benchmarks.pages WORKSPACE [--repeat 5]
"""

import argparse
import time
from pathlib import Path
from statistics import median

import httpx

from kg.graph.snapshots import current_snapshot
from kg.pipeline.opening import open_workspace
from ontologies.codes.schemes import concept_iri
from tests.support.endpoint import serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()
    workspace = open_workspace(options.workspace)
    sirens = current_snapshot(workspace).table("firms").select("siren").collect()["siren"]
    paths = [
        "",
        "search?q=couvreur",
        "search/points?q=couvreur",
        f"doc/company/{sirens[0]}",
        "vocabularies",
        f"resource?iri={concept_iri('naf', '43.91B')}",
        "overview",
    ]
    print(f"{len(sirens):,} firms")
    with serving(workspace, "--port", "0") as server, httpx.Client(base_url=server.url, timeout=120) as client:
        for path in paths:
            times = []
            for _ in range(options.repeat + 1):
                started = time.perf_counter()
                client.get(path, headers={"Accept": "text/html"}).raise_for_status()
                times.append(1000 * (time.perf_counter() - started))
            print(f"{times[0]:7.0f} ms, then {median(times[1:]):5.0f} ms  /{path}", flush=True)


if __name__ == "__main__":
    main()
