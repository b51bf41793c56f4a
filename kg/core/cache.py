"""The one cache. An entry is fresh while its key holds, and, if it came from outside, while it is recent enough.

A key is a hash of the inputs and of the rules: the source files, data files and libraries that decide the result.
Nothing is raised by hand. An entry that is missing, damaged or stale is a miss, and is written whole or not at all.
"""

import hashlib
import json
import re
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Self

import polars as pl

from kg.core.clock import instant
from kg.core.files import replacing
from kg.core.storage import Storage
from ontologies.errors import EnseigneError

ROOT = Path(__file__).parents[2]
KEY_LENGTH = 20
KEPT_PER_USER = 8  # entries of one kind
# These carry results about, and decide none.
_PLUMBING = re.compile(r"kg\.core\.(cache|files|http|progress|settings|storage|workspace)\b|ontologies\.errors")
_IMPORT = re.compile(r"^ *(?:from|import) ((?:kg|extractors|ontologies)\b[\w.]*)(?: import (\([^)]*|.*))?", re.M)
_REGISTERED = re.compile(r'"((?:kg|extractors|ontologies)\.[\w.]+):\w+"')  # a registry's line, loaded by name
_TOP_IMPORT = re.compile(r"^ *(?:from|import) (\w+)", re.M)
# Those not named as their module is. `packages_distributions` would tell, but takes a tenth of a second.
_DISTRIBUTIONS = {"bs4": "beautifulsoup4", "dns": "dnspython", "stdnum": "python-stdnum"}
_QUOTED_PATH = re.compile(r'"([\w./{}*-]+)"')
_WORD_LISTS = "fr"  # the folder that every module's lists share, so that naming it says nothing


def cache_key(*inputs: object) -> str:
    """A hash of plain values. Anything else, such as a path or a date, counts as its text."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:KEY_LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def rules(*modules: str) -> str:
    """A hash of these modules' `rule_files` and `library_versions`."""
    return cache_key(_own_rules(*modules), library_versions(*modules))


def library_versions(*modules: str) -> dict[str, str]:
    """By module name, the version of each installed library that these modules import, or that ours do for them."""
    imported = {name for text in _sources(modules).values() for name in _TOP_IMPORT.findall(text)}
    versions = {}
    for name in imported - sys.stdlib_module_names:
        with suppress(PackageNotFoundError):  # one of our packages, or an extra that is not installed
            versions[name] = version(_DISTRIBUTIONS.get(name, name))
    return versions


@cache
def _own_rules(*modules: str) -> str:
    """The same on every machine, whatever the line endings."""
    digest = hashlib.sha256()
    for path in rule_files(*modules):
        digest.update(path.relative_to(ROOT).as_posix().encode())
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:KEY_LENGTH]


def rule_files(*modules: str) -> list[Path]:
    """These modules, all that they import of ours, and the data files that any of them names, or whose folder."""
    sources = _sources(modules)
    quoted = " ".join(path for text in sources.values() for path in _QUOTED_PATH.findall(text))
    named = {*re.findall(r"[\w-]+", quoted), *(path.stem for path in sources)} - {_WORD_LISTS}
    packages = {ROOT / folder for path in sources for folder in path.relative_to(ROOT).parents[:-1]}
    data = [
        path
        for package in packages
        for path in _data_files(package)
        if path.name.partition(".")[0] in named or (path.parent != package and path.parent.name in named)
    ]
    return sorted([*sources, *data], key=Path.as_posix)


def _sources(modules: tuple[str, ...]) -> dict[Path, str]:
    """Imports are found by pattern, since parsing a hundred modules would slow every command that builds."""
    found: dict[Path, str] = {}
    waiting, seen = list(modules), set[str]()
    while waiting:
        if (module := waiting.pop()) in seen or _PLUMBING.match(module):
            continue
        seen.add(module)
        stem = ROOT.joinpath(*module.split("."))

        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if stem.name.islower() and path.is_file():  # some systems would take `Recipe` for `recipe.py`
                found[path] = path.read_text(encoding="utf-8")
                waiting += _REGISTERED.findall(found[path])
                for imported, names in _IMPORT.findall(found[path]):
                    waiting += [imported, *(f"{imported}.{name}" for name in re.findall(r"\w+", names))]
    if not found:
        raise ValueError(f"No source file for {modules}")
    return found


def _data_files(folder: Path) -> Iterator[Path]:
    """Those of a package, less those of its sub-packages."""
    for path in folder.glob("[!._]*"):
        if path.is_dir():
            yield from () if (path / "__init__.py").exists() else _data_files(path)
        elif path.suffix not in (".py", ".md"):
            yield path


