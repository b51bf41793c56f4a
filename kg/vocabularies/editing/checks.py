"""`vocab check`: SKOS integrity, SHACL, and OWL consistency."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import shacl_rust

from kg.core.files import data_folder
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.vocabularies.current import active_decisions, current_layers
from kg.vocabularies.editing.reasoner import logical_problems
from kg.vocabularies.editing.round_trip import read_edit
from ontologies.editing.decisions import with_decisions
from ontologies.editing.integrity import Integrity, Problem
from ontologies.loading.layers import Stack
from ontologies.rdf.statements import NOTATION, PREF_LABEL, Statement, line
from ontologies.vocabulary import Vocabulary


@dataclass(frozen=True)
class CheckReport:
    problems: list[Problem]
    concepts: int
    reasoned: bool

    @property
    def errors(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)

    def summary(self) -> str:
        consistency = "OWL consistency checked" if self.reasoned else "OWL consistency not checked, as Java is absent"
        found = f"{self.errors} error(s), {len(self.problems) - self.errors} warning(s)"
        return f"{self.concepts:,} concepts, {consistency}: {found}."


def integrity_problems(workspace: Workspace | None, settings: Settings) -> list[Problem]:
    """The quick part of the check, which imports run."""
    return _load(workspace, settings, ())[2]


def check_vocabularies(
    settings: Settings, workspace: Workspace | None = None, files: Sequence[Path] = ()
) -> CheckReport:
    """`files` are checked as if they had been imported."""
    layers, vocabulary, problems = _load(workspace, settings, files)
    users = [statement for statement in layers.in_effect() if layers.origins[statement] == "user"]
    # The integrity checks word faults of labels better; and a user's typed notation is published as plain text.
    as_written = [each for each in users if each[0] in vocabulary.concepts and each[1] not in (PREF_LABEL, NOTATION)]
    problems += _against_shapes([*vocabulary.statements(), *as_written])
    if reasoned := bool(shutil.which("java")):
        # Codes that no axiom of the user's touches form a plain tree, which cannot contradict anything.
        mentioned = vocabulary.concepts.keys() & {node for statement in users for node in statement}
        tree = vocabulary.lineages(mentioned)
        classes = [statement for iri in tree for statement in vocabulary.concepts[iri].owl_statements()]
        problems += logical_problems(classes + users, settings)
    return CheckReport(sorted(set(problems)), len(vocabulary.concepts), reasoned)


def shape_problems(vocabulary: Vocabulary, iris: Iterable[str] | None = None) -> list[Problem]:
    """SHACL alone, on what is published of these concepts, or of all."""
    if iris is None:
        return _against_shapes(vocabulary.statements())
    chosen = vocabulary.concepts.keys() & set(iris)
    phrases = [term.statement for iri in chosen for term in vocabulary.terms_of(iri)]
    return _against_shapes([*phrases, *(each for iri in chosen for each in vocabulary.concepts[iri].statements())])


def _load(
    workspace: Workspace | None, settings: Settings, files: Sequence[Path]
) -> tuple[Stack, Vocabulary, list[Problem]]:
    layers = current_layers(workspace, settings)
    for edit in (read_edit(file, workspace, settings) for file in files):
        layers.add(edit.key, sorted(edit.added, key=line))
        layers.removed = (layers.removed - edit.added) | edit.removed
    decisions = active_decisions(workspace)
    vocabulary = with_decisions(Vocabulary.of(layers), decisions)
    return layers, vocabulary, Integrity(layers, vocabulary, decisions).problems()


def _against_shapes(statements: Iterable[Statement]) -> list[Problem]:
    shapes = (data_folder("shapes") / "vocabulary.ttl").read_text(encoding="utf-8")
    report = shacl_rust.validate("".join(map(line, statements)), shapes, data_format="nt", experimental_index=True)
    faults = ((each["focusNode"], f"{each['messages'][-1]} {each.get('value', '')}") for each in report["results"])
    return [Problem("error", "shape", node.strip("<>"), message.strip()) for node, message in faults]
