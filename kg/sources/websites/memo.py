"""Answers from outside, kept so that a killed build resumes without asking again."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.core.clock import instant
from ontologies.errors import EnseigneError


@dataclass(frozen=True)
class Memo:
    database: sqlite3.Connection
    since: str  # older answers are no longer current

    def get(self, kind: str, key: str, *, however_old: bool = False) -> Any:
        query = "SELECT value FROM answers WHERE kind = ? AND key = ? AND noted >= ?"
        row = self.database.execute(query, (kind, key, "" if however_old else self.since)).fetchone()
        return row and json.loads(row[0])

    def put(self, kind: str, answers: Mapping[str, object]) -> None:
        now = instant()
        with self.database:
            rows = ((kind, key, now, json.dumps(value)) for key, value in answers.items())
            self.database.executemany("REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def take_keys(self, kind: str) -> list[str]:
        """Every key of this kind, which is then emptied."""
        with self.database:
            keys = [key for (key,) in self.database.execute("SELECT key FROM answers WHERE kind = ?", (kind,))]
            self.database.execute("DELETE FROM answers WHERE kind = ?", (kind,))
        return keys

    def drop_old(self, kind: str) -> None:
        with self.database:
            self.database.execute("DELETE FROM answers WHERE kind = ? AND noted < ?", (kind, self.since))


@contextmanager
def open_memo(path: Path, since: str) -> Iterator[Memo]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (kind, key, noted, value, PRIMARY KEY (kind, key)) WITHOUT ROWID"
            )
            yield Memo(database, since)
    except sqlite3.OperationalError as error:
        raise EnseigneError(f"{path} cannot be written: {error}.") from None
    except sqlite3.DatabaseError as error:
        path.unlink()
        raise EnseigneError(f"The cache {path} was damaged ({error}), and has been dropped. Build again.") from None
