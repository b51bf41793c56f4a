"""Statements added and removed, in a form that a person can read before accepting them."""

from collections import Counter
from collections.abc import Iterator

from ontologies.namespaces import shorten
from ontologies.rdf.statements import CLASS, OWL, RDF, RDFS, TYPE, Node, Statement, Text, index, is_blank, spell
from ontologies.rdf.writing import DECLARATIONS

_DEEPEST = 40
_SETS = {OWL + name for name in "intersectionOf unionOf oneOf members distinctMembers disjointUnionOf".split()}
_BOTH_WAYS = "disjointWith equivalentClass equivalentProperty propertyDisjointWith inverseOf sameAs differentFrom"
_SYMMETRIC = {OWL + name for name in _BOTH_WAYS.split()}
_ROUTINE = (DECLARATIONS - {CLASS}) | {RDFS + "Datatype"}


def readable_changes(added: set[Statement], removed: set[Statement]) -> list[str]:
    """Leaves out what a tool does by itself on saving: declaring what is used, and reordering what has no order."""
    plus, minus = Counter(_sentences(added)), Counter(_sentences(removed))
    signed = [(text, "+") for text in plus - minus] + [(text, "-") for text in minus - plus]
    return [f"{sign} {text}" for text, sign in sorted(signed)]


def _sentences(statements: set[Statement]) -> Iterator[str]:
    about = index(statements)
    values = {value for _, _, value in statements}
    shown: set[Node] = set()

    def show(node: Node, depth: int = 0, unordered: bool = False) -> str:
        if isinstance(node, Text):
            return f"{spell(Text(node.value))}^^{show(node.datatype)}" if node.datatype else spell(node)
        if not is_blank(node):
            return shorten(node) if shorten(node) != node else spell(node)
        if node in shown or depth > _DEEPEST:
            return node
        items = []
        while RDF + "first" in about.get(str(node), {}) and node not in shown:
            shown.add(node)
            cell = about[str(node)]
            items.append(show(cell[RDF + "first"][0], depth + 1))
            node = cell.get(RDF + "rest", [RDF + "nil"])[0]
        if items:
            return f"( {' '.join(sorted(items) if unordered else items)} )"
        shown.add(node)
        parts = (
            f"{show(predicate)} {show(value, depth + 1, predicate in _SETS)}"
            for predicate, found in about.get(str(node), {}).items()
            for value in found
            if (predicate, value) not in ((TYPE, CLASS), (TYPE, OWL + "Restriction"))
        )
        return f"[ {' ; '.join(sorted(parts))} ]"

    for subject, predicate, value in statements:
        if not is_blank(subject) and not (predicate == TYPE and value in _ROUTINE):
            sides = [show(subject), show(value, 0, predicate in _SETS)]
            if predicate in _SYMMETRIC and not is_blank(value):
                sides.sort()
            yield f" {show(predicate)} ".join(sides)
    for subject in sorted(filter(is_blank, about), key=values.__contains__):
        if subject not in shown:
            yield show(subject)
