"""Which commune an address is in, from whatever it gives of INSEE code, postcode and town."""

import re
from functools import cache, lru_cache

import polars as pl
from rapidfuzz import fuzz

from ontologies.places import Commune, name_key, places

PLACE = ["commune", "postcode", "town"]
CEDEX = re.compile(r"\s*\bc[eé]dex\b.*", re.IGNORECASE)
LEAST_LIKENESS = 80


def with_communes(addresses: pl.DataFrame) -> pl.DataFrame:
    """Adds `communes`, those the address may be in. `commune` becomes today's code if there is just one."""
    given = addresses.select(PLACE).unique()
    found = pl.Series("communes", [possible_communes(*place) for place in given.iter_rows()], pl.List(pl.String))
    only = pl.when(pl.col("communes").list.len() == 1).then(pl.col("communes").list.first())
    return addresses.join(
        given.with_columns(found), on=PLACE, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(commune=only)


@lru_cache(maxsize=100_000)
def possible_communes(code: str | None, postcode: str | None, town: str | None) -> list[str]:
    if not (code or postcode or town):
        return []
    served = places().by_postcode(postcode or "")
    if code and (known := places().commune(code)):
        found = [known]
    else:
        found = by_town(CEDEX.sub("", town or ""), postcode, served)
    if districts := [commune for commune in served if commune.parent in {city.code for city in found}]:
        found = districts
    return [commune.code for commune in found]


def by_town(town: str, postcode: str | None, served: list[Commune]) -> list[Commune]:
    named = places().by_name(town)
    if not postcode:
        return [commune for commune in named if name_key(commune.name) == name_key(town)] or named
    if both := [commune for commune in named if commune in served]:
        return both[:1]
    alike = [
        commune for commune in served if fuzz.token_set_ratio(name_key(town), name_key(commune.name)) >= LEAST_LIKENESS
    ]
    # A CEDEX code is in no table, but it begins like the town's own postcodes.
    nearby = [commune for commune in named if any(own[:2] == postcode[:2] for own in commune.postcodes)]
    return alike or nearby[:1] or served or (named if len(named) == 1 else [])


@cache
def arrondissements() -> dict[str, list[str]]:
    cities: dict[str, list[str]] = {}
    for town in places().communes.values():
        if town.parent:
            cities.setdefault(town.parent, []).append(town.code)
    return cities


def city_codes() -> dict[str, str]:
    """For arrondissements and former communes, the code of today's whole commune."""
    return places().former_codes | {code: city for city, codes in arrondissements().items() for code in codes}


def department_of(commune: pl.Expr) -> pl.Expr:
    return commune.str.extract(r"^(9[78]\d|\w\w)")
