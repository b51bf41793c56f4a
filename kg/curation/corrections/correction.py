"""One correction, how its value is spelt, and what a later one does to the earlier ones on the same fact."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from extractors.fields.addresses import parse_address
from extractors.fields.registry import KINDS
from extractors.model import CONCEPT_KINDS, Fact
from kg.core.identifiers import siren_of
from kg.core.urls import covers, site_key, typed_url
from kg.vocabularies.lookup import SCHEMES_OF, find_concepts
from ontologies.errors import InputError, Message, either
from ontologies.text import fold, words
from ontologies.vocabulary import Vocabulary

CORRECTABLE_KINDS = tuple(name for name, kind in KINDS.items() if kind.correctable)
RETRACTIONS = ("restore", "undo")  # they take earlier corrections back, and leave no row of their own
ACTIONS = ("confirm", "reject", "add", *RETRACTIONS)
_FRENCH_ACTIONS = dict(zip(("confirmer", "rejeter", "ajouter", "retablir", "annuler"), ACTIONS, strict=True))
_OTHER_NAMES = _FRENCH_ACTIONS | {
    fold(alias): kind.name for kind in KINDS.values() for alias in (kind.label_en, kind.label_fr, *kind.aliases)
}
_LONGEST_SIREN = 10  # digits as typed; more make a SIRET, which may have lost its first zeros
_SIRET_DIGITS = 14


@dataclass(frozen=True)
class Correction:
    """What someone decided about one fact: a row of the file of corrections."""

    siren: str  # or a SIRET, for a contact that is one branch's
    action: str  # confirm, reject or add; restore or undo
    kind: str
    value: str
    author: str
    date: str = ""  # ISO; today by default
    note: str = ""
    siret: str = ""

    def checked(self, vocabulary: Vocabulary | None) -> "Correction":
        """With each field as the file keeps it. Without a vocabulary, a concept stays as it was typed."""
        siren, kind = siren_of(self.siret or self.siren), _chosen(self.kind, CORRECTABLE_KINDS)
        if self.siren and siren != siren_of(self.siren):
            raise InputError(
                Message("SIRET %(siret)s does not belong to SIREN %(siren)s.", siret=self.siret, siren=self.siren)
            )
        if not self.author.strip():
            raise InputError(Message("A correction needs its author's name."))
        action = _chosen(self.action, ACTIONS)
        number = "".join(filter(str.isdigit, self.siret or self.siren))
        for_a_branch = len(number) > _LONGEST_SIREN and kind not in ("address", "website")
        return replace(
            self,
            siren=siren,
            siret=number.zfill(_SIRET_DIGITS) if for_a_branch else "",
            action=action,
            kind=kind,
            value=_spelled(kind, self.value, vocabulary, new=action == "add"),
            date=self.date or date.today().isoformat(),
        )

    @property
    def subject(self) -> tuple[str, str, str]:
        """The same for all the corrections of one fact."""
        return self.siren, self.kind, _comparable(self.kind, self.value)

    def names(self, fact: Fact) -> bool:
        """Whether it is about that fact, whose activity it may give in either edition of NAF."""
        if fact.kind != self.kind:
            return False
        same = _comparable(self.kind, fact.value) == _comparable(self.kind, self.value)
        return same or self.value == fact.counterpart

    def spared(self, facts: list[Fact], vocabulary: Vocabulary) -> list[Fact]:
        """The facts that a rejection leaves. A concept takes the narrower ones with it, and a host its pages."""
        if self.kind == "website":
            return [fact for fact in facts if fact.kind != "website" or not covers(self.value, fact.value)]
        named = {self.value, *(fact.value for fact in facts if self.names(fact))}
        named |= {fact.value for fact in facts if self.value in vocabulary.ancestors(fact.counterpart or "")}
        narrower = {iri for top in named for iri in (top, *vocabulary.descendants(top)) if self.kind in CONCEPT_KINDS}
        return [fact for fact in facts if not self.names(fact) and fact.value not in narrower]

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
    """The corrections, less the rejections of facts that were accepted since: those come back with their evidence."""
    accepted = {each.subject: place for place, each in enumerate(corrections) if each.action != "reject"}
    return [
        each
        for place, each in enumerate(corrections)
        if each.action != "reject" or place > accepted.get(each.subject, -1)
    ]


def _chosen(word: str | None, choices: tuple[str, ...]) -> str:
    plain = fold(word or "").strip()
    if (choice := _OTHER_NAMES.get(plain, plain)) not in choices:
        raise InputError(Message("%(text)r is not one of %(choices)s.", text=word or "", choices=", ".join(choices)))
    return choice


def _spelled(kind: str, typed: str, vocabulary: Vocabulary | None, *, new: bool) -> str:
    """The value as the graph spells it. Only a `new` address needs a street: others are judged whatever they lack."""
    typed, known = " ".join(typed.split()), KINDS[kind]
    if known.value_type == "concept" and vocabulary:
        return _concept(kind, typed, vocabulary)
    value = known.normalise(typed)
    if value and known.value_type == "link" and not value.startswith("file:"):
        value = typed_url(value)
    elif kind == "address" and new and not ((address := parse_address(typed)) and address.has_street):
        value = None
    if not value:
        raise InputError(Message("%(text)r is not a usable %(kind)s.", text=typed, kind=kind))
    return value


def _comparable(kind: str, value: str) -> str:
    """The same for every spelling of one value."""
    if KINDS[kind].value_type == "link":
        return site_key(value)
    return " ".join(words(value) if kind == "address" else value.split())


def _concept(kind: str, typed: str, vocabulary: Vocabulary) -> str:
    if re.fullmatch(r"https?://[^\s<>\"{}|^`\\]+", typed):
        return typed  # even if withdrawn since: a correction is never dropped
    concepts = find_concepts(typed, vocabulary, SCHEMES_OF.get(kind))
    if len(concepts) > 1:
        codes = either(concept.code for concept in concepts)
        raise InputError(Message("%(text)r may be %(choices)s. Give the code.", text=typed, choices=codes))
    return concepts[0].iri
