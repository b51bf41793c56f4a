"""Refuses what a read-only endpoint must not run, and words syntax errors."""

import itertools
import re
from collections.abc import Collection

from pyoxigraph import Store

from kg.sparql.jobs import QueryRefusedError, QuerySyntaxError
from kg.sparql.tokens import Prologue, Token, tokenize
from ontologies.errors import Message, joined
from ontologies.namespaces import PREFIXES

MAX_NESTING = 64
LONGEST_QUOTE = 200
SHOWN_BEFORE, SHOWN = 60, 100  # characters of the line at fault: before the fault, and in all
UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}
READ_ONLY = Message("This endpoint is read-only: updates are refused.")
SERVICE_RULE = Message("SERVICE is refused unless the operator lists its endpoint (--allow-service).")
# The store's parser puts these sentences, word for word, among the tokens that it expected.
PARSER_CAUSES = (
    Message("The SELECT contains a variable that is unbound"),
    Message("The SELECT contains an expression with a variable that is unbound"),
    Message("The SELECT overrides an existing variable using an expression"),
    Message("SELECT * is not authorized with GROUP BY"),
    Message("Duplicated variable name in SELECT"),
    Message("The query limit should be a non negative integer"),
    Message("The query offset should be a non negative integer"),
    Message("IRI parsing failed"),
    Message("language tag parsing failed"),
    Message("escape sequence should be followed by hexadecimal digits"),
)
UNKNOWN_FUNCTION = re.compile(r"The custom function (\S+) is not supported")
SERVICE = re.compile(r"(?<=se)rvi(?=ce)", re.IGNORECASE | re.ASCII)
POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
EMPTY = Store()


def check(query: str, base: str, services: Collection[str] = ()) -> str:
    """The query to run, if it is valid, reads only, and calls none but the listed services."""
    tokens = tokenize(query)
    prologue = Prologue(tokens, base)
    body = tokens[prologue.length :]
    if not body:
        raise QuerySyntaxError(Message("The query is empty."))
    if body[0].key in UPDATES:
        raise QueryRefusedError(READ_ONLY)
    depths = itertools.accumulate((token.key in ("{", "(", "[")) - (token.key in ("}", ")", "]")) for token in body)
    if max(depths) > MAX_NESTING:
        raise QuerySyntaxError(Message("The query nests brackets more than %(most)s deep.", most=MAX_NESTING))

    runnable, local, copied = [], [], 0
    for keyword, endpoint in _service_calls(body):
        url = prologue.resolve(endpoint.text)
        if url not in services:
            raise QueryRefusedError(
                Message(
                    "SERVICE is refused unless the operator lists its endpoint (--allow-service): "
                    "%(url)s is not listed.",
                    url=url[:LONGEST_QUOTE],
                )
            )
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
        raise QueryRefusedError(SERVICE_RULE)

    def misspell(found: re.Match[str]) -> str:
        return "".join(new.upper() if old.isupper() else new for old, new in zip(found[0], spelling, strict=True))

    misspelt = SERVICE.sub(misspell, local)
    if (fault := _fault(misspelt, base)) is None:
        return
    # The added line can never parse, so this compares how far the two texts get without running either.
    if misspelt != local and _fault(local + "\n\0", base) != _fault(misspelt + "\n\0", base):
        raise QueryRefusedError(SERVICE_RULE)
    raise QuerySyntaxError(_explain(written, base, *fault))


def _fault(query: str, base: str) -> tuple[int, int, str] | None:
    try:
        EMPTY.query(query, base_iri=base, prefixes=PREFIXES)
    except SyntaxError as error:
        found = POSITION.search(str(error))
        return (int(found[1]), int(found[2]), found[3]) if found else (1, 1, str(error))
    except UnicodeError:
        raise QuerySyntaxError(Message("The query is not valid Unicode text.")) from None
    except RuntimeError as error:
        if unknown := UNKNOWN_FUNCTION.match(str(error)):
            raise QuerySyntaxError(Message("The custom function %(iri)s is not supported.", iri=unknown[1])) from None
        raise QuerySyntaxError(Message("The query could not be run: %(cause)s", cause=error)) from None
    return None


def _explain(query: str, base: str, line: int, column: int, expected: str) -> Message:
    tokens = tokenize(query)
    declared = Prologue(tokens, base).prefixes
    unknown = (token for token in tokens if token.kind == "name" and token.text.partition(":")[0] not in declared)
    cause = _cause(" ".join(expected.split()))
    if "Prefix not found" in expected and (name := next(unknown, None)):
        line, column = query.count("\n", 0, name.start) + 1, name.start - query.rfind("\n", 0, name.start)
        cause = Message("the prefix %(prefix)s: is not declared", prefix=name.text.partition(":")[0])
    text = "".join(query.split("\n")[line - 1 : line]).expandtabs(1).rstrip()
    start = max(0, column - SHOWN_BEFORE)
    fault = Message(
        "Syntax error at line %(line)s, column %(column)s: %(cause)s", line=line, column=column, cause=cause
    )
    return joined("\n", [fault, text[start : start + SHOWN], "^".rjust(column - start)])


def _cause(said: str) -> str:
    """What the store's parser said, as a message."""
    if known := next((cause for cause in PARSER_CAUSES if cause in said), None):
        return known
    tokens = said.partition(", [")[0][:LONGEST_QUOTE]
    if tokens.startswith("expected one of "):
        return Message("expected one of %(tokens)s", tokens=tokens.removeprefix("expected one of "))
    return Message("expected %(token)s", token=tokens.removeprefix("expected ")) if "expected " in tokens else tokens
