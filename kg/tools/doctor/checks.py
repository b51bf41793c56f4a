"""The services that are tried, with what a build loses without each and the setting that helps.

Each is tried by a cheap request, through the build's own client where it can be.
"""

import uuid
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import polars as pl
from pyarrow import ArrowException, parquet

from kg.core.downloads import MEGABYTE, RemoteFile, peek
from kg.core.http import GZIP, HTTPS_PORT, UnexpectedReply, require, service_client
from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings
from kg.sources.crawl.guard import FetchError, look_up
from kg.sources.discovery.linkers.spotlight import SpotlightLinker
from kg.sources.geocode import ban, service
from kg.sources.open_lists import SOURCES, afnic, is_chosen
from kg.sources.registry.search_api.client import PER_PAGE, Json, Refused, search
from kg.sources.registry.search_api.queries import CORSICA
from kg.sources.websites.web_search import SearchEngine
from kg.vocabularies.official import insee
from kg.vocabularies.official.importing import download_official
from ontologies.codes.naf import subclasses
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.converters.editions import ImportedSchemes
from ontologies.errors import ServiceError

IT = "It"  # the line already names the service
ACTIVE = {"etat_administratif": "A"}
FIRM_KEYS = ["nom_complet", "activite_principale", "statut_diffusion", "nombre_etablissements", "siege"]
PLACE_KEYS = ["siret", "commune", "adresse", "etat_administratif", "activite_principale"]
STOCK_COLUMNS = ["activitePrincipale", "etatAdministratif", "statutDiffusion"]
UNIT_COLUMNS = ["siren", *(f"{name}UniteLegale" for name in (*STOCK_COLUMNS, "denomination"))]
PLACE_COLUMNS = ["siren", "siret", *(f"{name}Etablissement" for name in (*STOCK_COLUMNS, "codeCommune"))]
PARQUET = b"PAR1"
HEAD_BYTES = 16_384  # enough for a header


@dataclass(frozen=True)
class Check:
    """One line of the report: how a service is tried, and what to say if it fails."""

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
    chains = "Chains lack branches."
    large = "A large area cannot be built, and a town may lack a few firms."
    units, places, both = "stock_units_url", "stock_establishments_url", f"{chains} {large}"
    return [
        Check("Registry search", "registry_search_url", _try_registry, "A town cannot be built.", by_stock),
        Check("Registry look-up", "registry_search_url", _try_look_up_by_siret, chains, by_stock),
        Check("Stock of units", units, partial(_try_stock, units, UNIT_COLUMNS), large, by_search),
        Check("Stock of establishments", places, partial(_try_stock, places, PLACE_COLUMNS), both, by_search),
        Check("Geocoder", "geocoder_url", _try_geocoder, "Some addresses get no point.", "give a --ban file"),
        Check("BAN files", "ban_url", _try_ban_file, "Large areas are placed more slowly.", "give a --ban file"),
    ]


def _leads(settings: Settings) -> list[Check]:
    sources = [
        Check(source.service, source.url_setting, source.check, source.loss, source.otherwise, source.url)
        for key, source in SOURCES.items()
        if is_chosen(key, settings)
    ]
    if is_chosen("guess", settings) and is_chosen(afnic.KEY, settings):
        cost = "More DNS queries are made, and fewer sites are found."
        sources.append(Check(afnic.SERVICE, "afnic_url", afnic.check, cost, "set it to the address of the zip file"))
    dns = Check("DNS", "dns_witness", _try_dns, "Sites cannot be found or read.", "this computer's resolver")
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
        Check("INSEE endpoint", "insee_sparql_url", _try_insee_endpoint, "NAF and CPF lack their notes.", by_hand),
        *(
            Check(f"INSEE file: {title}", setting, partial(_try_insee_file, setting, part), cost, by_hand)
            for title, setting, part, cost in files
        ),
        Check("ROME", "rome_url", _try_rome_file, "Official job titles are missing.", by_hand),
    ]


def _options(settings: Settings) -> list[Check]:
    found = []
    if provider := settings.search_provider:
        key = "" if provider == "searxng" else "ENSEIGNE_SEARCH_KEY"
        found.append(Check("Web search", f"{provider}_url", _try_web_search, "Fewer sites are found.", key))
    if settings.discovery_linker == "spotlight":
        cost, embedded = "Discovery goes by keywords only.", "set ENSEIGNE_DISCOVERY_LINKER=embedded"
        found.append(Check("Spotlight and DBpedia", "spotlight_url", _try_spotlight, cost, embedded))
    if settings.store_url:
        found.append(Check("External store", "store_url", _try_external_store, "`serve` cannot answer queries."))
    return found


def _largest_firms(http: httpx.Client, settings: Settings, count: int) -> list[Json]:
    firms, _ = search(http, settings.registry_search_url, {**ACTIVE, "per_page": str(count), "include": "siege"})
    if not firms:
        raise ServiceError("It lists no active firm.")
    return firms


