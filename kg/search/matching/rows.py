"""A row's cells as people type them, read into a `Listing`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.fields.addresses import parse_address
from extractors.fields.phones import PHONE, written_numbers
from extractors.matching.firm_names import LONGEST_NAME
from extractors.matching.linkage import Listing, Point
from extractors.matching.places import communes_within
from extractors.matching.streets import KINDS, street_key
from kg.core.urls import site_key, typed_url
from ontologies.codes.naf import Subclasses
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import InputError
from ontologies.places import name_key, places
from ontologies.text import flatten, tidy, words

_LONGEST_TOWN = 6  # words
_SHORTEST_MISSPELT_TOWN = 4  # letters
_NUMBER = r"\d{1,4}(?: ?(?:bis|ter|[a-z](?![a-z'.]))\b)?"
_NUMBER_FIRST = re.compile(rf"(?:n[°o] ?)?({_NUMBER}(?: ?(?:[-/]|a|et) ?{_NUMBER})*)\b[ ,]*(.+)")
_NUMBER_LAST = re.compile(rf"(.+?)[ ,]+(?:n[°o] ?)?({_NUMBER})")
_POSTCODE = re.compile(r"(?<!\d)(?<!bp )(?<!cs )(?:f-)?(\d{5}|\d\d \d{3})(?!\d)[ ,-]*(\D*)")
_BOX = re.compile(r"\b(?:b\.? ?p|c\.? ?s|tsa)\.? ?\d+\b|\bcedex(?: \d\d?)?\b")
_SEVERAL = re.compile(r"[\s;,|]+")


class Row(NamedTuple):
    """The cells that tell of one business. Several values of a kind are alternatives."""

    names: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()  # each a street, with or without its number, postcode and town
    towns: tuple[str, ...] = ()  # or departments, regions, INSEE codes
    postcodes: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    activities: tuple[str, ...] = ()  # NAF codes of any level
    point: Point | None = None

    @property
    def can_match(self) -> bool:
        """An address alone names nobody."""
        return bool(self.names or self.phones or self.sites)

    @classmethod
    def of(cls, name: str, address: str = "", town: str = "", postcode: str = "") -> "Row":
        names, addresses, towns, postcodes = ((cell,) if cell else () for cell in (name, address, town, postcode))
        return cls(names, addresses, towns, postcodes)


class Address(NamedTuple):
    lines: list[tuple[str | None, str]]
    town: str | None
    postcode: str | None


def read_row(row: Row, covered: frozenset[str] = frozenset()) -> Listing:
    """A misspelt town may be one of the `covered` communes."""
    addresses = [read_address(cell, covered) for cell in _clean(row.addresses)]
    towns = _clean(row.towns) or [address.town for address in addresses if address.town]
    postcodes = _clean(row.postcodes) or [address.postcode for address in addresses if address.postcode]
    return Listing(
        names=_clean(row.names),
        streets=[line for address in addresses for line in address.lines],
        communes=_communes(towns, postcodes, covered),
        point=row.point,
        phones={number for cell in _clean(row.phones) for number in _phones(cell)},
        sites={site_key(url) for cell in _clean(row.sites) for url in map(typed_url, _SEVERAL.split(cell)) if url},
        activities={code for cell in _clean(row.activities) for code in _subclasses(cell)},
    )


def _clean(cells: Iterable[str]) -> list[str]:
    lines = (tidy(cell[:LONGEST_NAME].replace("\n", ", ").encode(errors="replace").decode()) for cell in cells)
    return [line for line in lines if words(line)]


def read_address(cell: str, covered: frozenset[str] = frozenset()) -> Address:
    """Both as a site's addresses are read, and as a bare line, which need not start with a type of street."""
    parsed, line = parse_address(cell), _BOX.sub(" ", flatten(cell))
    town, postcode = (parsed.city, parsed.postcode) if parsed else (None, None)
    if posted := _POSTCODE.search(line):
        line, postcode = line[: posted.start()] or posted[2], postcode or posted[1].replace(" ", "")
        town = town or posted[2].strip(" ,")
    lines = [(parsed.number, parsed.street)] if parsed and parsed.street else []
    line, ending = _without_town(" ".join(line.split()).strip(" ,-"), town, covered)
    if first := _NUMBER_FIRST.fullmatch(line):
        lines.append((first[1], first[2]))
    elif (last := _NUMBER_LAST.fullmatch(line)) and not (lines and lines[0][0]):
        lines += [(last[2], last[1]), (None, line)]
    elif not (lines and lines[0][0]):
        lines.append((None, line))
    # Of two readings of one street, that with a number tells more.
    numbered = {street_key(street) for number, street in lines if number}
    distinct = {
        street_key(street): (number, street) for number, street in lines if number or street_key(street) not in numbered
    }
    return Address([line for key, line in distinct.items() if key], town or ending, postcode)


def _without_town(line: str, town: str | None, covered: frozenset[str]) -> tuple[str, str | None]:
    """The line "13 en Chaplerue Metz" ends with its town, and "rue de Metz" with a street's name."""
    spans = [found.start() for found in re.finditer(r"(?<![a-z0-9])[a-z]", line)]
    for start in spans[-_LONGEST_TOWN:]:
        rest, ending = line[:start].strip(" ,-("), name_key(line[start:])
        if (town and ending == name_key(town)) or ending in _names_of(covered):
            named = [word for word in street_key(rest).split() if word not in KINDS and not word[0].isdigit()]
            if not rest or (named and words(rest)[-1] not in ("de", "d", "du", "saint", "st")):
                return rest, ending
    return line, None


def _communes(towns: Iterable[str], postcodes: Iterable[str], covered: frozenset[str]) -> set[str] | None:
    pairs = [(town, postcode) for town in towns or [""] for postcode in postcodes or [""] if town or postcode]
    return set().union(*(_within(*pair, covered) for pair in pairs)) if pairs else None


@lru_cache(maxsize=256)
def _within(town: str, postcode: str, covered: frozenset[str]) -> set[str]:
    """Failing the town as typed: that which it misspells, then that before its district, as in "Metz Sablon"."""
    if town and not communes_within(town, None):
        typed = words(town)[:_LONGEST_TOWN]
        close = process.extract(name_key(town), _names_of(covered), scorer=OSA.distance, score_cutoff=1)
        starts = (" ".join(typed[:length]) for length in range(len(typed) - 1, 0, -1))
        if len(close) == 1 and len(town) >= _SHORTEST_MISSPELT_TOWN:
            town = close[0][0]
        else:
            town = next((start for start in starts if places().by_name(start)), town)
    return communes_within(town, postcode) or set()


@lru_cache(maxsize=4)
def _names_of(codes: frozenset[str]) -> frozenset[str]:
    return frozenset(name_key(places().city(commune).name) for commune in map(places().commune, codes) if commune)


def _phones(cell: str) -> Iterator[str]:
    if whole := PHONE.normalise(cell.removesuffix(".0")):
        yield whole
    yield from (number for number, _, _ in written_numbers(flatten(cell)))


@lru_cache(maxsize=256)
def _subclasses(code: str) -> set[str]:
    with suppress(InputError):  # what is no code tells no firm from another
        return Subclasses([code]).of(*EDITIONS)
    return set()
