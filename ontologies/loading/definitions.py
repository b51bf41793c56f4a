"""Defined classes: OWL class expressions read as tests on a firm's concepts."""

from collections.abc import Mapping
from typing import Any

from ontologies.namespaces import ENS, expand, shorten
from ontologies.rdf.statements import OWL, RDF, Index, Node, Text, is_blank

# ["all" | "any" | "not", *expressions], or ["has", basis, concept]: lists, so that it saves as JSON.
Expression = list[Any]

MAX_PARTS = 1000
MAX_DEPTH = 30
BASES = {
    **{ENS + name: "observed" for name in ("observedWithin", "activity", "product", "job", "topic")},
    **dict.fromkeys((ENS + "declaredWithin", ENS + "declaredActivity", expand("rov:orgActivity")), "declared"),
    **dict.fromkeys((ENS + "certifiedWithin", ENS + "certifiedActivity"), "certified"),
}
_EVERY_FIRM = {OWL + "Thing", *map(expand, ("rov:RegisteredOrganization", "org:Organization", "schema:Organization"))}


class UnsupportedDefinitionError(ValueError):
    """The expression is kept in its file, but classifies no firm."""


class DefinitionReader:
    def __init__(self, described: Index) -> None:
        self._described = described
        self._parts = 0

    def read(self, node: Node, basis: str = "any", depth: int = 0) -> Expression:
        """A concept named outside any restriction is met by a declared, observed or certified one."""
        self._parts += 1
        if depth > MAX_DEPTH or self._parts > MAX_PARTS:
            raise UnsupportedDefinitionError(f"it nests over {MAX_DEPTH} deep or has over {MAX_PARTS} parts")
        if isinstance(node, Text):
            raise UnsupportedDefinitionError(f'it tests the text "{node.value}", not a concept')
        if not is_blank(node):
            return ["all"] if node in _EVERY_FIRM else ["has", basis, node]
        about = {predicate: values[0] for predicate, values in self._described.get(node, {}).items()}
        for name, operator in (("intersectionOf", "all"), ("unionOf", "any"), ("oneOf", "any")):
            if OWL + name in about:
                return [operator, *(self.read(part, basis, depth + 1) for part in self._members(about[OWL + name]))]
        if OWL + "complementOf" in about:
            return ["not", self.read(about[OWL + "complementOf"], basis, depth + 1)]
        value = about.get(OWL + "hasValue") or about.get(OWL + "someValuesFrom")
        if value is None:
            raise UnsupportedDefinitionError("only and, or, not, value and some are evaluated")
        if (predicate := str(about.get(OWL + "onProperty"))) not in BASES:
            raise UnsupportedDefinitionError(f"{shorten(predicate)} does not link a firm to a concept")
        return self.read(value, BASES[predicate], depth + 1)

    def _members(self, cell: Node) -> list[Node]:
        members: list[Node] = []
        while cell != RDF + "nil":
            about = self._described.get(str(cell), {})
            if RDF + "first" not in about or RDF + "rest" not in about or len(members) > MAX_PARTS:
                raise UnsupportedDefinitionError("one of its lists is broken or endless")
            members.append(about[RDF + "first"][0])
            cell = about[RDF + "rest"][0]
        return members


def holds(expression: Expression, known: Mapping[str, set[str]]) -> bool:
    """`known` gives a firm's concepts by basis. What is not known of the firm counts as false."""
    operator, *parts = expression
    if operator == "has":
        return parts[1] in known[parts[0]]
    results = (holds(part, known) for part in parts)
    return all(results) if operator == "all" else any(results) == (operator == "any")


def named(expression: Expression) -> set[str]:
    """The IRIs of the concepts that an expression tests."""
    operator, *parts = expression
    return {parts[1]} if operator == "has" else {concept for part in parts for concept in named(part)}
