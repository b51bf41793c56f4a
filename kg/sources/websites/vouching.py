"""The operator's word that a withheld site really is the firm's. It holds for the site as it then was."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from extractors.model import SiteReading
from kg.core.identifiers import siren_of
from kg.core.tabular import read_table
from kg.core.tabular.writing import write_table
from kg.core.urls import site_key, site_name
from kg.core.workspace import Workspace
from kg.sources.websites.takeovers import digest, marks_of
from ontologies.errors import InputError

COLUMNS = ["siren", "site", "date", "marks"]


@dataclass(frozen=True)
class Vouched:
    siren: str
    site: str
    date: str
    marks: str  # parted by spaces

    def covers(self, reading: SiteReading, url: str) -> bool:
        return not set(self.marks.split()).isdisjoint(_marks(reading, url))


def vouched(workspace: Workspace) -> dict[tuple[str, str], Vouched]:
    """By SIREN and `site_key`."""
    if not (path := _file(workspace)).exists():
        return {}
    found = {}
    for row, siren, site, day, marks in read_table(path, COLUMNS, COLUMNS).iter_rows():
        try:
            if not siren or not site or not marks:
                raise InputError("it needs a SIREN, a site, and the marks that `enseigne websites vouch` writes.")
            name = site if Path(site).is_absolute() else site_name(site, path.parent)
            found[siren_of(siren), site_key(name)] = Vouched(siren_of(siren), name, day or "", marks)
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
    return found


def vouch(workspace: Workspace, siren: str, site: str, reading: SiteReading, url: str) -> None:
    word = Vouched(siren, site, date.today().isoformat(), " ".join(_marks(reading, url)))
    with workspace.deciding():
        rows = [vars(each) for each in (vouched(workspace) | {(siren, site_key(site)): word}).values()]
        write_table(_file(workspace), pl.DataFrame(rows).sort("siren", "site"), excel=False)


def _marks(reading: SiteReading, url: str) -> list[str]:
    """A site that names nobody is known by its text."""
    return marks_of(reading, url) or [f"text:{digest(next(iter(reading.texts.values()), ''))}"]


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "vouched.csv"
