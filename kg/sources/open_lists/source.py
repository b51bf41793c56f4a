"""What a source is: an open list that gives leads to firms' websites, facts about firms, or both."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import polars as pl

from extractors.model import Evidence, Fact
from kg.core.settings import Settings
from kg.sources.open_lists.area import Area
from ontologies.errors import InputError
from ontologies.vocabulary import Vocabulary

# Plain text, kept as the list's last copy. A row has a "siren", and may have a "site": a removal goes by those two.
ListRow = dict[str, str]
# The key of a row whose "site" is only a mailbox's domain, and the source of such a lead.
MAILBOX = "mailbox"


def in_batches(keys: Iterable[str], size: int) -> list[list[str]]:
    """Sorted, so that the same firms give the same queries."""
    ordered = sorted(keys)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


@dataclass(frozen=True)
class Credit:
    """How the graph names a source and its licence."""

    name: str
    url: str
    licence: str
    share_alike: bool = False  # then ENSEIGNE_SHARE_ALIKE=false switches the source off


@dataclass(frozen=True)
class PublicFirms:
    """The firms that a source may be asked about. No restricted record is among them."""

    sirens: frozenset[str]
    # As a snapshot's tables, for a list that goes by name, position or area.
    firms: pl.LazyFrame
    establishments: pl.LazyFrame

    @cached_property
    def seats(self) -> pl.LazyFrame:
        """The head offices. For a firm of a file that names none, its first establishment."""
        rows = self.establishments.join(self.firms.select("siren", seat="head_office"), on="siren")
        is_seat = pl.col("head_office") | pl.col("seat").is_null()
        return rows.filter(is_seat).sort("head_office", "siret", descending=[True, False]).unique("siren", keep="first")

    @cached_property
    def area(self) -> Area:
        return Area.of(self.establishments, self.seats)


class Source(Protocol):
    """Subclass it for the defaults. Caching, outages, proof and publication are done for every source alike."""

    key: str  # in ENSEIGNE_LEAD_SOURCES, and in the evidence of what it gave
    name: str  # within a sentence, as in the reasons of a proof
    service: str  # in `enseigne doctor`
    credit: Credit
    url: str  # unless `url_setting` is set
    description: str  # of that setting
    loss: str = "Fewer sites are found."  # what a build lacks while the source is down
    gives_leads: bool = True  # if not, neither its silence nor its outage says anything of a firm's website
    # What its word adds to the proof of a site. 0 for a list that does not give a site for the very SIREN.
    lead_points: float = 2.5

    @property
    def url_setting(self) -> str:
        """The setting that replaces `url`. Its name ends in `_url`."""
        return f"{self.key}_url"

    @property
    def otherwise(self) -> str:
        """What `enseigne doctor` advises, besides checking that setting."""
        return f"take {self.key} out of ENSEIGNE_LEAD_SOURCES"

    def address(self, settings: Settings) -> str:
        return str(getattr(settings, self.url_setting, self.url))

    @abstractmethod
    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        """All that the list has on these firms. A failed or cut reply must raise a `ServiceError`."""

    @abstractmethod
    def check(self, settings: Settings) -> str:
        """One cheap request, for `enseigne doctor`. It returns what works, or raises a `ServiceError`."""

    def read_file(self, path: Path, firms: PublicFirms) -> list[ListRow]:
        """As `fetch`, from a copy that the user gives."""
        raise InputError(f"{path} cannot be used: {self.name} is only read from its service.")

    def leads(self, rows: Sequence[ListRow]) -> Iterable[tuple[str, str]]:
        """Pairs of a SIREN and a site, as the list spells it, best first."""
        return ((row["siren"], row["site"]) for row in rows if row.get("site") and MAILBOX not in row)

    def facts(self, rows: Sequence[ListRow], vocabulary: Vocabulary) -> Iterable[Fact]:
        """What the rows say of their firms. Of two facts with the same value, the later one stands."""
        return ()

    def evidence(self, page: str | None = None, quote: str = "", date: str = "") -> Evidence:
        """For one of its facts. With no `date`, the fact bears that of the build that first saw it."""
        return Evidence(page or self.credit.url, quote, date, self.key, confidence=1.0)
