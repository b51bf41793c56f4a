"""The profile's form, read as changes to the profile."""

import math
from typing import Any

from werkzeug.datastructures import MultiDict

from kg.sources.discovery.session import Session
from ontologies.errors import InputError, Message

LONGEST_QUOTE = 40
_PLAIN_FIELDS = ("title", "strategy", "query")
_NUMBER_FIELDS = ("delta", "keyword_count", "concept_count", "threshold")


def number(text: str) -> float | None:
    """The number typed, with a comma or a point; None if blank."""
    try:
        if not text.strip():
            return None
        if 0 <= (value := float(text.replace(",", "."))) < math.inf:
            return value
    except ValueError:
        pass
    raise InputError(Message("%(text)r is not a number of 0 or more.", text=text[:LONGEST_QUOTE]))


def changes_from(form: MultiDict[str, str], session: Session) -> dict[str, Any]:
    """What the user touched and no more, so that a form left open does not undo feedback given meanwhile."""
    profile = session.profile
    changes: dict[str, Any] = {name: form.get(name) for name in _PLAIN_FIELDS}
    changes |= {name: number(form.get(name, "")) for name in _NUMBER_FIELDS}
    changes |= {"publish": "publish" in form, "exclude": _lines(form.get("exclude", ""))}
    for part in ("keywords", "concepts"):
        weights, kept = dict(getattr(profile, part)), form.getlist(f"{part}-keep")
        for term, shown, typed in zip(
            *(form.getlist(f"{part}-{name}") for name in ("term", "was", "weight")), strict=False
        ):
            if term not in kept:
                weights[term] = 0
            elif (weight := number(typed)) is not None and weight != number(shown):
                weights[term] = weight
        added = _lines(form.get(f"{part}-add", ""))
        if part == "concepts" and (unknown := [name for name in added if not session.linking.named(name)]):
            raise InputError(Message("The linker knows no concept %(name)r.", name=unknown[0]))
        changes[part] = weights | dict.fromkeys(added, 1)
    return changes


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
