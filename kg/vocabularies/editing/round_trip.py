"""Exports a scheme for Protégé or VocBench, and brings in the edited file, or a scheme of the ontologist's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kg.core.files import replacing, write_text
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.vocabularies.current import active_decisions, current_layers, edit_files, edits_folder, undecided_vocabulary
from kg.vocabularies.decisions import DecisionStore, ascii_slug
from ontologies.codes.schemes import SCHEMES
from ontologies.editing.decisions import Action, Decision, with_decisions
from ontologies.editing.scheme_view import EXPORTED_SCHEME, readable_changes, scheme_keys, scheme_view
from ontologies.errors import InputError
from ontologies.loading.layers import REMOVED, core_statements, file_key
from ontologies.rdf import statements as rdf
from ontologies.rdf.reading import read_statements
from ontologies.rdf.writing import rdf_xml, turtle
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

CORE = "core"
_SYNTAXES = {".owl": "rdfxml", ".rdf": "rdfxml", ".xml": "rdfxml", ".ttl": "turtle"}
_ACTIONS: dict[str, Action] = {rdf.TERM_PROPERTIES[kind]: kind for kind in ("ambiguous", "cue", "excluding")}
_ACTIONS[rdf.ALT_LABEL] = "accept"


def exported_statements(key: str, workspace: Workspace | None, settings: Settings) -> list[rdf.Statement]:
    """Empty for a scheme that does not exist."""
    layers = current_layers(workspace, settings)
    decisions = active_decisions(workspace)
    vocabulary = with_decisions(Vocabulary.of(layers), decisions)
    return scheme_view(key, layers, vocabulary, decisions) if key in scheme_keys(layers) else []


def export_scheme(
    key: str,
    settings: Settings,
    workspace: Workspace | None = None,
    path: Path | None = None,
    syntax: str | None = None,
) -> bytes:
    """The file's content, written to `path` if there is one. The syntax, `rdfxml` or `turtle`, follows its name."""
    syntax = syntax or (_SYNTAXES.get(path.suffix.lower()) if path else "turtle")
    if syntax not in _SYNTAXES.values():
        raise InputError("Name the file .owl or .rdf for RDF/XML, or .ttl for Turtle; or give --format rdfxml|turtle.")
    statements = core_statements() if key == CORE else exported_statements(key, workspace, settings)
    if not statements:
        known = ", ".join([*scheme_keys(current_layers(workspace, settings)), CORE])
        raise InputError(f"There is no scheme named {key}. Choose among: {known}.")
    content = turtle(statements).encode() if syntax == "turtle" else rdf_xml(statements)
    if path:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    if workspace and key != CORE:
        keep_baseline(key, statements, workspace)
    return content


def baseline_path(key: str, workspace: Workspace) -> Path:
    """The scheme as the ontologist last had it. Only what they change in it is an edit: not what happened since."""
    return workspace.imported_vocabularies / "exported" / f"{key}.nt"


def keep_baseline(key: str, statements: list[rdf.Statement], workspace: Workspace) -> None:
    write_text(baseline_path(key, workspace), "".join(map(rdf.line, statements)))


@dataclass(frozen=True)
class Edit:
    """What importing one file would add to the vocabulary and remove from it."""

    key: str
    statements: list[rdf.Statement]  # the whole file
    is_export: bool
    added: set[rdf.Statement]
    removed: set[rdf.Statement]

    @cached_property
    def changes(self) -> list[str]:
        return readable_changes(self.added, self.removed)


def read_edit(path: Path, workspace: Workspace | None, settings: Settings, key: str | None = None) -> Edit:
    """What the file would change. Nothing is written."""
    if not (statements := read_statements(path)):
        raise InputError(f"{path} holds no statement.")
    for _, predicate, value in statements:
        if predicate == rdf.OWL + "imports":
            log.warning("%s imports %s, which is not fetched. Import that file too if you need it.", path.name, value)
    edited = set(statements)
    exported = {value[0] for _, predicate, value in statements if predicate == EXPORTED_SCHEME}
    if len(exported) > 1:
        raise InputError(f"{path} merges the exports of {' and '.join(sorted(exported))}. Import one scheme at a time.")
    if exported:
        key = _slug(exported.pop())
        before = current = set(exported_statements(key, workspace, settings))
        if workspace and current and (baseline := baseline_path(key, workspace)).exists():
            before = set(read_statements(baseline))
        return Edit(key, statements, True, edited - before - current, (before - edited) & current)
    files = {file_key(file): set(read_statements(file)) for file in edit_files(workspace) if not _is_removals(file)}
    key = _own_key(key, path, edited, files)
    return Edit(key, statements, False, edited - files.get(key, set()), files.get(key, set()) - edited)


