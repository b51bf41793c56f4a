"""Finds the concepts, phrases and defined classes in stacked statements, whether written as SKOS or as OWL."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ontologies.codes.schemes import SCHEMES, official_code
from ontologies.concept import Concept, Origin, Term, TermKind, lineage
from ontologies.loading.definitions import DefinitionReader, Expression, UnsupportedDefinitionError
from ontologies.loading.layers import Stack
from ontologies.rdf import statements as rdf
from ontologies.text import fold

OWN = "own"  # the scheme of classes that a user left outside any other
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_KINDS: dict[str, TermKind] = {
    **dict.fromkeys((rdf.PREF_LABEL, rdf.LABEL, rdf.SKOS + "hiddenLabel"), "name"),
    **{rdf.TERM_PROPERTIES[kind]: kind for kind in ("name", "ambiguous", "cue", "excluding")},
}
_UNLABELLED = tuple(f"{scheme.title} " for scheme in SCHEMES.values())  # starts the stand-in for a missing label
_PRECEDENCE = {"official": 0, "lexicon": 1, "user": 2}


class Interpretation:
    """The `concepts`, `terms` and `definitions` that stacked statements amount to."""

    def __init__(self, layers: Stack) -> None:
        self.concepts: dict[str, Concept] = {}
        self.definitions: dict[str, Expression] = {}
        self.unsupported: dict[str, str] = {}  # defined class -> why it classifies nothing
        self._layers = layers
        self._about = rdf.index(layers.in_effect())
        # A concept belongs to the file that declares it, even if others add to it.
        written = ((key, statement) for key, added in layers.added.items() for statement in added)
        by_weight = sorted(written, key=lambda pair: pair[1][1:] in ((rdf.TYPE, rdf.CLASS), (rdf.TYPE, rdf.CONCEPT)))
        self._file_of = {statement[0]: key for key, statement in by_weight}
        self._read_other_spellings()
        self._add_official()
        self._add_unofficial()
        for concept in list(self.concepts.values()):
            self.concepts[concept.iri] = self._described(concept)
        self.terms = [term for concept in self.concepts.values() for term in self._terms(concept)]

    def relations(self) -> Iterator[rdf.Statement]:
        """The relations between trades, with the type and labels of the families and fields that they are about."""
        for subject, about in self._about.items():
            if not rdf.RELATION_PROPERTIES.isdisjoint(about) and not rdf.is_blank(subject):
                kept = (
                    rdf.RELATION_PROPERTIES
                    if subject in self.concepts
                    else {*rdf.RELATION_PROPERTIES, rdf.TYPE, rdf.LABEL}
                )
                for predicate in filter(kept.__contains__, about):
                    yield from ((subject, predicate, value) for value in about[predicate] if not rdf.is_blank(value))

    def _values(self, subject: str, *predicates: str) -> list[rdf.Node]:
        about = self._about.get(subject, {})
        return list(dict.fromkeys(value for predicate in predicates for value in about.get(predicate, ())))

    def _read_other_spellings(self) -> None:
        """`skos:narrower` as the child's parent, and VocBench's SKOS-XL labels as plain ones."""
        for subject, predicate, value in (statement for added in self._layers.added.values() for statement in added):
            if predicate == rdf.SKOS + "narrower" and isinstance(value, str):
                self._about.setdefault(value, {}).setdefault(rdf.BROADER, []).append(subject)
            elif predicate.startswith(_SKOS_XL) and predicate.endswith("Label") and subject in self._about:
                forms = self._values(str(value), _SKOS_XL + "literalForm")
                self._about[subject].setdefault(rdf.SKOS + rdf.local_name(predicate), []).extend(forms)

    def _add_official(self) -> None:
        """The codes that the publisher lists; for a scheme not yet imported, those that anyone mentions."""
        mentioned = dict.fromkeys(self._about) | {
            value: None for about in self._about.values() for values in about.values() for value in rdf.iris(values)
        }
        listed = {
            s for (s, p, _), origin in self._layers.origins.items() if p == rdf.IN_SCHEME and origin == "official"
        }
        for name in mentioned:
            found = None if name in self.concepts else official_code(name)
            if found and (name in listed or found[0].key not in self._layers.complete):
                for concept in lineage(*found):
                    if self.concepts.setdefault(concept.iri, concept) is not concept:
                        break

    def _add_unofficial(self) -> None:
        candidates = {
            name: None
            for name in self._about
            if not (name in self.concepts or rdf.is_blank(name) or rdf.is_standard(name) or official_code(name))
        }
        classes = {name for name in candidates if self._is_class(name)}
        # An OWL scheme may list its entries as individuals of its classes.
        kinds = {
            name: [kind for kind in rdf.iris(self._values(name, rdf.TYPE)) if kind in classes] for name in candidates
        }
        parents = {
            name: rdf.iris(self._values(name, rdf.BROADER, rdf.SUBCLASS_OF)) + kinds[name]
            for name in candidates
            if name in classes or kinds[name]
        }
        inherited = self._official_schemes(parents)
        for name, above in parents.items():
            key = self._file_of.get(name)
            own = key if key and key not in SCHEMES else OWN
            if self._define(name):
                scheme, level = own, "defined"
            elif name in inherited:
                scheme, level = inherited[name], "speciality"
            elif key and not any(map(official_code, above)):
                scheme, level = own, "own"
            else:
                continue  # its parent is withdrawn, or left out with the lexicon
            code = next((text.value for text in rdf.texts(self._values(name, rdf.NOTATION))), rdf.local_name(name))
            spelt_out = re.sub(r"(?<=[a-zé])(?=[A-Z])|_", " ", unquote(rdf.local_name(name)))
            self.concepts[name] = Concept(name, scheme, code, spelt_out, level, above, {}, {}, {})

    def _is_class(self, name: str) -> bool:
        typed = {rdf.CLASS, rdf.CONCEPT, rdf.RDFS + "Class"}.intersection(self._values(name, rdf.TYPE))
        return bool(
            typed
            or self._values(name, rdf.BROADER, rdf.SUBCLASS_OF, rdf.OWL + "equivalentClass", rdf.SKOS + "topConceptOf")
        )

    def _official_schemes(self, parents: dict[str, list[str]]) -> dict[str, str]:
        """The scheme of each class that lies, at any depth, under an official concept."""
        children: dict[str, list[str]] = {}
        for name, above in parents.items():
            for parent in above:
                children.setdefault(parent, []).append(name)
        schemes = {name: self.concepts[name].scheme for name in children if name in self.concepts}
        waiting = list(schemes)
        for name in waiting:
            for child in children.get(name, ()):
                if child not in schemes:
                    schemes[child] = schemes[name]
                    waiting.append(child)
        return schemes

    def _define(self, name: str) -> bool:
        """Whether an expression defines the class. One that merely equals an official code keeps its phrases."""
        equivalents = self._values(name, rdf.OWL + "equivalentClass")
        expressions = [each for each in equivalents if rdf.is_blank(each) or official_code(str(each))]
        try:
            if expressions:
                self.definitions[name] = ["any", *map(DefinitionReader(self._about).read, expressions)]
        except UnsupportedDefinitionError as reason:
            self.unsupported[name] = str(reason)
        return any(map(rdf.is_blank, expressions))

    def _described(self, concept: Concept) -> Concept:
        name = concept.iri
        about = self._about.get(name, {})
        labels: dict[str, str] = {}
        for text in rdf.texts(self._values(name, rdf.PREF_LABEL, rdf.LABEL)):
            if text.value.strip() and not (concept.is_official and text.value == concept.label):
                labels.setdefault(text.lang.partition("-")[0], text.value)
        notes = {
            kind: [text.value for text in rdf.texts(about[p])] for kind, p in rdf.NOTE_PROPERTIES.items() if p in about
        }
        links = concept.links | {
            link: [target for target in rdf.iris(about[p]) if target in self.concepts or not official_code(target)]
            for link, p in rdf.LINK_PROPERTIES.items()
            if p in about
        }
        return concept._replace(
            label=labels.get("fr") or labels.get("") or next(iter(labels.values()), concept.label),
            parents=[parent for parent in concept.parents if parent in self.concepts],
            labels=labels,
            notes=notes,
            links=links,
        )

    def _terms(self, concept: Concept) -> Iterator[Term]:
        """One term for each phrase: the user's reading of it wins over the lexicon's, and that over the official."""
        if concept.level == "defined":
            return
        found: dict[str, Term] = {}
        if not concept.labels and not concept.is_official:
            found[fold(concept.label)] = Term(concept.label, concept.iri, "name", "user")
        about = self._about.get(concept.iri, {})
        for predicate, kind in _KINDS.items():
            for text in rdf.texts(about[predicate]) if predicate in about else ():
                origin: Origin = self._layers.origins.get((concept.iri, predicate, text), "user")
                if _is_phrase(text, origin):
                    rival = found.get(phrase := fold(text.value))
                    if not rival or _PRECEDENCE[origin] >= _PRECEDENCE[rival.origin]:
                        found[phrase] = Term(text.value, concept.iri, kind, origin, text.lang)
        yield from found.values()


def _is_phrase(text: rdf.Text, origin: Origin) -> bool:
    """Sites are French; and ROME's "Boucher / Bouchère" is no phrase, though each half is given as one."""
    if origin == "official":
        return text.lang == "fr" and " / " not in text.value and not text.value.startswith(_UNLABELLED)
    return bool(text.value.strip())
