"""Pages a second on one core: all the extractors together, beside `trafilatura.extract` on the same pages.

usage: python benchmarks/extraction.py FOLDER_OF_SITES

Each site is read once by each, in turns, so neither profits from having seen it. Times are processor times.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import trafilatura

from extractors.findings import Page
from extractors.site import SiteReader
from kg.crawl import load_site
from ontologies.vocabulary import load_vocabulary

ROUNDS = 5


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main_texts(pages: list[Page]) -> list[str | None]:
    return [trafilatura.extract(page.body) for page in pages]


def long_page(sites: list[list[Page]], count: int) -> Page:
    """Different home pages end to end: a repeated one would cost nothing, as repeated lines are read once."""
    return replace(sites[0][0], body=b"".join(site[0].body for site in sites[:count]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one folder for each site")
    warm_up, *sites = [load_site(site) for site in sorted(parser.parse_args().folder.iterdir()) if site.is_dir()]
    vocabulary = load_vocabulary()
    start = time.process_time()
    reader = SiteReader(vocabulary)
    reader.read(warm_up)
    print(f"start-up: {time.process_time() - start:.1f} s for {len(vocabulary.terms()):,} terms")
    main_texts(warm_up)

    ours = theirs = 0.0
    for site in sites:
        ours += seconds(reader.read, site)
        theirs += seconds(main_texts, site)
    pages = sum(map(len, sites))
    print(f"{len(sites)} sites, {pages} pages")
    print(f"enseigne:    {pages / ours:5.0f} pages/s, {theirs / ours:.1f} times trafilatura's")
    print(f"trafilatura: {pages / theirs:5.0f} pages/s")

    for count in (3, 30):
        page = long_page(sites, count)
        best = min(seconds(reader.read, [page]) for _ in range(ROUNDS))
        print(f"one page of {len(page.body) / 1000:5.0f} kB: {best * 1e9 / len(page.body):4.0f} ms a MB")


if __name__ == "__main__":
    main()
