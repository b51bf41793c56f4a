"""Tells the registry's move to another edition of NAF from a change of trade."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from kg.graph.concepts import registry_edition
from kg.graph.snapshots import Snapshot
from kg.search.territory.listing import Territory
from kg.sources.registry import Selection
from ontologies.codes.naf import correspondence
from ontologies.rdf.statements import local_name

Codes = dict[str, str | None]  # declared codes, each with its counterpart where the record gives one


@dataclass(frozen=True)
class Recodings:
    old: Snapshot
    before: Territory
    after: Territory

    def of_code(self, siret: str, was: str | None, now: str | None) -> str:
        """The cause of a change in an establishment's own code."""
        given = self._declared[0].get(siret, {})
        return "recoding" if was and now and _follows(was, given.get(was), {now}) else "registry"

    def of_match(self, siret: str) -> str:
        """The cause of a change in what an establishment or its firm matches by declared activity."""
        was, now = (codes.get(siret, {}) for codes in self._declared)
        if was == now:
            return "vocabulary"
        stayed = all(code in now or _follows(code, known, now.keys()) for code, known in was.items())
        came = (code for code in now if code not in was and code not in was.values())
        return "recoding" if stayed and all(_follows(code, None, was.keys()) for code in came) else "registry"

    def brought_in(self, siret: str) -> bool:
        """Whether an establishment that `--naf` left out has come in because its old code merged with a chosen one."""
        if not self._chosen or siret in self._created_since:
            return False
        origins = {old for code in self._declared[1].get(siret, ()) for old in correspondence().equivalents(code)}
        return bool(origins & self._chosen and origins - self._chosen)

    @cached_property
    def _created_since(self) -> set[str]:
        rows = self.after.establishments
        return set(rows.filter(rows["created"] >= date.fromisoformat(self.old.manifest["built"][:10]))["siret"])

    @cached_property
    def _chosen(self) -> set[str]:
        naf = self.old.manifest["recipe"].get("naf")
        in_rev2 = naf and registry_edition(self.old.table("firms")) == "naf"
        return set(Selection(naf=naf).subclasses("naf")) if in_rev2 else set()

    @cached_property
    def _declared(self) -> list[dict[str, Codes]]:
        found: list[dict[str, Codes]] = [{}, {}]
        for codes, area in zip(found, (self.before, self.after), strict=True):
            for siret, code, known in area.grounds.filter(basis="declared")["siret", "concept", "counterpart"].rows():
                codes.setdefault(siret, {})[local_name(code)] = known and local_name(known)
        return found


def _follows(code: str, counterpart: str | None, others: Collection[str]) -> bool:
    return counterpart in others or any(other in others for other in correspondence().equivalents(code))