def _try_registry(settings: Settings) -> str:
    url = settings.registry_search_url
    with service_client(IT, settings) as http:
        firms = _largest_firms(http, settings, PER_PAGE)
        require(FIRM_KEYS, firms[0], "A firm's record")
        communes = (firm["siege"].get("commune") for firm in firms if firm["siege"])
        if commune := next((code for code in communes if code and not code.startswith(CORSICA)), None):
            found, _ = search(http, url, {"code_commune": commune, "per_page": "1"})
            if not (found and found[0].get("matching_etablissements")):
                raise ServiceError("It lists no establishment for a commune that has some.")
            require(PLACE_KEYS, found[0]["matching_etablissements"][0], "An establishment's record")
        try:
            search(http, url, {"activite_principale": subclasses("naf2025")[0], "per_page": "1"})
            listed = "naf2025"
        except Refused:
            listed = "naf"
    codes = {firm.get("activite_principale") for firm in firms}
    if not (held := [edition for edition in EDITIONS if not codes.isdisjoint(subclasses(edition))]):
        raise ServiceError("Its activity codes are of no known edition of NAF.")
    titles = " and ".join(SCHEMES[edition].title for edition in held)
    effect = "" if held == [listed] else " Until they agree, --naf on a large area reads the stock files."
    return f"Its firms are coded in {titles}; its filter takes {SCHEMES[listed].title}.{effect}"


def _try_look_up_by_siret(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        siret = _largest_firms(http, settings, 1)[0]["siege"]["siret"]
        found, _ = search(http, settings.registry_search_url, {"q": siret})
    if not (found and found[0].get("matching_etablissements")):
        raise ServiceError("It does not give an establishment by its SIRET.")
    return "It gives an establishment by its SIRET."


def _try_stock(setting: str, columns: Sequence[str], settings: Settings) -> str:
    url = getattr(settings, setting)
    with service_client(IT, settings) as http:
        if not (remote := RemoteFile.at(http, url)):
            if peek(http, url, len(PARQUET)) != PARQUET:
                raise ServiceError("It is not a Parquet file.")
            raise UnexpectedReply(
                "Its host takes no ranges: its columns were not checked, and it must be downloaded whole."
            )
        try:
            require(columns, parquet.ParquetFile(remote).schema.names, "The file")
        except (ArrowException, OSError):
            raise ServiceError("It is not a whole Parquet file.") from None
    return f"A Parquet file of {remote.length // MEGABYTE:,} MB, with the main columns."


def _try_geocoder(settings: Settings) -> str:
    square = {"query": 0, "street": "Place Pey Berland", "commune": "33063", "communes": ["33063"]}
    answers = service.ask_service(pl.DataFrame([square], service.QUERIES), settings)
    if not answers["precision"].is_in(["housenumber", "street", "locality"]).any():
        raise UnexpectedReply("It answers, but did not place a well-known square.")
    return "It placed an address."


def _try_ban_file(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        start = peek(http, ban.department_source("33", settings)[0], HEAD_BYTES)
    try:
        header = zlib.decompressobj(GZIP).decompress(start, HEAD_BYTES).partition(b"\n")[0]
    except zlib.error:
        raise ServiceError("It is not a gzip file.") from None
    require(ban.REQUIRED, header.decode("utf-8-sig", "replace").strip().split(";"), "The file")
    return "A department's file has the expected columns."


def _try_dns(settings: Settings) -> str:
    look_up(settings.dns_witness, HTTPS_PORT, settings)
    try:
        look_up(f"{uuid.uuid4().hex}.fr", HTTPS_PORT, settings)
    except FetchError as error:
        if error.kind == "absent":
            return "It tells names that exist from those that do not."
        raise
    raise ServiceError("The resolver gives an address to a name that does not exist.")


def _try_insee_endpoint(settings: Settings) -> str:
    if not insee.has_labels("naf2025", settings):
        raise ServiceError("It answers, but its graph of NAF 2025 has no label.")
    return "It gives the labels of NAF 2025."


def _try_insee_file(setting: str, part: str, settings: Settings) -> str:
    download_official(IT, getattr(settings, setting), "table.xlsx", harvest := ImportedSchemes(), settings)
    if part not in harvest.parts:
        raise ServiceError("Its layout is not one that Enseigne knows.")
    return "It was read."


def _try_rome_file(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        start = peek(http, settings.rome_url, len(b"PK"))
    if not start.startswith(b"PK"):
        raise ServiceError("It is not a zip file.")
    return "A zip file; its tables were not read."


def _try_web_search(settings: Settings) -> str:
    engine = SearchEngine.of(settings)
    if not (engine and engine.results("La Poste", 1)):
        raise UnexpectedReply("It answers, but finds nothing for La Poste.")
    return "It answered one query."


def _try_spotlight(settings: Settings) -> str:
    with TemporaryDirectory() as empty:
        linker = SpotlightLinker(settings.model_copy(update={"cache_dir": Path(empty)}))
        if not linker.link("À Bordeaux, le couvreur pose une tuile et une ardoise.", "fr"):
            raise UnexpectedReply("Spotlight answers, but finds no concept.")
    return "They give concepts and their categories."


def _try_external_store(settings: Settings) -> str:
    RemoteEndpoint(IT, str(settings.store_url), settings).select("SELECT (1 AS ?one) WHERE {}", ["one"])
    return "It answers SPARQL."
