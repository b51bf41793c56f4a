"""Communes, EPCI, departments and regions, from the shipped official list.

`extractors.matching.places` reads them as people type them.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ontologies.text import words

PLACES_FILE = Path(__file__).parent / "data" / "places.json.gz"
CENTRES_FILE = PLACES_FILE.with_name("centres.json.gz")
_ABBREVIATIONS = {"st": "saint", "ste": "sainte", "sts": "saints", "stes": "saintes", "s": "sur", "ss": "sous"}


class Commune(NamedTuple):
    code: str
    name: str
    postcodes: tuple[str, ...]
    department: str
    region: str
    epci: str | None
    population: int
    parent: str | None  # Paris, Lyon or Marseille, for one of their arrondissements

    @property
    def label(self) -> str:
        """With its department, as every look-up takes it back: "Pujols (33)"."""
        return f"{self.name} ({self.department})"


class PlaceCode(NamedTuple):
    kind: str  # commune, postcode, epci, department or region
    code: str


class Point(NamedTuple):
    lon: float
    lat: float


def name_key(name: str) -> str:
    """One spelling for "St-Étienne", "SAINT ETIENNE" and "Saint-Étienne"."""
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words(name))


class Places:
    """The official list, with its indexes."""

    def __init__(self, tables: dict[str, Any]) -> None:
        self.communes: dict[str, Commune] = {
            code: Commune(code, name, tuple(postcodes), *rest) for code, name, postcodes, *rest in tables["communes"]
        }
        self.departments: dict[str, str] = tables["departments"]
        self.regions: dict[str, str] = tables["regions"]
        self.epcis: dict[str, str] = tables["epcis"]
        self.areas = {"department": self.departments, "region": self.regions, "epci": self.epcis}
        self.former_codes: dict[str, str] = tables["former_codes"]
        self.names: dict[str, list[str]] = tables["names"]
        """Each `name_key`, those of former communes included, with the codes of today's communes."""

    def commune(self, code: str) -> Commune | None:
        """A former code gives the commune that absorbed it; an arrondissement's gives the arrondissement."""
        code = code.strip().upper()
        return self.communes.get(self.former_codes.get(code, code))

    def by_postcode(self, postcode: str) -> list[Commune]:
        """Most populous first, except that an arrondissement comes before its city. CEDEX codes are unknown."""
        return list(self._postcodes.get(postcode, ()))

    def by_name(self, name: str) -> list[Commune]:
        """Those that bear the name today, most populous first; then those that absorbed one that did."""
        return self.by_key(name_key(name))

    def by_key(self, key: str) -> list[Commune]:
        """`by_name`, for a name that is already a `name_key`."""
        return [self.communes[code] for code in self.names.get(key, ())]

    def city(self, commune: Commune) -> Commune:
        """The commune itself; for an arrondissement, its city."""
        return self.communes[commune.parent] if commune.parent else commune

    def members(self, kind: str, code: str) -> list[str]:
        """The codes of the communes of a "commune", "postcode" or area. A city comes with its arrondissements."""
        if kind == "commune":
            return [code, *self.arrondissements.get(code, ())]
        if kind == "postcode":
            served = self.by_postcode(code)
            return [commune.code for commune in [commune for commune in served if commune.parent] or served]
        return self._members.get((kind, code), [])

    @cached_property
    def area_names(self) -> dict[str, list[PlaceCode]]:
        """The departments, regions and EPCI, by `name_key`."""
        found: dict[str, list[PlaceCode]] = {}
        for kind, names in self.areas.items():
            for code, name in names.items():
                found.setdefault(name_key(name), []).append(PlaceCode(kind, code))
        return found

    @cached_property
    def arrondissements(self) -> dict[str, list[str]]:
        """The codes of those of Paris, Lyon and Marseille, by their city's."""
        cities: dict[str, list[str]] = {}
        for commune in self.communes.values():
            if commune.parent:
                cities.setdefault(commune.parent, []).append(commune.code)
        return cities

    @cached_property
    def _members(self) -> dict[tuple[str, str | None], list[str]]:
        members = defaultdict(list)
        for code, commune in self.communes.items():
            for area in (("epci", commune.epci), ("department", commune.department), ("region", commune.region)):
                members[area].append(code)
        return members

    @cached_property
    def _postcodes(self) -> dict[str, list[Commune]]:
        index = defaultdict(list)
        for commune in sorted(self.communes.values(), key=lambda commune: (not commune.parent, -commune.population)):
            for postcode in commune.postcodes:
                index[postcode].append(commune)
        return index


@cache
def places() -> Places:
    return Places(json.loads(gzip.decompress(PLACES_FILE.read_bytes())))


def centre_of(commune_codes: Iterable[str]) -> Point | None:
    """One commune's town hall; for several, the mean of theirs by population. None if no code is known."""
    communes = {commune.code: commune for commune in map(places().commune, commune_codes) if commune}
    people = {code: commune.population or 1 for code, commune in communes.items() if commune.parent not in communes}
    if len(people) <= 1:
        return next((Point(*centres()[code]) for code in people), None)
    everyone = sum(people.values())
    return Point(*(sum(centres()[code][axis] * count for code, count in people.items()) / everyone for axis in (0, 1)))


@cache
def centres() -> dict[str, list[float]]:
    """Longitude and latitude, by the code of each of today's communes and arrondissements."""
    points: dict[str, list[float]] = json.loads(gzip.decompress(CENTRES_FILE.read_bytes()))
    return points


def city_of(code: str) -> str:
    """The code of today's commune; an arrondissement counts as its city."""
    commune = places().commune(code)
    return places().city(commune).code if commune else code


def department_named(key: str) -> str | None:
    """The code of the department with this `name_key`."""
    return next((area.code for area in places().area_names.get(key, ()) if area.kind == "department"), None)


def is_area(name: str) -> bool:
    """Whether it names a department or a region, other than Paris, which is a town as well."""
    key = name_key(name)
    return key != "paris" and any(area.kind != "epci" for area in places().area_names.get(key, ()))
