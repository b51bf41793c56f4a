"""Recherche d'entreprises, a page at a time: paced, masked, then cached."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import httpx
import polars as pl
from pyrate_limiter import Duration, Limiter, Rate

from kg.files import replacing
from kg.registry.cleaning import clean
from kg.registry.masking import mask
from kg.registry.replies import Json, reply_cells
from kg.services import service_client
from kg.settings import Settings
from ontologies.errors import ServiceError

NAME = "Recherche d'entreprises"
PER_PAGE = 25
ESTABLISHMENTS_PER_PAGE = 100
ALWAYS = {
    "per_page": str(PER_PAGE),
    "minimal": "true",
    "include": "siege,dirigeants,matching_etablissements",
    "limite_matching_etablissements": str(ESTABLISHMENTS_PER_PAGE),
}

Query = Mapping[str, str]


@dataclass(frozen=True)
class Page:
    rows: pl.DataFrame
    total: int  # firms that match the query, up to the service's cap
    cut_firms: list[str]  # those whose establishments could not all be listed


class SearchClient:
    def __init__(self, http: httpx.Client, limiter: Limiter, url: str, folder: Path) -> None:
        self.http, self.limiter, self.url, self.folder = http, limiter, url, folder

    def page(self, query: Query, number: int = 1) -> Page:
        asked = {**query, **ALWAYS, "page": str(number)}
        path = (
            self.folder
            / f"{hashlib.sha256(json.dumps([self.url, asked], sort_keys=True).encode()).hexdigest()[:24]}.parquet"
        )
        try:
            return Page(pl.read_parquet(path, glob=False), *json.loads(pl.read_parquet_metadata(path)["page"]))
        except (FileNotFoundError, pl.exceptions.PolarsError):
            page = self.fetch(asked)
        with replacing(path) as scratch:
            page.rows.write_parquet(
                scratch, metadata={"page": json.dumps([page.total, page.cut_firms])}, statistics=False
            )
        return page

    def fetch(self, asked: Query) -> Page:
        results, total = self.get(asked)
        if not results and total > (int(asked["page"]) - 1) * PER_PAGE:
            raise ServiceError(f"{NAME} announced {total:,} firms but left page {asked['page']} empty. Run again.")
        cut_firms = [] if "q" in asked else self.complete_establishments(asked, results)
        return Page(mask(clean(reply_cells(results))), total, cut_firms)

    def complete_establishments(self, asked: Query, results: list[Json]) -> list[str]:
        lists = {result["siren"]: result.get("matching_etablissements") or [] for result in results}
        unfinished = {siren for siren, places in lists.items() if len(places) >= ESTABLISHMENTS_PER_PAGE}
        cut, number = [], 1
        while unfinished:
            number += 1
            further, _ = self.get({**asked, "page_etablissements": str(number)})
            more = {result["siren"]: result.get("matching_etablissements") or [] for result in further}
            for siren in sorted(unfinished):
                new = [place for place in more.get(siren, []) if place not in lists[siren]]
                lists[siren] += new
                if siren not in more or (more[siren] and not new):
                    cut.append(siren)
                if len(new) < ESTABLISHMENTS_PER_PAGE:
                    unfinished.remove(siren)
        return cut

    def get(self, asked: Query) -> tuple[list[Json], int]:
        self.limiter.try_acquire(NAME)
        reply = self.http.get(self.url, params=asked)
        if reply.status_code == httpx.codes.BAD_REQUEST:
            raise ServiceError(f"{NAME} refused the query: {reply.text[:300]}")
        match reply.raise_for_status().json():
            case {"results": list(results), "total_results": int(total)} if all(
                isinstance(result, dict) and "siren" in result for result in results
            ):
                return results, total
        raise ServiceError(f"{NAME} sent a reply that holds no list of firms.")


@contextmanager
def search_client(folder: Path, settings: Settings, since: datetime | None) -> Iterator[SearchClient]:
    """Replies older than `since` are deleted first: they may show what has been restricted since."""
    replies = folder / "replies"
    for path in replies.glob("*.parquet"):
        if since is None or path.stat().st_mtime < since.timestamp():
            path.unlink(missing_ok=True)
    with (
        service_client(NAME, settings) as http,
        Limiter(Rate(settings.registry_search_rate, Duration.SECOND)) as limiter,
    ):
        yield SearchClient(http, limiter, settings.registry_search_url, replies)
