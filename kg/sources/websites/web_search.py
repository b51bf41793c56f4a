"""The web search stage: the paper's Algorithm 1, with proof in place of trust unless the settings say otherwise."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import httpx

from kg.core.cache import AnswerCache
from kg.core.http import reachable, service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import clean_url, is_under
from kg.sources.websites.firms import Firm
from kg.sources.websites.leads import Lead
from kg.sources.websites.verdicts import SiteVerdict, Status, remarks, status_of
from kg.sources.websites.verification import FirmSearch, Verifier
from ontologies.errors import InputError, ServiceError

PAGE, TOP = 10, 3  # results: in a usual reply; tried for a firm
STEPS = 2  # queries for one firm
MAX_FAILURES_IN_A_ROW = 3
PAPER_REASON = "the first search result off the blacklist, unproven"
MAX_WORDS, MAX_CHARACTERS, MAX_RESULTS = 50, 400, 20  # Brave's limits


class SpendingCapError(ServiceError):
    """No more queries may be sent."""


def _searxng(client: httpx.Client, url: str, key: str, query: str, count: int) -> list[str]:
    reply = client.get(url, params={"q": query, "format": "json", "language": "fr", "pageno": 1})
    if reply.status_code == httpx.codes.FORBIDDEN:
        raise ServiceError("SearXNG answered 403: add `json` to search.formats in its settings.yml.")
    answer = reply.raise_for_status().json()
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise ServiceError("SearXNG's engines did not answer.")
    return [result["url"] for result in answer["results"]]


def _brave(client: httpx.Client, url: str, key: str, query: str, count: int) -> list[str]:
    options: dict[str, Any] = {"country": "FR", "search_lang": "fr", "count": min(count, MAX_RESULTS)}
    headers = {"X-Subscription-Token": key, "Accept": "application/json"}
    reply = client.get(url, params={"q": query, **options}, headers=headers, follow_redirects=False)
    return [result["url"] for result in (reply.raise_for_status().json().get("web") or {}).get("results", [])]


def _serper(client: httpx.Client, url: str, key: str, query: str, count: int) -> list[str]:
    body = {"q": query, "num": count, "gl": "fr", "hl": "fr"}
    reply = client.post(url, json=body, headers={"X-API-KEY": key}, follow_redirects=False)
    return [result["link"] for result in reply.raise_for_status().json().get("organic", [])]


PROVIDERS: dict[str, tuple[str, Callable[[httpx.Client, str, str, str, int], list[str]]]] = {
    "searxng": ("SearXNG", _searxng),
    "brave": ("Brave Search", _brave),
    "serper": ("Serper", _serper),
}


@dataclass
class SearchEngine:
    """SearXNG, Brave or Serper, paced and capped. Results are handed over, and never stored."""

    settings: Settings
    spent: int = 0
    _last: float = float("-inf")

    @classmethod
    def of(cls, settings: Settings) -> "SearchEngine | None":
        """None if no provider is set, or if --offline forbids it."""
        provider = settings.search_provider
        if not provider or not reachable(getattr(settings, f"{provider}_url"), settings):
            return None
        search = cls(settings)
        if provider != "searxng" and not (search._key and search._key.isascii() and search._key.isprintable()):
            raise InputError(f"{PROVIDERS[provider][0]} needs a valid key in ENSEIGNE_SEARCH_KEY.")
        return search

    @property
    def _key(self) -> str:
        return self.settings.search_key.get_secret_value().strip() if self.settings.search_key else ""

    def results(self, query: str, count: int = PAGE) -> list[str]:
        """URLs, best first. An outage raises `ServiceError`: an empty list means that nothing matched."""
        if self.spent >= self.settings.search_max_queries:
            raise SpendingCapError(f"The cap of {self.spent:,} search queries is reached (search_max_queries).")
        time.sleep(max(0, self._last + self.settings.search_interval - time.monotonic()))
        self.spent, self._last = self.spent + 1, time.monotonic()
        provider = self.settings.search_provider or ""
        name, ask = PROVIDERS[provider]
        query = " ".join(query.split()[:MAX_WORDS])[:MAX_CHARACTERS]
        with service_client(name, self.settings) as client:
            try:
                found = ask(client, getattr(self.settings, f"{provider}_url"), self._key, query, count)
                return [url for result in found if (url := clean_url(result))][:count]
            except (KeyError, TypeError, AttributeError):
                raise ServiceError(f"{name} sent a reply in an unknown form.") from None


def queries(firm: Firm) -> list[str]:
    """The paper's two steps: commercial name and town, then official name and town."""
    town = firm.premises[0].town_name if firm.premises else ""
    names = [name for name in (*firm.trade_names[:1], firm.legal_name) if name]
    # Engines read quotes, `!bang`, `:lang` and a leading minus as operators.
    plain = (re.sub(r"""[!:"<>?|]|(?<!\w)-""", " ", f"{name} {town}") for name in names)
    return list(dict.fromkeys(" ".join(query.split()) for query in plain))


