"""`enseigne vocab`: import, export, check and inspect the vocabularies."""

import getpass
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kg.cli.app import app, load_settings, log
from kg.cli.options import refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE, Workspace
from kg.pipeline.opening import open_workspace
from ontologies.errors import InputError, ServiceError
from ontologies.namespaces import shorten

if TYPE_CHECKING:
    from kg.core.settings import Settings

group = typer.Typer(help="Import, enrich, check and export the vocabularies.", no_args_is_help=True)
app.add_typer(group, name="vocab")

Folder = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="The workspace folder."),
]
Author = Annotated[str | None, typer.Option(envvar="ENSEIGNE_AUTHOR", help="Who decides. Default: your login name.")]
Lines = Annotated[Literal["text", "jsonl"], typer.Option("--format", help="Readable lines, or a JSON object a line.")]
_RDF_SUFFIXES = (".owl", ".rdf", ".xml", ".ttl", ".nt", ".trig", ".jsonld")


def _open(folder: Path | None) -> tuple["Workspace | None", "Settings"]:
    """The workspace named; else the default one, if it exists."""

    workspace = open_workspace(folder or DEFAULT_WORKSPACE) if folder or DEFAULT_WORKSPACE.is_dir() else None
    return workspace, load_settings(workspace.root if workspace else None)


def _existing(folder: Path | None) -> "Workspace":

    return open_workspace(folder or DEFAULT_WORKSPACE)


@group.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="An edited export, or a SKOS or OWL scheme of your own.")] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="The publishers' files, instead of downloading them.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", "--yes", "-y", help="Apply FILE's changes without asking.")] = False,
    name: Annotated[str | None, typer.Option(help="The name of your own scheme. Default: its file's.")] = None,
    author: Author = None,
    folder: Folder = None,
) -> None:
    """Import NAF, CPF and ROME into your cache (with -w, the workspace); or show FILE's changes, then apply them."""
    from kg.vocabularies.official.importing import import_vocabularies
    from ontologies.converters.editions import part_title

    if file and source:
        raise InputError("Give a FILE of your own or --from, not both.")
    if given := file or source:
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        if given.is_file() and given.suffix.lower() in _RDF_SUFFIXES:
            return _import_own(given, folder, name, apply, author)
    refuse_unused(context, "without a SKOS or OWL file of your own", "name", "author")
    if folder:
        open_workspace(folder, create=True)
    workspace, settings = _open(folder)
    summary = import_vocabularies(settings, given, workspace if folder else None)
    typer.echo("\n".join(summary.lines()))
    _warn(folder)
    if summary.failures:
        raise ServiceError(" ".join(f"{part_title(part)} is missing. {why}" for part, why in summary.failures.items()))


def _import_own(file: Path, folder: Path | None, name: str | None, apply: bool, author: str | None) -> None:
    from kg.vocabularies.editing.round_trip import apply_edit, read_edit

    folder = folder or DEFAULT_WORKSPACE
    settings = load_settings(folder)
    edit = read_edit(file, Workspace(folder.resolve()), settings, name)
    if not edit.changes:
        return typer.echo(f"{file.name} changes nothing in {edit.key}.")
    typer.echo("\n".join(edit.changes))
    added = sum(change.startswith("+") for change in edit.changes)
    typer.echo(f"{edit.key}: {added:,} added, {len(edit.changes) - added:,} removed.")
    if not apply and not (sys.stdin.isatty() and typer.confirm("Apply?", err=True)):
        return log.info("Nothing was changed. Add --apply to accept.")
    apply_edit(edit, open_workspace(folder, create=True), settings, author or getpass.getuser())
    log.info("Applied. `enseigne vocab apply` annotates the archived pages again.")
    return _warn(folder)


def _warn(folder: Path | None) -> None:
    from kg.vocabularies.editing.checks import integrity_problems

    workspace, settings = _open(folder)
    for problem in integrity_problems(workspace, settings) if workspace and workspace.decisions.exists() else ():
        log.warning("%s", problem)


