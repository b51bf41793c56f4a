"""The .rq files: the application's own queries, with safely bound values, and the examples."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from kg.core.files import data_folder
from kg.sparql.tokens import Token, tokenize

Value = NamedNode | Literal | str | int | float | bool


def app_query(name: str, **values: Value | Iterable[Value]) -> str:
    """`sparql/app/<name>.rq` with each `$name` replaced. Text becomes a literal; a list fills a VALUES block."""
    text, parameters = _template(name)
    for parameter in reversed(parameters):
        value = values[parameter.text[1:]]
        terms = [value] if isinstance(value, Value) else value
        text = text[: parameter.start] + " ".join(map(_term, terms)) + text[parameter.end :]
    return text


def example_files() -> dict[str, Path]:
    """By name. Those that call other endpoints come last."""
    folders = (data_folder("sparql") / name for name in ("examples", "federated"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.rq"))}


@cache
def _template(name: str) -> tuple[str, list[Token]]:
    text = (data_folder("sparql") / "app" / f"{name}.rq").read_text(encoding="utf-8")
    return text, [token for token in tokenize(text) if token.kind == "variable" and token.text.startswith("$")]


def _term(value: Value) -> str:
    if isinstance(value, NamedNode | Literal):
        return str(value)
    # Bare, so that it can follow LIMIT.
    return str(value) if type(value) is int else str(Literal(value))
