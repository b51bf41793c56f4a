"""Places by name or code. Where several share a name, those that the graph covers come first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from kg.search.columns import Columns
from kg.search.thesaurus import slips_allowed
from ontologies.errors import InputError
from ontologies.places import Commune, name_key, places

LARGE_TOWN = 10_000
_POINT = re.compile(r"\s*(-?[0-9]{1,3}\.[0-9]+)\s*[,; ]\s*(-?[0-9]{1,3}(?:\.[0-9]+)?)\s*")
_CODE = re.compile(r"[0-9]{2,3}|[0-9]{5}|[0-9]{9}|2[ab](?:[0-9]{3})?")
_ARTICLES = ("le ", "la ", "les ", "l ")


@dataclass(frozen=True)
class Place:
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


class Gazetteer:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.known = places()
        self.positions: dict[str, int] = {code: position for position, code in enumerate(columns.communes.tolist())}
        self._firms = Counter(dict(zip(self.positions, columns.commune_firms.tolist(), strict=True)))
        self.place = cache(self._place)

    def require(self, text: str) -> Place:
        if point := _POINT.fullmatch(text):
            lat, lon = map(float, point.groups())
            if abs(lat) > 90 or abs(lon) > 180:
                raise InputError(f"{text} is not on the globe: give latitude,longitude in degrees.")
            return Place("point", "", f"{lat}, {lon}", lon=lon, lat=lat)
        key = name_key(text)
        if place := self.find(key) or self.find(re.sub(r" cedex( [0-9]+)?$", "", key)) or self.guess(key):
            return place
        raise InputError(
            f"{text!r} is not a known place. Give a commune, a postcode, a department or latitude,longitude."
        )

    def find(self, key: str) -> Place | None:
        """From a `name_key`: a code, a name, or a name with its postcode or department number."""
        if _CODE.fullmatch(key):
            return self._best(self._coded(key.upper()))
        if place := self._best(self._named(key)):
            return place
        words = key.split()
        for code, name in ((words[-1], words[:-1]), (words[0], words[1:])) if len(words) > 1 else ():
            if _CODE.fullmatch(code):
                communes = (self.known.communes[found] for found in self._commune_codes(" ".join(name)))
                code = code.upper()
                return self._best(("commune", one.code) for one in communes if code in (one.department, *one.postcodes))
        return None

    def guess(self, key: str) -> Place | None:
        """Among the places around the graph's firms, one that this misspells or begins."""
        slips = slips_allowed(key.replace(" ", ""))
        if not slips:
            return None
        close = process.extractOne(key, self.local_names, scorer=OSA.distance, score_cutoff=slips)
        names = [close[0]] if close else self._by_first_words.get(key, [])
        return self._best(found for name in names for found in self._named(name))

    def starting_with(self, prefix: str, limit: int) -> list[Place]:
        starts = tuple(article + prefix for article in ("", *_ARTICLES))
        found = {self.place(*one) for name in self.local_names if name.startswith(starts) for one in self._named(name)}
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
        return place.communes.union(sharing, *(self._members["epci", one.epci] for one in own if one.epci))

    @cached_property
    def local_names(self) -> list[str]:
        communes = self.known.communes
        local = [
            name
            for name, codes in self.known.names.items()
            if communes[codes[0]].population > LARGE_TOWN
            or any(communes[code].department in self._departments for code in codes)
        ]
        return local + [name for name, found in self._areas.items() if found[0][0] != "epci"]

    def _best(self, found: Iterable[tuple[str, str]]) -> Place | None:
        def merit(place: Place) -> tuple[bool, bool, int, int]:
            town = place.kind == "postcode" or (place.kind == "commune" and place.population > LARGE_TOWN)
            return self.covers(place), town and place.firms > 0, place.firms, place.population

        return max((self.place(*one) for one in found), key=merit, default=None)

    def _commune_codes(self, key: str) -> list[str]:
        """An article may be left out, or melted into a preposition: "au Bouscat"."""
        names = self.known.names
        return [code for article in ("", *_ARTICLES) for code in names.get(article + key, ())]

    def _named(self, key: str) -> list[tuple[str, str]]:
        codes = self._commune_codes(key)
        # A commune that once absorbed a village of that name yields to one that bears it today, if that is covered.
        bearing = [code for code in codes if name_key(self.known.communes[code].name).endswith(key)]
        if any(self.known.communes[code].department in self._departments for code in bearing):
            codes = bearing
        return [*(("commune", code) for code in codes), *self._areas.get(key, ())]

    def _coded(self, code: str) -> Iterator[tuple[str, str]]:
        if self.known.by_postcode(code):
            yield "postcode", code
        if commune := self.known.commune(code):
            yield "commune", commune.code
        if code in self.known.departments:
            yield "department", code
        if code in self.known.epcis:
            yield "epci", code

    def _place(self, kind: str, code: str) -> Place:
        known = self.known
        if kind == "commune":
            city = known.communes[code]
            own, name = [city], f"{city.name} ({city.department})"
            districts = self._districts.get(code, [])
        elif kind == "postcode":
            own = known.by_postcode(code)
            own = [one for one in own if one.parent] or own
            name, districts = f"{code} {own[0].name}" + "…" * (len(own) > 1), []
        else:
            own, districts = [known.communes[member] for member in self._members[kind, code]], []
            name = {"epci": known.epcis, "department": known.departments, "region": known.regions}[kind].get(code, code)
        codes = frozenset(one.code for one in (*own, *districts))
        counts = sum(self._firms[member] for member in codes), sum(one.population for one in own)
        return Place(kind, code, name, codes, *counts, *self._centre(codes))

    def _centre(self, codes: Iterable[str]) -> tuple[float | None, float | None]:
        centres = self.columns.commune_centre[[self.positions[code] for code in codes if code in self.positions]]
        centres = centres[~np.isnan(centres[:, 0])]
        return tuple(centres.mean(axis=0).round(6).tolist()) if len(centres) else (None, None)

    @cached_property
    def _departments(self) -> set[str]:
        return {commune.department for code in self.positions if (commune := self.known.commune(code))}

    @cached_property
    def _districts(self) -> dict[str, list[Commune]]:
        districts = defaultdict(list)
        for commune in self.known.communes.values():
            if commune.parent:
                districts[commune.parent].append(commune)
        return districts

    @cached_property
    def _members(self) -> dict[tuple[str, str | None], list[str]]:
        members = defaultdict(list)
        for code, commune in self.known.communes.items():
            epci = self.known.communes[commune.parent].epci if commune.parent else commune.epci
            for area in (("epci", epci), ("department", commune.department), ("region", commune.region)):
                members[area].append(code)
        return members

    @cached_property
    def _areas(self) -> dict[str, list[tuple[str, str]]]:
        areas = defaultdict(list)
        known = self.known
        for kind, names in (("department", known.departments), ("region", known.regions), ("epci", known.epcis)):
            for code, name in names.items():
                areas[name_key(name)].append((kind, code))
        return areas

    @cached_property
    def _by_first_words(self) -> dict[str, list[str]]:
        """People say "Pujols" for Pujols-sur-Ciron."""
        found = defaultdict(list)
        for name in self.local_names:
            found[re.split(r" (?:sur|sous|en|de|d|du|des|les|le|la|l) ", name)[0]].append(name)
        return found
