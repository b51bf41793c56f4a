"""The vocabulary as a search uses it: codes, labels and neighbours."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from kg.search.results import ConceptRef
from ontologies.codes.schemes import EDITIONS
from ontologies.vocabulary import Vocabulary


class Concepts:
    """A vocabulary's labels and neighbours, each worked out once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reference = cache(self._reference)
        self.enclosing = cache(self._enclosing)

    def related(self, iris: Sequence[str]) -> list[str]:
        """What a firm with no site could have declared: a speciality's subclass, or the trades of a job or product."""
        found = [self.vocabulary.official(iri).iri for iri in iris]
        if not any(self.vocabulary.concepts[iri].scheme in EDITIONS for iri in iris):
            found += [trade for iri in found for trade in self._trades.get(iri, ())]
        return [iri for iri in dict.fromkeys(found) if iri not in iris]

    def _reference(self, iri: str, lang: str) -> ConceptRef:
        concept = self.vocabulary.concept(iri)
        if concept is None:
            return ConceptRef(iri, "", iri.rpartition("/")[2], iri.rpartition("/")[2])
        return ConceptRef(iri, concept.scheme, concept.code, concept.label_in(lang))

    def _enclosing(self, iri: str) -> frozenset[str]:
        """Marginal equivalents too: this only explains a match that the index has made."""
        own = (iri, *self.vocabulary.equivalents(iri), *self.vocabulary.counterparts(iri))
        return frozenset(own).union(*map(self.vocabulary.ancestors, own))

    @cached_property
    def _trades(self) -> dict[str, list[str]]:
        trades = defaultdict(list)
        for iri, concept in self.vocabulary.concepts.items():
            for target in (*concept.links.get("mainJob", ()), *concept.links.get("mainProduct", ())):
                trades[target].append(iri)
        return trades
