"""Every setting, read from `ENSEIGNE_*` environment variables and the workspace's `settings.env`.

Each group's docstring is its heading on the reference page.
"""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import BaseModel, Field, SecretStr, StringConstraints, ValidationError, field_validator, model_validator
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ontologies.errors import InputError

ADDRESS = re.compile(r"enseigne_(\w+_url)")
CONTACT = r"(?=[!-~]+$)(?:https?://[^()]+|[^@()]+@[^@()]+\.\w+)"  # it must fit in a header's comment
DATA_GOUV = "https://www.data.gouv.fr/datasets/r/"
INSEE_FILES = "https://www.insee.fr/fr/statistiques/fichier/"
INTRODUCTION = """# Settings

Set them as environment variables, as `NAME=value` lines in the workspace's `settings.env`, or in Python as lower-case
keywords without the prefix. A command's option wins over the environment, which wins over the file.
`enseigne settings` prints this page.
"""

Endpoint = Annotated[str, StringConstraints(pattern=r"^(\d{1,3}(\.\d{1,3}){3}|\[[0-9a-fA-F:]+\]):\d{1,5}$")]
Strategy = Literal["best", "dowser", "breadth"]
LinkerName = Literal["embedded", "spotlight", "none"]


def _usable_cores() -> int:
    """Within the process's affinity and its container's limit."""
    from loky import cpu_count

    return int(cpu_count())


class GeneralSettings(BaseModel):
    """General."""

    offline: bool = Field(False, description="Make no request beyond loopback.")
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("enseigne"),
        description="Downloads and imported vocabularies; default: the user's cache.",
    )
    contact: str | None = Field(
        None, description="Your e-mail address or web page, added to the User-Agent so that webmasters can reach you."
    )
    user_agent: str = Field("Enseigne/0.2 (open business graph)", description="Sent with every request.")
    service_timeout: float = Field(60, gt=0, description="Seconds to wait for an outside service.")
    service_retries: int = Field(4, ge=0, description="Further tries after a 429, a 5xx or a lost connection.")
    service_backoff: float = Field(0.5, ge=0, description="Seconds before the first retry; it doubles each time.")
    jobs: int = Field(default_factory=_usable_cores, ge=1, description="Processes; default: one a usable core.")
    storage: str | None = Field(None, description="fsspec URL for archives and readings; default: the workspace.")
    scheduler: str | None = Field(None, description="Address of a Dask scheduler that spreads the work.")
    keep_snapshots: int = Field(3, ge=2, description="Snapshots kept, besides pinned ones.")
    publish_personal: bool = Field(
        False, description="Keep people's names, mailboxes, numbers and profiles in dumps and beyond loopback."
    )
    removal_contact: str | None = Field(None, description="Whom people write to, to be removed.")

    @field_validator("contact")
    @classmethod
    def _check_contact(cls, contact: str | None) -> str | None:
        if contact and not re.fullmatch(CONTACT, contact):
            raise ValueError("give an e-mail address or a web address, in ASCII and with no space or bracket")
        return contact or None

    @model_validator(mode="after")
    def _name_contact(self) -> Self:
        if self.contact and self.contact not in self.user_agent:
            self.user_agent = f"{self.user_agent} ({self.contact})"
        return self


class VocabularySettings(BaseModel):
    """Vocabularies."""

    insee_sparql_url: str = Field(
        "https://rdf.insee.fr/sparql", description="INSEE's endpoint: labels, notes and links of NAF and CPF."
    )
    naf_url: str = Field(
        INSEE_FILES + "2120875/int_courts_naf_rev_2.xls", description="NAF rev. 2, if the endpoint fails."
    )
    naf2025_url: str = Field(
        INSEE_FILES + "8617910/Structure%20NAF%202025%20Maj%202026-10.xlsx",
        description="NAF 2025, if the endpoint fails. INSEE renames this file at each update.",
    )
    cpf_url: str = Field(
        INSEE_FILES + "2399243/cpf2015_liste_n6.xls", description="CPF's subcategories, if the endpoint fails."
    )
    naf_correspondence_url: str = Field(
        INSEE_FILES + "8617910/Correspondances_NAFrev2-NAF2025.xlsx", description="NAF rev. 2 to NAF 2025."
    )
    rome_url: str = Field(
        "https://api.francetravail.fr/api-nomenclatureemploi/v1/open-data/csv", description="ROME, as zipped CSV."
    )
    reasoner_timeout: float = Field(120, gt=0, description="Seconds that `vocab check` gives the OWL reasoner.")


