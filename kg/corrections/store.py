"""The file of corrections: a plain table that people may also edit by hand."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from extractors.triples import CONCEPT_KINDS
from kg.corrections.values import ACTIONS, KINDS, chosen, spelled
from kg.crawl.sites import site_key
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.progress import log
from kg.registry.values import dates
from kg.spreadsheets import write_table
from kg.tabular import read_table
from kg.websites import decide
from kg.websites.links import siren_of
from kg.workspace import Workspace
from ontologies.errors import InputError
from ontologies.text import words
from ontologies.vocabulary import Vocabulary

HEADERS = {
    "siren": [],
    "siret": [],
    "action": ["verdict", "décision"],
    "kind": ["type", "champ", "field"],
    "value": ["valeur"],
    "author": ["auteur"],
    "date": [],
    "note": ["commentaire", "comment"],
}


@dataclass(frozen=True)
class Correction:
    siren: str  # or a SIRET, for a contact that is one branch's
    action: str  # confirm, reject or add
    kind: str
    value: str
    author: str
    date: str = ""  # ISO; today by default
    note: str = ""
    siret: str = ""

    def checked(self, vocabulary: Vocabulary) -> "Correction":
        number = "".join(filter(str.isdigit, self.siret or self.siren))
        siren, kind = siren_of(self.siret or self.siren), chosen(self.kind, KINDS)
        if self.siren and siren != siren_of(self.siren):
            raise InputError(f"SIRET {self.siret} does not belong to SIREN {self.siren}.")
        if not self.author.strip():
            raise InputError("A correction needs its author's name.")
        return replace(
            self,
            siren=siren,
            siret=number.zfill(14) if len(number) > 10 and kind not in ("address", "website") else "",
            action=chosen(self.action, ACTIONS),
            kind=kind,
            value=spelled(kind, self.value, vocabulary),
            date=self.date or date.today().isoformat(),
        )

    def names(self, fact: dict[str, Any]) -> bool:
        if fact["kind"] != self.kind:
            return False
        if self.kind == "address":
            return words(self.value) == words(fact["value"])
        if self.kind == "website":
            return site_key(self.value) == site_key(fact["value"])
        return self.value in (fact["value"], fact.get("counterpart"))

    def spared(self, facts: list[dict[str, Any]], vocabulary: Vocabulary) -> list[dict[str, Any]]:
        """The facts that a rejection leaves. A concept takes the narrower ones with it."""
        named = {self.value, *(fact["value"] for fact in facts if self.names(fact))}
        named |= {fact["value"] for fact in facts if self.value in vocabulary.ancestors(fact.get("counterpart") or "")}
        narrower = {iri for top in named for iri in (top, *vocabulary.descendants(top)) if self.kind in CONCEPT_KINDS}
        return [fact for fact in facts if not self.names(fact) and fact["value"] not in narrower]


def corrections(workspace: Workspace, vocabulary: Vocabulary) -> list[Correction]:
    """In the file's order: on one fact, the last row stands."""
    path = _file(workspace)
    return _read(path, vocabulary, author="") if path.exists() else []


def record(workspace: Workspace, given: Iterable[Correction]) -> list[Correction]:
    """Checks all of them against the published graph before keeping any. They show from the next snapshot on."""
    snapshot = current_snapshot(workspace)
    vocabulary = snapshot.vocabulary()
    checked = [correction.checked(vocabulary) for correction in given]
    sirens = pl.Series([correction.siren for correction in checked], dtype=pl.String)
    known = {*snapshot.tables.read("firms", sirens)["siren"], *snapshot.tables.read("establishments", sirens)["siret"]}
    for correction in checked:
        if (number := correction.siret or correction.siren) not in known:
            raise InputError(f"{number} is not in the graph, so nothing was recorded.")
        if "://" in correction.value and correction.kind in CONCEPT_KINDS and not vocabulary.concept(correction.value):
            raise InputError(f"{correction.value} is not a known concept, so nothing was recorded.")
    _warn_of_idle(checked, snapshot, sirens, vocabulary)
    with workspace.deciding():
        rows = [*(row for row in corrections(workspace, vocabulary) if row not in checked), *checked]
        table = pl.DataFrame(map(asdict, rows), schema={field.name: pl.String for field in fields(Correction)})
        write_table(_file(workspace), table.select(list(HEADERS)), excel=False)
        for correction in checked:
            if correction.kind == "website" and correction.value.startswith("http"):
                decide(
                    workspace, correction.siren, correction.value, "reject" if correction.action == "reject" else "pin"
                )
    return checked


def _warn_of_idle(checked: list[Correction], snapshot: Snapshot, sirens: pl.Series, vocabulary: Vocabulary) -> None:
    """They are kept, since the fact may come later; but a mistyped value must not pass for a correction made."""
    restricted = set(snapshot.tables.read("firms", sirens).filter("restricted")["siren"])
    facts = snapshot.tables.read("facts", sirens).rows_by_key("siren", named=True, include_key=True)
    for correction in checked:
        own = facts.get(correction.siren, [])
        if correction.siren in restricted:
            log.warning("%s is restricted in SIRENE: its correction waits until it no longer is.", correction.siren)
        elif correction.action == "reject" and correction.spared(own, vocabulary) == own:
            log.warning(
                "%s has no %s %s to reject today; what it declares in SIRENE is never corrected. "
                "The rejection is kept, and `enseigne explain` lists the firm's facts.",
                correction.siren,
                correction.kind,
                correction.value,
            )


def record_file(workspace: Workspace, path: Path, author: str) -> list[Correction]:
    """`author` signs the rows that name none."""
    return record(workspace, _read(path, current_snapshot(workspace).vocabulary(), author))


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "corrections.csv"


def _read(path: Path, vocabulary: Vocabulary, author: str) -> list[Correction]:
    table = read_table(path, HEADERS, required=[("siren", "siret"), "action", "kind", "value"])
    found = []
    for row, day in zip(table.fill_null("").iter_rows(named=True), dates(table["date"]), strict=True):
        number = row.pop("row")
        try:
            if row["date"] and not day:
                raise InputError(f"{row['date']!r} is not a date.")
            row |= {"date": day.isoformat() if day else "", "author": row["author"] or author}
            found.append(Correction(**row).checked(vocabulary))
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return found
