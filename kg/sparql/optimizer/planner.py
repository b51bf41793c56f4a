"""Finds a cheap order for patterns that may run in any order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, QuerySolution, QuerySolutions, Store

from kg.graph.statistics import FREQUENT, PropertyStatistics, Statistics
from kg.sparql.optimizer.parser import Clause, Element, Group, Triple, is_variable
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


LOOKUP = 6  # opening an index costs as much as reading this many triples from it
FILTER_KEEPS = 0.2
STARTS = 6
ONE_FOR_ONE = 1.2
SELECTIVE = 0.9  # a step that keeps a larger share of its rows selects nothing
MARGIN = 2  # estimates are rough: a step moves only for a clear gain


class Plan(NamedTuple):
    cost: float
    rows: float
    bound: Bound
    order: tuple[Element, ...] = ()


class Planner:
    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def plan(self, steps: Sequence[Element], filters: Sequence[Element], bound: Bound) -> Plan:
        """Tries the most selective starts, and goes on greedily from each."""
        best = empty = Plan(0, 1, bound)
        uses = Counter(variable for element in (*steps, *filters) for variable in element.variables)
        # A first pass makes the estimator look up every constant, so that the order written changes nothing.
        steps = sorted(steps, key=lambda step: step.text)
        for step in steps:
            self.fanout(step, {})
        for first in sorted(steps, key=lambda step: self.fanout(step, bound))[:STARTS]:
            plan = self.extend(empty, first, filters)
            left = [step for step in steps if step is not first]
            while left and (best is empty or plan.cost < best.cost):
                urgencies = [self.urgency(step, plan.bound, uses) for step in left]
                plan = self.extend(plan, left.pop(urgencies.index(min(urgencies))), filters)
            if best is empty or (not left and plan.cost < best.cost):
                best = plan
        return self.fetch_early(best, filters, empty)

    def fetch_early(self, plan: Plan, filters: Sequence[Element], empty: Plan) -> Plan:
        """Moves each one-for-one step to where rows are fewest: a town's name before its thousand addresses."""
        stages = [empty]
        for step in plan.order:
            last = stages[-1]
            inputs = step.variables & last.bound.keys()
            possible = [at for at, stage in enumerate(stages) if at and stage.bound.keys() >= inputs]
            at = len(stages) - 1
            if inputs and possible and self.fanout(step, last.bound) < ONE_FOR_ONE:
                at = min(reversed(possible), key=lambda at: stages[at].rows * (1 if stages[at] is last else MARGIN))
            del stages[at + 1 :]
            for moved in (step, *last.order[at:]):
                stages.append(self.extend(stages[-1], moved, filters))
        return stages[-1]

    def urgency(self, step: Element, bound: Bound, uses: Counter[str]) -> tuple[int, float]:
        """Steps that select or lead somewhere, then those that only fetch a value, then cross products."""
        fanout, new = self.fanout(step, bound), step.variables - bound.keys()
        if new == step.variables and fanout > 1:
            return 2, fanout
        return int(fanout > SELECTIVE and all(uses[variable] == 1 for variable in new)), fanout

    def extend(self, plan: Plan, step: Element, filters: Sequence[Element]) -> Plan:
        rows = plan.rows * self.fanout(step, plan.bound)
        bound = self.binding(step, plan.bound)
        newly = sum(bound.keys() >= test.variables and not plan.bound.keys() >= test.variables for test in filters)
        cost = plan.cost + plan.rows * LOOKUP + rows * (1 + newly * LOOKUP)
        return Plan(cost, rows * FILTER_KEEPS**newly, bound, (*plan.order, step))

    def fanout(self, step: Element, bound: Bound) -> float:
        if isinstance(step, Triple):
            return self.estimator.fanout(step, bound)
        return sum(self.branch(group, bound).rows for group in step.groups)

    def binding(self, step: Element, bound: Bound) -> Bound:
        if isinstance(step, Triple):
            return self.estimator.binding(step, bound)
        return {**dict.fromkeys(step.variables, 1.0), **self.branch(step.groups[0], bound).bound}

    def branch(self, group: Group, bound: Bound) -> Plan:
        triples = [element for element in group if isinstance(element, Triple)]
        return self.plan(triples, [test for test in group if isinstance(test, Clause) and test.is_filter], bound)