@dataclass
class SearchStage:
    """Searches for the firms that no other lead has settled, one query at a time."""

    engine: SearchEngine
    verifier: Verifier
    cache: AnswerCache
    failures: int = 0
    stopped: tuple[Status, str] | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self.engine.spent = self.cache.get("search", "spent") or 0

    async def run(self, case: FirmSearch) -> None:
        """Only the outcome of a search is remembered, never its results."""
        if outcome := self.cache.get("search", case.siren):
            case.answered.append("search")
            case.rejected += outcome["rejected"]
            case.obstacles += map(tuple, outcome["obstacles"])
            await self._try(case, [Lead(*outcome["lead"])] if outcome["lead"] else [])
            return
        rejected, obstacles = len(case.rejected), len(case.obstacles)
        for query in queries(case.firm)[:STEPS]:
            if (urls := await self._ask(case, query)) is None:
                return
            ranked = sorted(urls, key=lambda url: is_under(url, self.verifier.blacklist))
            await self._try(case, [Lead(url, "search") for url in ranked])
            if case.found:
                break
        lead = case.found and [case.found.site, case.found.source]
        outcome = {"lead": lead, "rejected": case.rejected[rejected:], "obstacles": case.obstacles[obstacles:]}
        self.cache.put("search", {case.siren: outcome})

    async def _ask(self, case: FirmSearch, query: str) -> list[str] | None:
        async with self.turn:
            case.check_time()
            if self.stopped:
                case.obstacles.append(self.stopped)
                return None
            try:
                urls = await asyncio.to_thread(self.engine.results, query, TOP)
            except ServiceError as error:
                capped, self.failures = isinstance(error, SpendingCapError), self.failures + 1
                case.obstacles.append(("not-searched" if capped else "unreachable", str(error).rstrip(".")))
                if capped or self.failures >= MAX_FAILURES_IN_A_ROW:
                    self.stopped = case.obstacles[-1]
                    log.warning("%s No more firms are searched in this build.", error)
                return None
            finally:
                self.cache.put("search", {"spent": self.engine.spent})
        self.failures = 0
        case.answered.append("search")
        return urls

    async def _try(self, case: FirmSearch, leads: list[Lead]) -> None:
        if self.engine.settings.proof == "paper":
            await self._trust_first(case, leads)
        else:
            case.offer(leads)
            await self.verifier.run(case)

    async def _trust_first(self, case: FirmSearch, leads: list[Lead]) -> None:
        sites = (lead.site for lead in leads if not is_under(lead.site, self.verifier.blacklist))
        if site := next((site for site in sites if not self.verifier.decisions.rejects(case.siren, site)), None):
            visit, _ = await self.verifier.crawl(site)
            if not visit.forgotten:
                reasons = (PAPER_REASON, *remarks(visit))
                case.found = SiteVerdict(case.siren, status_of(visit), site, visit.url, None, "search", reasons)
                case.conclusive = True
