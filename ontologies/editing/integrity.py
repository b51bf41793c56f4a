"""SKOS integrity: cycles, orphans, duplicate or clashing labels, and what hangs on withdrawn codes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from ontologies.codes.schemes import official_code
from ontologies.concept import Term
from ontologies.editing.decisions import Decision, without_effect
from ontologies.loading.definitions import named
from ontologies.loading.interpretation import Interpretation
from ontologies.loading.layers import Stack
from ontologies.namespaces import ENS, shorten
from ontologies.rdf import statements as rdf
from ontologies.rdf.writing import DECLARATIONS
from ontologies.relations import value_fault
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

MOST_CYCLES = 20
_STEPS_SHOWN = 10  # of a cycle
_EXCLUSIVE_LABELS = (rdf.PREF_LABEL, rdf.ALT_LABEL, rdf.SKOS + "hiddenLabel", rdf.TERM_PROPERTIES["excluding"])


class Problem(NamedTuple):
    severity: Literal["error", "warning"]
    kind: str
    concept: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.kind}: {shorten(self.concept)} {self.message}"


class Integrity:
    """Official schemes repeat labels by design, so only what involves the user's own statements is faulted."""

    def __init__(self, layers: Stack, vocabulary: Vocabulary, decisions: Sequence[Decision] = ()) -> None:
        self._layers, self._vocabulary, self._decisions = layers, vocabulary, decisions
        statements = layers.in_effect()
        self._all = rdf.index(statements)
        self._users = rdf.index(each for each in statements if layers.origins[each] == "user")

    def problems(self) -> list[Problem]:
        checks = (self._cycles, self._orphans, self._withdrawn, self._labels, self._shared_phrases, self._definitions)
        return sorted({problem for check in (*checks, self._relations) for problem in check()})

    def _cycles(self) -> Iterator[Problem]:
        parents = {iri: list(concept.parents) for iri, concept in self._vocabulary.concepts.items()}
        for iri, about in self._users.items():  # an official code keeps its place, but the file would still loop
            parents[iri] = list(
                {*parents.get(iri, ()), *rdf.iris(about.get(rdf.BROADER, []) + about.get(rdf.SUBCLASS_OF, []))}
            )
        for _ in range(MOST_CYCLES):
            try:
                TopologicalSorter(parents).prepare()
                return
            except CycleError as error:
                cycle = error.args[1][::-1]
                parents[cycle[0]].remove(cycle[1])
                steps = cycle if len(cycle) <= _STEPS_SHOWN + 1 else [*cycle[:_STEPS_SHOWN], "…"]
                yield Problem("error", "cycle", cycle[0], "is its own ancestor: " + " → ".join(map(shorten, steps)))

    def _orphans(self) -> Iterator[Problem]:
        concepts = self._vocabulary.concepts
        tops = {top for about in self._users.values() for top in about.get(rdf.SKOS + "hasTopConcept", ())}
        for iri, about in self._users.items():
            if rdf.is_blank(iri) or rdf.is_standard(iri):
                continue
            above = rdf.iris(about.get(rdf.BROADER, []) + about.get(rdf.SUBCLASS_OF, []))
            for parent in (name for name in above if name not in concepts and not rdf.is_standard(name)):
                yield Problem("error", "orphan", iri, f"is under {shorten(parent)}, which does not exist")
            if concept := concepts.get(iri):
                is_top = iri in tops or rdf.SKOS + "topConceptOf" in about or rdf.CONCEPT not in about.get(rdf.TYPE, ())
                is_placed = is_top or above or concept.parents or self._vocabulary.children(iri)
                if concept.level == "own" and not is_placed:
                    yield Problem("warning", "orphan", iri, "has no parent and no child, and is not a top concept")
                related = set(concept.links.get("related", ()))
                for other in related and related.intersection(self._vocabulary.ancestors(iri)):
                    yield Problem("error", "clash", iri, f"is both related to and under {shorten(other)}")
            elif not above and not official_code(iri) and about.keys() & rdf.TERM_PROPERTIES.values():
                yield Problem("error", "orphan", iri, "has phrases but is not a concept: give it a parent or a type")

    def _withdrawn(self) -> Iterator[Problem]:
        for decision in without_effect(self._vocabulary, self._decisions):
            what = f'"{decision.phrase}" ({decision.action}, by {decision.author}, decision {decision.id})'
            yield Problem("warning", "withdrawn", decision.concept, f"is not in this edition; {what} is kept, unused")
        for iri, about in self._users.items():
            is_described = about.keys() != {rdf.TYPE} or not DECLARATIONS.issuperset(about[rdf.TYPE])
            if is_described and iri not in self._vocabulary.concepts and official_code(iri):
                yield Problem("warning", "withdrawn", iri, "is not in this edition; your statements are kept, unused")
            for target in rdf.iris(value for p in rdf.RELATION_PROPERTIES for value in about.get(p, ())):
                if official_code(target) and target not in self._vocabulary.concepts:
                    yield Problem("warning", "withdrawn", iri, f"names {shorten(target)}, which is not in this edition")

    def _relations(self) -> Iterator[Problem]:
        for statement in self._vocabulary.relations:
            if fault := value_fault(statement):
                yield Problem("warning", "relation", statement[0], fault)
        for iri, about in self._users.items():
            for target in (value for name in ("covers", "filedUnder") for value in about.get(ENS + name, ())):
                if target not in self._vocabulary.concepts and not official_code(str(target)):
                    written = shorten(target) if isinstance(target, str) else f'"{target.value}"'
                    yield Problem("warning", "relation", iri, f"names {written}, which is no concept and is ignored")

    def _labels(self) -> Iterator[Problem]:
        for iri in self._users.keys() & self._vocabulary.concepts.keys():
            preferred = rdf.texts(self._all[iri].get(rdf.PREF_LABEL, ()))
            if len({text.lang for text in preferred}) < len(preferred):
                listed = ", ".join(sorted(f'"{text.value}"' for text in preferred))
                yield Problem("error", "clash", iri, f"has two preferred labels in one language, among {listed}")
            roles: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
            for predicate in _EXCLUSIVE_LABELS:
                for text in rdf.texts(self._all[iri].get(predicate, ())):
                    roles[text.value.lower(), text.lang][predicate] = self._layers.origins[iri, predicate, text]
            for (phrase, _), origins in roles.items():
                if len(origins) > 1 and "user" in origins.values():
                    yield Problem("error", "clash", iri, f'has "{phrase}" as {" and ".join(map(shorten, origins))}')

    def _shared_phrases(self) -> Iterator[Problem]:
        vocabulary = self._vocabulary
        bearers: dict[tuple[str, str], list[Term]] = defaultdict(list)
        for name in (each for each in vocabulary.own_terms if each.kind == "name"):
            bearers[vocabulary.concepts[name.concept].scheme, fold(name.text)].append(name)
        for terms in (found for found in bearers.values() if len(found) > 1):
            if term := next((each for each in terms if each.origin == "user"), None):
                kin = {*vocabulary.ancestors(term.concept), *vocabulary.descendants(term.concept)}
                for other in (each for each in terms if each is not term and each.concept not in kin):
                    message = f'shares "{term.text}" with {shorten(other.concept)}'
                    if vocabulary.is_label(term) and vocabulary.is_label(other):
                        yield Problem("error", "duplicate", term.concept, f"{message}, as their preferred label")
                    else:
                        yield Problem("warning", "duplicate", term.concept, f"{message}: is it ambiguous?")

    def _definitions(self) -> Iterator[Problem]:
        if not any(each.level == "defined" for each in self._vocabulary.concepts.values()):
            return
        for iri, reason in Interpretation(self._layers).unsupported.items():
            yield Problem("warning", "definition", iri, f"classifies no firm: {reason}")
        for iri, expression in self._vocabulary.definitions.items():
            for name in named(expression) - self._vocabulary.concepts.keys():
                yield Problem("warning", "definition", iri, f"names {shorten(name)}, which is not a known concept")
