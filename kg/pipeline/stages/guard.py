"""The guard that keeps a build which lost much of the graph from replacing it."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import polars as pl

from kg.curation.corrections.site_pins import Decisions
from kg.graph.snapshots import Snapshot, pointed_snapshot
from kg.pipeline.attempt import ShrinkError
from kg.pipeline.context import RunContext
from kg.sources.open_lists import is_licensed
from kg.sources.registry import Registry

LARGEST_LOSS = 0.2  # of the published firms, or of the published sites
FEWEST_LOST = 3  # one or two closures are no sign of a fault, however small the graph
OVERRIDE = "If that is right, run the same command with --allow-shrink."


@dataclass(frozen=True)
class ShrinkGuard:
    """What the operator or the registry asked to be removed is no loss."""

    run: RunContext
    published: Snapshot | None  # None if there is none, or if the build was asked for something else
    restricted: list[str]

    @classmethod
    def of(cls, run: RunContext, comparable: list[Snapshot], restricted: list[str]) -> Self:
        """It measures losses against the published snapshot, if that is among the `comparable` ones."""
        published = pointed_snapshot(run.workspace)
        return cls(run, published if published in comparable else None, restricted)

    def check_firms(self, registry: Registry) -> None:
        expected, firms = self._expected_firms(), registry.firms
        cut = any(file.cut for file in registry.summary.files)
        lost = len(expected.join(firms, on="siren", how="anti"))
        if firms.is_empty() and not self.published:
            raise ShrinkError(
                "The build selects no firm, so it was not published.",
                f"Check the files, the area and the activity codes. {OVERRIDE}",
            )
        if _is_large(lost, len(expected)) or (lost and (cut or firms.is_empty())):
            raise ShrinkError(
                f"The build would lose {lost:,} of the graph's {len(expected):,} firms, so it was not published.",
                f"The previous graph stands. A registry file may be cut, or a service failing. {OVERRIDE}",
            )

    def check_sites(self, sites: pl.DataFrame) -> None:
        if not self.published:
            return
        now = sites.filter(pl.col("status") != "restricted").select("siren", now="status", read="digest")
        had = self.published.tables.read("sites").drop_nulls("digest").join(now, on="siren")
        gone = had.filter(pl.col("read").is_null()).select("siren", "site", "url", "source", "now").rows()
        decisions = Decisions.of(self.run.workspace)

        def is_unwanted(siren: str, site: str) -> bool:
            return self.run.forgotten.covers(site) or decisions.rejects(siren, site)

        fates = Counter(
            status
            for siren, site, url, source, status in gone
            if not (is_unwanted(siren, site) or is_unwanted(siren, url or site))
            and is_licensed(source, self.run.settings)
        )
        expected = len(had) - len(gone) + fates.total()
        if _is_large(fates.total(), expected):
            self.run.workspace.archive_ahead.touch()
            became = ", ".join(f"{number:,} {status}" for status, number in fates.most_common())
            raise ShrinkError(
                f"The build would lose {fates.total():,} of the graph's {expected:,} websites ({became}), so it was "
                "not published.",
                f"The previous graph stands. A list of sites may be cut, or the network down. {OVERRIDE}",
            )

    def _expected_firms(self) -> pl.DataFrame:
        if not self.published:
            return pl.DataFrame(schema={"siren": pl.String})
        asked_out = pl.col("siren").is_in([*self.run.forgotten.sirens, *self.restricted]) | pl.col("restricted")
        selectable = pl.col("active") | bool(self.run.recipe.include_closed)
        firms = self.published.table("firms").filter(~asked_out, selectable)
        return firms.select("siren").collect()


def _is_large(lost: int, total: int) -> bool:
    return lost >= FEWEST_LOST and lost > LARGEST_LOSS * total
