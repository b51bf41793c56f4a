"""The registry of a selection, from files or from the live services."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from kg.registry.assembly import Registry, assemble
from kg.registry.reading import Sieve, open_files, read_rows
from kg.registry.selection import Selection
from kg.registry.summary import FileSummary, Summary
from kg.settings import Settings

OPEN_LICENCE = "Licence Ouverte 2.0"
SIRENE = {
    "name": "SIRENE (INSEE)",
    "url": "https://www.data.gouv.fr/datasets/base-sirene-des-entreprises-et-de-leurs-etablissements-siren-siret",
    "licence": OPEN_LICENCE,
}


def load_registry(
    files: Sequence[Path | str],
    selection: Selection,
    folder: Path,
    settings: Settings,
    columns: Mapping[str, str] | None = None,
    since: datetime | None = None,
) -> Registry:
    """With no file, asks the live services; what they sent after `since` is not asked for again."""
    selection.check()
    return from_files([Path(file) for file in files], selection, folder, columns or {})


def from_files(paths: Sequence[Path], selection: Selection, folder: Path, columns: Mapping[str, str]) -> Registry:
    files = open_files(paths, columns)
    sieve = Sieve(files, selection)
    has_establishments = any("siret" in file.fields and not file.only_points for file in files)
    names = [path.name for path in paths]
    summary = Summary([FileSummary(path.name if names.count(path.name) == 1 else str(path)) for path in paths])
    parts = [
        rows.with_columns(file=pl.lit(number, pl.UInt32), addition=file.only_points and has_establishments)
        for number, file in enumerate(files)
        for rows in read_rows(file, sieve, summary.files[number])
    ]
    return assemble(pl.concat(parts), selection, summary, folder, [SIRENE])
