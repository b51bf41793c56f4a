"""The application's own queries, in `sparql/app/`, with safely bound values."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Protocol

from pyoxigraph import Literal, NamedNode, Store

from kg.core.files import data_folder
from ontologies.namespaces import PREFIXES

Value = NamedNode | Literal | str | int | float | bool
Values = Value | Iterable[Value]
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
        return [{key: term.value for key, term in zip(names, row, strict=True) if term} for row in solutions]

    return select


@cache
def _template(name: str) -> str:
    return (data_folder("sparql") / "app" / f"{name}.rq").read_text(encoding="utf-8")


def _term(value: Value) -> str:
    if isinstance(value, NamedNode | Literal):
        return str(value)
    # Bare, so that it can follow LIMIT.
    return str(value) if type(value) is int else str(Literal(value))
