"""Streams registry files into clean rows. Rows that cannot be selected are let go, which bounds memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from kg.core.progress import progress
from kg.core.tabular import CUT, FAULT, ROW, find_columns, stream_table
from kg.core.tabular.cells import per_distinct, trimmed
from kg.sources.registry import layout_2018
from kg.sources.registry.cleaning import clean, values, with_every_field
from kg.sources.registry.cleaning.identifiers import as_numbers
from kg.sources.registry.cleaning.values import subclass
from kg.sources.registry.columns import COLUMNS, HEADERS, headers_with, mapped_fields
from kg.sources.registry.selection import Selection
from kg.sources.registry.summary import FileSummary
from ontologies.errors import InputError
from ontologies.places import places

CLEANED_AT_ONCE = 100_000
HEADERS_OF_2018 = HEADERS | {field: [*names, *HEADERS.get(field, [])] for field, names in layout_2018.HEADERS.items()}
FIRM_FIELDS = frozenset(COLUMNS["firm"]) - {"siren"}
NAME_FIELDS = frozenset(["name", "last_name", "birth_name", "usage_name"])
SIGN_FIELDS = frozenset(["trade_name", "shop_name", "commercial_name"])
PLACE_FIELDS = frozenset(["commune_code", "postcode", "town", "address"])
# The fields of the prefilter's first pass.
PREFILTERED = PLACE_FIELDS | {"siren", "siret", "nic", "status", "firm_status"}
ACTIVITIES = frozenset(["activity", "activity_2025", "firm_activity", "firm_activity_2025"])


@dataclass(frozen=True)
class RegistryFile:
    """A file, and the fields that its headers give."""

    path: Path
    headers: dict[str, Sequence[str]]
    fields: frozenset[str]
    of_2018: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def only_points(self) -> bool:
        """INSEE's geolocation file."""
        return "point_quality" in self.fields and not self.fields & {"status", "name", "street"}

    def batches(self, task: str, fields: frozenset[str] | None = None) -> Iterator[pl.DataFrame]:
        with progress(f"{task} {self.path.name}") as advance:
            for batch in stream_table(self.path, self.headers, only=None if self.of_2018 else fields):
                yield layout_2018.in_todays_fields(batch) if self.of_2018 else batch
                advance(batch.height)


def open_files(paths: Sequence[Path], columns: Mapping[str, str]) -> list[RegistryFile]:
    mapped = mapped_fields(columns)
    # The usual headers help to tell the header from the rows around it.
    sought = {f"usual {field}": names for field, names in HEADERS.items()} | {name: [name] for name in mapped.values()}
    present = {path: find_columns(path, sought) if mapped else frozenset() for path in paths}
    for header in mapped.values():
        if not any(header in headers for headers in present.values()):
            raise InputError(f"No registry file has a column headed {header!r}.")
    files = []
    for path in paths:
        of_2018 = bool(find_columns(path, layout_2018.SIGNATURE))
        own = {field: header for field, header in mapped.items() if header in present[path]}
        headers = headers_with(own, HEADERS_OF_2018 if of_2018 else HEADERS)
        fields = find_columns(path, headers)
        if not fields & {"siren", "siret"}:
            raise InputError(f"{path} has no column named siren or siret. Name it with --column siret=HEADER.")
        derived = {field for field, source in layout_2018.DERIVED.items() if source in fields}
        files.append(RegistryFile(path, headers, fields | derived, of_2018))
    return [replace(file, warnings=tuple(_missing_columns(file, files))) for file in files]


def _missing_columns(file: RegistryFile, files: Sequence[RegistryFile]) -> Iterator[str]:
    """SIRENE keeps names in one file and places in another: a file is not blamed for what such a partner brings."""
    if file.only_points:
        return
    named, placed = file.fields & (NAME_FIELDS | SIGN_FIELDS), file.fields & PLACE_FIELDS
    halves = [(bool(other.fields & NAME_FIELDS), bool(other.fields & PLACE_FIELDS)) for other in files]
    if not named and not (placed and (True, False) in halves):
        yield "has no column recognised as the firm's name. If it holds one, name it with --column name=HEADER."
    if not placed and not (named and (False, True) in halves):
        yield (
            "has no column recognised as a place. If it holds one, name it with --column town=HEADER, "
            "or postcode, commune_code or address."
        )


def read_rows(file: RegistryFile, summary: FileSummary, prefilter: "Prefilter | None") -> Iterator[pl.DataFrame]:
    """Clean rows. Those that the prefilter rules out are counted and let go."""
    held: list[pl.DataFrame] = []
    summary.warnings += file.warnings
    for cells in file.batches("Reading"):
        summary.read += cells.height
        if (cells[FAULT] == CUT).any():
            summary.cut = True
            summary.warnings.append("ends in the middle of a row, so it was probably cut short. Get it again.")
        if file.of_2018:
            summary.duplicate += int(cells["superseded"].sum())
            cells = cells.filter(superseded=False).drop("superseded")
        if prefilter:
            fates = prefilter.fates(cells, file)
            summary.count(fates)
            cells = cells.filter(fates.is_null())
        blank = pl.all_horizontal(pl.exclude(ROW).is_null())
        cells = cells.with_columns(trimmed(pl.exclude(ROW)))
        summary.read -= cells.select(blank.sum()).item()
        held.append(cells.filter(~blank))
        if sum(part.height for part in held) >= CLEANED_AT_ONCE:
            yield clean(pl.concat(held, rechunk=True))
            held = []
    if held:
        yield clean(pl.concat(held, rechunk=True))


