"""`vocab import`: completes the official schemes, from their publishers or from files."""

import re
import time
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from kg.core.files import replacing
from kg.core.http import reachable, service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.tabular import read_sheet
from kg.core.workspace import Workspace
from kg.vocabularies.current import imported_folders
from kg.vocabularies.official import insee
from ontologies.converters.editions import PARTS, ImportedSchemes, part_title
from ontologies.converters.tables import HEADERS, Table, read_layout
from ontologies.errors import EnseigneError, InputError, ServiceError
from ontologies.rdf.writing import declared, rdf_xml
from ontologies.vocabulary import load_vocabulary

LARGEST_FILE = 50_000_000
LARGEST_UNZIPPED = 500_000_000
_TABLE = re.compile(r"\.(csv|tsv|xls|xlsx|ods|jsonl|zip)(\.gz)?$", re.IGNORECASE)
_PUBLISHERS_NAME = re.compile(r"naf|cpf|^unix_|^rome|int_eng", re.IGNORECASE)
_ROME_VERSION = re.compile(r"^unix_.*_v4(\d+)")


class _Notes(BaseModel):
    code: str
    label: str
    text: list[str] = []
    includes: list[str] = []
    also_includes: list[str] = []
    excludes: list[str] = []
    associated_cpf: list[str] = []


def read_official(path: Path, harvest: ImportedSchemes) -> list[str]:
    """Returns the names of the files that were recognised."""
    if path.is_dir():
        return list(_read_folder(path, harvest, unzip=True))
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    return list(_read_file(path, harvest, unzip=True))


def _read_folder(folder: Path, harvest: ImportedSchemes, unzip: bool) -> Iterator[str]:
    files = [file for file in folder.rglob("*") if _TABLE.search(file.name) and not file.name.startswith((".", "~"))]
    versions = {file: int(found[1]) for file in files if (found := _ROME_VERSION.match(file.name))}
    if latest := max(versions.values(), default=0):
        harvest.editions["rome"].version = str(latest)
    # The first label read stands, and INSEE's own structure file is fresher than tables derived from it.
    for file in sorted(files, key=lambda file: ("hierarchy" in file.name, file)):
        if file.is_file() and versions.get(file, latest) == latest:
            try:
                yield from _read_file(file, harvest, unzip)
            except InputError:
                if _PUBLISHERS_NAME.search(file.name):
                    raise


def _read_file(path: Path, harvest: ImportedSchemes, unzip: bool) -> Iterator[str]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is over {LARGEST_FILE // 1_000_000} MB, far more than any classification.")
    if path.suffix.lower() == ".zip":
        if unzip:
            with TemporaryDirectory() as scratch:
                _unzip(path, Path(scratch))
                yield from _read_folder(Path(scratch), harvest, unzip=False)
    elif read_layout(_notes(path) if path.suffix.lower() == ".jsonl" else _table(path), harvest):
        yield path.name


def _table(path: Path) -> Table:
    sheet = read_sheet(path, HEADERS, required=[()])
    return Table(path.name, sheet.found, sheet.table.to_dicts() if len(sheet.found) > 1 else [])


def _notes(path: Path) -> Table:
    rows = []
    for number, line in enumerate(path.read_bytes().removeprefix(BOM_UTF8).splitlines(), 1):
        try:
            rows += [{**_Notes.model_validate_json(line).model_dump(), "row": number}] if line.strip() else []
        except ValidationError:
            raise InputError(f"{path}, line {number}: expected a code, a label and lists of notes, in JSON.") from None
    return Table(path.name, frozenset(_Notes.model_fields), rows)


def _unzip(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _TABLE.search(member.filename)]
            if sum(member.file_size for member in members) > LARGEST_UNZIPPED:
                raise InputError(f"{path} unzips to over {LARGEST_UNZIPPED // 1_000_000} MB.")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name} is not a readable zip file: {error}") from None


RETRY_AFTER = 24 * 3600  # seconds before a build asks a failing publisher again
_CODES_SHOWN = 10
_LEAVES = {"naf": "subclasses", "naf2025": "subclasses", "cpf": "subcategories", "rome": "codes"}


@dataclass
class ImportSummary:
    folder: Path
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # by part
    withdrawn: dict[str, list[str]] = field(default_factory=dict)  # codes that the previous edition had
    failures: dict[str, str] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # parts that no import has brought yet

    def lines(self) -> list[str]:
        lines = [
            f"{part_title(part)}: " + ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
            for part, counts in self.counts.items()
        ]
        for part, codes in self.withdrawn.items():
            sample = ", ".join(codes[:_CODES_SHOWN]) + (", …" if len(codes) > _CODES_SHOWN else "")
            lines.append(f"{part_title(part)}: {len(codes):,} withdrawn since the previous edition ({sample})")
        if self.absent:
            lines.append(f"Not imported yet: {'; '.join(map(part_title, self.absent))}")
        return [*lines, f"Saved in {self.folder}"]


