"""Reads a valid query into triples and clauses, and gives up on anything it is not sure of."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property

from kg.sparql.tokens import Token

CLOSING = {"(": ")", "{": "}", "[": "]"}
END = Token("end", "", 0)


@dataclass(frozen=True)
class Triple:
    subject: str
    path: tuple[str, ...]
    object: str

    @cached_property
    def text(self) -> str:
        return f"{self.subject} {' '.join(self.path)} {self.object} ."

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(term for term in (self.subject, self.path[0], self.object) if is_variable(term))


@dataclass(frozen=True)
class Clause:
    """Any other member of a group."""

    kind: str  # FILTER, EXISTS, NOT EXISTS, BIND, VALUES, OPTIONAL, MINUS, UNION, SELECT, SERVICE, GRAPH or LATERAL
    text: str
    variables: frozenset[str]  # all that it mentions
    groups: "list[Group]" = field(default_factory=list)  # a plain nested group is a UNION of one
    binds: frozenset[str] = frozenset()  # for BIND, VALUES and SELECT
    rows: int | None = None  # of VALUES, or the LIMIT of a SELECT
    head: str = ""  # what stands before and after a SELECT's group
    tail: str = ""

    @property
    def is_filter(self) -> bool:
        return self.kind in ("FILTER", "EXISTS", "NOT EXISTS")


Element = Triple | Clause
Group = list[Element]


def is_variable(term: str) -> bool:
    return term.startswith("?")


class UnsupportedError(Exception):
    """The query runs as it was written."""


class Parser:
    def __init__(self, query: str, tokens: list[Token]) -> None:
        self.query, self.tokens, self.at = query, tokens, 0
        self.keys = [token.key for token in tokens]
        # Blank nodes and sequence paths become variables, which `*` would reveal.
        starred = {("SELECT", "*"), ("DISTINCT", "*"), ("REDUCED", "*"), ("DESCRIBE", "*")}
        self.may_add_variables = "_step" not in query and starred.isdisjoint(itertools.pairwise(self.keys))
        self.counter = itertools.count()

    def parse(self) -> Clause:
        if "CONSTRUCT" in self.keys:
            self.at = self.keys.index("CONSTRUCT") + 1
            if self.key != "{":
                raise UnsupportedError
            self.skip_brackets()
        return self.select(0)

    @property
    def token(self) -> Token:
        return self.tokens[self.at] if self.at < len(self.tokens) else END

    @property
    def key(self) -> str:
        return self.keys[self.at] if self.at < len(self.keys) else "END"

    def take(self) -> Token:
        if (token := self.token) is END:
            raise UnsupportedError
        self.at += 1
        return token

    def accept(self, *keys: str) -> bool:
        found = tuple(self.keys[self.at : self.at + len(keys)]) == keys
        self.at += len(keys) * found
        return found

    def source(self, start: int) -> str:
        return self.query[self.tokens[start].start : self.tokens[self.at - 1].end] if self.at > start else ""

    def mentioned(self, start: int) -> frozenset[str]:
        return frozenset("?" + token.text[1:] for token in self.tokens[start : self.at] if token.kind == "variable")

    def skip_brackets(self, *, expression: bool = True) -> None:
        """Moves past the next opening bracket and its match."""
        awaited: list[str] = []
        previous = END
        while True:
            token = self.take()
            after_operand = previous.kind not in ("mark", "word") or previous.key in (")", "}", "TRUE", "FALSE")
            if token.kind == "iri" and expression and awaited[-1:] == [")"] and after_operand:
                raise UnsupportedError  # `?a<?b&&?c>1` holds no IRI
            if token.key in CLOSING:
                awaited.append(CLOSING[token.key])
            elif token.key in (")", "}", "]"):
                if not awaited or awaited.pop() != token.key:
                    raise UnsupportedError
                if not awaited:
                    return
            previous = token

    def skip_until(self, *keys: str) -> None:
        while self.key not in keys:
            if self.key == "(":
                self.skip_brackets()
            elif self.take().key in ("VALUES", "EXISTS"):
                raise UnsupportedError  # a trailing VALUES decides the order by itself

    def select(self, start: int) -> Clause:
        self.skip_until("{")
        head, projected = self.source(start), self.mentioned(start)
        group, after = self.group(), self.at
        self.skip_until("}", "END")
        limits = (self.tokens[at + 1].text for at in range(after, self.at - 1) if self.keys[at] == "LIMIT")
        limit, variables = next(limits, ""), self.mentioned(start)
        rows = int(limit) if limit.isdecimal() else None
        tail = self.source(after)
        return Clause("SELECT", self.source(start), variables, [group], projected or variables, rows, head, tail)

    def group(self) -> Group:
        if not self.accept("{"):
            raise UnsupportedError
        elements: Group = [self.select(self.at)] if self.key == "SELECT" else []
        while not self.accept("}"):
            if self.key == "{" or (self.token.kind == "word" and self.key not in ("TRUE", "FALSE")):
                elements.append(self.clause())
            elif not self.accept("."):
                self.properties(self.term(elements), elements)
        return elements

    def clause(self) -> Clause:
        start, kind = self.at, self.key
        groups: list[Group] = []
        binds: frozenset[str] = frozenset()
        rows = None
        if kind == "{":
            kind, groups = "UNION", [self.group()]
            while self.accept("UNION"):
                groups.append(self.group())
        elif self.accept("OPTIONAL") or self.accept("MINUS"):
            groups = [self.group()]
        elif self.accept("FILTER", "EXISTS") or self.accept("FILTER", "NOT", "EXISTS"):
            kind, groups = " ".join(self.keys[start + 1 : self.at]), [self.group()]
        elif self.accept("VALUES"):
            while self.key != "{":
                self.take()
            binds, opening = self.mentioned(start), self.at
            self.skip_brackets(expression=False)
            rows = self.keys[opening : self.at].count("(") or self.at - opening - 2
        elif kind in ("FILTER", "BIND", "SERVICE", "GRAPH", "LATERAL"):
            self.skip_brackets()
            binds = self.mentioned(self.at - 2) if kind == "BIND" else binds
        else:
            raise UnsupportedError
        return Clause(kind, self.source(start), self.mentioned(start), groups, binds, rows)

    def properties(self, subject: str, elements: Group) -> None:
        while self.token.kind in ("variable", "iri", "name") or self.key in ("A", "^", "(", "!"):
            steps = self.path()
            while True:
                nodes = [subject, *(self.new_variable() for _ in steps[1:]), self.term(elements)]
                for step, (origin, target) in zip(steps, itertools.pairwise(nodes), strict=True):
                    elements.append(
                        Triple(target, step[1:], origin) if _inverse(step) else Triple(origin, step, target)
                    )
                if not self.accept(","):
                    break
            if not self.accept(";"):
                return
            while self.accept(";"):
                pass

    def path(self) -> list[tuple[str, ...]]:
        """The steps of a sequence path, or the whole path as one step."""
        if self.token.kind == "variable":
            return [("?" + self.take().text[1:],)]
        start, steps = self.at, []
        while True:
            first = self.at
            self.accept("^")
            if self.key == "(":
                self.skip_brackets(expression=False)
            elif self.key == "A" or self.token.kind in ("iri", "name"):
                self.take()
            else:
                raise UnsupportedError
            if self.token.kind == "number" and self.token.text.startswith("+"):
                raise UnsupportedError
            self.at += self.key in ("*", "+", "?")
            steps.append(tuple(token.text for token in self.tokens[first : self.at]))
            if not (self.accept("/") or self.accept("|")):
                break
        if "!" in self.keys[start : self.at]:
            raise UnsupportedError  # Oxigraph counts its duplicates differently once both ends are bound
        if self.may_add_variables and "|" not in self.keys[start : self.at]:
            return steps
        return [tuple(token.text for token in self.tokens[start : self.at])]

    def term(self, elements: Group) -> str:
        start, token = self.at, self.take()
        if token.kind == "variable":
            return "?" + token.text[1:]
        if token.key == "[":
            self.properties(node := self.new_variable(), elements)
            if self.accept("]"):
                return node
        elif token.kind == "string":
            if self.token.kind == "language" or self.accept("^^"):
                self.take()
            return self.source(start)
        elif token.kind in ("iri", "name", "number") or token.key in ("TRUE", "FALSE"):
            return token.text
        raise UnsupportedError

    def new_variable(self) -> str:
        if not self.may_add_variables:
            raise UnsupportedError
        return f"?_step{next(self.counter)}"


def _inverse(step: tuple[str, ...]) -> bool:
    return len(step) == 2 and step[0] == "^"
