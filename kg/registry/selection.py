"""Which firms to keep."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kg.registry.activities import NAF_2025, rev2_subclasses
from kg.registry.areas import find_area, find_commune
from ontologies.errors import InputError
from ontologies.places import places

# The first division of each section of NAF rev.2, and the end of the last.
SECTION_STARTS = (1, 5, 10, 35, 36, 41, 45, 49, 55, 58, 64, 68, 69, 77, 84, 85, 86, 90, 94, 97, 99, 100)
SECTIONS = {chr(ord("A") + rank): range(*SECTION_STARTS[rank : rank + 2]) for rank in range(len(SECTION_STARTS) - 1)}


@dataclass(frozen=True)
class Selection:
    """Areas add up, and `naf` narrows them. `sirens` (or SIRETs) are kept besides, wherever they are, even closed."""

    communes: Sequence[str] = ()
    epcis: Sequence[str] = ()
    departments: Sequence[str] = ()
    regions: Sequence[str] = ()
    naf: Sequence[str] = ()
    include_closed: bool = False
    sirens: Sequence[str] = ()

    @property
    def has_area(self) -> bool:
        return bool(self.communes or self.epcis or self.departments or self.regions)

    @property
    def only_listed(self) -> bool:
        return bool(self.sirens) and not (self.has_area or self.naf)

    @cached_property
    def whole_departments(self) -> list[str]:
        if not (self.departments or self.regions):
            return []
        regions = {find_area("region", region, places().regions) for region in self.regions}
        codes = {find_area("department", department, places().departments) for department in self.departments}
        return sorted(codes | {town.department for town in places().communes.values() if town.region in regions})

    @cached_property
    def commune_codes(self) -> list[str]:
        """Every commune of the area, with the arrondissements of Paris, Lyon and Marseille."""
        if not self.has_area:
            return []
        epcis = {find_area("EPCI", epci, places().epcis) for epci in self.epcis}
        towns, departments = places().communes.values(), set(self.whole_departments)
        codes = {find_commune(commune).code for commune in self.communes}
        codes |= {town.code for town in towns if town.epci in epcis or town.department in departments}
        return sorted(codes | {town.code for town in towns if town.parent in codes})

    @cached_property
    def activity_prefixes(self) -> list[str]:
        return [prefix for code in self.naf for prefix in activity_prefixes(code)]

    @cached_property
    def identifiers(self) -> list[str]:
        plain = list(dict.fromkeys(re.sub(r"[\s.]", "", given) for given in self.sirens))
        for given in plain:
            if not re.fullmatch(r"[0-9]{9}([0-9]{5})?", given):
                raise InputError(f"{given!r} is neither a SIREN nor a SIRET.")
        return plain

    def lists_firm(self) -> pl.Expr:
        return pl.col("siren").is_in([identifier[:9] for identifier in self.identifiers])

    def covers_activity(self, code: pl.Expr, code_2025: pl.Expr) -> pl.Expr:
        """A prefix is one of rev.2, where the record has such a code; a whole subclass is of either edition."""
        prefixes = "|".join(map(re.escape, self.activity_prefixes))
        current = code.str.contains(rf"^(?:{prefixes})") & (code.str.len_bytes() == len("43.91B"))
        return (current | code_2025.is_in(self.activity_prefixes)).fill_null(False)

    def check(self) -> None:
        """Refuses an unknown place or code before any long work."""
        _ = self.commune_codes, self.activity_prefixes, self.identifiers


def activity_prefixes(given: str) -> list[str]:
    code = re.sub(r"[\s.]", "", given).upper()
    if code in SECTIONS:
        return [f"{division:02}" for division in SECTIONS[code]]
    prefix = f"{code[:2]}.{code[2:]}".rstrip(".")
    if len(prefix) < 2 or not (
        re.match(NAF_2025, prefix) or any(known.startswith(prefix) for known in rev2_subclasses())
    ):
        raise InputError(f"{given!r} is not a NAF code. Give a section or a code such as F, 43, 43.9, 43.91 or 43.91B.")
    return [prefix]
