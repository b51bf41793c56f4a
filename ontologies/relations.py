"""How trades relate to one another: the reader of `data/relations/*.ttl`, as the user's own edits leave them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ontologies.codes.schemes import SCHEMES
from ontologies.namespaces import ENS
from ontologies.rdf.statements import Node, index, iris, local_name, texts
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

Trait = Literal[
    "GeneralWholesale",
    "Heterogeneous",
    "Intermediary",
    "ListsItsWorks",
    "NamedAsMarket",
    "NarrowSpecialists",
    "SeparateProfessions",
]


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
            if isinstance(value, str):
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
