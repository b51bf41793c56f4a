"""Which communes a text names: "33210 Preignac", "St-Émilion (33)", "Paris 11e", "METZ CEDEX 1", "Annecy-le-Vieux".

Strictness is the `approximate` parameter, which admits a shortened name with no code, and a misspelt one with its
postcode.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from extractors.matching.numerals import in_digits
from extractors.text.wordlists import word_group
from ontologies.places import Commune, city_of, is_area, name_key, places

ARTICLES = ("le", "la", "les", "l")
CONNECTORS = word_group("addresses", "connectors")
MISSPELT = 80  # the least likeness of a misspelt name, of 100
SHORTENED = MISSPELT - 1  # the likeness of a name's first words
POSTCODE_LENGTH = 5
WELL_KNOWN = 5000  # inhabitants
_MOST_SLIPS = 2  # however long the name: Touville-sur-Montfort is not Illeville-sur-Montfort misspelt
_CEDEX_POPULATION = 8000  # inhabitants from which a town may have CEDEX codes
_CODE = r"[0-9]{2,5}|2[ab](?:[0-9]{3})?"
_CODE_FIRST = re.compile(rf"(?:fr? )?(?P<code>{_CODE}) (?P<name>.+?)(?: (?:{_CODE}))?")
_CODE_LAST = re.compile(rf"(?P<name>.+?) (?P<code>{_CODE})")
_CEDEX = re.compile(r" c(?:edex|dx)(?: ?[0-9]{1,2})?\b")
_COUNTRY = re.compile(r"(?<! de)(?<! en) france$")  # not that of Fort-de-France
_CITY = "(?P<city>paris|lyon|marseille)"
_NUMBER_LAST = re.compile(rf"{_CITY} (?P<number>\w+(?: (?:er|eme|e))?)(?: arr\w*)?")
_NUMBER_FIRST = re.compile(rf"(?P<number>\w+) arr\w* (?:de )?{_CITY}")


class Naming(IntEnum):
    """How a text names a place, the surest way first."""

    OFFICIAL = 0  # by its code, or its name of today
    NO_ARTICLE = 1  # "Bouscat"
    FORMER = 2  # as a commune that it absorbed
    APPROXIMATE = 3  # "Sarlat", "33210 Preignc"


Readings = dict[Commune, Naming]


class Locality(NamedTuple):
    """What an address gives of its town."""

    commune: str | None  # INSEE code
    postcode: str | None
    name: str | None


def communes_named(text: str, postcode: str | None = None, approximate: bool = True) -> Readings:
    """The communes that an INSEE code or a name may mean, within the postcode and any code beside the name."""
    key = place_key(text, approximate)
    # A former code yields to a postcode: 75011 was Bonneuil-sur-Marne's.
    if (commune := places().commune(key)) and not (key in places().former_codes and places().by_postcode(key)):
        return _narrowed({commune: Naming.OFFICIAL}, postcode)
    name, code = split_code(key)
    qualified = _named(name, code, approximate and not _bearing(key)) if code else {}
    if not qualified:
        return _named(key, postcode, approximate)
    # "Marseille 13" is the city or its 13th arrondissement, and "Marseille (13)" only the city.
    return _narrowed(qualified if "(" in text else _bearing(key) | qualified, postcode)


@lru_cache(maxsize=100_000)
def possible_communes(code: str | None, postcode: str | None, town: str | None) -> list[Commune]:
    """The likeliest communes of an address. Its INSEE code outranks its postcode, and its postcode its town."""
    if code and (commune := places().commune(code)):
        return list(_narrowed({commune: Naming.OFFICIAL}, postcode))
    town = town or ""
    named = communes_named(town, postcode)
    if len(named) == 1 and not (postcode or split_code(place_key(town))[1]):
        # A short name may be a hamlet's or a former commune's, so with no code it only stands for a well-known town.
        named = {one: how for one, how in named.items() if how != Naming.APPROXIMATE or one.population >= WELL_KNOWN}
    if found := _surest(named) or _served(postcode or place_key(town)):
        return found
    elsewhere = _surest(communes_named(town, approximate=False))
    return elsewhere if len(elsewhere) == 1 else []


def same_town(one: Locality, other: Locality) -> bool:
    """By their communes if both are known, and otherwise by their postcodes or their names."""
    if one.commune and other.commune:
        return city_of(one.commune) == city_of(other.commune)
    if one.postcode and one.postcode == other.postcode:
        return True
    near = not (one.postcode and other.postcode) or one.postcode[:2] == other.postcode[:2]
    return bool(near and one.name and other.name and place_key(one.name) == place_key(other.name))


def place_key(text: str, approximate: bool = True) -> str:
    """The `name_key` without CEDEX or country. A spreadsheet drops the zero of 01400, but "2000" may be a mere word."""
    key = _COUNTRY.sub("", _CEDEX.sub("", name_key(text)))
    return key.zfill(POSTCODE_LENGTH) if approximate and re.fullmatch("[0-9]{4}", key) else key


def split_code(key: str) -> tuple[str, str | None]:
    """A `place_key`'s name, and the postcode, INSEE code or department's number before or after it."""
    parts = _CODE_FIRST.fullmatch(key) or _CODE_LAST.fullmatch(key)
    return (parts["name"], parts["code"].upper()) if parts else (key, None)


def near_postcode(communes: Iterable[Commune], postcode: str) -> list[Commune]:
    """Those of its department, which is all that a CEDEX code tells; those with that very postcode first."""
    start = postcode[:2]
    near = [one for one in communes if one.department == start or any(own[:2] == start for own in one.postcodes)]
    return sorted(near, key=lambda commune: postcode not in commune.postcodes)


def cities_at(postcode: str) -> list[Commune]:
    """The whole communes of a postcode; for a CEDEX code, the large towns of its department."""
    served = dict.fromkeys(map(places().city, places().by_postcode(postcode)))
    return list(served) or large_towns().get(postcode[:2], [])


@cache
def large_towns() -> dict[str, list[Commune]]:
    """By department, the communes that may have CEDEX codes."""
    towns: dict[str, list[Commune]] = {}
    for commune in places().communes.values():
        if commune.population >= _CEDEX_POPULATION:
            towns.setdefault(commune.department, []).append(commune)
    return towns


def town_likeness(written: Sequence[str], commune: Commune) -> float:
    """Out of 100, how well the words of a `name_key` spell the commune's name; `SHORTENED` if they only begin it."""
    official = official_key(commune.name).split()
    if official[0] in ARTICLES and written[0] not in ARTICLES:
        del official[0]
    begins = list(written) == official[: len(written)] and written[-1] not in (*CONNECTORS, "saint", "sainte")
    typed, name = "".join(written), "".join(official)
    misspelt = name.startswith(typed) or OSA.distance(typed, name) <= _MOST_SLIPS  # a form may cut a long name
    return max(fuzz.ratio(typed, name) if misspelt else 0, SHORTENED if begins else 0)


