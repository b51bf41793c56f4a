"""The application's own queries, in `sparql/app/`, with safely bound values."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Protocol

from pyoxigraph import Literal, NamedNode

from kg.core.files import data_folder

Value = NamedNode | Literal | str | int | float | bool
Values = Value | Iterable[Value]
_PARAMETER = re.compile(r"\$(\w+)")
_SUBQUERY = re.compile(r"@([\w-]+)\.rq")


class Select(Protocol):
    """Runs `sparql/app/<name>.rq` on some store. A row gives the text of each variable that is bound."""

    def __call__(self, name: str, /, **values: Values) -> list[dict[str, str]]: ...


def app_query(name: str, /, **values: Values) -> str:
    """`sparql/app/<name>.rq` with each `$name` replaced. Text becomes a literal; a list fills a VALUES block."""
    terms = {key: " ".join(map(_term, [value] if isinstance(value, Value) else value)) for key, value in values.items()}
    return _PARAMETER.sub(lambda parameter: terms[parameter[1]], _template(name))


@cache
def _template(name: str) -> str:
    """The file's text, in which `@other.rq` stands for that of another."""
    text = (data_folder("sparql") / "app" / f"{name}.rq").read_text(encoding="utf-8")
    return _SUBQUERY.sub(lambda other: _template(other[1]), text)


def _term(value: Value) -> str:
    if isinstance(value, NamedNode | Literal):
        return str(value)
    # Bare, so that it can follow LIMIT.
    return str(value) if type(value) is int else str(Literal(value))
