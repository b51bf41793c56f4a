"""The file of corrections: a plain table that people may also edit by hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from kg.core.tabular import read_table
from kg.core.tabular.cells import dates
from kg.core.tabular.writing import amend
from kg.core.workspace import Workspace
from kg.curation.corrections.correction import RETRACTIONS, Correction, in_force
from ontologies.errors import InputError, Message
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
Rows = dict[int, Correction]  # by their number in the file


def corrections(workspace: Workspace, vocabulary: Vocabulary | None) -> list[Correction]:
    """The corrections that stand, in the file's order: on one fact, the last row stands."""
    rows = _stored(workspace, vocabulary)
    kept = {number for own in _by_firm(rows).values() for number in own}
    return [correction for number, correction in rows.items() if number in kept]


def website_corrections(workspace: Workspace) -> list[Correction]:
    """Those on websites, less the rejections that were overruled."""
    return in_force([each for each in corrections(workspace, None) if each.kind == "website"])


def store(workspace: Workspace, given: Sequence[Correction], vocabulary: Vocabulary) -> None:
    """Appends checked corrections, or deletes the rows that they retract. The caller holds the lock on decisions."""
    stored = _stored(workspace, vocabulary)
    firms = _by_firm(stored)
    new = dict(enumerate(given, max(stored, default=0) + 1))
    repeated = _repeated(firms, new)
    for number, correction in new.items():
        if number not in repeated and not _take(firms[correction.siren], number, correction):
            raise InputError(_nothing_to_retract(correction))
    kept = {number for own in firms.values() for number in own}
    added = [asdict(correction) for number, correction in new.items() if number in kept]
    amend(_file(workspace), HEADERS, dropped=stored.keys() - kept, added=added)


def read_corrections(path: Path, vocabulary: Vocabulary | None, author: str) -> Rows:
    """The checked rows of a table, by number. `author` signs the rows that name none."""
    table = read_table(path, HEADERS, required=[("siren", "siret"), "action", "kind", "value"])
    found = {}
    for row, day in zip(table.fill_null("").iter_rows(named=True), dates(table["date"]), strict=True):
        number = row.pop("row")
        try:
            if row["date"] and not day:
                raise InputError(Message("%(text)r is not a date.", text=row["date"]))
            row |= {"date": day.isoformat() if day else "", "author": row["author"] or author}
            found[number] = Correction(**row).checked(vocabulary)
        except InputError as error:
            raise InputError(Message("%(path)s, row %(row)s: %(cause)s", path=path, row=number, cause=error)) from None
    return found


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "corrections.csv"


def _stored(workspace: Workspace, vocabulary: Vocabulary | None) -> Rows:
    path = _file(workspace)
    return read_corrections(path, vocabulary, author="") if path.exists() else {}


def _by_firm(rows: Rows) -> defaultdict[str, Rows]:
    """A `restore` or `undo` that was typed into the file does there what it does as a command."""
    firms: defaultdict[str, Rows] = defaultdict(dict)
    for number, correction in rows.items():
        _take(firms[correction.siren], number, correction)
    return firms


def _take(own: Rows, number: int, correction: Correction) -> bool:
    """Adds it to its firm's rows, or carries out its retraction. False if there was nothing to retract."""
    if correction.action not in RETRACTIONS:
        own[number] = correction
        return True
    retracted = correction.retracted(own)
    for row in retracted:
        del own[row]
    return bool(retracted)


def _repeated(firms: defaultdict[str, Rows], new: Rows) -> set[int]:
    """The new rows that only say again what a firm's last rows say, as when a table is given twice."""
    numbers = defaultdict(list)
    for number, correction in new.items():
        numbers[correction.siren].append(number)
    repeated = set()
    for siren, own in numbers.items():
        before, after = list(firms[siren].values()), [new[number] for number in own]
        overlaps = (size for size in range(min(len(before), len(after)), 0, -1) if before[-size:] == after[:size])
        repeated.update(own[: next(overlaps, 0)])
    return repeated


def _nothing_to_retract(correction: Correction) -> Message:
    fact = {"siren": correction.siren, "kind": correction.kind, "value": correction.value}
    if correction.action == "restore":
        return Message(
            "%(siren)s has no rejection of the %(kind)s %(value)s to take back, so nothing was recorded.", **fact
        )
    return Message(
        "%(siren)s has no correction of the %(kind)s %(value)s to take back, so nothing was recorded.", **fact
    )
