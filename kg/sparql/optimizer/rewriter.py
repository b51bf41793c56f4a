"""Rewrites a query so that its speed does not depend on the order in which its patterns were written.

Oxigraph orders joins by their shape alone. Writing `A LATERAL { B }` in place of `A . B` gives the same solutions
when B is a triple pattern, and makes it run them in the order that we chose.
"""

import re

from pyoxigraph import Store

from kg.graph.statistics import Statistics
from kg.sparql.optimizer.parser import Clause, Element, Group, Parser, Triple, UnsupportedError
from kg.sparql.optimizer.planner import Bound, Estimator, Planner
from kg.sparql.tokens import Prologue, tokenize
from ontologies.namespaces import expand

MAX_PATTERNS = 40
BARRIERS = ("OPTIONAL", "MINUS", "BIND")
AGGREGATES = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT", "GROUP", "HAVING"}
VARIABLE = re.compile(r"[?$](\w+)")
PLAIN_ORDER = re.compile(
    r"ORDER\s+BY(?:\s*(?:[?$]\w++|(?:ASC|DESC)\s*\(\s*[?$]\w++\s*\)))++(?:\s*(?:LIMIT|OFFSET)\s+\d++)*+", re.IGNORECASE
)


def rewrite(query: str, base: str, store: Store, statistics: Statistics) -> str:
    """An equivalent of a valid query."""
    tokens = tokenize(query)
    parser = Parser(query, tokens)
    try:
        select = parser.parse()
        if not _is_safe([select]):
            return query
        planner = Planner(Estimator(store, statistics, Prologue(tokens, base)))
        return Rewriter(planner, parser.may_add_variables).select(select)
    except UnsupportedError:
        return query


class Rewriter:
    def __init__(self, planner: Planner, may_add_variables: bool) -> None:
        self.planner, self.may_add_variables = planner, may_add_variables

    def select(self, clause: Clause) -> str:
        group = self.group(clause.groups[0], {})
        if self.may_add_variables and self.sorts_text(clause):
            return _with_sort_key(clause, group)
        return f"{clause.head} {group} {clause.tail}"

    def sorts_text(self, select: Clause) -> bool:
        variable = _sort_variable(select)
        triples = [element for element in select.groups[0] if isinstance(element, Triple)]
        return any(triple.object == variable and self.planner.estimator.is_text(triple.path) for triple in triples)

    def group(self, group: Group, bound: Bound) -> str:
        """`bound` guides the order only: the result is equivalent whatever it holds."""
        filters = [element for element in group if isinstance(element, Clause) and element.is_filter]
        members = [element for element in group if not (isinstance(element, Clause) and element.is_filter)]
        if sum(map(_size, members)) > MAX_PATTERNS:
            raise UnsupportedError
        lines: list[str] = []
        for joined, barrier in _segments(members):
            steps = [element for element in joined if _may_run_per_row(element, members)]
            sources = [element for element in joined if isinstance(element, Clause) and element not in steps]
            if sources and (lines or (len(joined) > 1 and not all(map(_stands_alone, sources)))):
                # Oxigraph may run these for each row, or the reverse: an order forced on either side could hurt.
                return _braces([element.text for element in group])
            for source in sources:
                lines.append(self.clause(source, bound))
                bound = {**dict.fromkeys(_output(source), 1.0), **bound}
            for step in self.planner.plan(steps, filters, bound).order:
                text = step.text if isinstance(step, Triple) else self.clause(step, bound)
                lines.append(f"LATERAL {{ {text} }}" if lines else text)
                bound = self.planner.binding(step, bound)
            if barrier:
                text = self.clause(barrier, bound)
                per_row = barrier.kind == "OPTIONAL" and _is_plain(barrier.groups[0])
                # Left alone, Oxigraph would evaluate an ordered OPTIONAL over the whole graph.
                lines.append(f"LATERAL {{ {text} }}" if per_row and barrier.variables & bound.keys() else text)
                bound = {**dict.fromkeys(barrier.binds, 1.0), **bound}
        return _braces([*lines, *(self.clause(test, bound) for test in filters)])

    def clause(self, clause: Clause, bound: Bound) -> str:
        if clause.kind == "SELECT":
            return self.select(clause)
        if clause.kind == "UNION":
            return " UNION ".join(self.group(group, bound) for group in clause.groups)
        if not clause.groups:
            return clause.text
        if clause.kind == "OPTIONAL" and not _is_plain(clause.groups[0]) and not _stands_alone(clause):
            return clause.text
        keyword = f"FILTER {clause.kind}" if clause.is_filter else clause.kind
        return f"{keyword} {self.group(clause.groups[0], {} if clause.kind == 'MINUS' else bound)}"


