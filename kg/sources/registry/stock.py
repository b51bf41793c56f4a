"""SIRENE's two stock files: downloaded whole, or read in the few places that concern some firms."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from io import RawIOBase
from pathlib import Path

import polars as pl

from kg.core.downloads import RemoteFile, download
from kg.core.http import reachable, service_client
from kg.core.progress import progress
from kg.core.settings import Settings
from kg.core.tabular import find_columns
from kg.sources.registry.selection import Selection
from ontologies.errors import ServiceError
from ontologies.places import places

ESTABLISHMENTS, UNITS = "StockEtablissement.parquet", "StockUniteLegale.parquet"
BRANCH_COLUMNS = {
    "siret": "siret",
    "codeCommuneEtablissement": "commune",
    "etatAdministratifEtablissement": "state",
}


def stock_files(settings: Settings) -> dict[str, str]:
    return {ESTABLISHMENTS: settings.stock_establishments_url, UNITS: settings.stock_units_url}


def download_stock(name: str, settings: Settings, since: datetime | None) -> Path:
    def check(path: Path) -> None:
        find_columns(path, ["siren"], required=["siren"])  # Parquet's columns are listed at its very end

    return download(stock_files(settings)[name], name, settings, check, since)


def branches(sirens: Collection[str], selection: Selection, settings: Settings, since: datetime | None) -> list[str]:
    """The SIRETs that these firms have in the selection's area."""
    wanted = pl.col("siret").str.head(9).is_in(list(sirens))
    if selection.has_area:
        wanted &= pl.col("commune").replace(places().former_codes).is_in(selection.commune_codes)
    if not selection.include_closed:
        wanted &= pl.col("state").ne_missing("F")
    with _establishments(settings, since) as source:
        return [siret for rows in _row_groups(source, sirens) for siret in rows.filter(wanted)["siret"]]


@contextmanager
def _establishments(settings: Settings, since: datetime | None) -> Iterator[RawIOBase | Path]:
    url = settings.stock_establishments_url
    if reachable(url, settings):
        with service_client(f"The host of {ESTABLISHMENTS}", settings) as client:
            if remote := RemoteFile.at(client, url):
                yield remote
                return
    yield download_stock(ESTABLISHMENTS, settings, since)


def _row_groups(source: RawIOBase | Path, sirens: Collection[str]) -> Iterator[pl.DataFrame]:
    """The file is sorted by number and its footer gives each group's range, so most groups are never read."""
    from pyarrow import ArrowException, parquet

    numbers = sorted(map(int, sirens))
    try:
        with parquet.ParquetFile(source, pre_buffer=False) as file:
            if missing := {"siren", *BRANCH_COLUMNS} - set(file.schema.names):
                raise ServiceError(f"{ESTABLISHMENTS} lacks {', '.join(sorted(missing))}.")
            column, groups = file.schema.names.index("siren"), []
            for group in range(file.num_row_groups):
                span = file.metadata.row_group(group).column(column).statistics
                if not (span and span.has_min_max) or (
                    bisect_left(numbers, int(span.min)) < bisect_left(numbers, int(span.max) + 1)
                ):
                    groups.append(group)
            with progress("Finding chains' branches", len(groups)) as advance:
                for group in groups:
                    rows = pl.DataFrame(file.read_row_group(group, list(BRANCH_COLUMNS), use_threads=False))
                    rows = rows.rename(BRANCH_COLUMNS).cast(pl.String)
                    yield rows.with_columns(pl.col("siret").str.zfill(14), pl.col("commune").str.zfill(5))
                    advance(1)
    except (ArrowException, OSError, ValueError) as error:
        raise ServiceError(f"{ESTABLISHMENTS} could not be read: {error}") from error