class RegistrySettings(BaseModel):
    """Registry and geocoder."""

    registry_route: Literal["auto", "search", "stock"] = Field(
        "auto", description="Where an area's firms come from: Recherche d'entreprises, the stock files, or by its size."
    )
    registry_small_area: int = Field(
        300_000, ge=0, description="Inhabitants up to which an area is read from Recherche d'entreprises."
    )
    registry_search_url: str = Field(
        "https://recherche-entreprises.api.gouv.fr/search", description="Recherche d'entreprises."
    )
    registry_search_rate: int = Field(6, ge=1, description="Requests a second to Recherche d'entreprises; it allows 7.")
    registry_search_cap: int = Field(10_000, ge=25, description="Results beyond which a query must be split.")
    stock_units_url: str = Field(
        DATA_GOUV + "350182c9-148a-46e0-8389-76c2ec1374a3", description="SIRENE's stock of legal units, as Parquet."
    )
    stock_establishments_url: str = Field(
        DATA_GOUV + "a29c1297-1f92-4e2a-8f6b-8c902ce96c5f", description="SIRENE's stock of establishments, as Parquet."
    )
    ban_url: str = Field(
        "https://adresse.data.gouv.fr/data/ban/adresses/latest/csv/adresses-{department}.csv.gz",
        description="A department's file in the Base Adresse Nationale.",
    )
    ban_download_from: int = Field(
        200, ge=1, description="Addresses to place in a department from which its BAN file is downloaded."
    )
    ban_refresh_days: float = Field(30, ge=0, description="Days before a downloaded BAN file is checked for changes.")
    geocoder_url: str = Field("https://data.geopf.fr/geocodage", description="The national geocoder.")
    geocoder_min_score: float = Field(0.5, ge=0, le=1, description="Lowest score accepted from the national geocoder.")


class CrawlSettings(BaseModel):
    """Crawler and websites."""

    allow_private: bool = Field(False, description="Let the crawler visit loopback and private addresses.")
    resolve: dict[str, Endpoint] = Field(
        {},
        description='Names answered without DNS, as JSON: {"a.example": "127.0.0.1:8001"}. A bare name stands for '
        "port 80; write `name:443` for another. Offline, no other name exists.",
    )
    crawl_delay: float = Field(0.5, ge=0, description="Seconds between two requests to one host.")
    crawl_hosts: int = Field(100, ge=1, description="Sites crawled at once by each process.")
    crawl_server_requests: int = Field(
        8, ge=1, description="Requests at once to one server address, whatever sites it holds."
    )
    crawl_refresh_days: float = Field(
        90,
        ge=0,
        description="Days before all of a site is read again, while its home, legal and contact pages are unchanged.",
    )
    crawl_max_pages: int = Field(25, ge=1, description="Pages read on one site.")
    crawl_max_bytes: int = Field(
        5_000_000,
        ge=1,
        description="Largest page kept, after decompression; a larger one loses its styles and scripts, then its end.",
    )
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
        None,
        description="Where leads come from, as JSON: open lists, `mailbox`, `discovery`, `guess`, `afnic`, `search`. "
        "Default: all.",
    )
    lead_files: list[Path] = Field([], description="Your own tables of leads (siren, site), to be proven; as JSON.")
    share_alike: bool = Field(True, description="Use share-alike sources (OpenStreetMap, ODbL).")
    guesses: int = Field(30, ge=1, description="Domains guessed for one firm.")
    afnic_url: str = Field(
        "https://opendata.afnic.fr/", description="The page that links to AFNIC's list of `.fr` names, or its zip file."
    )
    afnic_download_from: int = Field(
        2000,
        ge=0,
        description="Firms from which AFNIC's list (120 MB) is downloaded. Fewer use it only if it is there.",
    )
    dns_lookups: int = Field(32, ge=1, description="DNS queries at once.")
    dns_server: Endpoint | None = Field(
        None, description="The resolver to ask, as address:port; default: the system's."
    )
    dns_rate: float = Field(
        50, gt=0, description="DNS queries a second for guessed domains; it slows down if the resolver refuses."
    )
    dns_queries: int = Field(30, ge=0, description="Guessed domains that DNS is asked about for one firm, at most.")
    dns_witness: str = Field("www.insee.fr", description="A name that exists: if it fails to resolve, DNS is down.")
    time_limit: float | None = Field(
        None, ge=0, description="Seconds after which a build stops looking for websites, and publishes."
    )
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


