"""Recherche d'entreprises, a page at a time: paced, masked, then cached."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import httpx
import polars as pl
from pyrate_limiter import Duration, Limiter, Rate

from kg.core.cache import Cache, cache_key, table_notes, table_stamp
from kg.core.clock import instant
from kg.core.http import service_client
from kg.core.settings import Settings
from kg.core.tabular import FAULT, ROW
from kg.sources.registry.cleaning import clean
from kg.sources.registry.cleaning.values import SOLE_TRADER
from kg.sources.registry.columns import COLUMNS, HEADERS
from kg.sources.registry.masking import mask
from kg.sources.registry.search_api.details import Detail, details_of
from kg.sources.registry.search_api.queries import Query
from ontologies.errors import ServiceError

Json = dict[str, Any]

FIRM, ESTABLISHMENT = COLUMNS["api_firm"], COLUMNS["api_establishment"]
OTHER_NAMES = re.compile(r"\s*\(.*")  # `nom_complet` ends with usage and trade names in brackets
OLDER_CODES = {r"\d\d\.\d[A-Z]": "NAFRev1", r"\d\d\.\d\d": "NAP"}  # the service names no nomenclature


def reply_cells(results: list[Json]) -> pl.DataFrame:
    """A row for each establishment, numbered, and one with no number for each manager."""
    rows = [
        {name: (str(value).strip() or None) for name, value in row.items() if value is not None}
        for result in results
        for row in _firm_rows(result)
    ]
    cells = pl.DataFrame(rows, schema=dict.fromkeys([FAULT, *HEADERS], pl.String))
    return cells.with_columns(
        pl.when(pl.col("manager").is_null()).then(pl.int_range(1, pl.len() + 1, dtype=pl.UInt32)).alias(ROW)
    )


def _firm_rows(result: Json) -> Iterator[Json]:
    head = result.get("siege") or {}
    firm = {name: result.get(key) for name, key in FIRM.items()} | {"head_siret": head.get("siret")}
    full_name = result.get("nom_complet") or ""
    person = result.get("nature_juridique") == SOLE_TRADER
    firm["name"] = result.get("nom_raison_sociale") or (OTHER_NAMES.sub("", full_name) if person else full_name)
    firm["firm_nomenclature"] = _nomenclature(firm["firm_activity"])
    # The head office comes last: its record is the fuller one.
    listed = [*(result.get("matching_etablissements") or []), head]
    places = {place["siret"]: place for place in listed if place.get("siret")}
    for place in places.values():
        signs = dict(zip(["shop_name", "shop_name_2", "shop_name_3"], place.get("liste_enseignes") or [], strict=False))
        own = {name: place.get(key) for name, key in ESTABLISHMENT.items()}
        yield firm | own | signs | {"nomenclature": _nomenclature(own["activity"])}
    if not places:
        yield firm
    for manager in result.get("dirigeants") or []:
        name = manager.get("denomination") or " ".join(filter(None, [manager.get("prenoms"), manager.get("nom")]))
        if name.strip():
            yield {
                "siren": firm["siren"],
                "manager": name,
                "manager_role": manager.get("qualite"),
                "manager_siren": manager.get("siren"),
            }


def _nomenclature(code: str | None) -> str | None:
    return next((name for shape, name in OLDER_CODES.items() if re.fullmatch(shape, code or "")), None)


NAME = "Recherche d'entreprises"
PER_PAGE = 25
SLICE = 100  # a firm's establishments are filed by hundreds, closed ones included, and a search gives from one slice
ALWAYS = {
    "per_page": str(PER_PAGE),
    "minimal": "true",
    "include": "siege,dirigeants,matching_etablissements,complements,finances",
    "limite_matching_etablissements": str(SLICE),
}
QUOTED_CHARACTERS = 300  # of a refusal
ESTIMATE_ERROR = 0.05  # `total_results` is a cardinality aggregation, seen to be out by 2%


class Refused(ServiceError):
    """The service does not take a value of the query, such as a code of the other edition of NAF."""


@dataclass(frozen=True)
class ReplyPage:
    rows: pl.DataFrame
    total: int  # an estimate of the firms that match the query, up to the service's cap
    sizes: dict[str, int]  # for each firm of the page, its number of establishments
    details: dict[str, list[Detail]]  # by SIREN


def falls_short(found: int, estimate: int) -> bool:
    return found < estimate * (1 - ESTIMATE_ERROR)


def search(http: httpx.Client, url: str, query: Query) -> tuple[list[Json], int]:
    """One request: the firms as the service gives them, and its total."""
    reply = http.get(url, params={**ALWAYS, **query})
    if reply.status_code == httpx.codes.BAD_REQUEST:
        raise Refused(f"{NAME} refused the query: {reply.text[:QUOTED_CHARACTERS]}")
    match reply.raise_for_status().json():
        case {"results": list(results), "total_results": int(total)} if all(
            isinstance(result, dict) and "siren" in result for result in results
        ):
            return results, total
    raise ServiceError(f"{NAME} sent a reply that holds no list of firms.")


@dataclass(frozen=True)
class SearchClient:
    http: httpx.Client
    limiter: Limiter
    url: str
    folder: Path
    replies: Cache
    details: dict[str, list[Detail]] = field(default_factory=dict)  # of every firm that its pages have held

    def page(self, query: Query, number: int = 1, attempt: int = 0) -> ReplyPage:
        """From the cache, unless `attempt` is a new one."""
        path = self.folder / f"{cache_key(self.url, query, number, attempt)}.parquet"
        if (rows := self.replies.read_table(path)) is not None:
            page = ReplyPage(rows, *table_notes(path))
        else:
            page = self.fetch(query, number)
            self.replies.write_table(path, page.rows, notes=[page.total, page.sizes, page.details])
        self.details.update(page.details)
        return page

    def fetch(self, query: Query, number: int) -> ReplyPage:
        self.limiter.try_acquire(NAME)
        results, total = search(self.http, self.url, {**query, "page": str(number)})
        if not results and total and (number == 1 or falls_short(number * PER_PAGE, total)):
            raise ServiceError(f"{NAME} announced {total:,} firms but left page {number} empty. Run again.")
        sizes = {result["siren"]: result.get("nombre_etablissements") or 0 for result in results}
        details = {result["siren"]: found for result in results if (found := details_of(result))}
        return ReplyPage(mask(clean(reply_cells(results))) if results else no_rows(), total, sizes, details)


@cache
def no_rows() -> pl.DataFrame:
    return clean(reply_cells([]))


@contextmanager
def search_client(folder: Path, settings: Settings, since: datetime | None) -> Iterator[SearchClient]:
    """Replies older than `since` are deleted first: they may show what has been restricted since."""
    folder, replies = folder / "replies", Cache.of(__name__, since=instant(since))
    for path in folder.glob("*.parquet"):
        if not replies.is_fresh(table_stamp(path)):
            path.unlink(missing_ok=True)
    with (
        service_client(NAME, settings) as http,
        Limiter(Rate(settings.registry_search_rate, Duration.SECOND)) as limiter,
    ):
        yield SearchClient(http, limiter, settings.registry_search_url, folder, replies)