def apply_edit(edit: Edit, workspace: Workspace, settings: Settings, author: str) -> None:
    """Writes it to the user's files in the workspace."""
    with workspace.deciding():
        added = edit.added | _settle_with_reviewers(edit, workspace, settings, author)
        own_file = edits_folder(workspace) / f"{edit.key}.ttl"
        for file in edit_files(workspace):
            if _is_removals(file) or edit.is_export or file == own_file:
                _update(file, without=added if _is_removals(file) else edit.removed)
        _update(own_file, adding=added)
        if edit.is_export:
            # What the user's files did not hold comes from a publisher or the lexicon, and is masked instead.
            if edit.removed and (left := edit.removed.intersection(exported_statements(edit.key, workspace, settings))):
                _update(own_file.with_name(edit.key + REMOVED), adding=left)
            keep_baseline(edit.key, edit.statements, workspace)


def remove_scheme(key: str, workspace: Workspace) -> None:
    """Drops a user's scheme, or the edits imported into an official one. Reviewers' decisions stay."""
    with workspace.deciding():
        if not (files := [file for file in edit_files(workspace) if file_key(file) == key]):
            raise InputError(f"No file was imported under the name {key}.")
        for file in (*files, baseline_path(key, workspace)):
            file.unlink(missing_ok=True)


def _settle_with_reviewers(edit: Edit, workspace: Workspace, settings: Settings, author: str) -> set[rdf.Statement]:
    """Decisions override files, so an edit that goes against one is recorded as a later one.

    Returns the description of each reviewer's speciality that the edit builds on, which the file must now hold too.
    """
    store, undecided = DecisionStore(workspace), undecided_vocabulary(workspace, settings)
    decisions = store.active()
    decided = with_decisions(undecided, decisions)
    touched = {node for statement in edit.added | edit.removed for node in statement if statement[1] != rdf.TYPE}
    present = {subject for subject, _, _ in edit.statements}
    made = (decided.concepts.keys() - undecided.concepts.keys()) & touched
    deleted = made - present if edit.is_export else set()
    for decision in decisions:
        if decision.target in deleted:
            store.undo(decision.id, author)
    settled = {pair for decision in decisions for pair in decision.settles}
    carried = {(term.concept, fold(term.text)) for term in decided.carried_terms}
    verdicts = [(statement, "reject") for statement in sorted(edit.removed, key=str) if edit.is_export]
    store.record(
        Decision("reject" if verdict else _ACTIONS[predicate], value.value, subject, author)
        for (subject, predicate, value), verdict in [*verdicts, *((each, "") for each in sorted(edit.added, key=str))]
        if predicate in _ACTIONS and isinstance(value, rdf.Text) and subject not in deleted
        if (subject, fold(value.value)) in (settled | carried if verdict else settled)
    )
    kept = {name for iri in made - deleted for name in (iri, *decided.ancestors(iri))} - undecided.concepts.keys()
    specialities = (decided.concepts[iri] for iri in kept if not decided.concepts[iri].is_official)
    return {statement for concept in specialities for statement in concept.owl_statements()} - edit.removed


def _own_key(given: str | None, path: Path, edited: set[rdf.Statement], files: dict[str, set[rdf.Statement]]) -> str:
    """A file that describes the same ontology or scheme as an earlier one is its new version, whatever its name."""
    headers = {each for each in edited if each[1] == rdf.TYPE and each[2] in (rdf.ONTOLOGY, rdf.SKOS + "ConceptScheme")}
    headers = {header for header in headers if not rdf.is_blank(header[0])}
    earlier = (key for key, statements in files.items() if key not in SCHEMES and headers & statements)
    key = _slug(given or next(earlier, path.stem))
    return f"{key}-additions" if key in (*SCHEMES, CORE) else key


def _slug(name: str) -> str:
    return ascii_slug(name) or "scheme"


def _is_removals(file: Path) -> bool:
    return file.name.endswith(REMOVED)


def _update(file: Path, adding: Iterable[rdf.Statement] = (), without: Iterable[rdf.Statement] = ()) -> None:
    before = set(read_statements(file)) if file.exists() else set()
    if not (after := before.difference(without).union(adding)):
        file.unlink(missing_ok=True)
    elif after != before:
        write_text(file, turtle(after))
