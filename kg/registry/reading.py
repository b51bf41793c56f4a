"""Streams registry files, and holds on only to the rows that can bear on the selection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg.progress import progress
from kg.registry import values
from kg.registry.activities import subclass
from kg.registry.cleaning import clean, with_every_field
from kg.registry.columns import FIRM_FIELDS, PLACE_FIELDS, headers_with, mapped_fields
from kg.registry.identifiers import with_identifiers
from kg.registry.selection import Selection
from kg.registry.summary import FileSummary
from kg.tabular import FAULT, ROW, find_columns, stream_table
from ontologies.errors import InputError
from ontologies.places import places

CLEANED_AT_ONCE = 50_000
IDENTITY = frozenset(["siren", "siret", "nic"])
SIFTED = IDENTITY | PLACE_FIELDS | {"status", "firm_status", "head_office"}
ACTIVITIES = frozenset(["activity", "activity_2025", "firm_activity", "firm_activity_2025"])


@dataclass(frozen=True)
class RegistryFile:
    path: Path
    headers: dict[str, list[str]]
    fields: frozenset[str]

    @property
    def only_points(self) -> bool:
        """INSEE's geolocation file."""
        return "point_quality" in self.fields and not self.fields & {"status", "name", "street"}

    def batches(self, task: str, fields: frozenset[str] | None = None) -> Iterator[pl.DataFrame]:
        with progress(f"{task} {self.path.name}") as advance:
            for batch in stream_table(self.path, self.headers, only=fields):
                yield batch
                advance(batch.height)


def open_files(paths: Sequence[Path], columns: Mapping[str, str]) -> list[RegistryFile]:
    mapped = mapped_fields(columns)
    present = {path: find_columns(path, mapped.values()) if mapped else frozenset() for path in paths}
    for header in mapped.values():
        if not any(header in headers for headers in present.values()):
            raise InputError(f"No registry file has a column headed {header!r}.")
    files = []
    for path in paths:
        headers = headers_with({field: header for field, header in mapped.items() if header in present[path]})
        files.append(RegistryFile(path, headers, find_columns(path, headers, required=[("siren", "siret")])))
    return files


class Sieve:
    """A first pass over a few columns finds the firms that may be selected; the second keeps all that concerns them.

    Two passes let any file close, move or restrict what another one lists. The last word is `choose`'s.
    """

    def __init__(self, files: Sequence[RegistryFile], selection: Selection) -> None:
        self.selection = selection
        self.narrows = bool(selection.has_area or selection.naf or selection.sirens)
        self.sirens = self.sirets = pl.Series(dtype=pl.Int64)
        if selection.has_area:
            if not any(file.fields & PLACE_FIELDS for file in files):
                raise InputError(
                    "No registry file says where its firms are. Add the establishments' file, or drop the area."
                )
            known = {code: code for code in places().communes} | places().former_codes
            area = set(selection.commune_codes)
            self.elsewhere = pl.Series([code for code, today in known.items() if today not in area])
        if selection.has_area or selection.naf:
            self.shortlist(files)

    def marked(self, cells: pl.DataFrame) -> pl.LazyFrame:
        nearby = pl.lit(True)
        if self.selection.has_area:
            nearby = pl.coalesce(sorted(PLACE_FIELDS)).is_not_null() & ~pl.col("commune_code").is_in(
                self.elsewhere.implode()
            ).fill_null(False)
        closed = ~pl.all_horizontal(values.is_active(pl.col("status", "firm_status")).fill_null(True))
        return with_identifiers(with_every_field(cells.lazy())).with_columns(
            nearby=nearby,
            closed=closed & (not self.selection.include_closed),
            firm=pl.col("siren").cast(pl.Int64),
            place=pl.col("siret").cast(pl.Int64),
        )

    def shortlist(self, files: Sequence[RegistryFile]) -> None:
        selection = self.selection
        nearby, trading = [], []
        in_trade = pl.any_horizontal(
            selection.covers_activity(subclass(pl.col(f"{owner}activity")), subclass(pl.col(f"{owner}activity_2025")))
            for owner in ("", "firm_")
        )
        for file in files:
            locates = selection.has_area and bool(file.fields & PLACE_FIELDS)
            if file.only_points and any("siret" in other.fields and not other.only_points for other in files):
                continue
            if not (locates or selection.naf):
                continue
            for cells in file.batches("Sifting", SIFTED | ACTIVITIES if selection.naf else SIFTED):
                rows = self.marked(cells).filter(~pl.col("closed"))
                if locates:
                    nearby.append(rows.filter("nearby").select("firm", "place").collect())
                if selection.naf:
                    trading.append(rows.filter(in_trade).select("firm").unique().collect())
        if not selection.has_area:
            self.sirens = pl.concat(trading)["firm"].unique()
            return
        found = pl.concat(nearby)
        if selection.naf:
            found = found.join(pl.concat(trading), on="firm", how="semi")
        self.sirens, self.sirets = found["firm"].unique(), found["place"].drop_nulls().unique()

    def fates(self, cells: pl.DataFrame, file: RegistryFile) -> pl.Series:
        """Null for the rows to keep."""
        wanted = pl.col("firm").is_in(self.sirens.implode())
        if self.selection.has_area and file.only_points:
            wanted = pl.col("place").is_in(self.sirets.implode())
        elif self.selection.has_area and not file.fields & FIRM_FIELDS:
            # A chain's branches elsewhere matter only if restricted, or if no head office gives the firm's activity.
            of_the_firm = values.flag(pl.col("head_office")).fill_null(True) | values.is_restricted(pl.col("diffusion"))
            wanted &= pl.col("place").is_in(self.sirets.implode()) | pl.col("place").is_null() | of_the_firm
        nearby = pl.col("nearby")
        unreadable = (pl.col("firm").is_null() | pl.col(FAULT).is_not_null()) & (
            nearby | (not file.fields & PLACE_FIELDS)
        )
        fate = (
            pl.when(wanted | self.selection.lists_firm() | unreadable)
            .then(None)
            .when(pl.col("closed") & nearby & (not self.selection.only_listed))
            .then(pl.lit("closed"))
            .otherwise(pl.lit("outside"))
        )
        return self.marked(cells).select(fate=fate).collect()["fate"]


def read_rows(file: RegistryFile, sieve: Sieve, summary: FileSummary) -> Iterator[pl.DataFrame]:
    """Clean rows. Those that the sieve lets go are counted on the way."""
    held: list[pl.DataFrame] = []
    for cells in file.batches("Reading"):
        cells = cells.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
        summary.read += cells.height
        if sieve.narrows:
            fates = sieve.fates(cells, file)
            summary.count(fates)
            cells = cells.filter(fates.is_null())
        held.append(cells)
        if sum(part.height for part in held) >= CLEANED_AT_ONCE:
            yield clean(pl.concat(held))
            held = []
    if held:
        yield clean(pl.concat(held))
