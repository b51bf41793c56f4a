"""Ranked pages and ranked sites. Only what a page says counts, never how many links lead to it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from statistics import fmean
from urllib.parse import urlsplit

from kg.core.clock import timestamp
from kg.core.urls import bare_host, domain_of, is_local, is_under, site_key
from kg.curation.privacy.forgotten import Forgotten
from kg.sources.discovery.profile import Profile
from kg.sources.discovery.scoring import Scorer, TermStatistics
from kg.sources.discovery.session import Session


@dataclass
class FoundPage:
    url: str
    title: str
    score: float
    relevant: bool  # by the user's mark, else by the profile's threshold
    mark: bool | None
    terms: list[tuple[str, float]]
    path: list[str]  # from an example to this page
    fetched: str


@dataclass
class FoundSite:
    site: str
    home: str
    score: float
    best: FoundPage
    pages: int
    relevant_pages: int
    absent_from_search: bool | None  # None if no search engine was asked


@dataclass
class Discoveries:
    name: str
    profile: Profile
    concept_labels: dict[str, str]
    pages: list[FoundPage] = field(default_factory=list)
    sites: list[FoundSite] = field(default_factory=list)  # the examples' own are left out
    rejected: list[FoundPage] = field(default_factory=list)  # marked irrelevant


def results_of(session: Session) -> Discoveries:
    """The pages and sites read so far, ranked by today's profile."""
    crawl_log, profile, concepts = session.crawl_log, session.profile, session.crawl_log.concepts()
    scorer = Scorer(profile, concepts, TermStatistics(reading for _, reading in crawl_log.pages()))
    threshold, forgotten = scorer.threshold(session.examples()), Forgotten.of(session.workspace).domains
    labels = {iri: concepts[iri].label for iri in profile.concepts if iri in concepts}
    results, parents = Discoveries(session.name, profile, labels), crawl_log.parents()
    for entry, reading in crawl_log.pages("example IS NULL"):
        score = scorer.score(reading)
        if (score.excluded and not entry.mark) or is_local(entry.url) or is_under(entry.url, forgotten):
            continue
        relevant = score.value >= threshold if entry.mark is None else entry.mark
        path, fetched = _path(entry.url, parents), timestamp(datetime.fromtimestamp(entry.checked, UTC))
        page = FoundPage(
            entry.url, reading.title, round(score.value, 4), relevant, entry.mark, score.terms, path, fetched
        )
        (results.rejected if entry.mark is False else results.pages).append(page)
    results.pages.sort(key=lambda page: (-page.score, page.url))
    own = {bare_host(entry.url) for entry in crawl_log.entries("example IS NOT NULL")}
    absent = crawl_log.get("search", {}).get("absent", {})
    results.sites = _sites([page for page in results.pages if bare_host(page.url) not in own], absent)
    return results


def _path(url: str, parents: dict[str, str | None]) -> list[str]:
    path = {url: None}
    while (parent := parents.get(site_key(url))) and parent not in path:
        path[url := parent] = None
    return list(path)[::-1]


def site_score(page_scores: Sequence[float]) -> float:
    """Halfway from its average page to its best: size gives no advantage, and a side line counts less than a trade."""
    return (max(page_scores) + fmean(page_scores)) / 2


def _sites(pages: list[FoundPage], absent: dict[str, bool]) -> list[FoundSite]:
    by_site = defaultdict(list)
    for page in pages:
        by_site[bare_host(page.url)].append(page)
    sites = []
    for name, own in by_site.items():
        parts, score = urlsplit(own[0].url), round(site_score([page.score for page in own]), 4)
        home, relevant = f"{parts.scheme}://{parts.netloc}/", sum(page.relevant for page in own)
        sites.append(FoundSite(name, home, score, own[0], len(own), relevant, absent.get(domain_of(home))))
    return sorted(sites, key=lambda site: -site.score)
