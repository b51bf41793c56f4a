"""Pages a second on one core: all the extractors together, beside `trafilatura.extract` on the same pages.

usage: python -m benchmarks.extraction FOLDER_OF_SITES [--rounds N]

In each round, a fresh process reads each site once with each, in turns, so neither profits from having seen it.
Times are processor times, and the round with the median ratio is reported.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import trafilatura

from extractors.model import Page
from extractors.site import SiteReader
from kg.sources.crawl import load_site
from ontologies.vocabulary import load_vocabulary


class Round(NamedTuple):
    ratio: float
    ours: float
    theirs: float
    start_up: float


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main_texts(pages: list[Page]) -> list[str | None]:
    return [trafilatura.extract(page.body) for page in pages]


def race(warm_up: list[Page], sites: list[list[Page]]) -> Round:
    vocabulary, start = load_vocabulary(), time.process_time()
    reader = SiteReader(vocabulary)
    reader.read(warm_up)
    start_up = time.process_time() - start
    main_texts(warm_up)
    ours = theirs = 0.0
    for site in sites:
        ours += seconds(reader.read, site)
        theirs += seconds(main_texts, site)
    return Round(theirs / ours, ours, theirs, start_up)


def long_page(sites: list[list[Page]], count: int) -> Page:
    """Different home pages end to end: a repeated one would cost nothing, as repeated lines are read once."""
    return replace(sites[0][0], body=b"".join(site[0].body for site in sites[:count]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one folder for each site")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    warm_up, *sites = [load_site(site) for site in sorted(options.folder.iterdir()) if site.is_dir()]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rounds = sorted(pool.submit(race, warm_up, sites).result() for _ in range(options.rounds))
    median, pages = rounds[len(rounds) // 2], sum(map(len, sites))
    print(f"{len(sites)} sites, {pages} pages; start-up {median.start_up:.1f} s")
    print(f"enseigne:    {pages / median.ours:5.0f} pages/s")
    print(f"trafilatura: {pages / median.theirs:5.0f} pages/s")
    print(f"ratio: {median.ratio:.2f}, from {rounds[0].ratio:.2f} to {rounds[-1].ratio:.2f}")

    reader = SiteReader(load_vocabulary())
    for count in (3, 30):
        page = long_page(sites, count)
        best = min(seconds(reader.read, [page]) for _ in range(options.rounds))
        print(f"one page of {len(page.body) / 1000:5.0f} kB: {best * 1e9 / len(page.body):4.0f} ms a MB")


if __name__ == "__main__":
    main()
