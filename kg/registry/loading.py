"""The registry of a selection, from files or from the live services."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from kg.downloads import download
from kg.registry.assembly import Registry, assemble
from kg.registry.cleaning import clean
from kg.registry.harvest import first_queries, harvest, sirene_codes
from kg.registry.reading import open_files, read_rows
from kg.registry.replies import reply_cells
from kg.registry.search_client import NAME, search_client
from kg.registry.selection import Selection
from kg.registry.sieve import Sieve
from kg.registry.summary import FileSummary, Summary
from kg.services import reachable
from kg.settings import Settings
from kg.tabular import ROW, find_columns
from ontologies.errors import InputError
from ontologies.places import places

OPEN_LICENCE = "Licence Ouverte 2.0"
SIRENE = {
    "name": "SIRENE (INSEE)",
    "url": "https://www.data.gouv.fr/datasets/base-sirene-des-entreprises-et-de-leurs-etablissements-siren-siret",
    "licence": OPEN_LICENCE,
}
RECHERCHE = {
    "name": f"{NAME} (DINUM), with managers from the Registre national des entreprises (INPI)",
    "url": "https://recherche-entreprises.api.gouv.fr/",
    "licence": OPEN_LICENCE,
}


def load_registry(
    files: Sequence[Path | str],
    selection: Selection,
    folder: Path,
    settings: Settings,
    columns: Mapping[str, str] | None = None,
    since: datetime | None = None,
) -> Registry:
    """With no file, asks the live services; what they sent after `since` is not asked for again."""
    selection.check()
    if files:
        return from_files([Path(file) for file in files], selection, folder, columns or {})
    if not (selection.has_area or selection.naf or selection.sirens):
        raise InputError("Name an area (--commune, --epci, --department or --region), or give a --registry file.")
    if settings.registry_route != "stock" and (found := from_search(selection, folder, settings, since)):
        return found
    stock = {
        "StockEtablissement.parquet": settings.stock_establishments_url,
        "StockUniteLegale.parquet": settings.stock_units_url,
    }
    paths = [download(url, name, settings, check_stock, since) for name, url in stock.items()]
    return from_files(paths, selection, folder, {})


def check_stock(path: Path) -> None:
    find_columns(path, ["siren"], required=["siren"])  # Parquet's columns are listed at its very end


def from_search(selection: Selection, folder: Path, settings: Settings, since: datetime | None) -> Registry | None:
    """None for a selection so large that the stock files are the quicker way."""
    towns = (places().communes[code] for code in sirene_codes(selection.commune_codes))
    small = (
        sum(town.population for town in towns) <= settings.registry_small_area
        if selection.has_area
        else not selection.naf
    )
    sure = small or settings.registry_route == "search"
    if not (sure or (selection.naf and reachable(settings.registry_search_url, settings))):
        return None
    notes: list[str] = []
    with search_client(folder, settings, since) as client:
        if (
            not sure
            and sum(client.page(query).total for query in first_queries(selection)) >= settings.registry_search_cap
        ):
            return None
        pages = list(harvest(client, selection, settings.registry_search_cap, notes))
    return from_replies(pages, selection, folder, notes)


def from_replies(pages: list[pl.DataFrame], selection: Selection, folder: Path, notes: list[str]) -> Registry:
    rows = pl.concat(pages or [clean(reply_cells([]))], rechunk=True)
    counted = pl.col(ROW).is_not_null()
    rows = rows.with_columns(
        pl.when(counted).then(counted.cum_sum()).alias(ROW), file=pl.lit(0, pl.UInt32), addition=~counted
    )
    summary = Summary([FileSummary(NAME, read=rows[ROW].count())], notes)
    return assemble([rows], selection, summary, folder, [SIRENE, RECHERCHE])


def from_files(paths: Sequence[Path], selection: Selection, folder: Path, columns: Mapping[str, str]) -> Registry:
    files = open_files(paths, columns)
    sift = Sieve(files, selection).fates if selection.has_area or selection.naf or selection.sirens else None
    has_establishments = any("siret" in file.fields and not file.only_points for file in files)
    names = [path.name for path in paths]
    summary = Summary([FileSummary(path.name if names.count(path.name) == 1 else str(path)) for path in paths])
    batches = (
        rows.with_columns(file=pl.lit(number, pl.UInt32), addition=file.only_points and has_establishments)
        for number, file in enumerate(files)
        for rows in read_rows(file, summary.files[number], sift)
    )
    return assemble(batches, selection, summary, folder, [SIRENE])
