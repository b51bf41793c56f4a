"""Corrected firms' rows as their sources gave them. A snapshot keeps these, so that undoing needs no source.

What a site says is not among them: it is read again from the archive.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from kg.core.files import replacing
from kg.graph.snapshots import Snapshot
from kg.graph.tables import TEXT, Frames, Tables, empty

FOLDER = "uncorrected"
NAMES = ("sites", "facts", "addresses")
_PAIRS = {"corrected": "digest", "second_sites": "site"}  # tables of a SIREN and this column


@dataclass(frozen=True)
class Originals:
    """The uncorrected rows of the firms that have corrections."""

    firms: dict[str, str] = field(default_factory=dict)  # each one's SIREN, with a digest of its corrections
    # In `sites`, a firm's last row is the latest verdict; those before it were passed over as rejected.
    frames: Frames = field(default_factory=lambda: {name: empty(name) for name in NAMES})
    second_sites: list[tuple[str, str]] = field(default_factory=list)  # SIREN and site

    @classmethod
    def of(cls, snapshot: Snapshot | None) -> "Originals":
        if snapshot is None or not keeps_originals(snapshot):
            return cls()
        tables = Tables(_folder(snapshot))
        firms, second_sites = (pl.read_parquet(tables.path(name), glob=False).rows() for name in _PAIRS)
        return cls(dict(firms), {name: tables.read(name) for name in NAMES}, second_sites)

    def save(self, snapshot: Snapshot) -> None:
        tables = Tables(_folder(snapshot))
        for name, rows in self.frames.items():
            tables.write(name, rows)
        for (name, column), pairs in zip(_PAIRS.items(), ([*self.firms.items()], self.second_sites), strict=True):
            with replacing(tables.path(name)) as scratch:
                pl.DataFrame(pairs, {"siren": TEXT, column: TEXT}, orient="row").write_parquet(scratch)

    def __add__(self, other: "Originals") -> "Originals":
        frames = {name: pl.concat([rows, other.frames[name]]) for name, rows in self.frames.items()}
        return Originals(self.firms | other.firms, frames, self.second_sites + other.second_sites)

    def cleaned(self, clean: Callable[[str, pl.DataFrame], pl.DataFrame], gone: Collection[str]) -> "Originals":
        """With each table passed through `clean`, and nothing left of the firms that are `gone`."""
        others = ~pl.col("siren").is_in(list(gone))
        return Originals(
            {siren: digest for siren, digest in self.firms.items() if siren not in gone},
            {name: clean(name, rows.filter(others)) for name, rows in self.frames.items()},
            [(siren, site) for siren, site in self.second_sites if siren not in gone],
        )

    def laid_over(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of the snapshot's table, with the corrected firms' own put back."""
        return pl.concat([rows.filter(~pl.col("siren").is_in(list(self.firms))), self.frames[name]])


def keeps_originals(snapshot: Snapshot) -> bool:
    """False for a snapshot that was made before corrections could be undone."""
    return _folder(snapshot).is_dir()


def with_originals(frames: Frames, previous: Snapshot) -> Frames:
    """The rows that a run carries over from `previous`, as they were before any correction."""
    originals = Originals.of(previous)
    sites, facts, addresses = (originals.laid_over(name, frames[name]) for name in NAMES)
    return frames | {
        "sites": sites.unique("siren", keep="last", maintain_order=True),
        "facts": facts.filter(pl.col("kind") != "website"),
        "addresses": addresses,
    }


def recorrected(before: Snapshot, after: Snapshot) -> set[str]:
    """The firms for which a correction was made or taken back between two snapshots."""
    old, new = (Originals.of(snapshot).firms for snapshot in (before, after))
    return {siren for siren, _ in old.items() ^ new.items()}


def other_sites(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Archived sites that the `sites` table may not show, each after its firm's SIREN: second and rejected ones."""
    originals = Originals.of(snapshot)
    return [*originals.frames["sites"].select("siren", "site").drop_nulls().rows(), *originals.second_sites]


def _folder(snapshot: Snapshot) -> Path:
    return snapshot.folder / FOLDER
