"""AFNIC's monthly list of every `.fr` name. It names no holder, so it serves the guessing of domains, not a firm."""

import html
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from filelock import FileLock

from kg.core.downloads import cached_path, download, peek
from kg.core.http import reachable, service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.sources.open_lists.name_index import NameIndex, write_index
from kg.sources.open_lists.source import Credit
from ontologies.errors import InputError, ServiceError

KEY, SERVICE = "afnic", "AFNIC"
CREDIT = Credit("Noms de domaine en .fr (Afnic)", "https://opendata.afnic.fr/", "Open data, with attribution")
EDITION = re.compile(r"(20\d\d(?:0[1-9]|1[0-2]))_OPENDATA_A(?:-\w+)?\.zip")
# An edition comes out during the month after the one that it is named for.
OLDEST = timedelta(days=100)
FIRST_COLUMN, LAST_COLUMN = b"nom de domaine", b"date de retrait"
LISTED = re.compile(r"[a-z0-9-]+(?:\.(?:asso|com|tm|nom))?\.fr")  # those that AFNIC itself registers
_LIVE_ROW = re.compile(rb'"?([a-z0-9][a-z0-9.-]*)\.fr"?;.*;(?:"")?\s*')
ZIP = b"PK"


@dataclass(frozen=True)
class FrNames:
    """The names that were registered on `day`."""

    index: NameIndex
    day: date

    def has(self, host: str) -> bool | None:
        """None for a host that the list cannot speak of: another ending, or a subdomain."""
        return host.removesuffix(".fr") in self.index if LISTED.fullmatch(host) else None


def fr_names(settings: Settings, firms: int) -> FrNames | None:
    """The latest edition; for too few `firms` to be worth a download, or offline, a recent one if it is at hand."""
    if firms < settings.afnic_download_from or not reachable(settings.afnic_url, settings):
        return kept_names(settings)
    with service_client(SERVICE, settings) as client:
        month, url = _latest(client, settings.afnic_url)
    folder = _editions(settings) / month
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("lock")):
        if not (names := _opened(folder)):
            _import(url, folder, settings)
            names = _opened(folder)
    return names


def kept_names(settings: Settings) -> FrNames | None:
    for folder in sorted(_editions(settings).glob("20????"), reverse=True):
        if (names := _opened(folder)) and date.today() - names.day <= OLDEST:
            return names
    return None


def check(settings: Settings) -> str:
    with service_client(SERVICE, settings) as client:
        month, url = _latest(client, settings.afnic_url)
        if peek(client, url, len(ZIP)) != ZIP:
            raise ServiceError("Its list is not a zip file.")
    return f"Its latest list is of {_day(month):%Y-%m}; its columns were not read."


def _editions(settings: Settings) -> Path:
    return cached_path(settings.afnic_url, "fr-names", settings)


def _day(month: str) -> date:
    return date.fromisoformat(f"{month}01")


def _opened(folder: Path) -> FrNames | None:
    with suppress(OSError, ValueError):
        return FrNames(NameIndex(folder), _day(folder.name))
    return None


def _latest(client: httpx.Client, url: str) -> tuple[str, str]:
    """An edition's month and address. `url` is the page that links to the editions, or one of them."""
    links = [url]
    if not EDITION.search(url):
        page = client.get(url).raise_for_status()
        written = re.findall(r"""[^\s"'<>=]+\.zip""", html.unescape(page.text))
        links = [str(page.url.join(link)) for link in written if EDITION.search(link)]
    if not links:
        raise ServiceError(f"{SERVICE}'s page links to no list of .fr names.")
    return max((EDITION.findall(link)[0], link) for link in links)


def _import(url: str, folder: Path, settings: Settings) -> None:
    archive = download(url, "fr-names.zip", settings, _check_zip)
    log.info("Indexing the .fr names")
    try:
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (made := Path(scratch) / folder.name).mkdir()
            if not write_index(_live_names(archive), made):
                raise ServiceError(f"{SERVICE}'s list holds no name.")
            for earlier in folder.parent.glob("20????"):
                shutil.rmtree(earlier, ignore_errors=True)  # on Windows, one that is in use stays until next month
            made.rename(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise ServiceError(f"{SERVICE}'s list arrived damaged, and was discarded.") from None
    finally:
        archive.unlink(missing_ok=True)


def _check_zip(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        raise InputError(f"{path} is not a zip file.")


def _live_names(path: Path) -> Iterator[bytes]:
    """Without their `.fr`. Rows are read as bytes: the encoding has changed between editions, and names are ASCII."""
    with zipfile.ZipFile(path) as archive:
        tables = [member for member in archive.infolist() if member.filename.lower().endswith(".csv")]
        if not tables:
            raise ServiceError(f"{SERVICE}'s list holds no CSV file.")
        with archive.open(max(tables, key=lambda member: member.file_size)) as rows:
            columns = rows.readline().lower().split(b";")
            if FIRST_COLUMN not in columns[0] or LAST_COLUMN not in columns[-1]:
                raise ServiceError(f"{SERVICE}'s list no longer opens with the name and ends with its withdrawal.")
            while block := rows.read(2**20) + rows.readline():
                yield from (found[1] for row in block.lower().splitlines() if (found := _LIVE_ROW.fullmatch(row)))
