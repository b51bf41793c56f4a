"""Finds a table's header among its first rows, and its columns whatever their spelling."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ontologies.text import fold

ROW = "row"
FAULT = "fault"
HEADER_DEPTH = 50

# Names alone, or each name with its other spellings, best first. A final `*` stands for any ending.
Headers = Mapping[str, Iterable[str]] | Iterable[str]


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", fold(header))


def spelling_key(spelling: str) -> str:
    return header_key(spelling) + ("*" if spelling.endswith("*") else "")


def matching(key: str, places: Mapping[str, list[int]]) -> list[int]:
    if not key.endswith("*"):
        return places.get(key, [])
    return [position for header, positions in places.items() if header.startswith(key[:-1]) for position in positions]


@dataclass(frozen=True)
class Layout:
    row: int  # of the header, from 1
    header: list[str]
    positions: dict[str, list[int]]  # the columns that stand for each known name, best first
    merit: int = 0  # how many known names it has, asked for or not

    def wanted(self, everything: bool) -> list[int]:
        known = {position for positions in self.positions.values() for position in positions}
        return list(range(len(self.header))) if everything or not known else sorted(known)


class Spellings:
    def __init__(self, known: Headers, only: Collection[str] | None = None) -> None:
        aliases = known if isinstance(known, Mapping) else dict.fromkeys(known, ())
        self.names = [name for name in aliases if only is None or name in only]
        self.keys = {name: [spelling_key(alias) for alias in spellings] for name, spellings in aliases.items()}
        taken = {key for keys in self.keys.values() for key in keys}
        for name, keys in self.keys.items():
            if header_key(name) not in taken:
                keys.insert(0, header_key(name))

    def layout(self, row: int, cells: Sequence[str | None]) -> Layout:
        header = [cell or "" for cell in cells]
        places: dict[str, list[int]] = {}
        for position, cell in enumerate(header):
            places.setdefault(header_key(cell[:200]), []).append(position)
        found = {
            name: [position for key in dict.fromkeys(keys) for position in matching(key, places)]
            for name, keys in self.keys.items()
        }
        positions = {name: found[name] for name in self.names if found[name]}
        return Layout(row, header, positions, sum(map(bool, found.values())))

    def best(self, rows: Iterable[Sequence[str | None]]) -> Layout:
        """The row that names the most known columns; a title above it may name one too, but is narrower."""
        layouts = [self.layout(number, cells) for number, cells in enumerate(rows, 1)]
        return max(layouts, key=rank, default=Layout(0, [], {}))


def rank(layout: Layout) -> tuple[int, bool]:
    return layout.merit, sum(bool(cell.strip()) for cell in layout.header) > 1