official_key = lru_cache(maxsize=8192)(name_key)


def _named(key: str, code: str | None, approximate: bool) -> Readings:
    """The communes of that name at a postcode or an INSEE code, or in a department; with no code, anywhere."""
    named = _bearing(key)
    if key and code and len(code) >= POSTCODE_LENGTH - 1:
        return _at_postcode(key, named, code.zfill(POSTCODE_LENGTH), approximate)
    named = {commune: how for commune, how in named.items() if not code or commune.department == code}
    if Naming.OFFICIAL in named.values() or not (approximate or code) or is_area(key):
        return named  # "Gironde" is not Gironde-sur-Dropt
    longer = [commune for commune in _shortened(key) if not code or commune.department == code]
    # "Boulay" is as likely the town of Boulay-Moselle as the village of Le Boulay.
    rivals = [one for one in longer if one not in named and (not named or one.population >= WELL_KNOWN)]
    return named | dict.fromkeys(rivals, Naming.APPROXIMATE)


def _bearing(key: str) -> Readings:
    """The communes that bear or bore the name, the surest and then the most populous first."""
    if district := _NUMBER_LAST.fullmatch(key) or _NUMBER_FIRST.fullmatch(key):
        key = " ".join([district["city"], *in_digits(district["number"].split())])
    named = {}
    spellings = [key, *(f"{article} {key}" for article in ARTICLES)]
    for commune in chain.from_iterable(map(places().by_key, spellings)):
        official = official_key(commune.name)
        if commune.parent or official == key:
            named[commune] = Naming.OFFICIAL
        else:
            named[commune] = Naming.NO_ARTICLE if official in spellings else Naming.FORMER
    return dict(sorted(named.items(), key=lambda item: item[1]))


def _at_postcode(key: str, named: Readings, postcode: str, approximate: bool) -> Readings:
    served, coded = places().by_postcode(postcode), places().commune(postcode)
    if exact := [commune for commune in named if commune in served] or [one for one in named if one == coded]:
        return _narrowed({exact[0]: named[exact[0]]}, postcode)
    alike = _alike(key, served) if approximate else [commune for commune in _shortened(key) if commune in served]
    if not alike and (nearby := near_postcode(named, postcode)):
        return {nearby[0]: named[nearby[0]]}
    if approximate and not served:
        # Mergers lengthen names that post keeps using: Ancenis became Ancenis-Saint-Géréon.
        alike = _alike(key, cities_at(postcode)) or near_postcode(_beginning(key), postcode)
    return _narrowed(dict.fromkeys(alike, Naming.APPROXIMATE), postcode)


def _alike(key: str, communes: Iterable[Commune]) -> list[Commune]:
    """Those whose name it shortens or lengthens ("Metz Borny"); else misspells least; else mostly shares."""
    names = {city: official_key(city.name) for city in map(places().city, communes)}
    if longer := [city for city, name in names.items() if name.startswith(f"{key} ") or key.startswith(f"{name} ")]:
        return longer
    scores = {city: town_likeness(key.split(), city) for city in names}
    best = max([SHORTENED, *scores.values()])
    misspelt = [city for city, score in scores.items() if score == best]
    return misspelt or [city for city, name in names.items() if fuzz.token_set_ratio(key, name) >= MISSPELT]


def _narrowed(named: Readings, postcode: str | None) -> Readings:
    """A postcode tells which arrondissement of a city is meant."""
    cities = {commune.code: how for commune, how in named.items()}
    served = places().by_postcode(postcode or "")
    return {commune: cities[commune.parent] for commune in served if commune.parent in cities} or named


def _shortened(key: str) -> list[Commune]:
    """People say "Sarlat" for Sarlat-la-Canéda, cutting before a link. Other names that begin so may be meant too."""
    return _beginning(key) if any(_beginning(f"{key} {link}") for link in CONNECTORS) else []


def _beginning(key: str) -> list[Commune]:
    """The communes with a longer name that begins with these words."""
    names = _sorted_names()
    found = names[bisect_left(names, f"{key} ") : bisect_left(names, f"{key}!")]  # "!" comes just after the space
    return [commune for name in found for commune in places().by_key(name)]


@cache
def _sorted_names() -> list[str]:
    return sorted(places().names)


def _served(postcode: str) -> list[Commune]:
    return [places().communes[code] for code in places().members("postcode", postcode)]


def _surest(named: Readings) -> list[Commune]:
    return [commune for commune, how in named.items() if how == Naming.OFFICIAL] or list(named)
