"""Places as the graph knows them. Of those that a text may name, search takes the one that the graph covers best."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from math import cos, radians

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.matching.communes import ARTICLES, Naming
from extractors.matching.places import places_named
from kg.search.columns import Array, Columns
from kg.search.thesaurus import slips_allowed
from ontologies.errors import InputError, Message
from ontologies.places import PlaceCode, name_key, places

LARGE_TOWN = 10_000
_POINT = re.compile(r"\s*(-?[0-9]{1,3}\.[0-9]+)\s*[,; ]\s*(-?[0-9]{1,3}(?:\.[0-9]+)?)\s*")
_LATITUDE, _LONGITUDE = 90, 180  # the greatest
_DECIMALS = 6
DEFAULT_RADIUS = 20
WIDER_RADIUS = 50
EARTH_RADIUS = 6371.0088
KM_PER_DEGREE = radians(EARTH_RADIUS)
_LEAST_COSINE = 1e-6  # at a pole


@dataclass(frozen=True)
class Place:
    """A place, with its communes, its number of firms in the graph and the centre of their addresses."""

    kind: str  # commune, postcode, epci, department, region or point
    code: str
    name: str
    communes: frozenset[str] = frozenset()
    firms: int = 0
    population: int = 0
    lon: float | None = None
    lat: float | None = None

    @property
    def is_wide(self) -> bool:
        return self.kind in ("epci", "department", "region")

    @property
    def is_large_town(self) -> bool:
        return self.kind == "commune" and self.population > LARGE_TOWN


class Gazetteer:
    """The official places, with what one index holds in each."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.known = places()
        self.positions: dict[str, int] = {code: position for position, code in enumerate(columns.communes.tolist())}
        self._firms = Counter(dict(zip(self.positions, columns.commune_firms.tolist(), strict=True)))
        self.place = cache(self._place)

    def require(self, text: str) -> Place:
        """The place or the point that the whole text names."""
        if point := _POINT.fullmatch(text):
            lat, lon = map(float, point.groups())
            if abs(lat) > _LATITUDE or abs(lon) > _LONGITUDE:
                refusal = Message("%(text)s is not on the globe: give latitude,longitude in degrees.", text=text)
                raise InputError(refusal)
            return Place("point", "", f"{lat}, {lon}", lon=lon, lat=lat)
        if place := self._best(places_named(text)) or self.find(self.corrected(text)):
            return place
        raise InputError(
            Message(
                "%(text)r is not a known place. Give a commune, a postcode, a department or latitude,longitude.",
                text=text,
            )
        )

    def find(self, text: str) -> Place | None:
        """The place that the text names exactly."""
        return self._best(places_named(text, approximate=False))

    def guess(self, key: str) -> Place | None:
        """Among the large towns and the places around the graph's firms, one that this misspells or shortens."""
        if not slips_allowed(key.replace(" ", "")):
            return None
        if place := self.find(self.corrected(key)):
            return place
        place = self._best(places_named(key))
        return place if place and (self.covers(place) or place.is_large_town) else None

    def corrected(self, text: str) -> str:
        """The name of the large town, area or place around the graph's firms that the text misspells; else the text."""
        key = name_key(text)
        slips = slips_allowed(key.replace(" ", ""))
        close = process.extractOne(key, self._local_names, scorer=OSA.distance, score_cutoff=slips) if slips else None
        return close[0] if close else text

    def starting_with(self, prefix: str, limit: int) -> list[Place]:
        """The covered places whose name begins so, those with most firms first."""
        starts = (prefix, *(f"{article} {prefix}" for article in ARTICLES))
        names = (name for name in self._local_names if name.startswith(starts))
        found = {self.place(*one) for name in names for one in places_named(name, approximate=False)}
        named = (place for place in found if self.covers(place) and name_key(place.name).startswith(starts))
        return sorted(named, key=lambda place: (-place.firms, -place.population, place.code))[:limit]

    def covers(self, place: Place) -> bool:
        """Whether it has firms in the graph, or lies in a department that has."""
        return bool(place.firms) or (
            not place.is_wide and bool(place.communes) and self.department(place) in self._departments
        )

    def department(self, place: Place) -> str:
        return self.known.communes[min(place.communes)].department

    def neighbours(self, place: Place) -> frozenset[str]:
        """The communes that share its postcode or its EPCI."""
        own = [self.known.communes[code] for code in place.communes]
        sharing = [other.code for one in own for code in one.postcodes for other in self.known.by_postcode(code)]
        return place.communes.union(sharing, *(self.known.members("epci", one.epci) for one in own if one.epci))

    @cached_property
    def _local_names(self) -> list[str]:
        communes = self.known.communes
        local = [
            name
            for name, codes in self.known.names.items()
            if communes[codes[0]].population > LARGE_TOWN
            or any(communes[code].department in self._departments for code in codes)
        ]
        return local + [name for name, found in self.known.area_names.items() if found[0].kind != "epci"]

    def _best(self, named: Mapping[PlaceCode, Naming]) -> Place | None:
        def merit(one: PlaceCode) -> tuple[int, ...]:
            place = self.place(*one)
            town = place.firms > 0 and (place.kind == "postcode" or place.is_large_town)
            return self.covers(place), named[one] < Naming.FORMER, town, place.firms, -named[one], place.population

        return self.place(*max(named, key=merit)) if named else None

    def _place(self, kind: str, code: str) -> Place:
        codes = self.known.members(kind, code)
        own = [self.known.communes[member] for member in codes]
        if kind == "commune":
            name = own[0].label
        elif kind == "postcode":
            name = f"{code} {own[0].name}" + "…" * (len(own) > 1)
        else:
            name = self.known.areas[kind].get(code, code)
        population = sum(one.population for one in [one for one in own if not one.parent] or own)
        firms = sum(self._firms[member] for member in codes)
        return Place(kind, code, name, frozenset(codes), firms, population, *self._centre(codes))

    def _centre(self, codes: Iterable[str]) -> tuple[float | None, float | None]:
        centres = self.columns.commune_centre[[self.positions[code] for code in codes if code in self.positions]]
        centres = centres[~np.isnan(centres[:, 0])]
        return tuple(centres.mean(axis=0).round(_DECIMALS).tolist()) if len(centres) else (None, None)

    @cached_property
    def _departments(self) -> set[str]:
        return {commune.department for code in self.positions if (commune := self.known.commune(code))}


