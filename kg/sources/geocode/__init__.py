"""Gives each address its number's, its street's or its commune's point, from the BAN's files or its service."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from kg.core.http import reachable
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.graph.tables import FLAG, POSITION, TEXT
from kg.sources.geocode import ban
from kg.sources.geocode.cache import PointCache
from kg.sources.geocode.communes import PLACE, department_of, former_names, with_communes
from kg.sources.geocode.local import ANSWER, match_files
from kg.sources.geocode.service import ASKED, BATCH_ROWS, ask_service
from ontologies.errors import ServiceError

OPTIONAL = {**dict.fromkeys([*ASKED, "country"], TEXT), **POSITION, "restricted": FLAG}
NO_ANSWERS = pl.DataFrame(schema={"query": pl.UInt32(), **POSITION, "commune": TEXT})
BOX = r"(?i)[\s,]*\b(?:B\.?P\.?|CS|TSA)\s*\d+\b"
DECIMALS = 6
FALLBACK_DEPARTMENTS = 5  # the most files downloaded only because the service failed


def geocode(
    addresses: pl.DataFrame,
    ban_files: Sequence[Path | str],
    folder: Path,
    settings: Settings,
    known: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The same rows with `lon`, `lat`, `precision`, `ban_id` and `commune`.

    Rows that have a point keep it, while `restricted` ones and those with a `country` get none.
    `known` adds points to derive centres from.
    """
    paths = [Path(file) for file in ban_files]
    ban.check_files(paths)
    rows = addresses.select(
        (pl.col(name) if name in addresses.columns else pl.repeat(None, pl.len())).cast(kind).alias(name)
        for name, kind in OPTIONAL.items()
    )
    rows = with_communes(rows.with_columns(pl.when(pl.col("country").is_null()).then(pl.col(PLACE)).name.keep()))
    # A supplement matters only where it may name a former commune. Elsewhere it stays out of the cache.
    rows = rows.with_columns(supplement=pl.when(pl.col("commune").is_in(list(former_names()))).then("supplement"))
    unplaced = pl.col("lon").is_null() & pl.col("restricted").ne_missing(True) & (pl.col("communes").list.len() > 0)
    address = pl.concat_str(pl.col(ASKED).fill_null(""), separator="|")
    rows = rows.with_columns(address=pl.when(unplaced).then(address))
    queries = rows.drop_nulls("address").unique("address").sort("address").select("address", *ASKED, "communes")
    queries = queries.with_row_index("query").with_columns(
        street=pl.col("street").str.replace_all(BOX, "").replace("", None)
    )

    answers = _find_points(queries, paths, folder, settings).join(queries.select("query", "address"), on="query")
    rows = rows.join(answers, on="address", how="left", suffix="_found", maintain_order="left").with_columns(
        pl.coalesce(f"{name}_found", name).alias(name) for name in [*POSITION, "commune"]
    )
    points = pl.concat(table.select("commune", "lon", "lat") for table in (rows, known) if table is not None)
    central = pl.col("address").is_not_null() & pl.col("lon").is_null() & pl.col("lon_centre").is_not_null()
    # The median, which one stray address cannot pull away.
    centres = points.drop_nulls().group_by("commune").agg(pl.col("lon", "lat").median().round(DECIMALS))
    rows = rows.join(centres, on="commune", how="left", suffix="_centre", maintain_order="left").with_columns(
        lon=pl.when(central).then("lon_centre").otherwise("lon"),
        lat=pl.when(central).then("lat_centre").otherwise("lat"),
        precision=pl.when(central).then(pl.lit("municipality")).otherwise("precision"),
    )
    return addresses.with_columns(rows.select(*POSITION, "commune").get_columns())


def _find_points(queries: pl.DataFrame, paths: Sequence[Path], folder: Path, settings: Settings) -> pl.DataFrame:
    """The user's files; then the files of departments with many addresses; then the service for the scattered rest."""
    found = [NO_ANSWERS, _from_files(queries, paths, folder)]

    def left() -> pl.DataFrame:
        return queries.join(pl.concat(found), on="query", how="anti")

    tried = set()
    for department, asked in _by_department(left()):
        if asked.height >= settings.ban_download_from or ban.is_downloaded(department, settings):
            tried.add(department)
            found.append(_from_department(asked, department, folder, settings))
    found.append(_from_service(left(), folder, settings))
    untried = [(department, asked) for department, asked in _by_department(left()) if department not in tried]
    for department, asked in untried[:FALLBACK_DEPARTMENTS]:
        found.append(_from_department(asked, department, folder, settings))
    return pl.concat(found).drop_nulls("lon")


def _by_department(queries: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    groups = queries.group_by(department=department_of(pl.col("communes").list.first()))
    for (department,), asked in sorted(groups, key=lambda group: (-group[1].height, group[0])):
        yield department, asked


def _from_files(queries: pl.DataFrame, paths: Sequence[Path], folder: Path) -> pl.DataFrame:
    if not paths or queries.is_empty():
        return NO_ANSWERS
    cache = PointCache.of_files(folder, paths)
    if (new := cache.missing(queries)).height:
        cache.add(new, new.select("query").join(match_files(new, paths), on="query", how="left").select(ANSWER))
    return cache.answers(queries).drop_nulls("lon")


def _from_department(queries: pl.DataFrame, department: str, folder: Path, settings: Settings) -> pl.DataFrame:
    if not (reachable(settings.ban_url, settings) or ban.is_downloaded(department, settings)):
        return NO_ANSWERS
    try:
        return _from_files(queries, [ban.department_file(department, settings)], folder)
    except ServiceError as error:
        log.warning("%s Going on without it.", error)
        return NO_ANSWERS


def _from_service(queries: pl.DataFrame, folder: Path, settings: Settings) -> pl.DataFrame:
    cache = PointCache(folder, f"{settings.geocoder_url} {settings.geocoder_min_score}")
    if reachable(settings.geocoder_url, settings) and (new := cache.missing(queries)).height:
        try:
            with progress("Geocoding", new.height) as advance:
                for batch in new.iter_slices(BATCH_ROWS):
                    cache.add(batch, ask_service(batch, settings))
                    advance(batch.height)
        except ServiceError as error:
            log.warning("%s The addresses that it did not place are tried again at the next build.", error)
    return cache.answers(queries)
