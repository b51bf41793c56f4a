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
    """Adds `communes`, those the address may be in. `commune` becomes today's code if there is just one.

    A `commune` that has since merged is kept as `former_commune`.
    """
    given = pl.when(pl.col("commune").is_in(list(places().former_codes))).then("commune")
    addresses = addresses.with_columns(former_commune=pl.coalesce(pl.col("^former_commune$"), given))
    if addresses.select(pl.coalesce(PLACE).is_null().all()).item():
        return addresses.with_columns(communes=pl.lit([], pl.List(pl.String)))
    settled = pl.col("commune").is_in(undivided_communes().implode()).fill_null(False)
    doubts = addresses.select(PLACE).filter(~settled).unique()
    found = pl.Series([" ".join(possible_communes(*place)) or None for place in doubts.iter_rows()], dtype=pl.String)
    codes = pl.when(settled).then("commune").otherwise("communes")
    return addresses.join(
        doubts.with_columns(communes=found), on=PLACE, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(communes=codes.str.split(" ").fill_null([]), commune=pl.when(codes.str.len_bytes() == 5).then(codes))


@cache
def undivided_communes() -> pl.Series:
    return pl.Series(list(places().communes.keys() - arrondissements().keys()))


@lru_cache(maxsize=100_000)
def possible_communes(code: str | None, postcode: str | None, town: str | None) -> list[str]:
    served = places().by_postcode(postcode) if postcode else []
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
    return alike or nearby[:1] or served or renamed(town, postcode[:2]) or (named if len(named) == 1 else [])


@lru_cache(maxsize=10_000)
def renamed(town: str, department: str) -> list[Commune]:
    """Mergers lengthen names that post keeps using: Ancenis became Ancenis-Saint-Géréon."""
    start = f"{name_key(town)} "
    longer = {code for name, codes in places().names.items() if name.startswith(start) for code in codes}
    return [places().communes[code] for code in sorted(longer) if code.startswith(department)]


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
