"""The application's own queries, in `sparql/app/`, with safely bound values."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Protocol

from pyoxigraph import Literal, NamedNode, Store

from kg.core.files import data_folder
from ontologies.namespaces import PREFIXES

Value = NamedNode | Literal | str | int | float | bool
Values = Value | Iterable[Value]
BATCH = 1_000  # things in one query, which bounds its memory
_PARAMETER = re.compile(r"\$(\w+)")


class Select(Protocol):
    """Runs `sparql/app/<name>.rq` on some store. A row gives the text of each variable that is bound."""

    def __call__(self, name: str, /, **values: Values) -> list[dict[str, str]]: ...


def app_query(name: str, /, **values: Values) -> str:
    """`sparql/app/<name>.rq` with each `$name` replaced. Text becomes a literal; a list fills a VALUES block."""
    terms = {key: " ".join(map(_term, [value] if isinstance(value, Value) else value)) for key, value in values.items()}
    return _PARAMETER.sub(lambda parameter: terms[parameter[1]], _template(name))


def select_in(store: Store) -> Select:
    """Runs them on a store that this process has open."""

    def select(name: str, /, **values: Values) -> list[dict[str, str]]:
        solutions: Any = store.query(app_query(name, **values), prefixes=PREFIXES)
        names = [variable.value for variable in solutions.variables]
        return [
            {key: term.value for key, term in zip(names, row, strict=True) if term is not None} for row in solutions
        ]

    return select


def all_firms(select: Select) -> list[str]:
    """Their IRIs, in the order of their SIRENs."""
    return sorted(row["firm"] for row in select("all-firms"))


def in_batches(iris: list[str], size: int = BATCH) -> Iterator[list[str]]:
    return (iris[start : start + size] for start in range(0, len(iris), size))


@cache
def _template(name: str) -> str:
    return (data_folder("sparql") / "app" / f"{name}.rq").read_text(encoding="utf-8")


def _term(value: Value) -> str:
    if isinstance(value, NamedNode | Literal):
        return str(value)
    # Bare, so that it can follow LIMIT.
    return str(value) if type(value) is int else str(Literal(value))
