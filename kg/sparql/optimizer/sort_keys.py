"""Makes ORDER BY on text several times faster.

Oxigraph reads a stored string from disk at every comparison, but keeps a computed one in memory. Text with a
null character added is such a string, and sorts in the same order.
"""

import re

from kg.sparql.optimizer.syntax import Clause
from kg.sparql.tokens import tokenize
from ontologies.namespaces import expand

AGGREGATES = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT", "GROUP", "HAVING"}
VARIABLE = re.compile(r"[?$](\w+)")
PLAIN_ORDER = re.compile(
    r"ORDER\s+BY(?:\s*(?:[?$]\w++|(?:ASC|DESC)\s*\(\s*[?$]\w++\s*\)))++(?:\s*(?:LIMIT|OFFSET)\s+\d++)*+", re.IGNORECASE
)


def sort_variable(select: Clause) -> str | None:
    """The first variable of a plain ORDER BY, in a query that does not group."""
    if not PLAIN_ORDER.fullmatch(select.tail) or any(token.key in AGGREGATES for token in tokenize(select.head)):
        return None
    return f"?{VARIABLE.findall(select.tail)[0]}"


def with_sort_key(select: Clause, group: str) -> str:
    text = sort_variable(select)
    key = f"?_step_key_{VARIABLE.findall(select.tail)[0]}"
    is_text = f"isLiteral({text}) && DATATYPE({text}) = <{expand('xsd:string')}>"
    bind = f'BIND (IF({is_text}, CONCAT({text}, "\\u0000"), {text}) AS {key})'
    return f"{select.head} {{ {group} {bind} }} {VARIABLE.sub(key, select.tail, 1)}"
