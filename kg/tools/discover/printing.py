"""Results as text."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from kg.sources.discovery.results import Discoveries, FoundPage


def json_lines(results: Discoveries, top: int | None) -> Iterator[str]:
    for rank, site in enumerate(results.sites[:top], 1):
        own = {name: value for name, value in vars(site).items() if name != "best"}
        yield json.dumps({"type": "site", "rank": rank, **asdict(site.best), **own}, ensure_ascii=False)
    for rank, page in enumerate(results.pages[:top], 1):
        yield json.dumps({"type": "page", "rank": rank, **asdict(page)}, ensure_ascii=False)


def text_lines(results: Discoveries, top: int | None) -> Iterator[str]:
    if results.sites:
        yield f"Sites ({len(results.sites):,})"
    for rank, site in enumerate(results.sites[:top], 1):
        absent = ", absent from the search engine's top results" if site.absent_from_search else ""
        heading = f"{site.home}  ({site.relevant_pages} of {site.pages} pages relevant{absent})"
        yield from _result(rank, site.score, site.best, heading)
    yield f"Pages ({len(results.pages):,})"
    for rank, page in enumerate(results.pages[:top], 1):
        yield from _result(rank, page.score, page, f"{page.url}  {page.title}")


def _result(rank: int, score: float, page: FoundPage, heading: str) -> Iterator[str]:
    lines = [
        f"{rank:3}. {score:.3f}  {heading}",
        f"       terms: {'; '.join(label for label, _ in page.terms) or 'none'}",
        f"       path:  {' > '.join(page.path)}",
    ]
    return ("".join(filter(str.isprintable, line)) for line in lines)  # a title must not drive the terminal