@group.command()
def export(
    scheme: Annotated[str, typer.Argument(help="naf, naf2025, cpf, rome, core, or the name of your own.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help=".owl or .ttl. Default: standard output.")
    ] = None,
    syntax: Annotated[Literal["rdfxml", "turtle"] | None, typer.Option("--format")] = None,
    folder: Folder = None,
) -> None:
    """Write a scheme with its enrichments, for Protégé or VocBench."""
    from kg.vocabularies.editing.round_trip import export_scheme

    workspace, settings = _open(folder)
    content = export_scheme(scheme.lower(), settings, workspace, output, syntax)
    if output:
        log.info("Wrote %s. Bring your edits back with `enseigne vocab import`.", output)
    else:
        typer.echo(content, nl=False)


@group.command()
def check(
    files: Annotated[list[Path] | None, typer.Argument(help="SKOS or OWL files to check as if imported.")] = None,
    style: Lines = "text",
    folder: Folder = None,
) -> None:
    """Look for cycles, orphans, clashing labels, withdrawn codes, SHACL faults and OWL contradictions."""
    from kg.vocabularies.editing.checks import check_vocabularies

    workspace, settings = _open(folder)
    report = check_vocabularies(settings, workspace, files or ())
    for problem in report.problems:
        typer.echo(json.dumps(problem._asdict(), ensure_ascii=False) if style == "jsonl" else str(problem))
    typer.echo(report.summary(), err=style == "jsonl")
    raise typer.Exit(1 if report.errors else 0)


@group.command()
def remove(scheme: Annotated[str, typer.Argument(help="The scheme's name.")], folder: Folder = None) -> None:
    """Drop a scheme of your own, or the edits that you imported into an official one."""
    from kg.vocabularies.editing.round_trip import remove_scheme

    remove_scheme(scheme, _existing(folder))
    typer.echo(f"Removed what was imported as {scheme}.")


@group.command()
def show(
    query: Annotated[str, typer.Argument(help="A code, an IRI, or words of a label.")],
    folder: Folder = None,
) -> None:
    """Show a concept with its phrases, notes and links; or list those that some words name."""
    from kg.vocabularies.current import vocabulary_for
    from kg.vocabularies.descriptions import describe, title
    from kg.vocabularies.lookup import match_concepts

    vocabulary = vocabulary_for(*_open(folder))
    if coded := match_concepts(query, vocabulary, strictness="code"):
        typer.echo("\n\n".join(describe(vocabulary, each) for each in coded))
    elif named := match_concepts(query, vocabulary):
        typer.echo("\n".join(map(title, named)))
    else:
        raise InputError(f"No concept has the code or the words {query!r}.")


@group.command("log")
def log_(style: Lines = "text", folder: Folder = None) -> None:
    """List reviewers' decisions, oldest first."""
    from kg.vocabularies.decisions import DecisionStore

    for each in DecisionStore(_existing(folder)).history():
        undone = f", undone by {each.undone_by}" if each.undone_on else ""
        text = f'{each.date[:10]} {each.author}: {each.action} "{each.phrase}" on {shorten(each.target)}{undone}'
        typer.echo(json.dumps(asdict(each), ensure_ascii=False) if style == "jsonl" else f"{text} [{each.id}]")


@group.command()
def undo(
    decision: Annotated[str, typer.Argument(help="Its id, which `vocab log` shows.")],
    author: Author = None,
    folder: Folder = None,
) -> None:
    """Undo a decision. It stays in the log."""
    from kg.vocabularies.decisions import DecisionStore

    undone = DecisionStore(_existing(folder)).undo(decision, author or getpass.getuser())
    typer.echo(f'Undone: {undone.action} "{undone.phrase}".')


@group.command()
def queue(style: Lines = "text", folder: Folder = None) -> None:
    """List your phrases that could not follow their code into the other edition of NAF, as it splits."""
    from kg.vocabularies.current import vocabulary_for
    from kg.vocabularies.descriptions import title
    from kg.vocabularies.recoding import pending_terms

    vocabulary = vocabulary_for(*_open(folder))
    for term, candidates in pending_terms(vocabulary):
        old, new = vocabulary.concepts[term.concept], [vocabulary.concepts[iri] for iri in candidates]
        row = {"phrase": term.text, "code": old.code, "candidates": [concept.code for concept in new]}
        text = "\n  → ".join([f'"{term.text}" on {title(old)}', *map(title, new)])
        typer.echo(json.dumps(row, ensure_ascii=False) if style == "jsonl" else text)
