"""Results as aligned text, for a terminal."""

from typing import Any

from pyoxigraph import NamedNode, QueryBoolean, QueryResultsFormat, parse_query_results

from ontologies.namespaces import shorten

WIDEST = 60  # a longer cell overflows its column, and is never cut


def as_table(json_results: bytes) -> str:
    solutions = parse_query_results(json_results, QueryResultsFormat.JSON)
    if isinstance(solutions, QueryBoolean):
        return "true\n" if solutions else "false\n"
    header = [variable.value for variable in solutions.variables]
    rows = [[_cell(term) for term in solution] for solution in solutions]
    widths = [min(WIDEST, max(map(len, column))) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)


def _cell(term: Any) -> str:
    if term is None:
        return ""
    text = shorten(term.value) if isinstance(term, NamedNode) else getattr(term, "value", str(term))
    # Crawled text could hold escape sequences.
    return "".join(character if character.isprintable() else " " for character in text)
