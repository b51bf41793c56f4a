"""Fetches each part of the official vocabularies from its publisher. One that fails does not stop the others."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from kg.core.http import service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.vocabularies.official import insee
from kg.vocabularies.official.files import LARGEST_FILE, read_official
from ontologies.converters.harvest import ImportedSchemes, part_title
from ontologies.errors import EnseigneError, ServiceError


def fetch(parts: Iterable[str], harvest: ImportedSchemes, settings: Settings) -> dict[str, str]:
    """Returns why each missing part is missing."""

    def download(publisher: str, url: str, name: str) -> Callable[[ImportedSchemes], None]:
        return lambda into: download_official(publisher, url, name, into, settings)

    def endpoint(key: str) -> Callable[[ImportedSchemes], None]:
        return lambda into: insee.read_scheme(key, into, settings)

    rome = [download("France Travail", settings.rome_url, "rome.zip")]
    sources = {
        "naf": [endpoint("naf"), download("INSEE", settings.naf_url, "naf_rev_2.xls")],
        "naf2025": [endpoint("naf2025"), download("INSEE", settings.naf2025_url, "naf2025.xlsx")],
        "cpf": [endpoint("cpf"), download("INSEE", settings.cpf_url, "cpf.xls")],
        "rome": rome,
        "naf-cpf": [lambda into: insee.read_product_links(into, settings)],
        "naf-rome": rome,
        "naf-naf2025": [download("INSEE", settings.naf_correspondence_url, "correspondence.xlsx")],
    }
    outcomes: dict[Callable[[ImportedSchemes], None], str] = {}
    failures = {}
    for part in parts:
        log.info("Fetching %s", part_title(part))
        for source in sources[part]:
            if part not in harvest.parts and source not in outcomes:
                outcomes[source] = _attempt(source, harvest)
        reasons = " ".join(outcomes.get(source, "") for source in sources[part]).strip()
        if part not in harvest.parts:
            failures[part] = reasons or "The publisher's reply did not hold it."
        elif reasons:
            log.warning("%s came from INSEE's spreadsheet, which has no notes. %s", part_title(part), reasons)
    return failures


def _attempt(source: Callable[[ImportedSchemes], None], harvest: ImportedSchemes) -> str:
    """Reads apart, so that half a reply never passes for a whole edition."""
    fresh = ImportedSchemes()
    try:
        source(fresh)
    except EnseigneError as error:
        return str(error)
    harvest.adopt(fresh)
    return ""


def download_official(publisher: str, url: str, name: str, harvest: ImportedSchemes, settings: Settings) -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        with service_client(publisher, settings) as client, client.stream("GET", url) as reply, path.open("wb") as file:
            for chunk in reply.raise_for_status().iter_bytes():
                if file.write(chunk) and file.tell() > LARGEST_FILE:
                    raise ServiceError(f"{publisher} sent far more than a classification holds.")
        read_official(path, harvest)
