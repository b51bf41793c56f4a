"""Reads the publishers' files: one, a zip, or a folder that may hold other things too."""

import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ValidationError

from kg.core.tabular import read_sheet
from ontologies.converters.editions import ImportedSchemes
from ontologies.converters.tables import HEADERS, Table, read_layout
from ontologies.errors import InputError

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
