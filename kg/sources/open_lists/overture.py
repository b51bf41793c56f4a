"""Overture Maps' places: shops and their websites by name and position, with no SIRET.

The world's places are a few Parquet files, sorted by position. Only the row groups that meet the area are read.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import httpx
import polars as pl
from pyarrow import ArrowException, parquet

from extractors.fields.addresses import parse_address
from extractors.matching.communes import possible_communes
from extractors.matching.linkage import Listing
from kg.core.downloads import RemoteFile
from kg.core.http import require, service_client
from kg.core.settings import Settings
from kg.sources.open_lists.area import Box
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.occupants import occupants
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from ontologies.errors import ServiceError

COLUMNS = ["bbox", "names.primary", "addresses", "websites", "emails", "confidence"]
EDGES = ("bbox.xmin", "bbox.ymin", "bbox.xmax", "bbox.ymax")
BORDEAUX = Box(-0.6, 44.8, -0.5, 44.9)


class Overture(Source):
    key = "overture"
    name = service = "Overture Places"
    credit = Credit(
        "Overture Maps Foundation",
        "https://docs.overturemaps.org/attribution/",
        "CDLA Permissive 2.0, Apache 2.0 or CC0 1.0, by record",
    )
    url = "https://stac.overturemaps.org/catalog.json"
    description = "Overture Maps' catalogue of releases."
    lead_points = 0

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        if not (boxes := list(firms.area.communes.values())):
            return []
        with service_client(self.service, settings) as client:
            parts = (self._parquet(client, url) for url in self._files(client, boxes, settings))
            found = [
                place for part in parts for group in _row_groups(part, boxes) for place in _places(part, group, boxes)
            ]
        rows: list[ListRow] = []
        for at, siren in occupants([_listing(place) for place in found], firms):
            rows += ({"siren": siren, "site": site} for site in found[at]["websites"] or () if site)
            rows += mailbox_rows(siren, " ".join(filter(None, found[at]["emails"] or ())))
        return list({tuple(row.items()): row for row in rows}.values())

    def check(self, settings: Settings) -> str:
        with service_client(self.service, settings) as client:
            if not (url := next(self._files(client, [BORDEAUX], settings), None)):
                raise ServiceError("Its latest release has no file of places for France.")
            self._parquet(client, url)
        return "Its latest release has a file of places for France, with the expected columns."

    def _files(self, client: httpx.Client, boxes: Sequence[Box], settings: Settings) -> Iterator[str]:
        """A release is deleted after two months, so the catalogue is asked for the latest."""
        catalogue, url = _json(client, httpx.URL(self.address(settings)))
        require(["latest"], catalogue, f"{self.service}'s catalogue")
        collection, url = _json(client, url.join(f"{catalogue['latest']}/places/place/collection.json"))
        if not (links := [url.join(link["href"]) for link in collection["links"] if link["rel"] == "item"]):
            raise ServiceError(f"{self.service}'s latest release lists no file.")
        for link in links:
            item, _ = _json(client, link)
            if any(map(Box(*item["bbox"]).meets, boxes)):
                yield item["assets"]["aws"]["href"]

    def _parquet(self, client: httpx.Client, url: str) -> parquet.ParquetFile:
        if not (remote := RemoteFile.at(client, url)):
            raise ServiceError(f"{self.service}'s host takes no ranges, and its files are too large to be read whole.")
        try:
            part = parquet.ParquetFile(remote, pre_buffer=False)
        except (ArrowException, OSError):
            raise ServiceError(f"{self.service} sent something other than a Parquet file.") from None
        require([name.partition(".")[0] for name in COLUMNS], part.schema_arrow.names, f"{self.service}'s file")
        return part


def _json(client: httpx.Client, url: httpx.URL) -> tuple[dict[str, Any], httpx.URL]:
    reply = client.get(url).raise_for_status()
    return reply.json(), reply.url


def _row_groups(part: parquet.ParquetFile, boxes: Sequence[Box]) -> Iterator[int]:
    paths = [column.path for column in part.schema]
    for number in range(part.num_row_groups):
        west, south, east, north = (
            part.metadata.row_group(number).column(paths.index(edge)).statistics for edge in EDGES
        )
        if any(map(Box(west.min, south.min, east.max, north.max).meets, boxes)):
            yield number


def _places(part: parquet.ParquetFile, group: int, boxes: Sequence[Box]) -> list[dict[str, Any]]:
    """Those around the area that give a lead. A place that has closed for good has a confidence of 0."""
    try:
        table = pl.DataFrame(part.read_row_group(group, COLUMNS, use_threads=False))
    except (ArrowException, OSError):
        raise ServiceError("Overture Places sent a damaged file.") from None
    around, point = Box.around(list(boxes)), pl.col("bbox").struct
    rows = table.with_columns(lon=point.field("xmin"), lat=point.field("ymin")).filter(
        pl.col("lon").is_between(around.west, around.east),
        pl.col("lat").is_between(around.south, around.north),
        pl.col("confidence").fill_null(1) > 0,
        (pl.col("websites").list.len() > 0) | (pl.col("emails").list.len() > 0),
    )
    return rows.drop("bbox").to_dicts()


def _listing(place: dict[str, Any]) -> Listing:
    address = next(iter(place["addresses"] or ()), None) or {}
    communes = possible_communes(None, address.get("postcode"), address.get("locality"))
    line = parse_address(address.get("freeform") or "")
    return Listing(
        names=[name] if (name := (place["names"] or {}).get("primary")) else [],
        streets=[(line.number, line.street)] if line and line.street else [],
        communes={commune.code for commune in communes} or None,
        point=(place["lon"], place["lat"]),
    )
