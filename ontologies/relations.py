"""How trades relate to one another: the reader of `data/relations/*.ttl`, as the user's own edits leave them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from ontologies.codes.schemes import SCHEMES
from ontologies.namespaces import ENS, shorten
from ontologies.rdf.statements import Node, Statement, index, iris, local_name, texts
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

Trait = Literal[
    "CatchAll",
    "GeneralWholesale",
    "Heterogeneous",
    "Intermediary",
    "ListsItsWorks",
    "NamedAsMarket",
    "NarrowSpecialists",
    "SeparateProfessions",
]
BusinessType = Literal["Contractor", "CraftShop", "Maker", "Shop", "Wholesaler"]

_CHOICES = {ENS + "trait": get_args(Trait), ENS + "businessType": get_args(BusinessType)}
# How a relation is worded for a concept that is its subject, and for one that is its value.
_AS_SUBJECT = {
    "businessType": "business type",
    "trait": "traits",
    "buysFrom": "buys from",
    "carriesGoodsOf": "carries goods of",
    "schemaType": "marked up as",
}
_AS_VALUE = {
    "familyMember": "families",
    "buysFrom": "supplies",
    "carriesGoodsOf": "wholesalers",
    "certifies": "certified by",
    "covers": "everyday trades",
}


class CertifiedField(NamedTuple):
    """A field of work of RGE qualifications: the folded words that name it, and the activity that it certifies."""

    precedence: float
    words: list[str]
    activity: str


class Relations:
    """Answers by NAF rev. 2 code. What is said of a division, group or class holds for every code under it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        # By code and relation: the names or codes that it gives, for that concept alone.
        self._stated: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._inherited: dict[tuple[str, str], list[str]] = {}
        self._subclasses_of_type: dict[str, set[str]] = defaultdict(set)
        for subject, predicate, value in vocabulary.relations:
            if isinstance(value, str) and not value_fault((subject, predicate, value)):
                self._add(vocabulary, subject, predicate.removeprefix(ENS), value)
        self._fields = sorted(_certified_fields(vocabulary))

    def same_family(self, code: str, other: str) -> bool:
        """Whether one firm often carries on both trades."""
        return not set(self._values(code, "family")).isdisjoint(self._values(other, "family"))

    def buys_from(self, code: str, other: str) -> bool:
        """Whether firms of the first trade speak of those of the other as their suppliers."""
        return not set(self._values(code, "buysFrom")).isdisjoint(_lineage(other))

    def wholesalers_of(self, code: str) -> list[str]:
        """The subclasses that carry the trade's goods, those stated for the narrowest concept first."""
        return self._values(code, "wholesaler")

    def business_type(self, code: str) -> str | None:
        """The local name of the trade's business type, such as "Maker" or "Shop"."""
        return next(iter(self._values(code, "businessType")), None)

    def has_trait(self, code: str, trait: Trait) -> bool:
        return trait in self._values(code, "trait")

    def marked_up_as(self, schema_type: str) -> set[str]:
        """The subclasses whose sites declare this schema.org type, such as "Bakery"."""
        return self._subclasses_of_type.get(schema_type, set())

    def certified_activity(self, field: str) -> str | None:
        """The IRI of the activity that a qualification in this field of work certifies."""
        folded = fold(field)
        return next((each.activity for each in self._fields if any(words in folded for words in each.words)), None)

    def _add(self, vocabulary: Vocabulary, subject: str, relation: str, value: str) -> None:
        if relation == "familyMember":
            for code in _codes(vocabulary, value):
                self._stated[code, "family"].append(subject)
        elif relation == "carriesGoodsOf":
            for code in _codes(vocabulary, value):
                self._stated[code, "wholesaler"] += _subclasses(vocabulary, subject)
        elif relation == "schemaType":
            self._subclasses_of_type[local_name(value)].update(_subclasses(vocabulary, subject))
        else:
            values = _codes(vocabulary, value) if relation == "buysFrom" else [local_name(value)]
            for code in _codes(vocabulary, subject):
                self._stated[code, relation][:0] = values  # a user's statement comes after ours, and goes first

    def _values(self, code: str, relation: str) -> list[str]:
        """Those stated for the code, then for each concept above it."""
        if (code, relation) not in self._inherited:
            stated = (self._stated.get((above, relation), ()) for above in _lineage(code))
            self._inherited[code, relation] = [value for values in stated for value in values]
        return self._inherited[code, relation]


def value_fault(statement: Statement) -> str:
    """Why a statement of a trait or a business type is ignored, or ""."""
    _, predicate, value = statement
    choices = [ENS + name for name in _CHOICES.get(predicate, ())]
    if not choices or value in choices:
        return ""
    written = shorten(value) if isinstance(value, str) else f'"{value.value}"'
    return f"has {shorten(predicate)} {written}, which is ignored: write one of {', '.join(map(shorten, choices))}"


def stated_relations(vocabulary: Vocabulary, iri: str) -> dict[str, list[str]]:
    """By a relation's wording, the IRIs that it ties to a concept or to one above it."""
    found: dict[str, list[str]] = {wording: [] for wording in (*_AS_SUBJECT.values(), *_AS_VALUE.values())}
    sound = [statement for statement in reversed(vocabulary.relations) if not value_fault(statement)]
    for concept in (iri, *vocabulary.ancestors(iri)):
        for subject, predicate, value in sound:
            relation = predicate.removeprefix(ENS)
            if subject == concept and relation in _AS_SUBJECT:
                found[_AS_SUBJECT[relation]] += iris([value])
            elif value == concept and relation in _AS_VALUE:
                found[_AS_VALUE[relation]].append(subject)
    del found["business type"][1:]  # the user's, or the narrowest concept's, overrides the others
    return {wording: sorted(set(names)) for wording, names in found.items() if names}


def _lineage(code: str | None) -> Iterator[str]:
    while code:
        yield code
        code = SCHEMES["naf"].parent(code)


def _codes(vocabulary: Vocabulary, iri: str) -> list[str]:
    """Sites are read in NAF rev. 2: a speciality stands for its subclass, a 2025 concept for its predecessors."""
    if iri not in vocabulary.concepts:
        return []
    concept = vocabulary.official(iri)
    if concept.scheme == "naf2025":
        under = (concept.iri, *vocabulary.descendants(concept.iri))
        return [vocabulary.concepts[older].code for name in under for older in vocabulary.counterparts(name)]
    return [concept.code] if concept.scheme == "naf" else []


def _subclasses(vocabulary: Vocabulary, iri: str) -> list[str]:
    tops = (SCHEMES["naf"].concept_iri(code) for code in _codes(vocabulary, iri))
    under = (vocabulary.concepts[name] for top in tops for name in (top, *vocabulary.descendants(top)))
    return [concept.code for concept in under if concept.is_leaf]


def _certified_fields(vocabulary: Vocabulary) -> Iterator[CertifiedField]:
    for about in index(vocabulary.relations).values():
        if known := [iri for iri in iris(about.get(ENS + "certifies", ())) if iri in vocabulary.concepts]:
            words = [fold(text.value) for text in texts(about.get(ENS + "fieldWords", ())) if text.value.strip()]
            narrowest = max(known, key=lambda iri: len(vocabulary.ancestors(iri)))
            yield CertifiedField(_precedence(about.get(ENS + "precedence", [])), words, narrowest)


def _precedence(values: list[Node]) -> float:
    """A field that has no whole number comes last."""
    return min(
        (int(text.value) for text in texts(values) if text.value.removeprefix("-").isdecimal()), default=math.inf
    )
