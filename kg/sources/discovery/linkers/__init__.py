"""Concept linkers: each finds concepts in a text and knows their categories."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from kg.core.progress import log
from kg.core.settings import LinkerName, Settings
from kg.core.workspace import Workspace
from ontologies.errors import ServiceError

PAGE_CONCEPTS = 30
MAX_FAILURES_IN_A_ROW = 3


class LinkedConcept(NamedTuple):
    iri: str
    label: str
    categories: frozenset[str]


class Linker(Protocol):
    def link(self, text: str, language: str) -> Counter[LinkedConcept]:
        """How often each concept occurs. May raise `ServiceError`."""

    def named(self, name: str) -> LinkedConcept | None:
        """The concept with this IRI, code or label."""


class Linking:
    """Runs a linker, remembers the concepts it met, and lets the work go on if it fails."""

    def __init__(self, name: LinkerName, skos: str, workspace: Workspace | None, settings: Settings) -> None:
        self._name, self._skos, self._workspace, self._settings = name, skos, workspace, settings
        self.known: dict[str, LinkedConcept] = {}
        self.failure = ""
        self._failures = 0

    @cached_property
    def _linker(self) -> Linker:
        from kg.sources.discovery.linkers import embedded, spotlight
        from kg.vocabularies.current import vocabulary_for

        if self._name == "spotlight":
            return spotlight.SpotlightLinker(self._settings)
        if self._skos:
            return embedded.over_skos(Path(self._skos))
        return embedded.over_vocabulary(vocabulary_for(self._workspace, self._settings))

    def frequencies(self, text: str, language: str) -> dict[str, float]:
        """By IRI, commonest first."""
        if self._name == "none" or self._failures >= MAX_FAILURES_IN_A_ROW:
            return {}
        try:
            found = self._linker.link(text, language)
        except ServiceError as error:
            self._failed(error)
            return {}
        self._failures, total = 0, found.total()
        commonest = found.most_common(PAGE_CONCEPTS)
        self.known.update((concept.iri, concept) for concept, _ in commonest)
        return {concept.iri: round(count / total, 4) for concept, count in commonest}

    def named(self, name: str) -> LinkedConcept | None:
        if name in self.known or self._name == "none":
            return self.known.get(name)
        try:
            if concept := self._linker.named(name):
                self.known[concept.iri] = concept
        except ServiceError as error:
            self._failed(error)
            return None
        return concept

    def _failed(self, error: ServiceError) -> None:
        if not self.failure:
            log.warning("The concept linker failed: %s Going on with keywords.", error)
        self.failure, self._failures = str(error), self._failures + 1
