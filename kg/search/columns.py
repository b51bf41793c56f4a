"""Arrays beside the tantivy index, for exact distances and facet counts. A row is an establishment, in SIREN order."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.search.request import CONCEPT_FACETS

Array = NDArray[Any]

PER_FIRM = 1_000_000  # a row's key is its SIREN times this, plus its rank in the firm
NONE = -1


@dataclass(frozen=True)
class Columns:
    key: Array
    nic: Array  # the last five digits of the SIRET, or NONE
    listed: Array  # false for a person found by identifier only
    spare: Array  # an address that a site gives, of a firm that has establishments elsewhere
    standing: Array  # a little above 1 for the establishments that best stand for their firm
    open: Array
    holder: Array  # it declares that it owns walls or shares
    has_site: Array
    size: Array  # positions in `sizes`
    sizes: Array
    title_text: Array  # see `packed`
    commune: Array  # positions in `communes`
    postcode: Array  # one of its commune's ordinary postcodes, or NONE, as for a CEDEX
    lon: Array  # the commune's centre where the address has no point; NaN if that is unknown too
    lat: Array
    located: Array  # whether the point is the address's own
    street: Array  # positions in `street_commune`, or NONE
    number: Array  # in the street, or NONE
    # The concepts of row r are those from concept_start[r] to concept_start[r + 1].
    concept_start: Array
    concept: Array  # positions in `concepts`
    concepts: Array
    concept_facet: Array  # "activity", "product" or "job"
    communes: Array
    commune_firms: Array
    commune_box: Array  # west, south, east, north
    street_commune: Array  # positions in `communes`
    street_key_text: Array
    street_name_text: Array

    @cached_property
    def siren(self) -> Array:
        return self.key // PER_FIRM

    @cached_property
    def titles(self) -> list[str]:
        return unpacked(self.title_text)

    @cached_property
    def of_facet(self) -> dict[str, Array]:
        """Flags each facet's concepts."""
        return {facet: self.concept_facet == facet for facet in CONCEPT_FACETS}

    def save(self, path: Path) -> None:
        np.savez(path, **{part.name: getattr(self, part.name) for part in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Columns":
        with np.load(path) as arrays:
            return cls(**{part.name: arrays[part.name] for part in fields(cls)})


def packed(texts: Iterable[str]) -> Array:
    """As lines of UTF-8. An array of strings would give each the room of the longest."""
    return np.frombuffer("".join(text.replace("\n", " ") + "\n" for text in texts).encode(), dtype=np.uint8)


def unpacked(lines: Array) -> list[str]:
    return lines.tobytes().decode().split("\n")[:-1]


def spread(starts: Array, rows: Array) -> Array:
    """The positions of these rows' items."""
    first = starts[rows]
    counts = starts[rows + 1] - first
    return np.asarray(np.arange(counts.sum()) + np.repeat(first - (np.cumsum(counts) - counts), counts))
