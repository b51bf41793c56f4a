"""What a search asks, checked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from kg.core.i18n import DEFAULT_LANGUAGE, languages
from ontologies.errors import InputError, Message
from ontologies.places import Point

if TYPE_CHECKING:
    from werkzeug.datastructures import MultiDict

CONCEPT_FACETS = ("activity", "product", "job")
FACETS = (*CONCEPT_FACETS, "town", "size", "has_site")
BASES = ("declared", "observed", "certified")  # each filters on concepts that are known in that way
FILTERS = (*FACETS, *BASES, "siren")
LONGEST_TEXT = 300
LARGEST_RADIUS = 1000
USUAL_LIMIT, MOST_RESULTS = 10, 10_000
MOST_FILTERS = 50
GREATEST_LATITUDE, GREATEST_LONGITUDE = 90, 180
_POINT = re.compile(r"\s*(-?[0-9]{1,3}\.[0-9]+)\s*[,; ]\s*(-?[0-9]{1,3}(?:\.[0-9]+)?)\s*")

Filters = Mapping[str, Sequence[str]]  # OR within a filter, AND between filters


class Box(NamedTuple):
    """A map's view, in degrees."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def parse(cls, text: str) -> "Box":
        """A map that is zoomed far out shows more than the globe, so the sides are cut to it."""
        try:
            west, south, east, north = map(float, text.split(","))
        except ValueError:
            west = south = east = north = 0
        if not (west < east and south < north):
            raise InputError(
                Message("The box should be west,south,east,north in degrees, not %(text)r.", text=text[:80])
            )
        lon, lat = GREATEST_LONGITUDE, GREATEST_LATITUDE
        return cls(max(west, -lon), max(south, -lat), min(east, lon), min(north, lat))


def point_in(text: str) -> Point | None:
    """The point of a text that is "latitude,longitude"."""
    if not (found := _POINT.fullmatch(text)):
        return None
    lat, lon = map(float, found.groups())
    if abs(lat) > GREATEST_LATITUDE or abs(lon) > GREATEST_LONGITUDE:
        raise InputError(Message("%(text)s is not on the globe: give latitude,longitude in degrees.", text=text))
    return Point(lon, lat)


@dataclass(frozen=True)
class SearchRequest:
    text: str = ""
    near: str | None = None  # a street, commune, postcode, department, EPCI or region, or "latitude,longitude"
    radius: float | None = None  # km
    filters: Filters = field(default_factory=dict)
    limit: int = USUAL_LIMIT
    offset: int = 0
    facets: bool = True
    lang: str = DEFAULT_LANGUAGE
    box: Box | None = None  # replaces every other place
    group: bool = True  # whether the branches of a firm that the text names make one hit

    def __post_init__(self) -> None:
        values = [value for chosen in self.filters.values() for value in chosen]
        if max(map(len, [self.text, self.near or "", *values])) > LONGEST_TEXT:
            raise InputError(
                Message("A search, a place or a filter may be %(most)s characters long at most.", most=LONGEST_TEXT)
            )
        if len(values) > MOST_FILTERS:
            raise InputError(Message("A search takes %(most)s filters at most.", most=MOST_FILTERS))
        if unknown := sorted(set(self.filters).difference(FILTERS)):
            raise InputError(
                Message(
                    "There is no facet called %(name)s. There are: %(choices)s.",
                    name=unknown[0],
                    choices=", ".join(FILTERS),
                )
            )
        if self.radius is not None and not 0 < self.radius <= LARGEST_RADIUS:
            raise InputError(Message("The radius should be above 0 and at most %(most)s km.", most=LARGEST_RADIUS))
        if not 0 <= self.limit <= MOST_RESULTS or self.offset < 0:
            raise InputError(
                Message("The limit should be from 0 to %(most)s, and the offset 0 or more.", most=MOST_RESULTS)
            )

    @classmethod
    def from_parameters(cls, given: "MultiDict[str, str]", limit: int = USUAL_LIMIT) -> "SearchRequest":
        """From a URL's parameters. An empty one, as a form sends it, counts as absent."""
        numbers = {name: _number(name, given[name]) for name in ("limit", "offset", "page") if given.get(name)}
        limit = int(numbers.get("limit", limit))
        return cls(
            text=given.get("q", ""),
            near=given.get("near", "").strip() or None,
            radius=_number("radius", given["radius"]) if given.get("radius") else None,
            filters={name: values for name in FILTERS if (values := list(filter(None, given.getlist(name))))},
            limit=limit,
            offset=int(numbers.get("offset", (max(numbers.get("page", 1), 1) - 1) * limit)),
            facets=given.get("facets") != "false",
            lang=given["lang"] if given.get("lang") in languages() else DEFAULT_LANGUAGE,
            box=Box.parse(given["bbox"]) if given.get("bbox") else None,
            group=given.get("group") != "false",
        )


def _number(name: str, text: str) -> float:
    try:
        return float(text.replace(",", ".")) if name == "radius" else int(text)
    except ValueError:
        raise InputError(Message("The %(name)s should be a number, not %(text)r.", name=name, text=text[:40])) from None
