"""The services that are tried, with what a build loses without each and the setting that helps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kg.core.settings import Settings
from kg.sources.open_lists import SOURCES, is_chosen
from kg.tools.doctor import probes


@dataclass(frozen=True)
class Check:
    name: str
    setting: str  # the one that holds the service's address
    probe: Callable[[Settings], str]  # says what works, or raises an `EnseigneError`
    cost: str
    otherwise: str = ""
    default_url: str = ""  # of an open list, which keeps its own

    def url(self, settings: Settings) -> str:
        return str(getattr(settings, self.setting, self.default_url))

    @property
    def remedy(self) -> str:
        return f"Check ENSEIGNE_{self.setting.upper()}{f', or {self.otherwise}' if self.otherwise else ''}."


def checks(settings: Settings) -> list[Check]:
    """Every service that these settings may use."""
    return [*_registry(), *_leads(settings), *_vocabularies(), *_options(settings)]


def _registry() -> list[Check]:
    by_stock, by_search = (f"set ENSEIGNE_REGISTRY_ROUTE={route}" for route in ("stock", "search"))
    large = "A large area cannot be built, and a town may lack a few firms."
    return [
        Check("Registry search", "registry_search_url", probes.registry, "A town cannot be built.", by_stock),
        Check(
            "Registry look-up",
            "registry_search_url",
            probes.look_up_by_siret,
            "Chains lack branches.",
            by_stock,
        ),
        Check("Stock of units", "stock_units_url", probes.stock_units, large, by_search),
        Check(
            "Stock of establishments",
            "stock_establishments_url",
            probes.stock_establishments,
            f"Chains lack branches. {large}",
            by_search,
        ),
        Check("Geocoder", "geocoder_url", probes.geocoder, "Some addresses get no point.", "give a --ban file"),
        Check("BAN files", "ban_url", probes.ban_file, "Large areas are placed more slowly.", "give a --ban file"),
    ]


def _leads(settings: Settings) -> list[Check]:
    sources = [
        Check(source.service, source.url_setting, source.check, source.loss, source.otherwise, source.url)
        for key, source in SOURCES.items()
        if is_chosen(key, settings)
    ]
    dns = Check("DNS", "dns_witness", probes.dns, "Sites cannot be found or read.", "this computer's resolver")
    return [*sources, dns]


def _vocabularies() -> list[Check]:
    by_hand = "use `enseigne vocab import --from`"
    fallback = "Nothing is lost while INSEE's endpoint works."
    files = [
        ("NAF rev. 2", "naf_url", "naf", fallback),
        ("NAF 2025", "naf2025_url", "naf2025", fallback),
        ("CPF", "cpf_url", "cpf", fallback),
        ("NAF links", "naf_correspondence_url", "naf-naf2025", "The shipped table is used."),
    ]
    return [
        Check("INSEE endpoint", "insee_sparql_url", probes.insee_endpoint, "NAF and CPF lack their notes.", by_hand),
        *(
            Check(f"INSEE file: {title}", setting, partial(probes.insee_file, setting, part), cost, by_hand)
            for title, setting, part, cost in files
        ),
        Check("ROME", "rome_url", probes.rome_file, "Official job titles are missing.", by_hand),
    ]


def _options(settings: Settings) -> list[Check]:
    found = []
    if provider := settings.search_provider:
        key = "" if provider == "searxng" else "ENSEIGNE_SEARCH_KEY"
        found.append(Check("Web search", f"{provider}_url", probes.web_search, "Fewer sites are found.", key))
    if settings.discovery_linker == "spotlight":
        cost, embedded = "Discovery goes by keywords only.", "set ENSEIGNE_DISCOVERY_LINKER=embedded"
        found.append(Check("Spotlight and DBpedia", "spotlight_url", probes.spotlight, cost, embedded))
    if settings.store_url:
        found.append(Check("External store", "store_url", probes.external_store, "`serve` cannot answer queries."))
    return found
