"""How many rows a triple pattern gives, alone or once some of its variables are bound."""

from collections.abc import Mapping
from functools import cache

from pyoxigraph import Literal, NamedNode, QuerySolution, QuerySolutions, Store

from kg.graph.statistics import FREQUENT, PropertyStatistics, Statistics
from kg.sparql.optimizer.parser import Triple, is_variable
from kg.sparql.tokens import Prologue
from ontologies.namespaces import expand

RDF_TYPE = expand("rdf:type")
TEXT_TYPES = (expand("xsd:string"), expand("rdf:langString"))
RARE = PropertyStatistics(20, 20, 20, {})  # a property that the sample missed
CLOSURE_DEPTH = 3
FEW = 3
PATH_SELECTIVITY = 10  # a frequent end of a path is taken to have one in this many of its triples
NO_ROWS = 0.01  # not 0, so that what follows is still ordered

# Each bound variable, with the size of the set that its values are drawn from, or 1 if unknown.
Bound = Mapping[str, float]


class Estimator:
    def __init__(self, store: Store, statistics: Statistics, prologue: Prologue) -> None:
        self.store, self.statistics, self.prologue = store, statistics, prologue
        self.few_values: dict[str, list[str]] = {}
        self.of_path = cache(self._of_path)
        self.count = cache(self._count)

    def fanout(self, triple: Triple, bound: Bound) -> float:
        """Rows out for each row in."""
        subject, path, target = triple.subject, triple.path, triple.object
        known = self.of_path(path)
        if not is_variable(subject) or not is_variable(target):
            variable = target if is_variable(target) else subject
            count = self.count(subject, path, target)
            if variable not in bound:
                return count
            peers = known.objects if variable == target else known.subjects
            return min(1, count / (bound[variable] if bound[variable] > 1 else peers))
        if subject in bound:
            rows = known.triples / max(known.subjects, bound[subject])
            return min(1, rows / max(known.objects, bound[target])) if target in bound else rows
        if target not in bound:
            return known.triples
        if values := self.few_values.get(target):
            return sum(self.count(subject, path, value) for value in values) / len(values)
        return known.triples / known.objects

    def binding(self, triple: Triple, bound: Bound) -> Bound:
        known = self.of_path(triple.path)
        subjects = known.subjects
        if not is_variable(triple.object) and self.prologue.resolve(triple.path[0]) == RDF_TYPE:
            subjects = self.count(triple.subject, triple.path, triple.object)
        sizes = {triple.path[0]: 1.0, triple.object: known.objects, triple.subject: subjects}
        return {**{variable: max(1, sizes[variable]) for variable in triple.variables}, **bound}

    def is_text(self, path: tuple[str, ...]) -> bool:
        """Whether the property's values are strings, judging by one."""
        probe = f"SELECT ?o {{ ?s {' '.join(path)} ?o }} LIMIT 1"
        values = [row["o"] for row in self._ask(probe)] if len(path) == 1 and not is_variable(path[0]) else []
        return any(isinstance(value, Literal) and value.datatype.value in TEXT_TYPES for value in values)

    def _ask(self, probe: str) -> list[QuerySolution]:
        solutions = self.store.query(probe, base_iri=self.prologue.base, prefixes=self.prologue.prefixes)
        assert isinstance(solutions, QuerySolutions)
        return list(solutions)

    def _of_path(self, path: tuple[str, ...]) -> PropertyStatistics:
        if is_variable(path[0]):
            parts = list(self.statistics.values()) or [RARE]
        else:
            steps = (step for step in path if step not in "^/|()*+?")
            parts = [self.statistics.get(self.prologue.resolve(step), RARE) for step in steps] or [RARE]
            if len(path) == 1:
                return parts[0]
        triples = sum(part.triples for part in parts) * (CLOSURE_DEPTH if {"*", "+"} & {*path} else 1)
        if "/" in path:
            return PropertyStatistics(parts[0].triples, parts[0].subjects, parts[-1].objects, {})
        return PropertyStatistics(triples, max(p.subjects for p in parts), max(p.objects for p in parts), {})

    def _count(self, subject: str, path: tuple[str, ...], target: str) -> float:
        """For a pattern with a constant end: from the statistics if that is frequent, else from the store."""
        known = self.of_path(path)
        value = target.split('"')[1] if target.startswith('"') else self.prologue.resolve(target)
        if is_variable(subject) and value in known.frequent:
            return known.frequent[value]
        rows = self._ask(f"SELECT * {{ {Triple(subject, path, target).text} }} LIMIT {FREQUENT}")
        if len(rows) == FREQUENT:
            return FREQUENT * 2 if len(path) == 1 else max(FREQUENT, known.triples / PATH_SELECTIVITY)
        if is_variable(subject) and len(rows) <= FEW:
            # A town given by its name: what follows from it depends on which town it is.
            found = [str(term) for row in rows if isinstance(term := row[subject[1:]], NamedNode)]
            self.few_values.setdefault(subject, found)
        return max(len(rows), NO_ROWS)
