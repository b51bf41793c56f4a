"""What the search for a firm's website comes to, and the published verdicts that need the operator's eye."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Protocol

import polars as pl

from extractors.model import SiteReading
from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot
from kg.graph.tables import SITES, conformed
from kg.sources.crawl import Preview, Visit

Status = Literal["found", "none-found", "unreachable", "robots", "restricted", "not-searched"]
ON_TRUST = ("trusted", "pinned")  # the sources whose sites need no proof
WAITING = "the search has not come to it yet"


@dataclass(frozen=True, slots=True)
class SiteVerdict:
    """A firm's website, or why it has none."""

    siren: str
    status: Status
    site: str | None = None  # its name in the archive; a site taken on trust has it even when it cannot be read
    url: str | None = None
    score: float | None = None
    source: str | None = None
    reasons: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()  # leads turned down, each with why
    shared: bool = False  # the site is a chain's: only what it gives for this firm's addresses is the firm's
    stale_since: str | None = None  # the day from which its last good copy stands in for it
    withheld: str | None = None  # a trusted or once proven site that is no longer the firm's; `rejected` opens with why


class ReadSites(Protocol):
    """Sites that have been visited and read."""

    @property
    def visits(self) -> Mapping[str, Visit]: ...

    def __getitem__(self, site: str, /) -> tuple[Visit, SiteReading | None]: ...

    def version(self, site: str, /) -> str:
        """It changes whenever the site's reading may have."""


Read = Callable[[Iterable[str]], ReadSites]


class Visitor(Protocol):
    """Visits and reads sites one by one, for any number of tasks."""

    def is_at_hand(self, site: str, /) -> bool:
        """Whether `read` would make no request."""

    async def preview(self, site: str, pages: int, earlier: Preview | None, /) -> tuple[Preview, SiteReading | None]:
        """Its most telling pages. Nothing is stored."""

    async def read(self, site: str, earlier: Preview | None, /) -> tuple[Visit, SiteReading | None]:
        """The whole site, which is archived."""

    def archived(self, site: str, /) -> Visit | None: ...

    def discard(self, sites: Collection[str], /) -> None: ...


class SiteAccess(Protocol):
    """The two ways to read sites: many known ones together, or each as a search comes to it."""

    def read(self, wanted: Iterable[str], /) -> ReadSites: ...

    def visiting(self) -> AbstractAsyncContextManager[Visitor]: ...


def waiting(siren: str) -> SiteVerdict:
    return SiteVerdict(siren, "not-searched", reasons=(WAITING,))


def is_waiting() -> pl.Expr:
    """For the sites table."""
    return (pl.col("reasons").list.first() == WAITING).fill_null(False)


def verdicts_of(rows: pl.DataFrame) -> dict[str, SiteVerdict]:
    """From rows of the sites table."""
    found = (SiteVerdict(*row) for row in rows.select(field.name for field in fields(SiteVerdict)).iter_rows())
    return {
        each.siren: replace(each, reasons=tuple(each.reasons or ()), rejected=tuple(each.rejected or ()))
        for each in found
    }


def verdict_rows(verdicts: list[SiteVerdict]) -> pl.DataFrame:
    """As rows of the sites table."""
    columns = {field.name: [getattr(verdict, field.name) for verdict in verdicts] for field in fields(SiteVerdict)}
    rows = pl.DataFrame(columns, schema={name: SITES[name] for name in columns})
    return conformed("sites", rows.with_columns(trusted=pl.col("source").is_in(ON_TRUST)))


def status_of(visit: Visit) -> Status:
    return "found" if visit.digest else "robots" if visit.status == "robots" else "unreachable"


def remarks(visit: Visit) -> tuple[str, ...]:
    """What a verdict's reasons must add when the site was not read in full."""
    stale = f"stale since {visit.stale_since}, " if visit.stale_since else ""
    if visit.status == "stale":
        return (f"{stale}pages kept from {(visit.last_read or '').partition('T')[0]}: {visit.reason}",)
    if visit.kept:
        return (f"{stale}the last good copy of {len(visit.kept)} of its pages is kept: {visit.reason}",)
    return () if visit.status == "read" else (visit.reason,)


def withholding(site: str, source: str, reason: str) -> str:
    return f"{site} ({source}) is withheld, since {reason}"


def withheld_sites(workspace: Workspace) -> list[dict[str, Any]]:
    return _having(workspace, "withheld", site=pl.col("withheld"), reason=pl.col("rejected").list.first())


def stale_sites(workspace: Workspace) -> list[dict[str, Any]]:
    columns = {"site": pl.col("site"), "since": pl.col("stale_since"), "reason": pl.col("reasons").list.last()}
    return _having(workspace, "stale_since", **columns)


def _having(workspace: Workspace, column: str, **columns: pl.Expr) -> list[dict[str, Any]]:
    tables = current_snapshot(workspace).tables
    sites = tables.read("sites").drop_nulls(column)
    names = tables.read("firms", sites["siren"]).select("siren", "name")
    return sites.join(names, on="siren").select("siren", "name", **columns).sort("siren").to_dicts()
