"""Checks a store against the SHACL shapes, a batch of firms at a time so that memory stays flat."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import shacl_rust
from pyoxigraph import NamedNode, Quad, RdfFormat, Store, serialize

from kg.core.files import data_folder
from kg.core.progress import progress
from kg.vocabularies.editing.checks import shape_problems
from ontologies.namespaces import expand, shorten
from ontologies.vocabulary import Vocabulary

SHAPES = ("graph.ttl", "discovery.ttl")
NODES_PER_BATCH = 1000
EXAMPLES_SHOWN = 3


def _nodes(*names: str) -> list[NamedNode]:
    return [NamedNode(expand(name)) for name in names]


_TYPE, _ABOUT, _FIRM = _nodes("rdf:type", "ens:about", "rov:RegisteredOrganization")
_OWNED = set(
    _nodes("org:hasSite", "org:siteOf", "org:siteAddress", "schema:address", "geo:hasGeometry", "ens:manager")
    + _nodes("ens:commune", "ens:within", "ens:about", "ens:interest", "ens:foundFor", "schema:about")
)
_CONCEPT_LINKS = set(
    _nodes("rov:orgActivity", "ens:declaredActivity", "ens:activity", "ens:certifiedActivity", "ens:product", "ens:job")
    + _nodes("ens:establishmentDeclaredWithin", "ens:establishmentObservedWithin", "ens:establishmentCertifiedWithin")
)
_OTHER_CLASSES = _nodes(
    "org:Site", "locn:Address", "ens:Evidence", "ens:Manager", "ens:Commune", "ens:EPCI", "ens:Department", "ens:Region"
) + _nodes("ens:Profile", "ens:Interest", "ens:Source")


@dataclass(frozen=True, order=True)
class Violation:
    message: str
    node: str
    value: str = ""


@dataclass
class ValidationReport:
    checked: int = 0
    violations: set[Violation] = field(default_factory=set)

    @property
    def conforms(self) -> bool:
        return not self.violations

    def __add__(self, other: "ValidationReport") -> "ValidationReport":
        return ValidationReport(self.checked + other.checked, self.violations | other.violations)

    def __str__(self) -> str:
        if self.conforms:
            return f"Valid: {self.checked:,} things checked against the shapes, no violation."
        by_rule = defaultdict(list)
        for violation in sorted(self.violations):
            by_rule[violation.message].append(violation)
        lines = [f"Not valid: {len(self.violations):,} violations among {self.checked:,} things."]
        for message, found in by_rule.items():
            lines.append(f"{len(found):,} × {message}")
            lines += [f"    {example.node} {example.value}".rstrip() for example in found[:EXAMPLES_SHOWN]]
        return "\n".join(lines)


def validate_store(path: Path) -> ValidationReport:
    store = Store.read_only(str(path))
    # Firms come first and bring what they own; the other classes then only add what no firm links to.
    return _validate(store, chain.from_iterable(_instances(store, kind) for kind in [_FIRM, *_OTHER_CLASSES]))


def validate_sample(path: Path, firms: list[str], size: int) -> ValidationReport:
    sample = random.Random(0).sample(firms, min(size, len(firms)))
    return _validate(Store.read_only(str(path)), map(NamedNode, sample))


def validate_concepts(vocabulary: Vocabulary, iris: list[str] | None = None) -> ValidationReport:
    violations = {Violation(problem.message, problem.concept) for problem in shape_problems(vocabulary, iris)}
    return ValidationReport(len(vocabulary.concepts if iris is None else iris), violations)


def changed_concepts(before: Vocabulary | None, after: Vocabulary) -> list[str]:
    if before is None:
        return list(after.concepts)
    return [
        iri
        for iri, concept in after.concepts.items()
        if before.concept(iri) != concept or before.terms_of(iri) != after.terms_of(iri)
    ]


def _instances(store: Store, kind: NamedNode) -> Iterator[NamedNode]:
    return (quad.subject for quad in store.quads_for_pattern(None, _TYPE, kind))  # type: ignore[misc]


def _validate(store: Store, nodes: Iterable[NamedNode]) -> ValidationReport:
    shapes = "".join((data_folder("shapes") / name).read_text(encoding="utf-8") for name in SHAPES)
    report, checked = ValidationReport(), set[int]()
    unchecked = (node for node in nodes if hash(node) not in checked)
    with progress("Validating") as advance:
        while batch := list(islice(unchecked, NODES_PER_BATCH)):
            described, quads = _description(store, batch)
            checked.update(map(hash, described))
            data = (serialize(quads, format=RdfFormat.N_QUADS) or b"").decode()
            results = shacl_rust.validate(data, shapes, data_format="nt", experimental_index=True)["results"]
            report.violations.update(map(_violation, results))
            advance(len(described))
    report.checked = len(checked)
    return report


def _description(store: Store, seeds: list[NamedNode]) -> tuple[set[NamedNode], list[Quad]]:
    """The seeds, all that they own, and the types of the concepts that they use."""
    seen, waiting, concepts = set(seeds), list(seeds), set()
    quads = []
    while waiting:
        node = waiting.pop()
        reached = []
        for quad in store.quads_for_pattern(node, None, None):
            quads.append(quad)
            target = quad.object
            if not isinstance(target, NamedNode):
                continue
            if quad.predicate in _OWNED:
                reached.append(target)
            elif quad.predicate in _CONCEPT_LINKS:
                concepts.add(target)
            elif target == _FIRM:
                reached += [evidence.subject for evidence in store.quads_for_pattern(None, _ABOUT, node)]  # type: ignore[misc]
        waiting += set(reached) - seen
        seen.update(reached)
    return seen, quads + [quad for concept in concepts for quad in store.quads_for_pattern(concept, _TYPE, None)]


def _violation(result: dict[str, str]) -> Violation:
    path = shorten(str(result.get("resultPath", "")).strip("<>"))
    message = "; ".join(result.get("messages", [])[-1:]) or shorten(result["sourceConstraintComponent"].strip("<>"))
    return Violation(
        f"{path}: {message}" if ":" in path and path[0] != "_" else message,
        result["focusNode"],
        result.get("value", ""),
    )
