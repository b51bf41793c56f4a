"""Settings of the crawler and the search for websites."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr, StringConstraints

Endpoint = Annotated[str, StringConstraints(pattern=r"^(\d{1,3}(\.\d{1,3}){3}|\[[0-9a-fA-F:]+\]):\d{1,5}$")]


class CrawlSettings(BaseModel):
    allow_private: bool = Field(False, description="Let the crawler visit loopback and private addresses.")
    resolve: dict[str, Endpoint] = Field(
        {},
        description='Names answered without DNS, as JSON: {"a.example": "127.0.0.1:8001"}. A bare name stands for '
        "port 80; write `name:443` for another. Offline, no other name exists.",
    )
    crawl_delay: float = Field(0.5, ge=0, description="Seconds between two requests to one host.")
    crawl_hosts: int = Field(100, ge=1, description="Sites crawled at once by each process.")
    crawl_max_pages: int = Field(25, ge=1, description="Pages read on one site.")
    crawl_max_bytes: int = Field(5_000_000, ge=1, description="Largest page, after decompression.")
    crawl_max_redirects: int = Field(8, ge=0, description="Redirects followed for one page.")
    crawl_timeout: float = Field(20, gt=0, description="Seconds for one whole reply.")
    crawl_site_seconds: float = Field(120, gt=0, description="Seconds spent on one site, delays included.")
    crawl_retries: int = Field(1, ge=0, description="Further tries of a page after a 429, a 5xx or a cut reply.")
    crawl_max_wait: float = Field(60, ge=0, description="Longest Retry-After or Crawl-delay that is waited for.")
    crawl_grace_days: float = Field(30, ge=0, description="Days that a site keeps its pages after it is first down.")
    local_max_pages: int = Field(500, ge=1, description="Pages read from one folder or WARC.")
    render: bool = Field(True, description="Render script-only sites, if the `render` extra is installed.")
    chromium: str | None = Field(None, description="Chromium's program; default: the system's, else Playwright's.")

    lead_sources: list[str] | None = Field(
        None, description="Where leads come from, as JSON: open lists, `discovery`, `guess`, `search`. Default: all."
    )
    lead_files: list[Path] = Field([], description="Your own tables of leads (siren, site), to be proven; as JSON.")
    share_alike: bool = Field(True, description="Use share-alike sources (OpenStreetMap, ODbL).")
    guesses: int = Field(30, ge=1, description="Domains guessed for one firm.")
    dns_lookups: int = Field(32, ge=1, description="DNS queries at once.")
    dns_witness: str = Field("www.insee.fr", description="A name that exists: if it fails to resolve, DNS is down.")
    max_leads: int = Field(20, ge=1, description="Leads crawled for one firm.")
    proof: Literal["evidence", "paper"] = Field(
        "evidence", description="`paper` takes the first search result off the blacklist, unproven, for comparison."
    )
    search_provider: Literal["searxng", "brave", "serper"] | None = Field(None, description="Web search, if any.")
    search_key: SecretStr | None = Field(None, description="The key for Brave or Serper.")
    search_max_queries: int = Field(1000, ge=0, description="Spending cap: search queries in one build.")
    search_interval: float = Field(1, ge=0, description="Seconds between two search queries.")
    searxng_url: str = Field("http://localhost:8888/search", description="Your SearXNG instance.")
    brave_url: str = Field("https://api.search.brave.com/res/v1/web/search", description="Brave's search API.")
    serper_url: str = Field("https://google.serper.dev/search", description="Serper's search API.")
