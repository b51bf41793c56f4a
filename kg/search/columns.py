"""Arrays beside the tantivy index, for exact distances and facet counts. A row is a firm, in SIREN order."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.search.request import CONCEPT_FACETS

Array = NDArray[Any]


@dataclass(frozen=True)
class Columns:
    siren: Array
    listed: Array  # false for a person found by identifier only
    active: Array
    has_site: Array
    size: Array  # positions in `sizes`
    sizes: Array
    # The locations of row r are those from location_start[r] to location_start[r + 1]; concepts likewise.
    location_start: Array
    location_commune: Array  # positions in `communes`
    location_lon: Array  # the commune's centre where the address has no point; NaN if that is unknown too
    location_lat: Array
    concept_start: Array
    concept: Array  # positions in `concepts`
    concepts: Array
    concept_facet: Array  # "activity", "product" or "job"
    communes: Array
    commune_firms: Array
    commune_centre: Array  # lon, lat
    commune_box: Array  # west, south, east, north

    @cached_property
    def of_facet(self) -> dict[str, Array]:
        """Flags each facet's concepts."""
        return {facet: self.concept_facet == facet for facet in CONCEPT_FACETS}

    def save(self, path: Path) -> None:
        np.savez(path, **{part.name: getattr(self, part.name) for part in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Columns":
        with np.load(path) as arrays:
            return cls(**arrays)


def spread(starts: Array, rows: Array) -> tuple[Array, Array]:
    """The positions of these rows' items, and for each item the position of its row in `rows`."""
    first = starts[rows]
    counts = starts[rows + 1] - first
    owners = np.repeat(np.arange(len(rows)), counts)
    return np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners], owners
