"""A scheme with its enrichments, as one file that Protégé and VocBench open offline."""

from pathlib import Path

from kg.core.files import replacing, write_text
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.vocabularies.current import active_decisions, current_layers
from ontologies.editing.decisions import with_decisions
from ontologies.editing.scheme_view import scheme_keys, scheme_view
from ontologies.errors import InputError
from ontologies.loading.layers import core_statements
from ontologies.rdf.statements import Statement, line
from ontologies.rdf.writing import rdf_xml, turtle
from ontologies.vocabulary import Vocabulary

CORE = "core"
_SYNTAXES = {".owl": "rdfxml", ".rdf": "rdfxml", ".xml": "rdfxml", ".ttl": "turtle"}


def exported_statements(key: str, workspace: Workspace | None, settings: Settings) -> list[Statement]:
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


def keep_baseline(key: str, statements: list[Statement], workspace: Workspace) -> None:
    write_text(baseline_path(key, workspace), "".join(map(line, statements)))
