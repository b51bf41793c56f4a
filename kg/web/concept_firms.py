"""The firms that the store has under each concept. It states the roll-ups, so nothing climbs a hierarchy here."""

from collections.abc import Sequence
from functools import lru_cache

from pyoxigraph import NamedNode

from kg.graph.iris import code_of
from kg.sparql.jobs import QueryTarget
from kg.web import context
from ontologies.namespaces import expand

ROLL_UPS = {"declared": "ens:declaredWithin", "observed": "ens:observedWithin", "certified": "ens:certifiedWithin"}
REMEMBERED_ANSWERS = 1024
Argument = int | NamedNode | tuple[NamedNode, ...]


def firms_within(basis: str, concepts: Sequence[str]) -> dict[str, int]:
    """By concept; one that has no firm is left out."""
    if not concepts:
        return {}
    rows = _select("firms-within", within=_roll_up(basis), concepts=tuple(map(NamedNode, concepts)))
    return {row["concept"]: int(row["firms"]) for row in rows}


def some_firms_within(concept: str, limit: int) -> list[dict[str, str]]:
    """The `siren`, `name` and `town` of a few open firms: first those whose site shows the concept."""
    found: list[str] = []
    for basis in ("observed", "certified", "declared"):
        if len(found) < limit:
            rows = _select("some-firms-within", within=_roll_up(basis), concept=NamedNode(concept), limit=limit)
            found += sorted({row["firm"] for row in rows}.difference(found))
    rows = _select("names-and-towns", firms=tuple(map(NamedNode, found[:limit]))) if found else []
    return [row | {"siren": code_of(row["firm"])} for row in sorted(rows, key=lambda row: found.index(row["firm"]))]


def bases_in_use() -> list[str]:
    """Observed activities count even where there is none."""
    return [basis for basis in ROLL_UPS if basis == "observed" or _select("in-use", property=_roll_up(basis))]


def shown_edition() -> str:
    """The edition of NAF in which most of the store's firms are declared."""
    [row] = _remembered(context.source(), "naf-editions")
    in_rev2 = int(row.get("inRev2", 0))
    return "naf2025" if int(row["declaring"]) - in_rev2 > in_rev2 else "naf"


def _roll_up(basis: str) -> NamedNode:
    return NamedNode(expand(ROLL_UPS[basis]))


def _select(name: str, **values: Argument) -> list[dict[str, str]]:
    """A snapshot's store never changes, but an external one may be loaded again at any time."""
    source = context.source()
    return context.select(name, **values) if source.store_url else _remembered(source, name, **values)


@lru_cache(maxsize=REMEMBERED_ANSWERS)
def _remembered(source: QueryTarget, name: str, **values: Argument) -> list[dict[str, str]]:
    return context.select(name, **values)
