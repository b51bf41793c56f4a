"""The Base Adresse Nationale's files."""

import gzip
import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from extractors.matching.communes import POSTCODE_LENGTH
from kg.core.downloads import cached_path, download
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.tabular import FAULT, ROW, cells, find_columns, stream_table
from kg.sources.geocode.communes import city_codes
from ontologies.errors import InputError
from ontologies.places import places

BAN_SOURCE = {
    "name": "Base Adresse Nationale (IGN, DINUM)",
    "url": "https://adresse.data.gouv.fr/",
    "licence": "Licence Ouverte 2.0",
}
HEADERS = {
    "id": ["cle_interop"],
    "numero": [],
    "rep": ["suffixe"],
    "nom_voie": ["voie_nom"],
    "code_postal": [],
    "code_insee": ["commune_insee"],
    "nom_commune": ["commune_nom"],
    "code_insee_ancienne_commune": ["commune_deleguee_insee"],
    "nom_ancienne_commune": ["commune_deleguee_nom"],
    "lon": ["long", "longitude"],
    "lat": ["latitude"],
}
CHUNK_BYTES = 2**22
ON_THE_GLOBE = (pl.col("lon").abs() <= 180) & (pl.col("lat").abs() <= 90)
REQUIRED = ["id", "numero", "nom_voie", "code_insee", "lon", "lat"]


def read_ban(path: Path, cities: Collection[str]) -> Iterator[pl.DataFrame]:
    """Batches of a file's addresses in these cities."""
    whole, wanted = city_codes(), pl.Series(list(cities), dtype=pl.String).implode()
    unreadable: list[int] = []
    sound = ON_THE_GLOBE & pl.col(FAULT).is_null()
    merged = pl.col("commune").is_in(list(places().former_codes))  # since the file was made
    former = cells.code(cells.trimmed(pl.col("code_insee_ancienne_commune")), POSTCODE_LENGTH)
    with progress(f"Reading {path.name}") as advance:
        for batch in stream_table(path, HEADERS, REQUIRED):
            rows = (
                batch.with_columns(pl.lit(None, pl.String).alias(name) for name in HEADERS if name not in batch.columns)
                .with_columns(commune=cells.code(pl.col("code_insee"), POSTCODE_LENGTH))
                .with_columns(city=pl.col("commune").replace(whole))
                .filter(pl.col("city").is_in(wanted))
                .with_columns(
                    cells.decimal(pl.col("lon", "lat")), cells.trimmed(pl.col("id", "rep", "nom_ancienne_commune"))
                )
                .with_columns(sound=sound.fill_null(False))
            )
            unreadable += rows.filter(~pl.col("sound"))[ROW].to_list()
            yield rows.filter("sound").select(
                "city",
                pl.col("commune").replace(places().former_codes),
                "lon",
                "lat",
                ban_id="id",
                numeral=cells.decimal(pl.col("numero")).cast(pl.Int32, strict=False),
                repetition=pl.col("rep"),
                street="nom_voie",
                postcode=cells.code(pl.col("code_postal"), POSTCODE_LENGTH),
                former=pl.coalesce(former, pl.when(merged).then("commune")),
                former_name=pl.coalesce("nom_ancienne_commune", pl.when(merged).then("nom_commune")),
            )
            advance(batch.height)
    if unreadable:
        log.warning("%s: %d addresses have no readable point, from row %d.", path.name, len(unreadable), unreadable[0])


def check_files(paths: Sequence[Path]) -> None:
    """Refuses a file that lacks one of the BAN's columns."""
    for path in paths:
        find_columns(path, HEADERS, REQUIRED)


def department_source(department: str, settings: Settings) -> tuple[str, str]:
    """The URL of a department's file, and its name."""
    return settings.ban_url.replace("{department}", department), f"adresses-{department}.csv.gz"


def is_downloaded(department: str, settings: Settings) -> bool:
    return cached_path(*department_source(department, settings), settings).exists()


def department_file(department: str, settings: Settings) -> Path:
    """The department's file, downloaded unless a recent one is kept."""
    since = datetime.now(UTC) - timedelta(days=settings.ban_refresh_days)
    return download(*department_source(department, settings), settings, _check_download, since)


def _check_download(path: Path) -> None:
    try:
        with gzip.open(path) as unzipped:
            while unzipped.read(CHUNK_BYTES):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged.") from error
    check_files([path])