@dataclass(frozen=True)
class Cache:
    """Reads and writes the entries that one key stands for: bytes in a storage, or tables in files."""

    key: str | None = None  # None takes an entry whatever it was made from
    since: str = ""  # an instant: answers from outside that are older are stale

    @classmethod
    def of(cls, module: str, *inputs: object, since: str = "") -> Self:
        """For what that module makes of these inputs. Answers from outside cost days, and outlive our libraries."""
        return cls(cache_key(_own_rules(module) if since else rules(module), *inputs), since)

    def stamp(self) -> str:
        """What an entry made now carries."""
        return f"{self.key} {instant()}"

    def is_fresh(self, stamp: str) -> bool:
        key, _, made = stamp.partition(" ")
        return self.key in (None, key) and made >= self.since

    def read(self, storage: Storage, name: str) -> bytes | None:
        header, _, content = (storage.read(name) or b"").partition(b"\n")
        stamp, _, checksum = header.decode(errors="replace").rpartition(" ")
        return content if checksum == str(zlib.crc32(content)) and self.is_fresh(stamp) else None

    def write(self, storage: Storage, name: str, content: bytes) -> None:
        storage.write(name, f"{self.stamp()} {zlib.crc32(content)}\n".encode() + content)

    def read_table(self, path: Path, only: pl.Expr | None = None) -> pl.DataFrame | None:
        """The rows, or `only` some of them."""
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):
            if self.is_fresh(table_stamp(path)):
                rows = pl.scan_parquet(path, glob=False)
                return (rows if only is None else rows.filter(only)).collect()
        return None

    def write_table(self, path: Path, rows: pl.DataFrame, notes: object = None) -> None:
        """`notes` is any JSON that goes with the rows; `table_notes` gives it back."""
        _write_table(path, rows, {"stamp": self.stamp(), "notes": json.dumps(notes)})


def table_stamp(path: Path) -> str:
    """Empty if the table is missing or damaged."""
    try:
        return pl.read_parquet_metadata(path).get("stamp", "")
    except (FileNotFoundError, pl.exceptions.PolarsError):
        return ""


def table_notes(path: Path) -> Any:
    return json.loads(pl.read_parquet_metadata(path)["notes"])


def trim_table(path: Path, kept: pl.Expr) -> None:
    """Deletes the other rows, or a damaged table. What stays grows no younger."""
    rows = Cache().read_table(path)
    if rows is None or (left := rows.filter(kept)).is_empty():
        path.unlink()
    elif len(left) < len(rows):
        _write_table(path, left, {"stamp": table_stamp(path)})


def _write_table(path: Path, rows: pl.DataFrame, metadata: dict[str, str]) -> None:
    with replacing(path) as scratch:
        rows.write_parquet(scratch, metadata=metadata, statistics=False)


def per_user(cache_dir: Path, kind: str, entry: Cache, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept for all of the user's workspaces. `forget` does not look there: nothing about firms."""
    folder = cache_dir / kind
    storage, name = Storage(str(folder)), str(entry.key)
    with suppress(OSError):
        if (content := entry.read(storage, name)) is not None:
            return content
    content = make()
    with suppress(OSError):  # a cache that cannot be written only costs time
        entry.write(storage, name, content)
        for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEPT_PER_USER]:
            old.unlink()
    return content


@dataclass(frozen=True)
class AnswerCache:
    """Answers from outside that are too small and too many for a file each, by kind and question."""

    database: sqlite3.Connection
    since: str

    def get(self, kind: str, key: str, *, however_old: bool = False) -> Any:
        query = "SELECT value FROM answers WHERE kind = ? AND key = ? AND noted >= ?"
        row = self.database.execute(query, (kind, key, "" if however_old else self.since)).fetchone()
        return row and json.loads(row[0])

    def put(self, kind: str, answers: Mapping[str, object]) -> None:
        now = instant()
        with self.database:
            rows = ((kind, key, now, json.dumps(value)) for key, value in answers.items())
            self.database.executemany("REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def keys_of(self, kind: str) -> list[str]:
        return [key for (key,) in self.database.execute("SELECT key FROM answers WHERE kind = ?", (kind,))]

    def items_of(self, kind: str) -> Iterator[tuple[str, Any]]:
        """However old."""
        rows = self.database.execute("SELECT key, value FROM answers WHERE kind = ?", (kind,))
        return ((key, json.loads(value)) for key, value in rows)

    def drop(self, kind: str, keys: Iterable[str]) -> None:
        with self.database:
            self.database.executemany("DELETE FROM answers WHERE kind = ? AND key = ?", ((kind, key) for key in keys))

    def drop_old(self, kind: str) -> None:
        with self.database:
            self.database.execute("DELETE FROM answers WHERE kind = ? AND noted < ?", (kind, self.since))


@contextmanager
def open_answers(path: Path, since: str) -> Iterator[AnswerCache]:
    """Those noted before the instant `since` are stale. A damaged file is started afresh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not _is_sound(path):
        path.unlink()
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (kind, key, noted, value, PRIMARY KEY (kind, key)) WITHOUT ROWID"
            )
            yield AnswerCache(database, since)
    except sqlite3.OperationalError as error:
        raise EnseigneError(f"{path} cannot be written: {error}.") from None


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.OperationalError:
        return True  # locked or read-only, which the next use reports
    except sqlite3.DatabaseError:
        return False
