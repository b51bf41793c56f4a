"""Web search through SearXNG, Brave or Serper. Results are handed over and never stored."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx

from kg.core.http import reachable, service_client
from kg.core.settings import Settings
from kg.core.urls import clean_url
from kg.sources.websites.firms import Firm
from ontologies.errors import InputError, ServiceError

TOP = 3
MAX_WORDS, MAX_CHARACTERS = 50, 400  # Brave's limits


class SpendingCapError(ServiceError):
    """No more queries may be sent."""


def _searxng(client: httpx.Client, url: str, key: str, query: str, count: int) -> list[str]:
    reply = client.get(url, params={"q": query, "format": "json", "language": "fr", "pageno": 1})
    if reply.status_code == 403:
        raise ServiceError("SearXNG answered 403: add `json` to search.formats in its settings.yml.")
    answer = reply.raise_for_status().json()
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise ServiceError("SearXNG's engines did not answer.")
    return [result["url"] for result in answer["results"]]


def _brave(client: httpx.Client, url: str, key: str, query: str, count: int) -> list[str]:
    options: dict[str, Any] = {"country": "FR", "search_lang": "fr", "count": min(count, 20)}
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
class WebSearch:
    settings: Settings
    spent: int = 0
    _last: float = float("-inf")

    @classmethod
    def of(cls, settings: Settings) -> "WebSearch | None":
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

    def results(self, query: str, count: int = 10) -> list[str]:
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
