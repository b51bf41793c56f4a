"""Lets go, as they stream by, of the rows that cannot bear on the selection. That is what bounds memory."""

from collections.abc import Sequence

import polars as pl

from kg.core.tabular import FAULT
from kg.core.tabular.cells import per_distinct
from kg.sources.registry import values
from kg.sources.registry.activities import subclass
from kg.sources.registry.cleaning import with_every_field
from kg.sources.registry.columns import FIRM_FIELDS, PLACE_FIELDS
from kg.sources.registry.identifiers import as_numbers
from kg.sources.registry.reading import RegistryFile
from kg.sources.registry.selection import Selection
from ontologies.errors import InputError
from ontologies.places import places

SIFTED = PLACE_FIELDS | {"siren", "siret", "nic", "status", "firm_status"}
ACTIVITIES = frozenset(["activity", "activity_2025", "firm_activity", "firm_activity_2025"])


class Sieve:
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
            self.shortlist(files)

    def marks(self, cells: pl.DataFrame) -> pl.DataFrame:
        nearby = pl.lit(True)
        if self.selection.has_area:
            elsewhere = pl.col("commune_code").is_in(self.elsewhere.implode()).fill_null(False)
            nearby = pl.any_horizontal(pl.col(PLACE_FIELDS).is_not_null()) & ~elsewhere
        states = [per_distinct(cells[name], values.is_active).fill_null(True) for name in ("status", "firm_status")]
        closed = ~(states[0] & states[1]) & (not self.selection.include_closed)
        return cells.with_columns(*as_numbers(cells), nearby=nearby, closed=closed)

    def in_trade(self, rows: pl.DataFrame) -> pl.Series:
        codes = rows.select(per_distinct(rows[name], subclass) for name in ACTIVITIES)
        covered = (
            self.selection.covers_activity(pl.col(name), pl.col(f"{name}_2025"))
            for name in ("activity", "firm_activity")
        )
        return codes.select(pl.any_horizontal(covered)).to_series()

    def shortlist(self, files: Sequence[RegistryFile]) -> None:
        by_area, by_trade = self.selection.has_area, bool(self.selection.naf)
        nearby, trading = [], []
        for file in files:
            if by_trade or file.fields & PLACE_FIELDS:
                for cells in file.batches("Sifting", SIFTED | ACTIVITIES if by_trade else SIFTED):
                    rows = self.marks(with_every_field(cells))
                    if by_area:
                        nearby.append(rows.select("firm", "place").filter(rows["nearby"] & ~rows["closed"]))
                    if by_trade:
                        trading.append(rows.select("firm").filter(self.in_trade(rows)).unique())
        found = pl.concat(nearby or trading)
        if by_area and by_trade:
            found = found.join(pl.concat(trading), on="firm", how="semi")
        self.sirens = found["firm"].drop_nulls().unique()
        if by_area:
            self.sirets = found["place"].drop_nulls().unique()

    def fates(self, cells: pl.DataFrame, file: RegistryFile) -> pl.Series:
        """Null for the rows to keep."""
        rows = self.marks(with_every_field(cells))
        wanted = among(rows["firm"], self.sirens)
        if self.selection.has_area and not file.fields & FIRM_FIELDS:
            # A chain's branches elsewhere matter only if restricted, or if no head office gives the firm's activity.
            of_the_firm = per_distinct(rows["head_office"], values.flag).fill_null(not file.only_points)
            of_the_firm |= per_distinct(rows["diffusion"], values.is_restricted).fill_null(False)
            wanted &= among(rows["place"], self.sirets) | rows["place"].is_null() | of_the_firm
        unreadable = pl.col("firm").is_null() | pl.col(FAULT).is_not_null()
        fate = (
            pl.when(pl.lit(wanted) | pl.col("firm").is_in(self.listed) | unreadable)
            .then(None)
            .when(pl.col("closed") & pl.col("nearby") & (not self.selection.only_listed))
            .then(pl.lit("closed"))
            .otherwise(pl.lit("outside"))
        )
        return rows.select(fate=fate).to_series()


def among(numbers: pl.Series, wanted: pl.Series) -> pl.Series:
    """Stock files are sorted, so a batch meets only a narrow range of those wanted."""
    within = wanted.filter(wanted.is_between(numbers.min() or 0, numbers.max() or 0))
    return numbers.is_in(within.implode()).fill_null(False)
