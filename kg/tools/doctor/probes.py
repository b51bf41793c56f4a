"""Cheap requests that check the shape of each service's replies, through the build's own clients where they can."""

import uuid
import zlib
from collections.abc import Sequence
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
from kg.sources.registry.search_api.client import PER_PAGE, Refused, search
from kg.sources.registry.search_api.queries import CORSICA
from kg.sources.registry.search_api.replies import Json
from kg.sources.websites.web_search import SearchEngine
from kg.vocabularies.official import insee
from kg.vocabularies.official.publishers import download_official
from ontologies.codes.naf import subclasses
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.converters.harvest import ImportedSchemes
from ontologies.errors import ServiceError

IT = "It"  # the line already names the service
ACTIVE = {"etat_administratif": "A"}
FIRM_KEYS = ["nom_complet", "activite_principale", "statut_diffusion", "nombre_etablissements", "siege"]
PLACE_KEYS = ["siret", "commune", "adresse", "etat_administratif", "activite_principale"]
STOCK_COLUMNS = ["activitePrincipale", "etatAdministratif", "statutDiffusion"]
PARQUET = b"PAR1"
HEAD_BYTES = 16_384  # enough for a header


def _largest_firms(http: httpx.Client, settings: Settings, count: int) -> list[Json]:
    firms, _ = search(http, settings.registry_search_url, {**ACTIVE, "per_page": str(count), "include": "siege"})
    if not firms:
        raise ServiceError("It lists no active firm.")
    return firms


def registry(settings: Settings) -> str:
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


def look_up_by_siret(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        siret = _largest_firms(http, settings, 1)[0]["siege"]["siret"]
        found, _ = search(http, settings.registry_search_url, {"q": siret})
    if not (found and found[0].get("matching_etablissements")):
        raise ServiceError("It does not give an establishment by its SIRET.")
    return "It gives an establishment by its SIRET."


def stock_units(settings: Settings) -> str:
    columns = [f"{name}UniteLegale" for name in (*STOCK_COLUMNS, "denomination")]
    return _parquet(settings.stock_units_url, ["siren", *columns], settings)


def stock_establishments(settings: Settings) -> str:
    columns = [f"{name}Etablissement" for name in (*STOCK_COLUMNS, "codeCommune")]
    return _parquet(settings.stock_establishments_url, ["siren", "siret", *columns], settings)


def _parquet(url: str, columns: Sequence[str], settings: Settings) -> str:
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


def geocoder(settings: Settings) -> str:
    square = {"query": 0, "street": "Place Pey Berland", "commune": "33063", "communes": ["33063"]}
    answers = service.ask_service(pl.DataFrame([square], service.QUERIES), settings)
    if not answers["precision"].is_in(["housenumber", "street", "locality"]).any():
        raise UnexpectedReply("It answers, but did not place a well-known square.")
    return "It placed an address."


def ban_file(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        start = peek(http, ban.department_source("33", settings)[0], HEAD_BYTES)
    try:
        header = zlib.decompressobj(GZIP).decompress(start, HEAD_BYTES).partition(b"\n")[0]
    except zlib.error:
        raise ServiceError("It is not a gzip file.") from None
    require(ban.REQUIRED, header.decode("utf-8-sig", "replace").strip().split(";"), "The file")
    return "A department's file has the expected columns."


def dns(settings: Settings) -> str:
    look_up(settings.dns_witness, HTTPS_PORT, settings)
    try:
        look_up(f"{uuid.uuid4().hex}.fr", HTTPS_PORT, settings)
    except FetchError as error:
        if error.kind == "absent":
            return "It tells names that exist from those that do not."
        raise
    raise ServiceError("The resolver gives an address to a name that does not exist.")


def insee_endpoint(settings: Settings) -> str:
    if not insee.has_labels("naf2025", settings):
        raise ServiceError("It answers, but its graph of NAF 2025 has no label.")
    return "It gives the labels of NAF 2025."


def insee_file(setting: str, part: str, settings: Settings) -> str:
    download_official(IT, getattr(settings, setting), "table.xlsx", harvest := ImportedSchemes(), settings)
    if part not in harvest.parts:
        raise ServiceError("Its layout is not one that Enseigne knows.")
    return "It was read."


def rome_file(settings: Settings) -> str:
    with service_client(IT, settings) as http:
        start = peek(http, settings.rome_url, len(b"PK"))
    if not start.startswith(b"PK"):
        raise ServiceError("It is not a zip file.")
    return "A zip file; its tables were not read."


def web_search(settings: Settings) -> str:
    engine = SearchEngine.of(settings)
    if not (engine and engine.results("La Poste", 1)):
        raise UnexpectedReply("It answers, but finds nothing for La Poste.")
    return "It answered one query."


def spotlight(settings: Settings) -> str:
    with TemporaryDirectory() as empty:
        linker = SpotlightLinker(settings.model_copy(update={"cache_dir": Path(empty)}))
        if not linker.link("À Bordeaux, le couvreur pose une tuile et une ardoise.", "fr"):
            raise UnexpectedReply("Spotlight answers, but finds no concept.")
    return "They give concepts and their categories."


def external_store(settings: Settings) -> str:
    RemoteEndpoint(IT, str(settings.store_url), settings).select("SELECT (1 AS ?one) WHERE {}", ["one"])
    return "It answers SPARQL."
