"""Every concept and phrase in force, ready to look up."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ontologies.codes.naf import Correspondence
from ontologies.codes.schemes import SCHEMES, official_code
from ontologies.concept import Concept, Term, lineage, scheme_statements
from ontologies.loading.definitions import Expression, holds
from ontologies.loading.interpretation import Interpretation
from ontologies.loading.layers import Stack, VocabularyFiles, stack
from ontologies.rdf.statements import RECODING_LINKS, Statement, line
from ontologies.rdf.writing import rdflib_graph
from ontologies.text import fold, short_digest

if TYPE_CHECKING:
    import rdflib

__all__ = ["Concept", "Term", "Vocabulary", "load_vocabulary"]


@dataclass(frozen=True, repr=False)
class Vocabulary:
    """Concepts by IRI, with their phrases, hierarchy and links between the editions of NAF. It never changes."""

    concepts: dict[str, Concept]
    own_terms: list[Term]
    definitions: dict[str, Expression]
    complete: list[str]  # the official schemes whose list of codes is there
    fingerprint: str  # changes whenever the reading of a site could
    rejected: dict[str, list[str]] = field(default_factory=dict)  # concept -> folded phrases turned down
    relations: list[Statement] = field(default_factory=list)  # between trades: see `ontologies.relations`

    @classmethod
    def of(cls, layers: Stack) -> "Vocabulary":
        found = Interpretation(layers)
        content = (found.concepts, found.terms, found.definitions, layers.complete)
        relations = list(found.relations())
        fingerprint = short_digest(json.dumps([content, relations]))
        return cls(*content, fingerprint, relations=relations)

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @cached_property
    def schemes(self) -> list[str]:
        """The keys of those that have a concept."""
        return list(dict.fromkeys(concept.scheme for concept in self.concepts.values()))

    def concept(self, iri: str) -> Concept | None:
        return self.concepts.get(iri)

    def by_code(self, scheme: str, code: str) -> Concept | None:
        """The concept with this code in any spelling and case. A speciality's code is the end of its IRI."""
        spelling = SCHEMES[scheme].normalise(code) if scheme in SCHEMES else None
        return self._codes.get((scheme, spelling or code)) or self._codes.get((scheme, fold(code)))

    def official(self, iri: str) -> Concept:
        """A speciality's nearest official ancestor; any other concept itself."""
        concept = self.concepts[iri]
        above = (self.concepts[name] for name in self.ancestors(iri)) if concept.level == "speciality" else ()
        return next((ancestor for ancestor in above if ancestor.is_official), concept)

    def ancestors(self, iri: str) -> list[str]:
        """Nearest first."""
        return _reachable([iri], self._parents)[1:]

    def children(self, iri: str) -> list[str]:
        return list(self._children.get(iri, ()))

    def descendants(self, iri: str) -> list[str]:
        return _reachable([iri], self.children)[1:]

    def lineages(self, iris: Collection[str]) -> set[str]:
        """These concepts, with all that is above or below them."""
        return {*_reachable(iris, self._parents), *_reachable(iris, self.children)}

    def equivalents(self, iri: str) -> list[str]:
        """The subclasses that INSEE's table gives for this one in the other edition of NAF."""
        return self._correspondence.equivalents(iri)

    def counterparts(self, iri: str) -> list[str]:
        """Where a firm of this subclass or speciality is presumed to be in the other edition, likeliest first."""
        if iri in self.concepts and self.concepts[iri].level == "speciality":
            keyed = (self.links(name, "recodedAs") for name in (iri, *self.ancestors(iri)) if not official_code(name))
            return next(filter(None, keyed), None) or self._correspondence.counterparts(self.official(iri).iri)
        return self._correspondence.counterparts(iri)

    def enclosing(self, iri: str, counterpart: str | None = None) -> list[str]:
        """The concept and all that encloses it, in both editions. A known `counterpart` rules out the presumed ones."""
        others = [counterpart] if counterpart else self.counterparts(iri)
        if not others and (scattered := [set(self.ancestors(other)) for other in self.equivalents(iri)]):
            others = sorted(set.intersection(*scattered))  # a mail-order firm is still a retailer
        return _reachable([iri, *others], self._parents)

    def links(self, iri: str, name: str) -> list[str]:
        return list(self.concepts[iri].links.get(name, ())) if iri in self.concepts else []

    def terms(self) -> list[Term]:
        """What to look for in sites. They are read in NAF rev. 2, so a phrase given to NAF 2025 is carried there."""
        return self.own_terms + [term for term in self.carried_terms if self.concepts[term.concept].scheme == "naf"]

    def terms_of(self, iri: str) -> list[Term]:
        """One concept's phrases, those carried from the other edition included."""
        return list(self._terms.get(iri, ()))

    def is_label(self, term: Term) -> bool:
        """Whether the phrase is its concept's preferred label."""
        concept = self.concepts[term.concept]
        return term.kind == "name" and term.text in (concept.label, *concept.labels.values())

    @cached_property
    def carried_terms(self) -> list[Term]:
        """Phrases that follow their code into the other edition of NAF, unless they were placed there already.

        Where a code has several counterparts, the lexicon's phrases mean them all, and a user's await review.
        """
        placed = defaultdict(set)
        for term in self.own_terms:
            if term.origin != "official":
                placed[fold(term.text)].add(term.concept)
        refused = {(concept, phrase) for concept, phrases in self.rejected.items() for phrase in phrases}
        labels = {(term.concept, fold(term.text)) for term in self.own_terms if term.origin == "official"}
        ways = {iri: (self.equivalents(iri), self.counterparts(iri)) for iri in self._correspondence.subclasses}
        carried: dict[tuple[str, str], Term] = {}
        for term in self.own_terms:
            if term.origin == "official" or term.concept not in ways:
                continue
            (equivalents, targets), phrase = ways[term.concept], fold(term.text)
            follows = len(targets) == 1 if term.origin == "user" else self.concepts[term.concept].scheme == "naf"
            if follows and placed[phrase].isdisjoint(equivalents):
                carried |= {(target, phrase): term._replace(concept=target) for target in targets}
        return [term for key, term in carried.items() if key not in refused and key not in labels]

    def classify(self, iris: Iterable[str], declared: Iterable[str] = (), certified: Iterable[str] = ()) -> list[str]:
        """The defined classes of a firm with these observed, declared and certified concepts."""
        if not self.definitions:
            return []
        known = {"observed": self._within(iris), "declared": self._within(declared)}
        known["certified"] = self._within(certified)
        known["any"] = set().union(*known.values())
        found: list[str] = []
        # One definition may name another.
        while new := [name for name, rule in self.definitions.items() if name not in found and holds(rule, known)]:
            found += new
            known["any"].update(new)
            known["observed"].update(new)
        return found

    def with_codes(self, scheme: str, codes: Iterable[str]) -> "Vocabulary":
        """Also holds these codes and their ancestors, as a registry may use some that are not imported yet."""
        spellings = sorted(filter(None, map(SCHEMES[scheme].normalise, set(codes))))
        implied = {concept.iri: concept for code in spellings for concept in lineage(SCHEMES[scheme], code)}
        return replace(self, concepts=self.concepts | {k: v for k, v in implied.items() if k not in self.concepts})

    def statements(self) -> Iterator[Statement]:
        for key in self.schemes:
            yield from scheme_statements(key)
        for concept in self.concepts.values():
            yield from concept.statements()
        yield from (term.statement for term in (*self.own_terms, *self.carried_terms) if not self.is_label(term))
        yield from self.relations

    def ntriples(self) -> Iterator[str]:
        """What is published, a line at a time."""
        return map(line, self.statements())

    def graph(self) -> "rdflib.Graph":
        """The concepts as OWL classes with their SKOS labels and phrases, for RDF tools in Python."""
        classes = (statement for concept in self.concepts.values() for statement in concept.owl_statements())
        return rdflib_graph({*self.statements(), *classes})

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def _within(self, iris: Iterable[str]) -> set[str]:
        known = set(iris)
        pairs = ((iri, next((other for other in self.equivalents(iri) if other in known), None)) for iri in known)
        return {name for pair in pairs for name in self.enclosing(*pair)}

    def _parents(self, iri: str) -> list[str]:
        return self.concepts[iri].parents if iri in self.concepts else []

    @cached_property
    def _codes(self) -> dict[tuple[str, str], Concept]:
        exact = {(concept.scheme, concept.code): concept for concept in reversed(self.concepts.values())}
        return {(scheme, fold(code)): each for (scheme, code), each in exact.items() if not each.is_official} | exact

    @cached_property
    def _terms(self) -> dict[str, list[Term]]:
        terms = defaultdict(list)
        for term in (*self.own_terms, *self.carried_terms):
            terms[term.concept].append(term)
        return terms

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for iri in sorted(self.concepts):
            for parent in self.concepts[iri].parents:
                children[parent].append(iri)
        return children

    @cached_property
    def _correspondence(self) -> Correspondence:
        leaves = (concept for concept in self.concepts.values() if concept.is_leaf)
        return Correspondence(
            (leaf.iri, link, target)
            for leaf in leaves
            for link in RECODING_LINKS
            for target in leaf.links.get(link, ())
        )


def load_vocabulary(imported: Sequence[Path] = (), additions: Sequence[Path] = (), lexicon: bool = True) -> Vocabulary:
    """Shipped NAF, the folders that `vocab import` filled, the lexicon, then the user's SKOS or OWL files."""
    return Vocabulary.of(stack(VocabularyFiles.find(imported, additions, lexicon)))


def _reachable(starts: Iterable[str], step: Callable[[str], list[str]]) -> list[str]:
    """The starts, then the rest breadth first. Safe from cycles."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for name in found:
        for other in step(name):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
