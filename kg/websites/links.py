"""Tables that link firms to sites: `--websites` files, files of leads, and people's pins and rejections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

import polars as pl

from kg.crawl.sites import bare_host, is_local, site_key, site_name
from kg.spreadsheets import write_table
from kg.tabular import read_table
from kg.workspace import Workspace
from ontologies.errors import InputError

SITE_HEADERS = ["url", "site web", "site internet", "website", "web", "adresse du site", "adresse web", "domain"]
HEADERS = {
    "siren": ["n° siren", "numéro siren", "numéro de siren", "code siren"],
    "siret": ["n° siret", "numéro siret", "numéro de siret", "code siret"],
    "site": SITE_HEADERS,
}
DECISION_COLUMNS = ["siren", "site", "decision", "date"]
Decision = Literal["pin", "reject"]


@dataclass(frozen=True, slots=True)
class Link:
    file: Path
    row: int
    siren: str | None
    site: str
    fault: str | None = None  # why the row cannot be used


def siren_of(text: str) -> str:
    """From a SIREN or a SIRET, with the spaces that people add and without the zeros that spreadsheets drop."""
    digits = re.sub(r"""[\s.'"=-]""", "", re.sub(r"[.,]00?$", "", text.strip()))
    if re.fullmatch(r"\d[.,]?\d*E\+?\d+", text.strip(), re.IGNORECASE):
        raise InputError(f"{text} was damaged by a spreadsheet: its last digits are lost.")
    if not re.fullmatch(r"[0-9]{6,9}|[0-9]{11,14}", digits):
        raise InputError(f"{text!r} is neither a SIREN nor a SIRET.")
    return digits.zfill(9) if len(digits) <= 9 else digits.zfill(14)[:9]


def read_links(path: Path, *, anonymous: bool = False) -> Iterator[Link]:
    """Every row, usable or not. `anonymous` allows a site with no SIREN."""
    table = read_table(path, HEADERS, required=["site"] if anonymous else [("siren", "siret"), "site"])
    for row, siren, siret, site in table.iter_rows():
        number = siren or siret
        try:
            if not site or not (number or anonymous):
                raise InputError("it has no SIREN" if site else "it has no site")
            yield Link(path, row, siren_of(number) if number else None, site_name(site, path.parent))
        except InputError as error:
            yield Link(path, row, number, site or "", str(error).rstrip("."))


@dataclass(frozen=True)
class Decisions:
    pins: dict[str, str]  # SIREN -> site
    rejections: dict[str, list[str]]

    @classmethod
    def of(cls, workspace: Workspace) -> "Decisions":
        decisions = cls({}, {})
        for siren, site, decision, _ in _decided(workspace):
            if decision == "pin":
                decisions.pins[siren] = site
            else:
                decisions.rejections.setdefault(siren, []).append(site)
        return decisions

    def rejects(self, siren: str, site: str) -> bool:
        return any(_covers(rejected, site) for rejected in self.rejections.get(siren, ()))


def _covers(rejected: str, site: str) -> bool:
    """Rejecting a host rejects its pages too."""
    whole_host = not is_local(site) and site_key(rejected) == bare_host(site)
    return whole_host or site_key(rejected) == site_key(site)


def decide(workspace: Workspace, siren: str, site: str, decision: Decision) -> str:
    """Pins or rejects a site from the next build on, and returns its name. The latest word on a pair stands."""
    siren, site = siren_of(siren), site_name(site)

    def replaced(other: str, was: str) -> bool:
        return site_key(other) == site_key(site) or (was == "pin" and (decision == "pin" or _covers(site, other)))

    with workspace.deciding():
        kept = [row for row in _decided(workspace) if row[0] != siren or not replaced(row[1], row[2])]
        rows = sorted([*kept, (siren, site, decision, date.today().isoformat())])
        write_table(_file(workspace), pl.DataFrame(rows, schema=DECISION_COLUMNS, orient="row"), excel=False)
    return site


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "websites.csv"


def _decided(workspace: Workspace) -> list[tuple[str, str, str, str]]:
    if not (path := _file(workspace)).exists():
        return []
    rows = []
    for row, siren, site, decision, day in read_table(path, DECISION_COLUMNS, DECISION_COLUMNS[:3]).iter_rows():
        try:
            if not siren or not site or (decision or "").lower() not in ("pin", "reject"):
                raise InputError("it needs a SIREN, a site, and `pin` or `reject`.")
            # A folder that has gone must not stop every build: its visit will say so.
            name = site if Path(site).is_absolute() else site_name(site, path.parent)
            rows.append((siren_of(siren), name, decision.lower(), day or ""))
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
    return rows
