"""Where a search looks, and which of a firm's locations lie there."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import cos, radians

import numpy as np

from kg.search.columns import Array, Columns
from kg.search.gazetteer import Gazetteer, Place

DEFAULT_RADIUS = 20
WIDER_RADIUS = 50
EARTH_RADIUS = 6371.0088
KM_PER_DEGREE = radians(EARTH_RADIUS)


@dataclass(frozen=True)
class Area:
    """These communes, and everything within the radius of the place's point."""

    place: Place
    communes: frozenset[str] = frozenset()
    radius: float | None = None
    note: str | None = None

    def members(self, gazetteer: Gazetteer, codes: frozenset[str] | None = None) -> Array:
        """A flag for each commune of the columns."""
        flags = np.zeros(len(gazetteer.positions), dtype=bool)
        wanted = self.communes if codes is None else codes
        flags[[gazetteer.positions[code] for code in wanted if code in gazetteer.positions]] = True
        return flags

    def reach(self, gazetteer: Gazetteer) -> Array:
        """The communes that may hold a location of the area."""
        flags = self.members(gazetteer)
        if self.radius and self.place.lon is not None and self.place.lat is not None:
            high = self.radius / KM_PER_DEGREE
            wide = high / max(cos(radians(min(abs(self.place.lat) + high, 90))), 1e-6)
            west, south, east, north = gazetteer.columns.commune_box.T
            lon, lat = self.place.lon, self.place.lat
            flags |= (west <= lon + wide) & (east >= lon - wide) & (south <= lat + high) & (north >= lat - high)
        return flags

    def distances(self, columns: Columns, locations: Array) -> Array:
        """In km, along a great circle; NaN where either point is unknown."""
        if self.place.lon is None or self.place.lat is None or self.place.is_wide:
            return np.full(len(locations), np.nan)
        lon, lat = np.radians(columns.location_lon[locations]), np.radians(columns.location_lat[locations])
        here = radians(self.place.lat)
        half = (
            np.sin((lat - here) / 2) ** 2 + cos(here) * np.cos(lat) * np.sin((lon - radians(self.place.lon)) / 2) ** 2
        )
        distances: Array = 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(half, 1)))
        return distances


def areas(place: Place, inside: bool, radius: float | None, gazetteer: Gazetteer) -> Iterator[Area]:
    """The area asked for, then wider ones to try while nothing is found. A radius that was given is never widened."""
    if place.is_wide:
        yield Area(place, place.communes, note="inside" if radius else None)
    elif place.lon is None:
        yield Area(place, place.communes, note="no-point" if radius or not inside else None)
        yield Area(place, gazetteer.neighbours(place), note="neighbours")
        yield Area(place, gazetteer.place("department", gazetteer.department(place)).communes, note="department")
    elif radius:
        yield Area(place, radius=radius)
    else:
        if inside:
            yield Area(place, place.communes)
        yield Area(place, place.communes, DEFAULT_RADIUS, "widened" if inside else None)
        yield Area(place, place.communes, WIDER_RADIUS, "widened")
