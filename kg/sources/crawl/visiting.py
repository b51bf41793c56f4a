"""Brings the archive up to date with a batch of sites."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from extractors.model import Page
from kg.core.clock import instant
from kg.core.progress import log
from kg.core.settings import Settings, load_settings
from kg.core.urls import bare_host, is_local, site_key, site_name
from kg.sources.crawl.archive import (
    Archive,
    Scrub,
    Visit,
)
from kg.sources.crawl.crawler import Crawler
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import FetchError
from kg.sources.crawl.keeping import Keeper
from kg.sources.crawl.local import read_local
from kg.sources.crawl.rendering import ScriptRenderer
from kg.sources.crawl.spider import CrawlPlan, SiteCrawl, Spider
from ontologies.errors import ServiceError

Result = TypeVar("Result")


def load_site(site: str | Path, settings: Settings | None = None) -> list[Page]:
    """The pages of any SITE, home page first. Nothing is stored."""
    settings, name = settings or load_settings(), site_name(str(site))
    if is_local(name):
        return [capture.page for capture in read_local(Path(name), settings)]

    async def fetch() -> SiteCrawl:
        async with Fetcher(settings) as fetcher, ScriptRenderer(fetcher) as renderer:
            return await Spider(name, fetcher, renderer, CrawlPlan()).run()

    try:
        crawl = run(fetch())
    except FetchError as error:
        raise ServiceError(f"{site} could not be read: {error}.") from None
    if crawl.unrendered:
        log.warning("%s: %s.", site, crawl.unrendered)
    return [capture.page for capture in crawl.captures]


def visit_sites(
    sites: Iterable[str],
    archive: Archive,
    settings: Settings,
    since: str | datetime | None = None,
    *,
    forbidden: Collection[str] = frozenset(),
    scrub: Scrub | None = None,
    advance: Callable[[int], None] = lambda steps: None,
) -> dict[str, Visit]:
    """One visit for each site, which `site_name` has named. A site's failure is its visit's status.

    Web sites checked at or after `since` are not fetched again. `forbidden` domains are neither requested nor kept,
    and `scrub` edits every page before it is stored.
    """
    keeper, start = Keeper(archive, settings, frozenset(forbidden), scrub), instant(since) if since else None
    keys = {site: site_key(site) for site in sites}
    visits, due = {}, []
    for key, site in {key: site for site, key in keys.items()}.items():
        if visit := keeper.standing(site, archive.visit(site), start):
            visits[key] = visit
            advance(1)
        else:
            due.append(site)

    async def crawl_all() -> None:
        # Hosts take turns, or a chain's many pages would keep every task waiting on one host.
        turns: defaultdict[str, Iterator[int]] = defaultdict(count)
        queue = iter(sorted(due, key=lambda site: next(turns[bare_host(site)])))

        async def work(crawler: Crawler) -> None:
            for site in queue:
                visits[site_key(site)] = await crawler.visit(site)
                advance(1)

        async with Crawler(archive, settings, since, forbidden=forbidden, scrub=scrub) as crawler:
            await asyncio.gather(*(work(crawler) for _ in range(min(len(due), settings.crawl_hosts))))

    if due:
        run(crawl_all())
    return {site: replace(visits[key], site=site) for site, key in keys.items()}


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` that also works where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
