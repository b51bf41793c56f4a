"""Which former commune an address names. A merged commune often has a street of the same name in each."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from extractors.matching.streets import KINDS, LINKS, STREET_TYPES
from ontologies.places import name_key, places

SUFFIXED = re.compile(r"(.+?)\s*(?:\((.+)\)|\s-\s+(.+))")


def place_key(name: str | None) -> str:
    """One spelling for "La Jumellière" and "JUMELLIERE"."""
    return " ".join(word for word in name_key(name or "").split() if word not in LINKS)


@cache
def former_names() -> dict[str, set[str]]:
    """The `place_key`s of the communes that each merged commune took in."""
    merged, names = set(places().former_codes.values()), defaultdict(set)
    for name, codes in places().names.items():
        for code in merged.intersection(codes):
            names[code].add(place_key(name))
    return {code: keys - {place_key(places().communes[code].name)} for code, keys in names.items()}


def named_former(commune: str, names: Collection[str], town: str | None, *lines: str | None) -> str | None:
    """The one of `names` that the address gives, in its lines or else as its town."""
    today = place_key(places().communes[commune].name)
    for line in lines:
        # Annecy is both a former commune and today's; "Chemillé-en-Anjou" holds "Chemillé" and does not mean it.
        if (name := _longest_in(line, {*names, today})) in names:
            return name
    name = _longest_in(town, {*names, today})
    return None if name == today else name


def _longest_in(text: str | None, names: Collection[str]) -> str | None:
    """ "Route de Chemillé" leads to Chemillé, and so is somewhere else."""
    padded = f" {place_key(text)} "
    before = {name: padded.partition(f" {name} ")[0].rpartition(" ")[2] for name in names if f" {name} " in padded}
    named = [name for name, word in before.items() if STREET_TYPES.get(word, word) not in KINDS]
    return max(sorted(named), key=len, default=None)


def without_former(street: str, commune: str, former: str | None) -> tuple[str, str | None]:
    """The BAN may tell twins apart in their names: "Rue de la Gare (La Jumellière)" gives the street and that place."""
    if suffixed := SUFFIXED.fullmatch(street):
        name = place_key(suffixed[2] or suffixed[3])
        if name == place_key(former) or name in former_names().get(commune, ()):
            return suffixed[1], name
    return street, place_key(former) or None
