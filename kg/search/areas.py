"""Where a search looks: which establishments an area holds, how far they are, and what to try if it holds none."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import cos, radians

import numpy as np

from kg.search.columns import NONE, Array, Columns
from kg.search.gazetteer import Gazetteer, Place
from kg.search.request import GREATEST_LATITUDE, Box
from ontologies.errors import Message

DEFAULT_RADIUS, WIDER_RADIUS, STREET_RADIUS, CENTRE_RADIUS = 20, 50, 1, 1.5  # km
EARTH_RADIUS = 6371.0088
KM_PER_DEGREE = radians(EARTH_RADIUS)
_LEAST_COSINE = 1e-6  # at a pole
# Shares of its score that an establishment keeps.
FAR = 0.5  # at the edge of the radius
OUTSIDE = 0.3  # outside a place that comes first
OTHER_NUMBER = 0.6  # at another number of the street
SAME_PLACE = 0.3  # of its distance counts, for an establishment in the commune or street itself


@dataclass(frozen=True)
class Area:
    """The place itself, and everything within the radius of its point."""

    place: Place
    radius: float | None = None
    whole_place: bool = True  # false for a radius that was asked for, which is exact
    place_first: bool = False
    note: Message | None = None

    def reach(self, gazetteer: Gazetteer) -> Array:
        """Flags the communes that may hold an establishment of the area."""
        flags = self._communes(gazetteer)
        if box := self._bounds():
            west, south, east, north = gazetteer.columns.commune_box.T
            flags |= (west <= box.east) & (east >= box.west) & (south <= box.north) & (north >= box.south)
        return flags

    def measure(self, rows: Array, gazetteer: Gazetteer) -> tuple[Array, Array]:
        """For each row, the share of its score that it keeps, which is 0 outside the area, and its distance."""
        place, columns = self.place, gazetteer.columns
        distances = self._distances(columns, rows)
        if box := place.box:
            lon, lat = columns.lon[rows], columns.lat[rows]
            return 1.0 * ((lon >= box.west) & (lon <= box.east) & (lat >= box.south) & (lat <= box.north)), distances
        inside = self._inside(rows, gazetteer)
        shares = 1.0 * (inside & self.whole_place)
        if self.radius:
            felt = np.where(inside, SAME_PLACE, 1) * distances
            shares = np.maximum(shares, distances <= self.radius) * FAR ** np.fmin(felt / self.radius, 1)
        if self.place_first:
            shares *= np.where(inside, 1, OUTSIDE)
        if place.number is not None:
            shares *= np.where(inside & (columns.number[rows] == place.number), 1, OTHER_NUMBER)
        return shares, distances

    def is_only_around(self, rows: Array, gazetteer: Gazetteer) -> bool:
        """Whether a town was asked for with no radius, and none of the rows is in it."""
        is_town = self.whole_place and self.place.kind in ("commune", "postcode") and not self.note
        return bool(is_town and len(rows) and not self._inside(rows, gazetteer).any())

    def _inside(self, rows: Array, gazetteer: Gazetteer) -> Array:
        """Flags the rows that are in the place itself. A large town has several postcodes."""
        place, columns = self.place, gazetteer.columns
        if place.streets:
            return np.isin(columns.street[rows], place.streets)
        inside: Array = self._communes(gazetteer)[columns.commune[rows]]
        if place.kind == "postcode":
            inside &= (columns.postcode[rows] == int(place.code)) | (columns.postcode[rows] == NONE)
        return inside

    def _communes(self, gazetteer: Gazetteer) -> Array:
        flags = np.zeros(len(gazetteer.positions), dtype=bool)
        flags[[gazetteer.positions[code] for code in self.place.communes if code in gazetteer.positions]] = True
        return flags

    def _bounds(self) -> Box | None:
        lon, lat = self.place.lon, self.place.lat
        if not self.radius or lon is None or lat is None:
            return self.place.box
        high = self.radius / KM_PER_DEGREE
        wide = high / max(cos(radians(min(abs(lat) + high, GREATEST_LATITUDE))), _LEAST_COSINE)
        return Box(lon - wide, lat - high, lon + wide, lat + high)

    def _distances(self, columns: Columns, rows: Array) -> Array:
        """In km, along a great circle; NaN where either point is unknown, and along a street."""
        place = self.place
        if place.lon is None or place.lat is None or place.is_wide or (place.streets and not self.radius):
            return np.full(len(rows), np.nan)
        lon, lat, here = np.radians(columns.lon[rows]), np.radians(columns.lat[rows]), radians(place.lat)
        north, east = lat - here, lon - radians(place.lon)
        half = np.sin(north / 2) ** 2 + cos(here) * np.cos(lat) * np.sin(east / 2) ** 2
        distances: Array = 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(half, 1)))
        return distances


def areas(
    place: Place, radius: float | None, inside: bool = False, first: bool = False, centre: bool = False
) -> Iterator[Area]:
    """The area asked for, then wider ones to try while nothing is found. A radius that was given is never widened.

    `inside` keeps to the place, and `first` ranks it before its surroundings. `centre` asks for its centre.
    """
    name = place.name
    if place.is_wide or place.lon is None:
        yield Area(place)
    elif radius:
        yield Area(place, radius, whole_place=False, place_first=bool(place.streets))
    elif place.streets:
        yield Area(place, None if inside or first else STREET_RADIUS)
    elif centre:
        yield Area(place, CENTRE_RADIUS, whole_place=False)
        note = Message("Nothing in the centre of %(place)s: these are farther out.", place=name)
        yield Area(place, DEFAULT_RADIUS, place_first=True, note=note)
    else:
        yield Area(place, None if inside else DEFAULT_RADIUS, place_first=first)
        for km in (DEFAULT_RADIUS, WIDER_RADIUS) if inside else (WIDER_RADIUS,):
            note = Message("Nothing closer to %(place)s: the radius was widened to %(km)s km.", place=name, km=km)
            yield Area(place, km, note=note)
