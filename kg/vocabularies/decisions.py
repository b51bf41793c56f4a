"""The file of reviewers' decisions: sorted Turtle, to which records are only ever added."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from kg.core.files import write_text
from kg.core.workspace import Workspace
from ontologies.editing.decisions import Decision
from ontologies.errors import InputError, Message
from ontologies.namespaces import ENS, W3ID
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import DCT, TYPE, XSD, Node, Statement, Text, index, local_name
from ontologies.rdf.writing import turtle
from ontologies.text import words

_LONGEST_SLUG, _RANDOM_BYTES = 60, 3
_RECORDS = W3ID + "decision/"
# Each field's property, and its datatype; None stands for an IRI.
_FIELDS = {
    "action": (ENS + "action", ""),
    "phrase": (ENS + "phrase", ""),
    "concept": (ENS + "concept", None),
    "author": (DCT + "creator", ""),
    "date": (DCT + "created", XSD + "dateTime"),
    "suggested": (ENS + "suggestedPhrase", ""),
    "moved_from": (ENS + "movedFrom", None),
    "label": (ENS + "specialityLabel", ""),
    "undone_by": (ENS + "undoneBy", ""),
    "undone_on": (ENS + "undoneOn", XSD + "dateTime"),
}


class DecisionStore:
    """Each change reads, changes and writes the file under the workspace's lock, so reviewers lose nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.path = workspace.decisions / "vocabulary.ttl"

    def history(self) -> list[Decision]:
        """Oldest first, undone ones included."""
        return self._decisions(self._read())

    def active(self) -> list[Decision]:
        return [decision for decision in self.history() if not decision.undone_on]

    def record(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Returns those recorded, with id and date. One that repeats the decision in force is not."""
        with self._workspace.deciding():
            statements = self._read()
            earlier = self._decisions(statements)
            in_force = {key: _content(each) for each in earlier if not each.undone_on for key in each.settles}
            # Dates give the order, so they must rise even when the clock is coarse or was set back.
            moment = max([datetime.now(UTC), *(_moment(each.date) for each in earlier[-1:])])
            recorded = []
            for decision in decisions:
                if not decision.author:
                    raise InputError(Message("A decision needs its author's name."))
                if any(in_force.get(key) != _content(decision) for key in decision.settles):
                    in_force |= dict.fromkeys(decision.settles, _content(decision))
                    moment += timedelta(microseconds=1)
                    recorded.append(replace(decision, id=_new_id(decision), date=moment.isoformat()))
            if recorded:
                write_text(self.path, turtle([*statements, *(s for each in recorded for s in _statements(each))]))
            return recorded

    def undo(self, decision_id: str, author: str) -> Decision:
        """What the decision overrode is in force again."""
        with self._workspace.deciding():
            statements = self._read()
            decision = next((each for each in self._decisions(statements) if each.id == decision_id), None)
            if decision is None:
                raise InputError(Message("There is no decision %(id)s.", id=decision_id))
            if not decision.undone_on:
                decision = replace(decision, undone_by=author, undone_on=datetime.now(UTC).isoformat())
                marks = [s for s in _statements(decision) if s[1] in (ENS + "undoneBy", ENS + "undoneOn")]
                write_text(self.path, turtle([*statements, *marks]))
            return decision

    def _read(self) -> list[Statement]:
        return read_statements(self.path) if self.path.exists() else []

    def _decisions(self, statements: list[Statement]) -> list[Decision]:
        dated = []
        for subject, about in index(statements).items():
            if ENS + "Decision" in about.get(TYPE, ()):
                values: dict[str, Any] = {name: _plain(about[p][0]) for name, (p, _) in _FIELDS.items() if p in about}
                try:
                    dated.append((_moment(values["date"]), subject, Decision(id=local_name(subject), **values)))
                except (KeyError, TypeError, ValueError, InputError):
                    raise InputError(
                        Message(
                            "%(path)s: the decision %(id)s needs a known action, a phrase, a concept and a date.",
                            path=self.path,
                            id=local_name(subject),
                        )
                    ) from None
        return [decision for _, _, decision in sorted(dated)]


def _statements(decision: Decision) -> Iterator[Statement]:
    yield _RECORDS + decision.id, TYPE, ENS + "Decision"
    for name, (predicate, datatype) in _FIELDS.items():
        if value := getattr(decision, name):
            yield _RECORDS + decision.id, predicate, value if datatype is None else Text(value, "", datatype)


def _new_id(decision: Decision) -> str:
    """Sorts by concept and phrase: two people's additions then fall in different places, and git merges them."""
    name = ascii_slug(f"{''.join(words(local_name(decision.concept)))} {decision.phrase}")
    return f"{name}-{secrets.token_hex(_RANDOM_BYTES)}"


def ascii_slug(text: str) -> str:
    """Its words joined by hyphens, fit for a file's name or an id."""
    return "-".join(words(text)).encode("ascii", "ignore").decode()[:_LONGEST_SLUG]


def _content(decision: Decision) -> Decision:
    return replace(decision, author="", id="", date="")


def _plain(node: Node) -> str:
    return node.value if isinstance(node, Text) else node


def _moment(date: str) -> datetime:
    return datetime.fromisoformat(date).astimezone(UTC)
