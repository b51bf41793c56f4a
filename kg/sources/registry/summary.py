"""What became of every row of every file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.files import replacing
from kg.core.tabular import FAULT, ROW

FATES = {
    "kept": "kept",
    "closed": "closed",
    "outside": "outside the selection",
    "duplicate": "duplicate",
    "rejected": "rejected",
}
REJECTS = "rejects.csv"
REJECTS_SHOWN = 3
DROPPED_FIELDS = "dropped-fields.csv"


@dataclass
class FileSummary:
    """`read` is counted as the file streams by, apart from the five fates that must add up to it."""

    file: str
    read: int = 0
    kept: int = 0
    closed: int = 0
    outside: int = 0
    duplicate: int = 0
    rejected: int = 0
    dropped_fields: dict[str, int] = field(default_factory=dict)
    cut: bool = False  # it ends in the middle of a row
    warnings: list[str] = field(default_factory=list)

    def count(self, fates: pl.Series) -> None:
        for fate, rows in fates.drop_nulls().value_counts().iter_rows():
            setattr(self, fate, getattr(self, fate) + rows)

    def __str__(self) -> str:
        fates = ", ".join(f"{getattr(self, fate):,} {label}" for fate, label in FATES.items())
        lost = ", ".join(f"{name} {rows:,}" for name, rows in self.dropped_fields.items())
        return f"{self.file}: {self.read:,} rows read: {fates}" + (f"; bad fields dropped: {lost}" if lost else "")


@dataclass
class Summary:
    files: list[FileSummary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def total(self, count: str) -> int:
        """Of "read" or a fate, over all files."""
        return sum(getattr(file, count) for file in self.files)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {count: self.total(count) for count in ["read", *FATES]}

    def lines(self) -> list[str]:
        warnings = [f"Warning: {file.file} {warning}" for file in self.files for warning in file.warnings]
        return [*map(str, self.files), *warnings, *self.notes]

    def account_for(self, rows: pl.DataFrame, folder: Path) -> None:
        """Counts the rows' fates, and lists what was lost by file and row. No name or address is written."""
        lost = (
            rows.filter(pl.col("fate").is_in(["kept", "duplicate"]), pl.col("dropped") != "")
            .select("file", ROW, field=pl.col("dropped").str.split(" "))
            .sort("file", ROW)
            .explode("field")
        )
        for number, file in enumerate(self.files):
            file.count(rows.filter(file=number)["fate"])
            file.dropped_fields = dict(sorted(lost.filter(file=number)["field"].value_counts().iter_rows()))
        rejects = rows.filter(fate="rejected").select("file", ROW, reason=FAULT).sort("file", ROW)
        names = pl.col("file").replace_strict(dict(enumerate(file.file for file in self.files)), return_dtype=pl.String)
        for name, table, what in ((REJECTS, rejects, "Rejected rows"), (DROPPED_FIELDS, lost, "Dropped fields")):
            with replacing(folder / name) as scratch:
                table.with_columns(names).write_csv(scratch)
            if table.height:
                self.notes.append(f"{what} are listed in {folder / name}")
        for file_name, row, reason in rejects.head(REJECTS_SHOWN).with_columns(names).iter_rows():
            self.notes.append(f"  {file_name}, row {row}: {reason}")
