"""Tables that link firms to sites: `--websites` files and files of leads."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kg.core.identifiers import siren_of
from kg.core.tabular import read_table
from kg.core.urls import is_local, site_name
from kg.core.workspace import Workspace
from ontologies.errors import InputError

SITE_HEADERS = ["url", "site web", "site internet", "website", "web", "adresse du site", "adresse web", "domain"]
HEADERS = {
    "siren": ["n° siren", "numéro siren", "numéro de siren", "code siren"],
    "siret": ["n° siret", "numéro siret", "numéro de siret", "code siret"],
    "site": SITE_HEADERS,
}
# `.`, `..`, `/`, `~`, `C:\` and any path that ends by going up: they point somewhere, and name nothing.
_NAMELESS = re.compile(r"(?:[a-z]:|~)?[./\\\s]*|.*[/\\]\.\.(?:[/\\]+\.?)*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class ListedSite:
    file: Path
    row: int
    siren: str | None
    site: str
    fault: str | None = None  # why the row cannot be used


def is_nameless(cell: str) -> bool:
    return bool(_NAMELESS.fullmatch(cell.strip()))


def listed_site(cell: str, file: Path | None, workspace: Workspace | None = None) -> str:
    """The site that a cell of `file` names. A folder is read whole and quoted, so it must be a site's own."""
    if is_nameless(cell):
        raise InputError(f"{cell!r} names no site. Give a web address, or the name of the site's own folder or file.")
    site = site_name(cell, file and file.parent)
    if what := own_files_in(site, file, workspace):
        raise InputError(f"{site} is or holds {what}, so it is not read as a site.")
    return site


def own_files_in(site: str, file: Path | None, workspace: Workspace | None) -> str | None:
    """What of the operator's own a local site would take in."""
    if not is_local(site):
        return None
    home = os.path.expanduser("~")  # noqa: PTH111 - it never raises
    own = {"this list": file, "the workspace": workspace and workspace.root, "your home folder": home}
    folder = os.path.realpath(site)
    held = (what for what, path in own.items() if path and Path(os.path.realpath(path)).is_relative_to(folder))
    return next(held, None)


def read_links(path: Path, workspace: Workspace | None = None, *, anonymous: bool = False) -> Iterator[ListedSite]:
    """Every row, usable or not. `anonymous` allows a site with no SIREN."""
    table = read_table(path, HEADERS, required=["site"] if anonymous else [("siren", "siret"), "site"])
    for row, siren, siret, site in table.iter_rows():
        number = siren or siret
        try:
            if not site or not (number or anonymous):
                raise InputError("it has no SIREN" if site else "it has no site")
            yield ListedSite(path, row, siren_of(number) if number else None, listed_site(site, path, workspace))
        except InputError as error:
            yield ListedSite(path, row, number, site or "", str(error).rstrip("."))
