"""All that one profile's crawl has done, in SQLite. The frontier is its links less its visits, so a kill loses none."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import time
from typing import Any

from kg.core.urls import site_key
from kg.sources.discovery.linkers import LinkedConcept
from kg.sources.discovery.reading import Outlink, PageReading
from ontologies.errors import InputError, Message

BUSY_SECONDS = 30
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS entries (
    key TEXT UNIQUE, url, status, parent, example, reason, answered, checked, tries, mark, reading, links);
CREATE INDEX IF NOT EXISTS by_status ON entries (status, example);
CREATE TABLE IF NOT EXISTS concepts (iri TEXT PRIMARY KEY, label, categories);
CREATE TABLE IF NOT EXISTS alerts (site TEXT PRIMARY KEY, alert, delivered DEFAULT 0);
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value);
"""
_COLUMNS = "url, status, parent, example, reason, answered, checked, tries, mark, reading"


@dataclass
class LogEntry:
    """The last visit to one URL."""

    url: str
    status: str  # read, duplicate, moved, or a `FetchError`'s kind
    parent: str | None = None  # the page that first linked here
    example: str | None = None  # the example that it belongs to
    reason: str = ""
    answered: bool = True  # the server replied, so the visit counts against the budget
    checked: float = field(default_factory=time)
    tries: int = 1
    mark: bool | None = None  # relevant or not, if the user said
    reading: PageReading | None = None


class CrawlLog:
    """The visits, concepts, alerts and state of one profile."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._db.executescript(_TABLES)
        except sqlite3.DatabaseError as error:
            self._db.close()
            raise InputError(
                Message("%(path)s cannot be used (%(cause)s). Start again with --fresh.", path=path, cause=error)
            ) from None
        self._saved_concepts: set[str] = set()

    def close(self) -> None:
        self._db.close()

    def record(self, entry: LogEntry) -> None:
        """Adds a visit. A later one to the same page keeps its place and its mark."""
        reading = entry.reading and json.dumps(vars(entry.reading) | {"links": []}, separators=(",", ":"))
        links = entry.reading and json.dumps(entry.reading.links, separators=(",", ":"))
        self._db.execute(
            """INSERT INTO entries
            VALUES (:key, :url, :status, :parent, :example, :reason, :answered, :checked, 1, NULL, :reading, :links)
            ON CONFLICT (key) DO UPDATE SET url = :url, status = :status, parent = :parent, reason = :reason,
                example = coalesce(:example, example), answered = :answered, checked = :checked, tries = tries + 1,
                reading = :reading, links = :links""",
            vars(entry) | {"key": site_key(entry.url), "reading": reading, "links": links},
        )

    def entries(self, where: str = "1", *values: object, links: bool = False) -> Iterator[LogEntry]:
        """In the order of their first visits. `where` is SQL, and never the user's."""
        columns = f"{_COLUMNS}, {'links' if links else 'NULL'}"
        rows = self._db.execute(f"SELECT {columns} FROM entries WHERE {where} ORDER BY rowid", values)
        for *plain, mark, reading, outlinks in rows:
            entry = LogEntry(*plain)
            entry.mark = None if mark is None else bool(mark)
            if reading:
                entry.reading = PageReading(**json.loads(reading))
                entry.reading.links = [Outlink(*link) for link in json.loads(outlinks or "[]")]
            yield entry

    def pages(self, where: str = "1") -> Iterator[tuple[LogEntry, PageReading]]:
        return ((entry, entry.reading) for entry in self.entries(f"status = 'read' AND ({where})") if entry.reading)

    def entry(self, url: str) -> LogEntry | None:
        found = list(self.entries("key = ?", site_key(url), links=True))
        return found[0] if found else None

    def parents(self) -> dict[str, str | None]:
        return dict(self._db.execute("SELECT key, parent FROM entries WHERE example IS NULL"))

    def latest(self, count: int) -> list[LogEntry]:
        return list(self.entries("rowid IN (SELECT rowid FROM entries ORDER BY rowid DESC LIMIT ?)", count))[::-1]

    def mark(self, url: str, relevant: bool | None) -> None:
        self._db.execute("UPDATE entries SET mark = ? WHERE key = ?", (relevant, site_key(url)))

    def touch(self, url: str) -> None:
        self._db.execute("UPDATE entries SET checked = ? WHERE key = ?", (time(), site_key(url)))

    def spent(self, since: float) -> int:
        """The pages fetched since then, examples aside."""
        counted = "checked >= ? AND answered AND example IS NULL AND status != 'moved'"
        return int(self._db.execute(f"SELECT count(*) FROM entries WHERE {counted}", (since,)).fetchall()[0][0])

    def counts(self) -> dict[str, int]:
        """Visits by status, examples aside."""
        return dict(self._db.execute("SELECT status, count(*) FROM entries WHERE example IS NULL GROUP BY status"))

    def keep_examples(self, examples: list[str]) -> None:
        """The pages of examples taken out of the profile become ordinary ones."""
        query = "UPDATE entries SET example = NULL WHERE example NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(query, [json.dumps(examples)])

    def delete(self, url: str) -> None:
        self._db.execute("DELETE FROM entries WHERE key = ?", (site_key(url),))

    def concepts(self) -> dict[str, LinkedConcept]:
        rows = self._db.execute("SELECT * FROM concepts")
        return {iri: LinkedConcept(iri, label, frozenset(json.loads(categories))) for iri, label, categories in rows}

    def save_concepts(self, concepts: Iterable[LinkedConcept]) -> None:
        for iri, label, categories in concepts:
            if iri not in self._saved_concepts:
                self._db.execute("REPLACE INTO concepts VALUES (?, ?, ?)", (iri, label, json.dumps(sorted(categories))))
                self._saved_concepts.add(iri)

    def add_alert(self, site: str, alert: dict[str, Any]) -> bool:
        """False if the site has had one."""
        return self._db.execute("INSERT OR IGNORE INTO alerts VALUES (?, ?, 0)", (site, json.dumps(alert))).rowcount > 0

    def alerts(self, undelivered: bool = False) -> dict[str, dict[str, Any]]:
        query = "SELECT site, alert FROM alerts WHERE NOT (delivered AND ?) ORDER BY rowid"
        return {site: json.loads(alert) for site, alert in self._db.execute(query, [undelivered])}

    def delivered(self, site: str) -> None:
        self._db.execute("UPDATE alerts SET delivered = 1 WHERE site = ?", (site,))

    def replace_alert(self, site: str, alert: dict[str, Any] | None) -> None:
        if alert:
            self._db.execute("UPDATE alerts SET alert = ? WHERE site = ?", (json.dumps(alert), site))
        else:
            self._db.execute("DELETE FROM alerts WHERE site = ?", (site,))

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchall()
        return default if not rows or (value := json.loads(rows[0][0])) is None else value

    def put(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))

    def compact(self) -> None:
        """Leaves no trace of deleted rows in the files."""
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
