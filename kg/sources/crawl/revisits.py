"""Whether a page that was fetched again has changed in a way that matters."""

from dataclasses import replace

from extractors.model import Page, SiteReading
from kg.sources.crawl.links import outline
from kg.sources.crawl.stand_ins import PageView, details_of, reading_of


def reads_the_same(known: Page, fresh: Page) -> bool:
    """Nothing that extractors or the spider read has changed. Many sites put a new token in every reply."""
    if known.url != fresh.url or known.body == fresh.body:
        return known.url == fresh.url
    old, new = PageView(known), PageView(fresh)
    return bool(old.lines) and old.document == replace(new.document, page=known) and outline(known) == outline(fresh)


def tells_the_same(known: Page, fresh: Page) -> bool:
    """It keeps its address, its names, its contact details and most of its wording, as after a piece of news."""
    if known.url != fresh.url or known.body == fresh.body:
        return known.url == fresh.url
    old, new = PageView(known), PageView(fresh)
    before, after = reading_of([old]), reading_of([new])
    same_owner = (before.names, details_of(before)) == (after.names, details_of(after))
    return same_owner and _hours(before) == _hours(after) and new.retains(old, {})


def _hours(reading: SiteReading) -> set[str]:
    return {found.value for found in reading.of_kind("hours")}
