"""Refuses what a read-only endpoint must not run, and words syntax errors."""

import itertools
import re
from collections.abc import Collection

from pyoxigraph import Store

from kg.sparql.errors import QueryRefusedError, QuerySyntaxError
from kg.sparql.tokens import Prologue, Token, tokenize
from ontologies.namespaces import PREFIXES

MAX_NESTING = 64
UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}
READ_ONLY = "This endpoint is read-only: updates are refused."
SERVICE_RULE = "SERVICE is refused unless the operator lists its endpoint (--allow-service)"
SERVICE = re.compile(r"(?<=se)rvi(?=ce)", re.IGNORECASE | re.ASCII)
POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
EMPTY = Store()


def check(query: str, base: str, services: Collection[str] = ()) -> str:
    """The query to run, if it is valid, reads only, and calls none but the listed services."""
    tokens = tokenize(query)
    prologue = Prologue(tokens, base)
    body = tokens[prologue.length :]
    if not body:
        raise QuerySyntaxError("The query is empty.")
    if body[0].key in UPDATES:
        raise QueryRefusedError(READ_ONLY)
    depths = itertools.accumulate((token.key in ("{", "(", "[")) - (token.key in ("}", ")", "]")) for token in body)
    if max(depths) > MAX_NESTING:
        raise QuerySyntaxError(f"The query nests brackets more than {MAX_NESTING} deep.")

    runnable, local, copied = [], [], 0
    for keyword, endpoint in _service_calls(body):
        url = prologue.resolve(endpoint.text)
        if url not in services:
            raise QueryRefusedError(f"{SERVICE_RULE}: {url[:200]} is not listed.")
        # Spelt out, so that the store calls the address that was checked, however it reads the prologue.
        runnable += [query[copied : endpoint.start], f"<{url}>"]
        local += [query[copied : keyword.start], "GRAPH".ljust(endpoint.start - keyword.start), endpoint.text]
        copied = endpoint.end
    _parse_without_services("".join(local) + query[copied:], query, base)
    return "".join(runnable) + query[copied:]


def _service_calls(tokens: list[Token]) -> list[tuple[Token, Token]]:
    calls = []
    for index, token in enumerate(tokens[:-2]):
        if token.key == "SERVICE":
            endpoint = tokens[index + 1 + (tokens[index + 1].key == "SILENT")]
            if endpoint.kind in ("iri", "name", "variable"):
                calls.append((token, endpoint))
    return calls


def _parse_without_services(local: str, written: str, base: str) -> None:
    """Lets the store's own parser find SERVICE, as no other reads `SERVICESILENT<…>` or `?a<?b` quite as it does.

    Misspelling the word everywhere leaves variables, names and strings valid, and breaks only the keyword.
    """
    taken = set(re.findall(r"(?=se([a-z]{3})ce)", local.lower()))
    spellings = ("".join(letters) for letters in itertools.product("zyxwvutsrqponmlkjihgfedcba", repeat=3))
    spelling = next((free for free in spellings if free not in taken and free != "rvi"), None)
    if spelling is None:
        raise QueryRefusedError(f"{SERVICE_RULE}.")

    def misspell(found: re.Match[str]) -> str:
        return "".join(new.upper() if old.isupper() else new for old, new in zip(found[0], spelling, strict=True))

    misspelt = SERVICE.sub(misspell, local)
    if (fault := _fault(misspelt, base)) is None:
        return
    # The added line can never parse, so this compares how far the two texts get without running either.
    if misspelt != local and _fault(local + "\n\0", base) != _fault(misspelt + "\n\0", base):
        raise QueryRefusedError(f"{SERVICE_RULE}.")
    raise QuerySyntaxError(_explain(written, base, *fault))


def _fault(query: str, base: str) -> tuple[int, int, str] | None:
    try:
        EMPTY.query(query, base_iri=base, prefixes=PREFIXES)
    except SyntaxError as error:
        found = POSITION.search(str(error))
        return (int(found[1]), int(found[2]), found[3]) if found else (1, 1, str(error))
    except UnicodeError:
        raise QuerySyntaxError("The query is not valid Unicode text.") from None
    except RuntimeError as error:
        raise QuerySyntaxError(f"{error}.") from None
    return None


def _explain(query: str, base: str, line: int, column: int, expected: str) -> str:
    tokens = tokenize(query)
    declared = Prologue(tokens, base).prefixes
    unknown = (token for token in tokens if token.kind == "name" and token.text.partition(":")[0] not in declared)
    if "Prefix not found" in expected and (name := next(unknown, None)):
        line, column = query.count("\n", 0, name.start) + 1, name.start - query.rfind("\n", 0, name.start)
        expected = f"the prefix {name.text.partition(':')[0]}: is not declared"
    text = "".join(query.split("\n")[line - 1 : line]).expandtabs(1).rstrip()
    start = max(0, column - 60)
    cause = " ".join(expected.split()).partition(", [")[0][:200]
    pointer = "^".rjust(column - start)
    return f"Syntax error at line {line}, column {column}: {cause}\n{text[start : start + 100]}\n{pointer}"
