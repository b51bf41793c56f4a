"""Finds a cheap order for patterns that may run in any order."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kg.sparql.optimizer.estimates import Bound, Estimator
from kg.sparql.optimizer.parser import Clause, Element, Group, Triple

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