def import_vocabularies(
    settings: Settings, source: Path | None = None, workspace: Workspace | None = None
) -> ImportSummary:
    """Into the workspace if one is given, else into the user's cache. Parts that were not found stay as they are."""
    harvest, failures = ImportedSchemes(), {}
    if source:
        read_official(source, harvest)
        if not harvest.parts:
            raise InputError(f"{source} holds no list of NAF, CPF or ROME codes, and no table of links between them.")
    else:
        failures = fetch(PARTS, harvest, settings)
        if not harvest.parts:
            reasons = " ".join(dict.fromkeys(failures[part] for part in ("naf", "rome")))
            raise ServiceError(f"Nothing was imported. {reasons} Files at hand can be read with --from.")
    return _save(harvest, imported_folders(workspace, settings), failures)


def ensure_imported(settings: Settings, workspace: Workspace | None = None) -> None:
    """For a build: fetches into the cache what was never imported, and only warns if a publisher is down.

    A publisher that failed is left alone for a day, so that it does not slow every build.
    """
    folders = imported_folders(workspace, settings)
    missing = _absent(folders)
    failed = folders[0] / "last-failure"
    if not missing or not any(reachable(url, settings) for url in (settings.insee_sparql_url, settings.rome_url)):
        return
    if failed.exists() and time.time() - failed.stat().st_mtime < RETRY_AFTER:
        return
    harvest = ImportedSchemes()
    summary = _save(harvest, folders[:1], fetch(missing, harvest, settings))
    for part, reason in summary.failures.items():
        log.warning("Going on without %s; `enseigne vocab import` tries again. %s", part_title(part), reason)
        failed.touch()


def _save(harvest: ImportedSchemes, folders: list[Path], failures: dict[str, str]) -> ImportSummary:
    summary = ImportSummary(folders[-1], failures=failures)
    summary.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(summary.folder / "import.lock"):
        previous = load_vocabulary(folders, lexicon=False)
        for part in harvest.parts:
            if edition := harvest.editions.get(part):
                edition.complete_from(previous)
                statements = edition.statements()
                summary.counts[part] = {_LEAVES[part]: len(edition.leaves), **edition.counts}
                before = {c.code for c in previous.concepts.values() if c.scheme == part and c.is_leaf and c.labels}
                if gone := sorted(before - edition.leaves):
                    summary.withdrawn[part] = gone
            else:
                statements = harvest.link_statements(part)
                summary.counts[part] = {"links": len(harvest.links[part])}
            with replacing(summary.folder / f"{part}.owl") as scratch:
                scratch.write_bytes(rdf_xml(declared(statements)))
    summary.absent = _absent(folders)
    return summary


def _absent(folders: list[Path]) -> list[str]:
    return [part for part in PARTS if not any((folder / f"{part}.owl").exists() for folder in folders)]


def fetch(parts: Iterable[str], harvest: ImportedSchemes, settings: Settings) -> dict[str, str]:
    """Returns why each missing part is missing."""

    def download(publisher: str, url: str, name: str) -> Callable[[ImportedSchemes], None]:
        return lambda into: download_official(publisher, url, name, into, settings)

    def endpoint(key: str) -> Callable[[ImportedSchemes], None]:
        return lambda into: insee.read_scheme(key, into, settings)

    rome = [download("France Travail", settings.rome_url, "rome.zip")]
    sources = {
        "naf": [endpoint("naf"), download("INSEE", settings.naf_url, "naf_rev_2.xls")],
        "naf2025": [endpoint("naf2025"), download("INSEE", settings.naf2025_url, "naf2025.xlsx")],
        "cpf": [endpoint("cpf"), download("INSEE", settings.cpf_url, "cpf.xls")],
        "rome": rome,
        "naf-cpf": [lambda into: insee.read_product_links(into, settings)],
        "naf-rome": rome,
        "naf-naf2025": [download("INSEE", settings.naf_correspondence_url, "correspondence.xlsx")],
    }
    outcomes: dict[Callable[[ImportedSchemes], None], str] = {}
    failures = {}
    for part in parts:
        log.info("Fetching %s", part_title(part))
        for source in sources[part]:
            if part not in harvest.parts and source not in outcomes:
                outcomes[source] = _attempt(source, harvest)
        reasons = " ".join(outcomes.get(source, "") for source in sources[part]).strip()
        if part not in harvest.parts:
            failures[part] = reasons or "The publisher's reply did not hold it."
        elif reasons:
            log.warning("%s came from INSEE's spreadsheet, which has no notes. %s", part_title(part), reasons)
    return failures


def _attempt(source: Callable[[ImportedSchemes], None], harvest: ImportedSchemes) -> str:
    """Reads apart, so that half a reply never passes for a whole edition."""
    fresh = ImportedSchemes()
    try:
        source(fresh)
    except EnseigneError as error:
        return str(error)
    harvest.adopt(fresh)
    return ""


def download_official(publisher: str, url: str, name: str, harvest: ImportedSchemes, settings: Settings) -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        with service_client(publisher, settings) as client, client.stream("GET", url) as reply, path.open("wb") as file:
            for chunk in reply.raise_for_status().iter_bytes():
                if file.write(chunk) and file.tell() > LARGEST_FILE:
                    raise ServiceError(f"{publisher} sent far more than a classification holds.")
        read_official(path, harvest)
