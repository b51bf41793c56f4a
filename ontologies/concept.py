"""A concept, the phrases that name it, and the statements that describe both."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ontologies.codes.schemes import SCHEMES, Scheme
from ontologies.namespaces import W3ID
from ontologies.rdf import statements as rdf

TermKind = Literal["name", "ambiguous", "cue", "excluding"]
Origin = Literal["official", "lexicon", "user"]


class Term(NamedTuple):
    """A phrase that names a concept, hints at it or rules it out."""

    text: str
    concept: str
    kind: TermKind
    origin: Origin
    lang: str = "fr"

    @property
    def statement(self) -> rdf.Statement:
        return self.concept, rdf.TERM_PROPERTIES[self.kind], rdf.Text(self.text, self.lang)


class Concept(NamedTuple):
    iri: str
    scheme: str
    code: str
    label: str
    level: str  # an official level, or "speciality", "own" (of a user's scheme) or "defined"
    parents: list[str]
    labels: dict[str, str]  # by language; empty for a code known only by its shape
    notes: dict[str, list[str]]
    links: dict[str, list[str]]

    @property
    def is_official(self) -> bool:
        return self.level not in ("speciality", "own", "defined")

    @property
    def is_leaf(self) -> bool:
        """Whether it is of its official scheme's finest level."""
        return self.level in ("subclass", "subcategory", "job")

    def label_in(self, lang: str) -> str:
        return self.labels.get(lang, self.label)

    def statements(self) -> Iterator[rdf.Statement]:
        yield self.iri, rdf.TYPE, rdf.CLASS
        yield self.iri, rdf.TYPE, rdf.CONCEPT
        yield self.iri, rdf.IN_SCHEME, scheme_iri(self.scheme)
        if self.level != "speciality":
            yield self.iri, rdf.NOTATION, rdf.Text(self.code)
        if not self.parents:
            yield self.iri, rdf.SKOS + "topConceptOf", scheme_iri(self.scheme)
        yield from ((self.iri, rdf.BROADER, parent) for parent in self.parents)
        for lang, label in (self.labels or {"fr": self.label}).items():
            yield self.iri, rdf.PREF_LABEL, rdf.Text(label, lang)
        for kind, notes in self.notes.items():
            yield from ((self.iri, rdf.NOTE_PROPERTIES[kind], rdf.Text(note, "fr")) for note in notes)
        for name, targets in self.links.items():
            yield from ((self.iri, rdf.LINK_PROPERTIES[name], target) for target in targets)

    def owl_statements(self) -> Iterator[rdf.Statement]:
        """With `rdfs:label` and `rdfs:subClassOf` too, from which OWL tools draw their tree."""
        for subject, predicate, value in self.statements():
            yield subject, predicate, value
            if predicate in rdf.MIRRORS:
                yield subject, rdf.MIRRORS[predicate], value


def scheme_iri(key: str) -> str:
    return SCHEMES[key].iri if key in SCHEMES else f"{W3ID}scheme/{key}"


def scheme_statements(key: str) -> Iterator[rdf.Statement]:
    """The type and label of a scheme, official or not."""
    yield scheme_iri(key), rdf.TYPE, rdf.SKOS + "ConceptScheme"
    yield scheme_iri(key), rdf.PREF_LABEL, rdf.Text(SCHEMES[key].title if key in SCHEMES else key, "fr")


def lineage(scheme: Scheme, code: str | None) -> Iterator[Concept]:
    """A code's concept and its ancestors, as far as the code's shape tells."""
    while code and (level := scheme.level(code)):
        parent = scheme.parent(code)
        parents = [scheme.concept_iri(parent)] if parent else []
        links = {}
        if scheme.european:
            match, european = ("broadMatch", parent) if parent and level.name == "subclass" else ("exactMatch", code)
            links[match] = [scheme.european + european.replace(".", "")]
        label = f"{scheme.title} {code}"
        yield Concept(scheme.concept_iri(code), scheme.key, code, label, level.name, parents, {}, {}, links)
        code = parent
