"""Just enough of a query's structure to reorder its patterns. Expressions are kept as written."""

from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Triple:
    subject: str
    path: tuple[str, ...]
    object: str

    @cached_property
    def text(self) -> str:
        return f"{self.subject} {' '.join(self.path)} {self.object} ."

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(term for term in (self.subject, self.path[0], self.object) if is_variable(term))


@dataclass(frozen=True)
class Clause:
    """Any other member of a group."""

    kind: str  # FILTER, EXISTS, NOT EXISTS, BIND, VALUES, OPTIONAL, MINUS, UNION, SELECT, SERVICE, GRAPH or LATERAL
    text: str
    variables: frozenset[str]  # all that it mentions
    groups: "list[Group]" = field(default_factory=list)  # a plain nested group is a UNION of one
    binds: frozenset[str] = frozenset()  # for BIND, VALUES and SELECT
    rows: int | None = None  # of VALUES, or the LIMIT of a SELECT
    head: str = ""  # what stands before and after a SELECT's group
    tail: str = ""

    @property
    def is_filter(self) -> bool:
        return self.kind in ("FILTER", "EXISTS", "NOT EXISTS")


Element = Triple | Clause
Group = list[Element]


def is_variable(term: str) -> bool:
    return term.startswith("?")
