"""The main menu, and links that vary the page in hand."""

from dataclasses import dataclass
from urllib.parse import urlencode

from flask import request

from kg.web import context


@dataclass(frozen=True, order=True)
class MenuEntry:
    position: int
    endpoint: str
    label: str  # in English
    editing: bool


_ENTRIES: set[MenuEntry] = set()


def add_entry(endpoint: str, label: str, position: int = 100, editing: bool = False) -> None:
    """Call it where the blueprint is defined. An `editing` entry shows only under `serve --edit`."""
    _ENTRIES.add(MenuEntry(position, endpoint, label, editing))


def menu() -> list[MenuEntry]:
    return sorted(entry for entry in _ENTRIES if context.settings().edit or not entry.editing)


def varied(**changes: object) -> str:
    """This page's query string with some parameters replaced: by a value, a list of them, or None to drop one."""
    given = request.args.to_dict(flat=False) | changes
    return "?" + urlencode({name: value for name, value in given.items() if value not in (None, [""])}, doseq=True)