@dataclass(frozen=True)
class Area:
    """These communes, and everything within the radius of the place's point."""

    place: Place
    communes: frozenset[str] = frozenset()
    radius: float | None = None
    note: Message | None = None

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
            wide = high / max(cos(radians(min(abs(self.place.lat) + high, _LATITUDE))), _LEAST_COSINE)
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
        north, east = lat - here, lon - radians(self.place.lon)
        half = np.sin(north / 2) ** 2 + cos(here) * np.cos(lat) * np.sin(east / 2) ** 2
        distances: Array = 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(half, 1)))
        return distances


def areas(place: Place, inside: bool, radius: float | None, gazetteer: Gazetteer) -> Iterator[Area]:
    """The area asked for, then wider ones to try while nothing is found. A radius that was given is never widened."""
    name = place.name
    if place.is_wide:
        note = Message("A radius does not apply to %(place)s: the search covers that area.", place=name)
        yield Area(place, place.communes, note=note if radius else None)
    elif place.lon is None:
        note = Message("No point is known for %(place)s, so the search is by commune, without distances.", place=name)
        yield Area(place, place.communes, note=note if radius or not inside else None)
        note = Message(
            "Nothing in %(place)s: these are in the communes that share its postcode or its EPCI.", place=name
        )
        yield Area(place, gazetteer.neighbours(place), note=note)
        note = Message("Nothing in or around %(place)s: these are in its department.", place=name)
        yield Area(place, gazetteer.place("department", gazetteer.department(place)).communes, note=note)
    elif radius:
        yield Area(place, radius=radius)
    else:
        yield Area(place, place.communes, None if inside else DEFAULT_RADIUS)
        for km in (DEFAULT_RADIUS, WIDER_RADIUS) if inside else (WIDER_RADIUS,):
            note = Message("Nothing closer to %(place)s: the radius was widened to %(km)s km.", place=name, km=km)
            yield Area(place, place.communes, km, note)
