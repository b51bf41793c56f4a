"""How many triples each property has, estimated at build time from a sample of subjects."""

import json
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, Store

from kg.core.files import write_text

STATISTICS_FILE = "statistics.json"
SAMPLE = 100_000
OBJECT_SAMPLE = 1_000
FREQUENT = 500  # rarer values are counted when a query names them
FEWEST_SEEN = 5  # times in the sample, for a count to be scaled up


class PropertyStatistics(NamedTuple):
    triples: float
    subjects: float
    objects: float
    frequent: dict[str, float]


Statistics = dict[str, PropertyStatistics]


def write_statistics(store: Store, folder: Path) -> None:
    """Takes a second or two whatever the store's size."""
    write_text(folder / STATISTICS_FILE, json.dumps(measure(store)))


def read_statistics(folder: Path) -> Statistics | None:
    try:
        written = json.loads((folder / STATISTICS_FILE).read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    return {iri: PropertyStatistics(*numbers) for iri, numbers in written.items()}


def measure(store: Store, sample: int = SAMPLE) -> Statistics:
    subjects: dict[str, set[object]] = defaultdict(set)
    objects: dict[str, Counter[str]] = defaultdict(Counter)
    # Oxigraph keeps triples in the order of their subject's hash, so the first ones are a fair sample of subjects.
    for quad in islice(store.quads_for_pattern(None, None, None), sample):
        iri = quad.predicate.value
        subjects[iri].add(quad.subject)
        objects[iri][getattr(quad.object, "value", "")] += 1
    seen = {iri: values.total() for iri, values in objects.items()}
    scale = 1.0
    if sum(seen.values()) == sample:
        yardstick = min(seen, key=lambda iri: abs(seen[iri] - sample / 100))
        scale = sum(1 for _ in store.quads_for_pattern(None, NamedNode(yardstick), None)) / seen[yardstick]
    return {
        iri: PropertyStatistics(
            seen[iri] * scale,
            len(subjects[iri]) * scale,
            max(len(values), seen[iri] * scale / _triples_per_object(store, iri)),
            {
                value: count * scale
                for value, count in values.items()
                if count >= FEWEST_SEEN and count * scale >= FREQUENT
            },
        )
        for iri, values in objects.items()
    }


def _triples_per_object(store: Store, iri: str) -> float:
    values = [quad.object for quad in islice(store.quads_for_pattern(None, NamedNode(iri), None), OBJECT_SAMPLE)]
    return len(values) / len(set(values)) if len(values) < OBJECT_SAMPLE or len(set(values)) > 1 else float("inf")
