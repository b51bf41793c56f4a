"""The communes of a table of addresses, and the former commune that an address names.

A merged commune often has a street of the same name in each of those that it took in.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

import polars as pl

from extractors.matching.communes import POSTCODE_LENGTH, possible_communes
from extractors.matching.streets import KINDS, LINKS, STREET_TYPES
from ontologies.places import name_key, places

PLACE = ["commune", "postcode", "town"]
SUFFIXED = re.compile(r"(.+?)\s*(?:\((.+)\)|\s-\s+(.+))")


def with_communes(addresses: pl.DataFrame) -> pl.DataFrame:
    """Adds `communes`, those the address may be in. `commune` becomes today's code if there is just one.

    A `commune` that has since merged is kept as `former_commune`.
    """
    given = pl.when(pl.col("commune").is_in(list(places().former_codes))).then("commune")
    addresses = addresses.with_columns(former_commune=pl.coalesce(pl.col("^former_commune$"), given))
    if addresses.select(pl.coalesce(PLACE).is_null().all()).item():
        return addresses.with_columns(communes=pl.lit([], pl.List(pl.String)))
    settled = pl.col("commune").is_in(_undivided_communes().implode()).fill_null(False)
    doubts = addresses.select(PLACE).filter(~settled).unique()
    possible = (possible_communes(*place) for place in doubts.iter_rows())
    found = pl.Series([" ".join(one.code for one in communes) or None for communes in possible], dtype=pl.String)
    codes = pl.when(settled).then("commune").otherwise("communes")
    sole = pl.when(codes.str.len_bytes() == POSTCODE_LENGTH).then(codes)
    return addresses.join(
        doubts.with_columns(communes=found), on=PLACE, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(communes=codes.str.split(" ").fill_null([]), commune=sole)


@cache
def _undivided_communes() -> pl.Series:
    return pl.Series(list(places().communes.keys() - places().arrondissements.keys()))


def city_codes() -> dict[str, str]:
    """For arrondissements and former communes, the code of today's whole commune."""
    known = places()
    return known.former_codes | {code: city for city, codes in known.arrondissements.items() for code in codes}


def department_of(commune: pl.Expr) -> pl.Expr:
    """The department's code, from a commune's."""
    return commune.str.extract(r"^(9[78]\d|\w\w)")


def _former_key(name: str | None) -> str:
    """One spelling for "La Jumellière" and "JUMELLIERE"."""
    return " ".join(word for word in name_key(name or "").split() if word not in LINKS)


@cache
def former_names() -> dict[str, set[str]]:
    """The `_former_key`s of the communes that each merged commune took in."""
    merged, names = set(places().former_codes.values()), defaultdict(set)
    for name, codes in places().names.items():
        for code in merged.intersection(codes):
            names[code].add(_former_key(name))
    return {code: keys - {_former_key(places().communes[code].name)} for code, keys in names.items()}


def named_former(commune: str, names: Collection[str], town: str | None, *lines: str | None) -> str | None:
    """The one of `names` that the address gives, in its lines or else as its town."""
    today = _former_key(places().communes[commune].name)
    for line in lines:
        # Annecy is both a former commune and today's; "Chemillé-en-Anjou" holds "Chemillé" and does not mean it.
        if (name := _longest_in(line, {*names, today})) in names:
            return name
    name = _longest_in(town, {*names, today})
    return None if name == today else name


def _longest_in(text: str | None, names: Collection[str]) -> str | None:
    """A name after a street's type is left out: "Route de Chemillé" leads to Chemillé, and so is somewhere else."""
    padded = f" {_former_key(text)} "
    before = {name: padded.partition(f" {name} ")[0].rpartition(" ")[2] for name in names if f" {name} " in padded}
    named = [name for name, word in before.items() if STREET_TYPES.get(word, word) not in KINDS]
    return max(sorted(named), key=len, default=None)


def without_former(street: str, commune: str, former: str | None) -> tuple[str, str | None]:
    """The BAN may tell twins apart in their names: "Rue de la Gare (La Jumellière)" gives the street and that place."""
    if suffixed := SUFFIXED.fullmatch(street):
        name = _former_key(suffixed[2] or suffixed[3])
        if name == _former_key(former) or name in former_names().get(commune, ()):
            return suffixed[1], name
    return street, _former_key(former) or None
