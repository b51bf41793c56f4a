"""Names blank nodes after what they say, so that an unchanged axiom compares equal in any two files."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from ontologies.statements import Node, Statement, is_blank, line, spell

_ROUNDS = 6  # how far apart two nodes may differ and still be told apart; beyond, the file's order decides


def with_stable_blank_nodes(statements: list[Statement]) -> list[Statement]:
    plain = [statement for statement in statements if not is_blank(statement[0]) and not is_blank(statement[2])]
    seen: Counter[str] = Counter()
    for axiom in axioms(statements) if len(plain) < len(statements) else ():
        ranks = {node: f"_:{rank}" for rank, node in enumerate(_ranked(axiom))}
        digest = _digest(sorted(map(line, _renamed(axiom, ranks))))
        seen[digest] += 1
        plain += _renamed(axiom, {node: f"_:b{digest}n{seen[digest]}r{rank[2:]}" for node, rank in ranks.items()})
    return plain


def axioms(statements: list[Statement]) -> Iterator[list[Statement]]:
    """The groups of statements that blank nodes hold together."""
    touching: dict[Node, list[Statement]] = defaultdict(list)
    for statement in statements:
        for node in filter(is_blank, statement):
            touching[node].append(statement)
    for start in list(touching):
        group: dict[Statement, None] = {}
        waiting = [start]
        while waiting:
            for statement in touching.pop(waiting.pop(), ()):
                group[statement] = None
                waiting += filter(is_blank, statement)
        if group:
            yield list(group)


def _ranked(axiom: list[Statement]) -> list[Node]:
    colours = {node: "" for statement in axiom for node in statement if is_blank(node)}
    for _ in range(_ROUNDS):
        around = defaultdict(list)
        for subject, predicate, value in axiom:
            around[value].append(f"<{predicate} {colours.get(subject, spell(subject))}")
            around[subject].append(f">{predicate} {colours.get(value, spell(value))}")
        colours = {node: _digest([colour, *sorted(around[node])]) for node, colour in colours.items()}
        if len(set(colours.values())) == len(colours):
            break
    return sorted(colours, key=colours.__getitem__)


def _renamed(axiom: list[Statement], names: dict[Node, str]) -> list[Statement]:
    return [(names.get(subject, subject), predicate, names.get(value, value)) for subject, predicate, value in axiom]


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
