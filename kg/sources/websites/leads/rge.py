"""ADEME's list of building firms that hold an RGE qualification."""

import csv
import io
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from kg.core.http import service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.tabular import read_table
from kg.sources.websites.leads import Credit
from ontologies.errors import ServiceError

SOURCE = Credit(
    "rge",
    "Liste des entreprises RGE (ADEME)",
    "https://data.ademe.fr/datasets/liste-des-entreprises-rge-2",
    "Licence Ouverte 2.0",
)
PAGE = 10_000
COLUMNS = [
    "siret",
    "site_internet",
    "domaine",
    "meta_domaine",
    "nom_qualification",
    "code_qualification",
    "organisme",
    "url_qualification",
    "lien_date_debut",
    "lien_date_fin",
]
# An end date under a header that is not recognised would make an expired qualification count.
HEADERS: dict[str, list[str]] = {name: [] for name in COLUMNS} | {
    "site_internet": ["site", "site web"],
    "nom_qualification": ["qualification"],
    "lien_date_debut": ["date début", "date de début", "début"],
    "lien_date_fin": ["date fin", "date de fin", "fin"],
}


def download(sirens: Collection[str], settings: Settings) -> list[dict[str, str]]:
    """The firms' rows, one for each qualification."""
    rows, seen = [], set()
    with service_client("The RGE list", settings) as client:
        url = str(client.build_request("GET", settings.rge_url).url.copy_merge_params({"format": "csv", "size": PAGE}))
        while url and url not in seen:
            seen.add(url)
            reply = client.get(url).raise_for_status()
            if reply.content.strip() or len(seen) == 1:  # a full last page may be followed by an empty one
                rows += _of_firms(_parse(reply.content), sirens)
            following = reply.links.get("next", {}).get("url")
            url = str(reply.url.join(following)) if following else ""
    return rows


def _parse(content: bytes) -> pl.DataFrame:
    try:
        header, *rows = filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))
    except (csv.Error, ValueError):
        raise ServiceError("The RGE list sent an empty or cut reply.") from None
    if not {"siret", "site_internet"} <= set(header):
        raise ServiceError("The RGE list sent a reply without its `siret` and `site_internet` columns.")
    if any(len(row) != len(header) for row in rows):
        raise ServiceError("The RGE list sent a cut reply.")
    positions = {name: header.index(name) for name in COLUMNS if name in header}
    records = [{name: row[position] or None for name, position in positions.items()} for row in rows]
    return pl.DataFrame(records, schema=dict.fromkeys(COLUMNS, pl.String))


def read_files(files: Sequence[Path], sirens: Collection[str]) -> list[dict[str, str]]:
    return [row for path in files for row in _of_firms(_read_file(path), sirens)]


def _read_file(path: Path) -> pl.DataFrame:
    table = read_table(path, HEADERS, required=["siret", ("domaine", "nom_qualification", "site_internet")])
    table = table.with_columns(pl.col("siret").str.replace_all(r"""[.,]00?$|[\s.'"=-]""", ""))
    usable = pl.col("siret").str.contains(r"^[0-9]{11,14}$").fill_null(False)
    if unusable := table.filter(~usable)["row"].to_list():
        log.warning(
            "%s: %d rows are set aside, from row %d: their SIRET is missing, or damaged by a spreadsheet.",
            path.name,
            len(unusable),
            unusable[0],
        )
    return table.filter(usable).select(COLUMNS)


def _of_firms(table: pl.DataFrame, sirens: Collection[str]) -> list[dict[str, str]]:
    siret = pl.col("siret").str.replace_all(r"\s", "").str.zfill(14)
    rows = table.with_columns(siret, siren=siret.str.head(9), site=pl.col("site_internet"))
    return rows.filter(pl.col("siren").is_in(list(sirens))).drop("site_internet").to_dicts()
