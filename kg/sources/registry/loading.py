"""The registry of a selection, from files or from the live services."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from extractors.matching.communes import possible_communes
from kg.core.downloads import cached_path, peek
from kg.core.http import reachable, service_client
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.tabular import ROW
from kg.sources.registry.assembly import Registry, assemble
from kg.sources.registry.cleaning.identifiers import LA_POSTE
from kg.sources.registry.reading import Prefilter, open_files, read_rows
from kg.sources.registry.search_api.client import NAME, no_rows, search, search_client
from kg.sources.registry.search_api.details import detail_facts
from kg.sources.registry.search_api.harvest import Harvest, TooManyFirms
from kg.sources.registry.search_api.queries import CODES_PER_QUERY, CORSICA, Query, sirene_codes
from kg.sources.registry.selection import Selection
from kg.sources.registry.stock import branches, download_stock, stock_files
from kg.sources.registry.summary import FileSummary, Summary
from ontologies.errors import InputError, OfflineError, ServiceError
from ontologies.places import places

USE_THE_STOCK = "Set ENSEIGNE_REGISTRY_ROUTE=stock for the complete list."
MOST_LOOK_UPS = 5_000  # a quarter of an hour; past that, the stock is taken as it is
CHAINS_NAMED = 3  # in a warning
SHORTEST_NAME = 3  # letters, for a search by name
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
    selection.warn_of_postcodes()
    if files:
        return from_files([Path(file) for file in files], selection, folder, columns or {})
    if not selection.is_given:
        raise InputError("Name an area (--commune, --epci, --department or --region), or give a --registry file.")
    if starts_with_search(selection, settings) and (found := from_search(selection, folder, settings, since)):
        return found
    return from_stock(selection, folder, settings, since)


def check_registry(selection: Selection, settings: Settings) -> None:
    """Fails within seconds if the source that `load_registry` would ask is dead."""
    selection.check()
    if not selection.is_given:
        return
    try:
        if starts_with_search(selection, settings):
            other = "stock"
            with service_client(NAME, settings, quick=True) as http:
                search(http, settings.registry_search_url, {"q": LA_POSTE, "include": "siege"})
        else:
            other = "search"
            for name, url in stock_files(settings).items():
                if reachable(url, settings) or not cached_path(url, name, settings).exists():
                    with service_client(f"The download of {name}", settings, quick=True) as http:
                        peek(http, url, 1)
    except OfflineError:
        raise
    except ServiceError as error:
        raise ServiceError(
            f"{error} Run `enseigne doctor`; or set ENSEIGNE_REGISTRY_ROUTE={other}, or give a --registry file."
        ) from error


def is_small(selection: Selection, settings: Settings) -> bool:
    if not selection.has_area:
        return not selection.naf
    towns = (places().communes[code] for code in sirene_codes(selection.commune_codes))
    return sum(town.population for town in towns) <= settings.registry_small_area


def starts_with_search(selection: Selection, settings: Settings) -> bool:
    if settings.registry_route != "auto":
        return settings.registry_route == "search"
    return is_small(selection, settings) or (bool(selection.naf) and reachable(settings.registry_search_url, settings))


def from_stock(selection: Selection, folder: Path, settings: Settings, since: datetime | None) -> Registry:
    return from_files([download_stock(name, settings, since) for name in stock_files(settings)], selection, folder, {})


def from_search(selection: Selection, folder: Path, settings: Settings, since: datetime | None) -> Registry | None:
    """None for a selection that the stock files give more quickly, or that only they give whole."""
    small, auto = is_small(selection, settings), settings.registry_route == "auto"
    has_stock = auto and reachable(settings.stock_units_url, settings)
    with search_client(folder, settings, since) as client:
        harvest = Harvest(client, selection, settings.registry_search_cap)
        try:
            pages = harvest.read(harvest.plan(whole_area=small, may_split=small or not auto))
        except TooManyFirms as error:
            if not has_stock and (small or not auto):
                raise TooManyFirms(f"{error} {USE_THE_STOCK}") from None
            log.info("%s Reading the stock files instead.", error)
            return None
        known, warnings = second_opinion(harvest, has_stock, folder / "stock", settings, since)
        missed = [siret for siret in known if siret not in harvest.sirets]
        if len(missed) > MOST_LOOK_UPS and has_stock:
            return None
        # The stock may be a month old: only the service knows who has since closed, or objected.
        pages += harvest.look_up(missed)
    facts = [fact for siren, details in client.details.items() for fact in detail_facts(siren, details)]
    return replace(from_replies(pages, selection, folder, harvest.notes + warnings), facts=facts)


def second_opinion(
    harvest: Harvest, whole: bool, folder: Path, settings: Settings, since: datetime | None
) -> tuple[list[str], list[str]]:
    """The SIRETs that the stock has where the service may have left some out; and what could not be checked.

    `whole` allows the download of both files. Chains need only a small part of one.
    """
    warnings = [f"{gap} {USE_THE_STOCK}" for gap in harvest.gaps]
    try:
        if harvest.gaps and whole:
            log.info("%s Checking against the stock files.", harvest.gaps[0])
            stock = from_stock(harvest.selection, folder, settings, since)
            hidden = stock.firms.filter("restricted", "sole_trader")  # a search leaves out sole traders who objected
            return stock.establishments.join(hidden, on="siren", how="anti")["siret"].to_list(), []
        return branches(harvest.chains, harvest.selection, settings, since) if harvest.chains else [], warnings
    except ServiceError as error:
        if chains := sorted(harvest.chains):
            more = len(chains[CHAINS_NAMED:])
            named = ", ".join(chains[:CHAINS_NAMED]) + (f" and {more:,} more" if more else "")
            warnings.append(f"Branches may be missing: only the stock lists every establishment of {named}.")
        return [], [*warnings, str(error)]


def from_replies(pages: list[pl.DataFrame], selection: Selection, folder: Path, notes: list[str]) -> Registry:
    rows = pl.concat(pages or [no_rows()], rechunk=True)
    counted = pl.col(ROW).is_not_null()
    rows = rows.with_columns(
        pl.when(counted).then(counted.cum_sum()).alias(ROW), file=pl.lit(0, pl.UInt32), addition=~counted
    )
    summary = Summary([FileSummary(NAME, read=rows[ROW].count())], notes)
    return assemble([rows], selection, summary, folder, [SIRENE, RECHERCHE])


def from_files(paths: Sequence[Path], selection: Selection, folder: Path, columns: Mapping[str, str]) -> Registry:
    files = open_files(paths, columns)
    prefilter = Prefilter(files, selection) if selection.is_given else None
    has_establishments = any("siret" in file.fields and not file.only_points for file in files)
    names = [path.name for path in paths]
    summary = Summary([FileSummary(path.name if names.count(path.name) == 1 else str(path)) for path in paths])
    batches = (
        rows.with_columns(file=pl.lit(number, pl.UInt32), addition=file.only_points and has_establishments)
        for number, file in enumerate(files)
        for rows in read_rows(file, summary.files[number], prefilter)
    )
    return assemble(batches, selection, summary, folder, [SIRENE])


def search_names(
    wanted: Sequence[tuple[str, str | None, str | None]],
    folder: Path,
    settings: Settings,
    since: datetime | None = None,
) -> tuple[list[list[str]], Registry]:
    """For each (name, town, postcode), the SIRENs that the service offers, best first; and all their records.

    These are candidates, closed and restricted ones included: the caller compares the names.
    """
    with search_client(folder, settings, since) as client, progress(NAME, len(wanted)) as advance:
        pages = {}
        for asked in wanted:
            if asked not in pages and (query := name_query(*asked)):
                pages[asked] = client.page(query).rows
            advance(1)
    sirens = {asked: rows["siren"].drop_nulls().unique(maintain_order=True).to_list() for asked, rows in pages.items()}
    registry = from_replies(list(pages.values()), Selection(include_closed=True), folder, [])
    return [sirens.get(asked, []) for asked in wanted], registry


def name_query(name: str, town: str | None, postcode: str | None) -> Query | None:
    if len(name := name.strip()) < SHORTEST_NAME:
        return None
    codes = [commune.code for commune in possible_communes(None, postcode, town)]
    if not codes:
        return {"q": f"{name} {town or ''}".strip()}
    if any(code.startswith(CORSICA) for code in codes):  # the service matches no Corsican commune code
        postcodes = {own for code in codes for own in places().communes[code].postcodes}
        return {"q": name, "code_postal": ",".join(sorted(postcodes)[:CODES_PER_QUERY])}
    return {"q": name, "code_commune": ",".join(sirene_codes(codes)[:CODES_PER_QUERY])}
