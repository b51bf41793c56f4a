"""Which firms to keep."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from extractors.matching.places import find_area, find_commune
from kg.core.progress import log
from kg.sources.registry.cleaning.values import rev2_code
from ontologies.codes.naf import Subclasses, correspondence, subclasses
from ontologies.errors import InputError
from ontologies.places import places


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
    formerly: Sequence[str] = ()  # firms that had one of `naf`'s rev. 2 codes: they stay under any of its successors

    @property
    def has_area(self) -> bool:
        return bool(self.communes or self.epcis or self.departments or self.regions)

    @property
    def is_given(self) -> bool:
        """If not, every firm is kept."""
        return bool(self.has_area or self.naf or self.sirens)

    @property
    def only_listed(self) -> bool:
        return bool(self.sirens) and not (self.has_area or self.naf)

    @cached_property
    def whole_departments(self) -> list[str]:
        if not (self.departments or self.regions):
            return []
        regions = {find_area("region", region) for region in self.regions}
        codes = {find_area("department", department) for department in self.departments}
        return sorted(codes | {town.department for town in places().communes.values() if town.region in regions})

    @cached_property
    def commune_codes(self) -> list[str]:
        """Every commune of the area, with the arrondissements of Paris, Lyon and Marseille."""
        if not self.has_area:
            return []
        epcis = {find_area("epci", epci) for epci in self.epcis}
        towns, departments = places().communes.values(), set(self.whole_departments)
        codes = {code for commune in self.communes for code in places().members("commune", find_commune(commune).code)}
        return sorted(codes | {town.code for town in towns if town.epci in epcis or town.department in departments})

    @cached_property
    def _codes(self) -> Subclasses:
        return Subclasses(self.naf)

    @cached_property
    def _successors(self) -> list[str]:
        return [new for old in self._codes.asked["naf"] for new in correspondence().equivalents(old) if self.formerly]

    def subclasses(self, edition: str) -> list[str]:
        """Every code that a selected record may bear in that edition."""
        marginal = self._successors if edition == "naf2025" else []
        return sorted(self._codes.of(edition).union(marginal))

    @cached_property
    def identifiers(self) -> list[str]:
        plain = list(dict.fromkeys(re.sub(r"[\s.]", "", given) for given in self.sirens))
        for given in plain:
            if not re.fullmatch(r"[0-9]{9}([0-9]{5})?", given):
                raise InputError(f"{given!r} is neither a SIREN nor a SIRET.")
        return plain

    def remembering(self, *tables: pl.LazyFrame) -> "Selection":
        """With the firms that an earlier snapshot's tables hold under a code of `naf` that has marginal successors."""
        taken = set(self._codes.presumed["naf2025"])
        old = [code for code in self._codes.asked["naf"] if not taken.issuperset(correspondence().equivalents(code))]
        known = pl.concat(rows.filter(rev2_code().is_in(old)).select("siren") for rows in tables)
        return replace(self, formerly=known.unique().sort("siren").collect()["siren"].to_list())

    def lists_firm(self) -> pl.Expr:
        return pl.col("siren").is_in([identifier[:9] for identifier in self.identifiers])

    def covers_activity(self, code: pl.Expr, code_2025: pl.Expr, siren: pl.Expr | None = None) -> pl.Expr:
        """A code is compared within its edition where the record has both. With no `siren`, it may be any firm."""
        old = pl.when(code.is_in(subclasses("naf"))).then(code)
        new = pl.coalesce(code_2025, pl.when(code.is_in(subclasses("naf2025"))).then(code))
        known = pl.lit(True) if siren is None else siren.is_in(list(self.formerly))
        return pl.any_horizontal(
            old.is_in(self._codes.asked["naf"]),
            new.is_in(self._codes.asked["naf2025"]),
            old.is_null() & (new.is_in(self._codes.presumed["naf2025"]) | (known & new.is_in(self._successors))),
            new.is_null() & old.is_in(self._codes.presumed["naf"]),
        ).fill_null(False)

    def check(self) -> None:
        """Refuses an unknown place or code before any long work."""
        _ = self.commune_codes, self._codes, self.identifiers

    def warn_of_postcodes(self) -> None:
        """Five digits are one commune's INSEE code first, even where they are also another's postcode."""
        for given in self.communes:
            commune, served = find_commune(given), places().by_postcode(given.strip())
            if served and commune.code == given.strip() and commune not in served:
                warning = "%s is read as the INSEE code of %s, not as the postcode of %s."
                log.warning(warning, commune.code, commune.label, served[0].name)
