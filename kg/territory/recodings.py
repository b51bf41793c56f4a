"""Tells the registry's move to another edition of NAF from a change of trade."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

from kg.graph.concepts import registry_edition
from kg.graph.snapshots import Snapshot
from kg.registry import Selection
from kg.territory.listing import Area
from ontologies.naf import correspondence
from ontologies.statements import local_name


def is_recoding(before: set[str], after: set[str]) -> bool:
    """Whether each code that went has an equivalent that came, and the reverse."""
    linked = correspondence().equivalents
    sides = ((before, after), (after, before))
    return all(not others.isdisjoint(linked(code)) for codes, others in sides for code in codes - others)


@dataclass(frozen=True)
class Recodings:
    old: Snapshot
    before: Area
    after: Area

    def cause(self, siret: str) -> str:
        """Of a change in what an establishment or its firm matches by declared activity."""
        was, now = (codes.get(siret, set()) for codes in self._declared)
        return "vocabulary" if was == now else "recoding" if is_recoding(was, now) else "registry"

    def brought_in(self, siret: str, created: date | None) -> bool:
        """Whether an establishment that `--naf` left out has come in because its old code merged with a chosen one."""
        if not self._chosen or (created and created >= date.fromisoformat(self.old.manifest["built"][:10])):
            return False
        origins = {old for code in self._declared[1].get(siret, ()) for old in correspondence().equivalents(code)}
        return bool(origins & self._chosen and origins - self._chosen)

    @cached_property
    def _chosen(self) -> set[str]:
        naf = self.old.manifest["recipe"].get("naf")
        in_rev2 = naf and registry_edition(self.old.table("firms")) == "naf"
        return set(Selection(naf=naf).subclasses("naf")) if in_rev2 else set()

    @cached_property
    def _declared(self) -> list[dict[str, set[str]]]:
        grounds = (area.grounds.filter(basis="declared") for area in (self.before, self.after))
        grouped = (rows.group_by("siret").agg(pl.col("concept")).iter_rows() for rows in grounds)
        return [{siret: set(map(local_name, concepts)) for siret, concepts in rows} for rows in grouped]