def _segments(members: Group) -> list[tuple[Group, Clause | None]]:
    """Runs of joined members, each with the OPTIONAL, MINUS or BIND that ends it."""
    runs: list[Group] = [[]]
    barriers: list[Clause] = []
    for member in members:
        if isinstance(member, Clause) and member.kind == "LATERAL":
            raise UnsupportedError
        if isinstance(member, Clause) and member.kind in BARRIERS:
            barriers.append(member)
            runs.append([])
        else:
            runs[-1].append(member)
    for index in reversed(range(len(barriers))):
        _hoist(runs[index], barriers[index], runs[index + 1], [member for run in runs[: index + 1] for member in run])
    return list(zip(runs, [*barriers, None], strict=True))


def _hoist(before: Group, barrier: Clause, after: Group, earlier: Group) -> None:
    """A join moves up past a barrier when all that they share is surely bound before it."""
    certain = {variable for member in earlier if isinstance(member, Triple) for variable in member.variables}
    reached = set(certain)
    free = [member for member in after if member.variables & barrier.variables <= certain]
    while moving := [member for member in free if member.variables & reached or _stands_alone(member)]:
        for member in moving:
            free.remove(member)
            after.remove(member)
            before.append(member)
            reached |= member.variables


def _may_run_per_row(element: Element, members: Group) -> bool:
    """True of a triple, and of a UNION whose branches read no variable but those that their own triples bind."""
    if isinstance(element, Triple):
        return True
    outside = {variable for member in members if member is not element for variable in member.variables}
    for branch in element.groups if element.kind == "UNION" else ():
        own: set[str] = set()
        for part in sorted(branch, key=lambda part: isinstance(part, Clause) and part.is_filter):
            if isinstance(part, Triple):
                own |= part.variables
            elif part.kind not in ("FILTER", "BIND") or part.variables - part.binds - own or part.binds & outside:
                return False
    return element.kind == "UNION"


def _stands_alone(element: Element) -> bool:
    """Whether it is evaluated once, whatever it is joined with."""
    if isinstance(element, Triple):
        return False
    if element.kind in ("UNION", "OPTIONAL"):
        return all(len(branch) == 1 and _stands_alone(branch[0]) for branch in element.groups)
    return element.kind in ("VALUES", "SELECT", "SERVICE")


def _is_plain(group: Group) -> bool:
    return all(isinstance(element, Triple) or element.kind == "FILTER" for element in group)


def _is_safe(group: Group, within: frozenset[str] = frozenset()) -> bool:
    """Oxigraph lets outer values into OPTIONAL and EXISTS, so some things in them answer differently in each order."""
    in_exists = not within.isdisjoint({"EXISTS", "NOT EXISTS"})
    for clause in (element for element in group if isinstance(element, Clause)):
        if in_exists and clause.kind in ("BIND", "VALUES", "SELECT"):
            return False
        if (in_exists or "OPTIONAL" in within) and (
            clause.kind == "MINUS"
            or (clause.kind == "SELECT" and re.search("LIMIT|OFFSET", clause.tail.upper()))
            or (clause.kind == "UNION" and not (_may_run_per_row(clause, group) or _stands_alone(clause)))
        ):
            return False
        if not all(_is_safe(inner, within | {clause.kind}) for inner in clause.groups):
            return False
    return True


def _output(element: Element) -> frozenset[str]:
    if isinstance(element, Clause) and element.kind == "UNION":
        return frozenset(variable for branch in element.groups for part in branch for variable in _output(part))
    return element.binds if isinstance(element, Clause) and element.binds else element.variables


def _size(element: Element) -> int:
    if isinstance(element, Clause) and element.kind == "UNION":
        return sum(_size(part) for branch in element.groups for part in branch)
    return 1


def _braces(lines: list[str]) -> str:
    return "{\n" + "\n".join(lines) + "\n}"


def _sort_variable(select: Clause) -> str | None:
    """The first variable of a plain ORDER BY, in a query that does not group."""
    if not PLAIN_ORDER.fullmatch(select.tail) or any(token.key in AGGREGATES for token in tokenize(select.head)):
        return None
    return f"?{VARIABLE.findall(select.tail)[0]}"


def _with_sort_key(select: Clause, group: str) -> str:
    """The query with its ORDER BY on text several times faster.

    Oxigraph reads a stored string from disk at every comparison, but keeps a computed one in memory. Text with a
    null character added is such a string, and sorts in the same order.
    """
    text = _sort_variable(select)
    key = f"?_step_key_{VARIABLE.findall(select.tail)[0]}"
    is_text = f"isLiteral({text}) && DATATYPE({text}) = <{expand('xsd:string')}>"
    bind = f'BIND (IF({is_text}, CONCAT({text}, "\\u0000"), {text}) AS {key})'
    return f"{select.head} {{ {group} {bind} }} {VARIABLE.sub(key, select.tail, 1)}"