class Prefilter:
    """A first pass over a few columns finds the firms that may be selected; the second keeps what concerns them.

    Two passes let any file close, move or restrict what another one lists. `assemble` has the last word.
    """

    def __init__(self, files: Sequence[RegistryFile], selection: Selection) -> None:
        self.selection = selection
        self.listed = [int(identifier[:9]) for identifier in selection.identifiers]
        self.sirens = self.sirets = pl.Series(dtype=pl.Int64)
        if selection.has_area:
            if not any(file.fields & PLACE_FIELDS for file in files):
                raise InputError(
                    "No registry file says where its firms are. Add their establishments, or drop the area."
                )
            area = set(selection.commune_codes)
            known = {code: code for code in places().communes} | places().former_codes
            # Paris as a whole is not elsewhere: the postcode may yet put a row in the arrondissement asked for.
            area |= {parent for code in area if (parent := places().communes[code].parent)}
            self.elsewhere = pl.Series([code for code, today in known.items() if today not in area])
        if selection.has_area or selection.naf:
            self._shortlist(files)

    def _marked(self, cells: pl.DataFrame) -> pl.DataFrame:
        nearby = pl.lit(True)
        if self.selection.has_area:
            elsewhere = pl.col("commune_code").is_in(self.elsewhere.implode()).fill_null(False)
            nearby = pl.any_horizontal(pl.col(PLACE_FIELDS).is_not_null()) & ~elsewhere
        states = [per_distinct(cells[name], values.is_active).fill_null(True) for name in ("status", "firm_status")]
        closed = ~(states[0] & states[1]) & (not self.selection.include_closed)
        return cells.with_columns(*as_numbers(cells), nearby=nearby, closed=closed)

    def _in_trade(self, rows: pl.DataFrame) -> pl.Series:
        codes = rows.select(per_distinct(rows[name], subclass) for name in ACTIVITIES)
        covered = (
            self.selection.covers_activity(pl.col(name), pl.col(f"{name}_2025"))
            for name in ("activity", "firm_activity")
        )
        return codes.select(pl.any_horizontal(covered)).to_series()

    def _shortlist(self, files: Sequence[RegistryFile]) -> None:
        by_area, by_trade = self.selection.has_area, bool(self.selection.naf)
        nearby, trading = [], []
        for file in files:
            if by_trade or file.fields & PLACE_FIELDS:
                for cells in file.batches("Sifting", PREFILTERED | ACTIVITIES if by_trade else PREFILTERED):
                    rows = self._marked(with_every_field(cells))
                    if by_area:
                        nearby.append(rows.select("firm", "place").filter(rows["nearby"] & ~rows["closed"]))
                    if by_trade:
                        trading.append(rows.select("firm").filter(self._in_trade(rows)).unique())
        found = pl.concat(nearby or trading)
        if by_area and by_trade:
            found = found.join(pl.concat(trading), on="firm", how="semi")
        self.sirens = found["firm"].drop_nulls().unique()
        if by_area:
            self.sirets = found["place"].drop_nulls().unique()

    def fates(self, cells: pl.DataFrame, file: RegistryFile) -> pl.Series:
        """Null for the rows to keep."""
        rows = self._marked(with_every_field(cells))
        wanted = _among(rows["firm"], self.sirens)
        if self.selection.has_area and not file.fields & FIRM_FIELDS:
            # A chain's branches elsewhere matter only if restricted, or if no head office gives the firm's activity.
            of_the_firm = per_distinct(rows["head_office"], values.flag).fill_null(not file.only_points)
            of_the_firm |= per_distinct(rows["diffusion"], values.is_restricted).fill_null(False)
            wanted &= _among(rows["place"], self.sirets) | rows["place"].is_null() | of_the_firm
        unreadable = pl.col("firm").is_null() | pl.col(FAULT).is_not_null()
        fate = (
            pl.when(pl.lit(wanted) | pl.col("firm").is_in(self.listed) | unreadable)
            .then(None)
            .when(pl.col("closed") & pl.col("nearby") & (not self.selection.only_listed))
            .then(pl.lit("closed"))
            .otherwise(pl.lit("outside"))
        )
        return rows.select(fate=fate).to_series()


def _among(numbers: pl.Series, wanted: pl.Series) -> pl.Series:
    """Stock files are sorted, so a batch meets only a narrow range of those wanted."""
    within = wanted.filter(wanted.is_between(numbers.min() or 0, numbers.max() or 0))
    return numbers.is_in(within.implode()).fill_null(False)
