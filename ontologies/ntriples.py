"""N-Triples terms, escaped so that any text stays text. They are valid in Turtle and SPARQL too."""

import re
from urllib.parse import quote

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f]')
_NOT_IN_LITERAL = re.compile(r'[\x00-\x1f"\\\x7f\x85\u2028\u2029\ud800-\udfff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def iri(value: str) -> str:
    """`<value>`, with the characters that an IRI may not hold percent-encoded."""
    return f"<{_NOT_IN_IRI.sub(lambda found: quote(found[0]), value)}>"


def literal(text: str, lang: str | None = None, datatype: str | None = None) -> str:
    """A quoted literal. `datatype` is a full IRI."""
    quoted = f'"{_NOT_IN_LITERAL.sub(_escape, text)}"'
    if lang:
        return f"{quoted}@{lang}"
    return f"{quoted}^^<{datatype}>" if datatype else quoted


def _escape(found: re.Match[str]) -> str:
    character = found[0]
    if "\ud800" <= character <= "\udfff":  # half a character, which UTF-8 cannot hold
        return "\ufffd"
    return _ESCAPES.get(character) or f"\\u{ord(character):04X}"
