"""Finds a table's header among its first rows, and its columns whatever their spelling."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ontologies.text import fold

ROW = "row"
FAULT = "fault"
CUT = "the file ends in the middle of this row"  # one such fault
HEADER_DEPTH = 50

# Names alone, or each name with its other spellings, best first. A final `*` stands for any ending.
# One text instead of a list is the only header for that name, which then does not stand for itself.
Headers = Mapping[str, Iterable[str]] | Iterable[str]


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", fold(header))


def spelling_key(spelling: str) -> str:
    return header_key(spelling) + ("*" if spelling.endswith("*") else "")


@dataclass(frozen=True)
class Layout:
    row: int  # of the header, from 1
    header: list[str]
    positions: dict[str, list[int]]  # the columns that stand for each known name, best first
    merit: int = 0  # how many known names it has, asked for or not
    separator: str | None = None  # of delimited text
    worksheet: str | None = None  # of a workbook

    def wanted(self, everything: bool) -> list[int]:
        known = {position for positions in self.positions.values() for position in positions}
        return list(range(len(self.header))) if everything or not known else sorted(known)


class HeaderSpellings:
    def __init__(self, known: Headers, only: Collection[str] | None = None) -> None:
        aliases = known if isinstance(known, Mapping) else dict.fromkeys(known, ())
        self.names = [name for name in aliases if only is None or name in only]
        self.meanings: dict[str, list[tuple[str, int]]] = {}  # each key's names, with its rank among their spellings
        for name, spellings in aliases.items():
            keys = [header_key(spellings)] if isinstance(spellings, str) else map(spelling_key, spellings)
            for order, key in enumerate(dict.fromkeys(keys), 1):
                self.meanings.setdefault(key, []).append((name, order))
        for name, spellings in aliases.items():
            if not isinstance(spellings, str):
                self.meanings.setdefault(header_key(name), [(name, 0)])
        self.prefixes = [key for key in self.meanings if key.endswith("*")]

    def layout(self, row: int, cells: Sequence[str | None]) -> Layout:
        header = [cell or "" for cell in cells]
        found: dict[str, list[tuple[int, int]]] = {}
        for position, cell in enumerate(header):
            key = header_key(cell[:200])
            for spelling in [key, *(prefix for prefix in self.prefixes if key.startswith(prefix[:-1]))]:
                for name, order in self.meanings.get(spelling, ()):
                    found.setdefault(name, []).append((order, position))
        positions = {name: [position for _, position in sorted(found[name])] for name in self.names if name in found}
        return Layout(row, header, positions, len(found))

    def best(self, rows: Iterable[Sequence[str | None]]) -> Layout:
        """The row that names the most known columns; a title above it may name one too, but is narrower."""
        layouts = [self.layout(number, cells) for number, cells in enumerate(rows, 1)]
        return max(layouts, key=rank, default=Layout(0, [], {}))


def rank(layout: Layout) -> tuple[int, bool]:
    return layout.merit, sum(bool(cell.strip()) for cell in layout.header) > 1
