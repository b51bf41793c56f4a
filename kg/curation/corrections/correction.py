"""One correction, and what a later one does to the earlier ones on the same fact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from extractors.model import CONCEPT_KINDS
from kg.core.identifiers import siren_of
from kg.curation.corrections.values import ACTIONS, KINDS, chosen, comparable, spelled
from kg.curation.site_pins import covers
from ontologies.errors import InputError, Message
from ontologies.vocabulary import Vocabulary


@dataclass(frozen=True)
class Correction:
    siren: str  # or a SIRET, for a contact that is one branch's
    action: str  # confirm, reject or add; restore or undo
    kind: str
    value: str
    author: str
    date: str = ""  # ISO; today by default
    note: str = ""
    siret: str = ""

    def checked(self, vocabulary: Vocabulary | None) -> "Correction":
        """Without a vocabulary, a concept stays as it was typed."""
        number = "".join(filter(str.isdigit, self.siret or self.siren))
        siren, kind = siren_of(self.siret or self.siren), chosen(self.kind, KINDS)
        if self.siren and siren != siren_of(self.siren):
            raise InputError(
                Message("SIRET %(siret)s does not belong to SIREN %(siren)s.", siret=self.siret, siren=self.siren)
            )
        if not self.author.strip():
            raise InputError(Message("A correction needs its author's name."))
        action = chosen(self.action, ACTIONS)
        return replace(
            self,
            siren=siren,
            siret=number.zfill(14) if len(number) > 10 and kind not in ("address", "website") else "",
            action=action,
            kind=kind,
            value=spelled(kind, self.value, vocabulary, new=action == "add"),
            date=self.date or date.today().isoformat(),
        )

    @property
    def subject(self) -> tuple[str, str, str]:
        """The same for all the corrections of one fact."""
        return self.siren, self.kind, comparable(self.kind, self.value)

    def names(self, fact: dict[str, Any]) -> bool:
        if fact["kind"] != self.kind:
            return False
        same = comparable(self.kind, fact["value"]) == comparable(self.kind, self.value)
        return same or self.value == fact.get("counterpart")

    def spared(self, facts: list[dict[str, Any]], vocabulary: Vocabulary) -> list[dict[str, Any]]:
        """The facts that a rejection leaves. A concept takes the narrower ones with it, and a host its pages."""
        if self.kind == "website":
            return [fact for fact in facts if fact["kind"] != "website" or not covers(self.value, fact["value"])]
        named = {self.value, *(fact["value"] for fact in facts if self.names(fact))}
        named |= {fact["value"] for fact in facts if self.value in vocabulary.ancestors(fact.get("counterpart") or "")}
        narrower = {iri for top in named for iri in (top, *vocabulary.descendants(top)) if self.kind in CONCEPT_KINDS}
        return [fact for fact in facts if not self.names(fact) and fact["value"] not in narrower]

    def retracted(self, earlier: Mapping[int, "Correction"]) -> list[int]:
        """The rows that this `restore` or `undo` takes back, among the firm's earlier ones."""
        rows = [row for row, other in earlier.items() if other.subject == self.subject]
        if self.action == "undo":
            return rows[-1:]
        rejections = []
        while rows and earlier[rows[-1]].action == "reject":
            rejections.append(rows.pop())
        return rejections


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """Less the rejections of facts that were confirmed or added since: those come back with their evidence."""
    accepted = {each.subject: place for place, each in enumerate(corrections) if each.action != "reject"}
    return [
        each
        for place, each in enumerate(corrections)
        if each.action != "reject" or place > accepted.get(each.subject, -1)
    ]
