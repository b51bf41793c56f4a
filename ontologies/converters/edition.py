"""Gathers what a publisher's files say of each scheme, and writes it as OWL with SKOS labels."""

from collections.abc import Iterable, Iterator

from ontologies.concept import Concept, lineage
from ontologies.namespaces import W3ID
from ontologies.schemes import Scheme
from ontologies.statements import ALT_LABEL, DCT, LABEL, ONTOLOGY, OWL, PREF_LABEL, SKOS, TYPE, Statement, Text

LICENCE = "https://www.etalab.gouv.fr/licence-ouverte-open-licence"


class Edition:
    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.concepts: dict[str, Concept] = {}
        self.titles: dict[str, dict[str, None]] = {}
        self.version = ""

    def concept(self, code: str) -> Concept:
        if code not in self.concepts:
            for concept in lineage(self.scheme, code):
                self.concepts.setdefault(concept.code, concept)
        return self.concepts[code]

    def label(self, code: str, text: str, lang: str = "fr") -> None:
        """The first label given stands."""
        if text := _tidy(text):
            self.concept(code).labels.setdefault(lang, text.capitalize() if text.isupper() and len(text) > 5 else text)

    def note(self, code: str, kind: str, notes: Iterable[str]) -> None:
        for note in filter(None, map(_tidy, notes)):
            self.concept(code).notes.setdefault(kind, []).append(note)

    def title(self, code: str, text: str) -> None:
        self.concept(code)
        self.titles.setdefault(code, {})[_tidy(text)] = None

    @property
    def leaves(self) -> set[str]:
        return {code for code, concept in self.concepts.items() if concept.is_leaf and "fr" in concept.labels}

    def statements(self) -> Iterator[Statement]:
        scheme = self.scheme
        yield from header(scheme.key, scheme.title, scheme.publisher, self.version)
        yield scheme.iri, TYPE, SKOS + "ConceptScheme"
        yield scheme.iri, PREF_LABEL, Text(scheme.title, "fr")
        for code, concept in self.concepts.items():
            yield from concept.owl_statements()
            for title in self.titles.get(code, {}).keys() - concept.labels.values():
                yield concept.iri, ALT_LABEL, Text(title, "fr")


def ontology_iri(key: str) -> str:
    return f"{W3ID}ontology/{key}"


def header(key: str, title: str, publisher: str, version: str = "") -> Iterator[Statement]:
    ontology = ontology_iri(key)
    yield ontology, TYPE, ONTOLOGY
    yield ontology, LABEL, Text(title, "fr")
    yield ontology, DCT + "publisher", Text(publisher)
    yield ontology, DCT + "license", LICENCE
    if version:
        yield ontology, OWL + "versionInfo", Text(version)


def _tidy(text: str) -> str:
    return " ".join(text.split())