class ServerSettings(BaseModel):
    """Server."""

    host: str = Field("127.0.0.1", description="Address that the server listens on.")
    port: int | None = Field(None, ge=0, le=65535, description="Default: that of a loopback base URI, else 8000.")
    public: bool = Field(False, description="Behave as a public server, even on loopback.")
    proxies: int = Field(0, ge=0, description="Reverse proxies in front, whose X-Forwarded-* headers are believed.")
    access_log: bool = Field(True, description="Log each request on standard error.")
    rate_limit: int | None = Field(
        None, ge=0, description="Requests a minute from one address; 0 is no limit. Default: 600 if public, else 0."
    )
    download_timeout: float = Field(60, gt=0, description="Seconds after which a paused download is cut.")
    edit: bool = Field(False, description="Allow editing from the browser, behind a token.")
    edit_token: str | None = Field(None, min_length=12, description="Default: a new one, printed at each start.")
    map_tiles: str = Field(
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png", description="Tile URL template; empty for no tiles."
    )
    map_attribution: str = Field("© OpenStreetMap contributors", description="Credit shown with the tiles.")

    query_timeout: float = Field(30, gt=0, description="Seconds after which a query is killed.")
    query_memory: int = Field(1024, ge=64, description="Megabytes of memory at which a query's process is killed.")
    query_size: int = Field(200_000, gt=0, description="Longest query, in characters.")
    result_size: float = Field(64, gt=0, description="Largest result, in megabytes.")
    query_workers: int = Field(
        16, ge=2, description="Most queries at once. A quarter of the places are kept for quick ones."
    )
    query_rewriting: bool = Field(True, description="Order a query's patterns from the snapshot's statistics.")
    allowed_services: Annotated[list[str], NoDecode] = Field(
        default_factory=list, description="Endpoints that SERVICE may call, separated by commas."
    )
    store_url: str | None = Field(None, description="SPARQL endpoint of an external store to serve from.")
    store_graph: str | None = Field(None, description="The graph of the external store that holds the export.")

    @field_validator("allowed_services", mode="before")
    @classmethod
    def split_services(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class DiscoverSettings(BaseModel):
    """Discovery."""

    discovery_max_pages: int = Field(200, ge=0, description="Pages fetched in one run, or one round of monitoring.")
    discovery_hosts: int = Field(4, ge=1, description="Hosts read at once by a discovery crawl.")
    discovery_host_cap: int = Field(8, ge=1, description="Pages taken from one host while others are waiting.")
    discovery_max_links: int = Field(500_000, ge=1, description="Largest frontier; later links are left out.")
    discovery_revisit: float = Field(3600, gt=0, description="Seconds between two rounds of monitoring.")
    discovery_webhook: SecretStr | None = Field(None, description="URL that gets a JSON POST for each new source.")
    discovery_spacy_models: dict[str, str] = Field(
        {}, description='Statistical spaCy models that find noun phrases, as JSON: {"fr": "fr_core_news_sm"}.'
    )
    discovery_linker: LinkerName = Field("embedded", description="What finds concepts, for a new profile.")
    discovery_skos: Path | None = Field(None, description="A SKOS file for the embedded linker, for a new profile.")
    spotlight_url: str = Field(
        "https://api.dbpedia-spotlight.org/{language}/annotate",
        description="DBpedia Spotlight; `{language}` becomes fr or en. Self-hosted, it ends in /rest/annotate.",
    )
    spotlight_confidence: float = Field(0.5, ge=0, le=1, description="Spotlight's `confidence`.")
    dbpedia_url: str = Field("https://dbpedia.org/sparql", description="SPARQL endpoint for English categories.")
    dbpedia_fr_url: str = Field("https://fr.dbpedia.org/sparql", description="SPARQL endpoint for French categories.")


class Settings(
    BaseSettings, GeneralSettings, VocabularySettings, RegistrySettings, CrawlSettings, ServerSettings, DiscoverSettings
):
    """Besides its fields, it keeps any name that ends in `_url`: each open list declares its own, and checks them."""

    model_config = SettingsConfigDict(env_prefix="ENSEIGNE_", extra="allow", env_file_encoding="utf-8-sig")

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> Any:
        return sources["init_settings"], _variables(sources["env_settings"]), _variables(sources["dotenv_settings"])


def _variables(source: Any) -> Callable[[], dict[str, Any]]:
    """Reads the fields and the addresses that the environment or a file sets, and nothing else."""
    addresses = {found[1]: url for name, url in source.env_vars.items() if (found := ADDRESS.fullmatch(name))}
    return lambda: addresses | {name: value for name, value in source().items() if name in Settings.model_fields}


def load_settings(workspace: Path | None = None, **overrides: Any) -> Settings:
    """Overrides that are None were not given, and leave the environment's value in place."""
    given = {name: value for name, value in overrides.items() if value is not None}
    if unknown := {name for name in given if name not in Settings.model_fields and not name.endswith("_url")}:
        raise InputError(f"Unknown setting: {', '.join(sorted(unknown))}.")
    given["_env_file"] = workspace / "settings.env" if workspace else None
    try:
        return Settings(**given)
    except ValidationError as error:
        faults = (f"ENSEIGNE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError("Bad setting. " + "; ".join(faults)) from None


def reference(addresses: Iterable[tuple[str, str, str]]) -> str:
    """The reference page. `addresses` are the open lists' own settings: a name, a default and a meaning."""
    lines = [INTRODUCTION]
    for part in Settings.__bases__[1:]:
        assert issubclass(part, BaseModel)
        lines += [f"## {str(part.__doc__).rstrip('.')}", "", "| Name | Default | Meaning |", "| --- | --- | --- |"]
        lines += [
            f"| `ENSEIGNE_{name.upper()}` | {_default(field)} | {field.description} |"
            for name, field in part.model_fields.items()
        ]
        if part is CrawlSettings:
            lines += [f"| `ENSEIGNE_{name.upper()}` | `{url}` | {meaning} |" for name, url, meaning in addresses]
        lines.append("")
    return "\n".join(lines)


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.default is None:
        return ""  # none, or one that depends on the machine
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default, default=str)}`"
