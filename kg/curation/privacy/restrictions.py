"""Records whose owners have objected to their publication since a snapshot was made."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from kg.graph.snapshots import Snapshot
from kg.graph.tables import POSITION, TEXTS, conformed

_OF_A_PLACE = ("number", "street", "supplement", "postcode", *POSITION)


@dataclass(frozen=True)
class Restrictions:
    """The SIRENs and SIRETs whose owners have objected."""

    firms: list[str] = field(default_factory=list)
    establishments: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, firms: pl.DataFrame, establishments: pl.DataFrame) -> "Restrictions":
        return cls(
            firms.filter("restricted")["siren"].to_list(), establishments.filter("restricted")["siret"].to_list()
        )

    def __bool__(self) -> bool:
        return bool(self.firms or self.establishments)

    def __or__(self, other: "Restrictions") -> "Restrictions":
        return Restrictions([*self.firms, *other.firms], [*self.establishments, *other.establishments])

    def unmet_in(self, snapshots: Iterable[Snapshot]) -> "Restrictions":
        """Those that one of the snapshots still shows."""
        shown: dict[str, set[str]] = {"siren": set(), "siret": set()}
        for snapshot in snapshots:
            for name, key, wanted in (("firms", "siren", self.firms), ("establishments", "siret", self.establishments)):
                rows = snapshot.table(name).filter(~pl.col("restricted"), pl.col(key).is_in(wanted))
                shown[key].update(rows.select(key).collect()[key])
        return Restrictions(sorted(shown["siren"]), sorted(shown["siret"]))

    def applied_to(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """A snapshot's table, as `kg.sources.registry.combining` would have left it."""
        firm, no_names = pl.col("siren").is_in(self.firms), pl.lit([], TEXTS)
        if name == "firms":
            open_name = ~firm | (pl.col("legal_category").is_not_null() & ~pl.col("sole_trader"))
            return rows.with_columns(
                pl.when(open_name).then(pl.col("legal_name", "acronym")).name.keep(),
                name=pl.when(~firm).then("name").when(open_name).then(pl.coalesce("legal_name", "acronym")),
                trade_names=pl.when(firm).then(no_names).otherwise("trade_names"),
                restricted=pl.col("restricted") | firm,
            )
        if name == "establishments":
            place = firm | pl.col("siret").is_in(self.establishments)
            return rows.with_columns(
                pl.when(~place).then(pl.col(_OF_A_PLACE)).name.keep(),
                shop_names=pl.when(place).then(no_names).otherwise("shop_names"),
                restricted=pl.col("restricted") | place,
            )
        if name == "sites":
            blank = conformed(name, rows.filter(firm).select("siren").with_columns(status=pl.lit("restricted")))
            return pl.concat([rows.filter(~firm), blank], how="diagonal")
        if name == "facts":
            firm |= (pl.col("kind") == "address") & pl.col("siret").is_in(self.establishments).fill_null(False)
        return rows.filter(~firm)
