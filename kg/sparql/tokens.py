"""SPARQL's tokens, and the names that a query's prologue declares."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urljoin

from ontologies.namespaces import PREFIXES

LETTER = r"\w\u00b7\u0300-\u036f\u203f\u2040"
LOCAL = rf"(?:[{LETTER}:%-]|\\.)"
TOKEN = re.compile(
    rf"""(?:[ \t\r\n]|\#[^\r\n]*+)*+(?:
      (?P<iri><(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU])*+>)
    | (?P<variable>[?$][{LETTER}]++)
    | (?P<string>\"{{3}}(?:[^"\\]|\\.|"(?!""))*+\"{{3}} | '{{3}}(?:[^'\\]|\\.|'(?!''))*+'{{3}}
        | "(?:[^"\\\r\n]|\\.)*+" | '(?:[^'\\\r\n]|\\.)*+')
    | (?P<language>@[a-zA-Z]++(?:--?[a-zA-Z0-9]++)*+)
    | (?P<number>[+-]?(?:[0-9]++\.[0-9]*+(?=[eE][+-]?[0-9])|[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]++)?)
    | (?P<blank>_:[{LETTER}](?:\.*+[{LETTER}-])*+)
    | (?P<name>(?:[^\W\d_](?:\.{{0,8}}[{LETTER}-]){{0,64}}+)?:(?:{LOCAL}(?:\.*+{LOCAL})*+)?)
    | (?P<word>[^\W\d]\w*+)
    | (?P<unclosed>["'].*)
    | (?P<mark>\^\^|.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def key(self) -> str:
        """Keywords in capitals, marks as they are, and nothing for a term."""
        return self.text.upper() if self.kind in ("word", "mark") else ""


def tokenize(query: str) -> list[Token]:
    """Never fails, and drops only spaces and comments."""
    return [Token(kind, found[kind], found.start(kind)) for found in TOKEN.finditer(query) if (kind := found.lastgroup)]


class Prologue:
    def __init__(self, tokens: Sequence[Token], base: str) -> None:
        self.base = base
        self.prefixes = dict(PREFIXES)
        self.length = 0
        while True:
            match tokens[self.length : self.length + 3]:
                case [Token(key="BASE"), Token("iri", iri), *_]:
                    self.base = self.resolve(iri)
                    self.length += 2
                case [Token(key="PREFIX"), Token("name", prefix), Token("iri", iri)]:
                    self.prefixes[prefix.removesuffix(":")] = self.resolve(iri)
                    self.length += 3
                case _:
                    break

    def resolve(self, term: str) -> str:
        """The IRI that a term stands for; any other term as it is."""
        if term == "a":
            return PREFIXES["rdf"] + "type"
        if term.startswith("<"):
            iri = term[1:-1]
            try:
                return iri if ":" in iri else urljoin(self.base, iri) + "#" * iri.endswith("#")
            except ValueError:
                return iri
        prefix, colon, local = term.partition(":")
        return self.prefixes[prefix] + local.replace("\\", "") if colon and prefix in self.prefixes else term
