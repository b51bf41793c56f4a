"""The linker that needs no network: it matches the labels of a vocabulary, and takes ancestors as categories."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from extractors.text.phrase_matcher import PhraseMatcher
from kg.sources.discovery.linkers import LinkedConcept
from kg.vocabularies.lookup import match_concepts
from ontologies.errors import InputError, Message
from ontologies.loading.layers import Stack, file_key
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import ALT_LABEL, BROADER, CONCEPT, PREF_LABEL, SKOS, TYPE, Text, iris
from ontologies.vocabulary import Vocabulary

Phrase = tuple[str, str, str]  # text, language ("" for any), IRI
_LABELS = (PREF_LABEL, ALT_LABEL, SKOS + "hiddenLabel")


class EmbeddedLinker:
    """Finds these phrases in pages, each standing for a concept of the vocabulary."""

    def __init__(self, vocabulary: Vocabulary, phrases: Iterable[Phrase]) -> None:
        self._vocabulary, self._phrases = vocabulary, list(phrases)
        self._matchers: dict[str, PhraseMatcher[str] | None] = {}

    def link(self, text: str, language: str) -> Counter[LinkedConcept]:
        if language not in self._matchers:
            phrases = [(phrase, iri) for phrase, spoken, iri in self._phrases if spoken[:2] in ("", language)]
            self._matchers[language] = PhraseMatcher(phrases) if phrases else None
        matcher = self._matchers[language]
        counts: Counter[str] = Counter()
        taken: set[int] = set()
        for match in sorted(matcher.find(text) if matcher else [], key=lambda match: -len(match.positions)):
            if not taken.issuperset(match.positions):  # "couverture" says nothing more inside "couverture sociale"
                taken.update(match.positions)
                counts.update(dict.fromkeys(match.values, 1))
        return Counter({self._describe(iri): count for iri, count in counts.items()})

    def named(self, name: str) -> LinkedConcept | None:
        """The concept that pages are linked to for what the name means: an official one, in NAF rev. 2."""
        vocabulary = self._vocabulary
        if not (found := match_concepts(name, vocabulary, strictness="phrase")):
            return None
        concept = vocabulary.official(found[0].iri)
        counterparts = vocabulary.counterparts(concept.iri) if concept.scheme == "naf2025" else []
        return self._describe(next(iter(counterparts), concept.iri))

    def _describe(self, iri: str) -> LinkedConcept:
        categories = frozenset([iri, *self._vocabulary.ancestors(iri)])
        return LinkedConcept(iri, self._vocabulary.concepts[iri].label, categories)


@lru_cache(maxsize=1)  # its matcher takes a second to build
def over_vocabulary(vocabulary: Vocabulary) -> EmbeddedLinker:
    """A speciality counts for its official concept, or five concepts would all be shades of one trade."""
    official = {
        iri: vocabulary.official(iri).iri
        for iri, concept in vocabulary.concepts.items()
        if concept.scheme != "naf2025" and (concept.is_leaf or not concept.is_official)
    }
    names = (term for term in vocabulary.terms() if term.kind == "name" and term.concept in official)
    return EmbeddedLinker(vocabulary, ((term.text, term.lang, official[term.concept]) for term in names))


def over_skos(path: Path) -> EmbeddedLinker:
    """The linker of any SKOS file, in which whatever has a label or a child is a concept."""
    if not path.is_file():
        raise InputError(Message("The SKOS file %(path)s does not exist.", path=path))
    statements = read_statements(path)
    phrases = [(*label[:2], iri) for iri, kind, label in statements if kind in _LABELS and isinstance(label, Text)]
    concepts = [iri for _, _, iri in phrases] + iris(parent for _, kind, parent in statements if kind == BROADER)
    concepts += [parent for parent, kind, _ in statements if kind == SKOS + "narrower"]
    layers = Stack(complete=[])
    layers.add(file_key(path), [*statements, *((iri, TYPE, CONCEPT) for iri in concepts)])
    vocabulary = Vocabulary.of(layers)
    if not (phrases := [phrase for phrase in phrases if phrase[2] in vocabulary.concepts]):
        raise InputError(Message("%(path)s holds no skos:prefLabel or skos:altLabel.", path=path))
    return EmbeddedLinker(vocabulary, phrases)
