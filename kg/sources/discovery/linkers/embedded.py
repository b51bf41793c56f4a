"""The linker that needs no network: it matches the labels of a vocabulary, and takes ancestors as categories."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from extractors.text.phrase_matcher import PhraseMatcher
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.sources.discovery.linkers import LinkedConcept
from kg.vocabularies import vocabulary_for
from ontologies.errors import InputError, Message
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import ALT_LABEL, BROADER, NOTATION, PREF_LABEL, SKOS, index, iris, texts
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

Phrase = tuple[str, str, str]  # text, language ("" for any), IRI
_latest: dict[str, "EmbeddedLinker"] = {}  # by fingerprint: its matcher takes a second to build


class EmbeddedLinker:
    def __init__(
        self, phrases: Iterable[Phrase], names: dict[str, str], describe: Callable[[str], LinkedConcept]
    ) -> None:
        """`names` leads from IRIs, codes and labels to IRIs."""
        self._phrases, self._given_names, self._describe = list(phrases), names, describe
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
        iri = self._names.get(fold(name))
        return self._describe(iri) if iri else None

    @cached_property
    def _names(self) -> dict[str, str]:
        names = {fold(phrase): iri for phrase, _, iri in reversed(self._phrases)}
        return names | {fold(name): iri for name, iri in self._given_names.items()}


def over_vocabularies(workspace: Workspace | None, settings: Settings) -> EmbeddedLinker:
    vocabulary = vocabulary_for(workspace, settings)
    if not (linker := _latest.get(vocabulary.fingerprint)):
        _latest.clear()
        linker = _latest[vocabulary.fingerprint] = _over_vocabulary(vocabulary)
    return linker


def _over_vocabulary(vocabulary: Vocabulary) -> EmbeddedLinker:
    """A speciality counts for its official concept, or five concepts would all be shades of one trade."""
    usable = {
        iri: concept
        for iri, concept in vocabulary.concepts.items()
        if concept.scheme != "naf2025" and (concept.is_leaf or not concept.is_official)
    }
    official = {iri: vocabulary.official(iri).iri for iri in usable}
    phrases = [
        (term.text, term.lang, official[term.concept])
        for term in vocabulary.terms()
        if term.kind == "name" and term.concept in usable
    ]
    names = {concept.code: iri for iri, concept in reversed(vocabulary.concepts.items()) if concept.scheme != "naf2025"}

    def describe(iri: str) -> LinkedConcept:
        return LinkedConcept(iri, vocabulary.concepts[iri].label, frozenset([iri, *vocabulary.ancestors(iri)]))

    return EmbeddedLinker(phrases, names | {iri: iri for iri in vocabulary.concepts}, describe)


def over_skos(path: Path) -> EmbeddedLinker:
    if not path.is_file():
        raise InputError(Message("The SKOS file %(path)s does not exist.", path=path))
    things = index(read_statements(path))
    parents: defaultdict[str, list[str]] = defaultdict(list)
    phrases: list[Phrase] = []
    labels: dict[str, str] = {}
    codes: dict[str, str] = {}
    for iri, values in things.items():
        parents[iri] += iris(values.get(BROADER, []))
        for child in iris(values.get(SKOS + "narrower", [])):
            parents[child].append(iri)
        for label in (
            text for name in (PREF_LABEL, ALT_LABEL, SKOS + "hiddenLabel") for text in texts(values.get(name, []))
        ):
            labels.setdefault(iri, label.value)
            phrases.append((label.value, label.lang, iri))
        codes |= {code.value: iri for code in texts(values.get(NOTATION, [])) if iri in labels}
    if not phrases:
        raise InputError(Message("%(path)s holds no skos:prefLabel or skos:altLabel.", path=path))

    def describe(iri: str) -> LinkedConcept:
        lineage, waiting = {iri}, [iri]
        while waiting:
            above = set(parents[waiting.pop()]) - lineage
            lineage |= above
            waiting += above
        return LinkedConcept(iri, labels[iri], frozenset(lineage))

    return EmbeddedLinker(phrases, codes | {iri: iri for iri in labels}, describe)
