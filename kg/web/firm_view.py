"""What the pages of a firm and of its establishments show, read from the store."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from extractors.model import CONCEPT_KINDS, Fact
from kg.graph.activities import establishment_activities, establishment_facts
from kg.graph.concepts import declared_activities
from kg.graph.projections import Row, read_firms
from kg.graph.queries import Select
from kg.graph.tables import ESTABLISHMENTS, FIRMS, facts_table
from kg.web.display import identifier, web_link
from ontologies.vocabulary import Vocabulary

CONTACTS = ("phone", "email", "hours")
FIRM_WIDE = ("website",)  # the kinds of fact that every branch shares with its firm


@dataclass(frozen=True)
class Facts:
    """Facts by kind, in the registry's order, then by value, surest first."""

    by_kind: dict[str, dict[str, list[Fact]]]

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> "Facts":
        by_kind: dict[str, dict[str, list[Fact]]] = {}
        for fact in facts:
            by_kind.setdefault(fact.kind, {}).setdefault(fact.value, []).append(fact)
        return cls(by_kind)

    def values(self, kind: str) -> list[str]:
        return list(self.by_kind.get(kind, ()))

    def surest(self, kind: str) -> list[Fact]:
        """One fact for each value."""
        return [pieces[0] for pieces in self.by_kind.get(kind, {}).values()]

    def links(self, kind: str) -> list[str]:
        """The values that are safe to follow."""
        return list(filter(web_link, self.values(kind)))


@dataclass(frozen=True)
class Card:
    """What a page opens on: a name, what is done there, and how to reach it."""

    name: str
    activity: str | None  # the declared concept
    place: Row | None  # the establishment whose address and contacts these are
    facts: Facts


@dataclass(frozen=True)
class FirmView:
    firm: Row
    establishments: list[Row]  # the open ones first, and the head office first among them
    managers: list[Row]
    managed: list[Row]  # the firms that name this one as a manager
    facts: list[Fact]
    site: Row

    @property
    def name(self) -> str:
        return self.firm["name"] or f"SIREN {identifier(self.firm['siren'])}"

    def name_of(self, branch: Row) -> str:
        """Its sign, or else its firm's name."""
        return _sign(branch) or self.firm["name"] or f"SIRET {identifier(branch['siret'])}"

    @cached_property
    def activities(self) -> dict[str, str]:
        """The concept that each establishment declares, by SIRET."""
        return dict(establishment_activities(*self._frames).select("siret", "concept").rows())

    def firm_card(self) -> Card:
        """Under the sign that all its establishments bear, if we know that it has no others."""
        trading = [branch for branch in self.establishments if branch["active"]] or self.establishments
        place = self._seat(trading)
        signs = set(map(_sign, trading))
        sign = signs.pop() if place and len(signs) == 1 and self._stands_for_firm(place) else None
        sirets = (None, place and place["siret"])
        facts = (fact for fact in self.facts if fact.siret in sirets or fact.kind in CONCEPT_KINDS)
        return Card(sign or self.name, self._firm_activity(trading), place, _own_first(facts))

    def branch_card(self, branch: Row, vocabulary: Vocabulary) -> Card:
        """A contact that is given for no establishment is the head office's, never a branch's."""
        trades = self._trades_at(branch, vocabulary)

        def holds(rank: int, fact: Fact) -> bool:
            if fact.kind in CONCEPT_KINDS:
                return rank in trades
            if fact.siret:
                return bool(fact.siret == branch["siret"])
            return fact.kind in FIRM_WIDE or (fact.kind != "address" and self._stands_for_firm(branch))

        facts = (fact for rank, fact in enumerate(self.facts) if holds(rank, fact))
        return Card(self.name_of(branch), self.activities.get(branch["siret"]), branch, _own_first(facts))

    @cached_property
    def _frames(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return pl.DataFrame(self.establishments, ESTABLISHMENTS), pl.DataFrame([self.firm], FIRMS)

    def _seat(self, trading: list[Row]) -> Row | None:
        """The head office, or else a lone branch, unless the firm's own contacts would pass for that branch's."""
        if not trading or self._stands_for_firm(trading[0]):
            return next(iter(trading), None)
        has_own_contacts = any(fact.kind in CONTACTS and not fact.siret for fact in self.facts)
        return trading[0] if len(trading) == 1 and not has_own_contacts else None

    def _firm_activity(self, trading: list[Row]) -> str | None:
        """With no head office, a firm's code may be just its branches' commonest: a town is not a school."""
        declared = next(iter(declared_activities(self._frames[1], "siren")["concept"]), None)
        theirs = {self.activities.get(branch["siret"]) for branch in trading} - {None}
        return None if not self.firm["head_office"] and theirs > {declared} else declared

    def _stands_for_firm(self, branch: Row) -> bool:
        return branch["head_office"] or (not self.firm["head_office"] and len(self.establishments) == 1)

    def _trades_at(self, branch: Row, vocabulary: Vocabulary) -> set[int]:
        """The ranks of the facts about concepts that hold there, by the rule that search and lists follow."""
        if not self.facts:
            return set()
        holding = establishment_facts(facts_table(self.facts).with_row_index("rank"), *self._frames, vocabulary)
        return set(holding.filter(siret=branch["siret"])["rank"])


def read_firm_view(select: Select, iri: str) -> FirmView | None:
    """None if the store holds no such firm."""
    if not (records := read_firms(select, [iri])):
        return None
    [record] = records
    establishments = sorted(record.establishments, key=lambda row: (not row["active"], not row["head_office"]))
    managed = select("managed-firms", manager_siren=record.firm["siren"])
    return FirmView(record.firm, establishments, record.managers, managed, record.facts, record.site)


def _sign(branch: Row) -> str | None:
    return next(iter(branch["shop_names"]), None)


def _own_first(facts: Iterable[Fact]) -> Facts:
    """What someone checked comes first, then what is printed with the place's own address."""
    return Facts.of(sorted(facts, key=lambda fact: (fact.basis != "corrected", not fact.siret)))
