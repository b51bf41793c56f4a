"""Places as the graph knows them. Of those that a text may name, search takes the one that the graph covers best."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.matching.communes import ARTICLES, Naming
from extractors.matching.places import places_named
from kg.search.columns import Columns
from kg.search.request import Box, point_in
from kg.search.thesaurus import slips_allowed
from ontologies.places import PlaceCode, centre_of, name_key, places

LARGE_TOWN = 10_000
_DECIMALS = 6
_REMEMBERED_TEXTS = 20_000


@dataclass(frozen=True)
class Place:
    """A place, with its communes, its number of firms in the graph and its centre."""

    kind: str  # street, commune, postcode, epci, department, region, point or box
    code: str
    name: str
    communes: frozenset[str] = frozenset()
    firms: int = 0
    population: int = 0
    lon: float | None = None
    lat: float | None = None
    streets: tuple[int, ...] = ()  # of a street: its positions in the columns, one for each commune that has it
    number: int | None = None  # in that street
    box: Box | None = None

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
        self.find = lru_cache(maxsize=_REMEMBERED_TEXTS)(self._find)
        self.shortened = lru_cache(maxsize=_REMEMBERED_TEXTS)(self._shortened)

    def named(self, text: str) -> Place | None:
        """The place or the point that the whole text names, perhaps in short."""
        if point := point_in(text):
            return Place("point", "", f"{point.lat}, {point.lon}", lon=point.lon, lat=point.lat)
        return self.shortened(text)

    def _find(self, text: str) -> Place | None:
        """The place that the text names exactly."""
        return self._best(places_named(text, approximate=False))

    def namesakes(self, text: str) -> list[Place]:
        """The other communes with firms that the text names exactly."""
        named = (self.place(*one) for one in places_named(text, approximate=False) if one.kind == "commune")
        return [place for place in named if place.firms and place != self.find(text) and not text.isdigit()]

    def _shortened(self, text: str) -> Place | None:
        return self._best(places_named(text))

    def misspelt(self, text: str) -> Place | None:
        """The large town, area or place around the graph's firms that the text misspells."""
        key = name_key(text)
        slips = slips_allowed(key.replace(" ", ""))
        close = process.extract(key, self._local_names, scorer=OSA.distance, score_cutoff=slips) if slips else []
        found = (self.find(name) for name, distance, _ in close if distance == close[0][1])
        return max(filter(None, found), key=lambda place: (place.firms, place.population), default=None)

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

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of a place's name."""
        return frozenset(" ".join([*self.known.names, *self.known.area_names]).split())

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
        lon, lat = (round(degrees, _DECIMALS) for degrees in centre) if (centre := centre_of(codes)) else (None, None)
        return Place(kind, code, name, frozenset(codes), firms, population, lon, lat)

    @cached_property
    def _departments(self) -> set[str]:
        return {commune.department for code in self.positions if (commune := self.known.commune(code))}
