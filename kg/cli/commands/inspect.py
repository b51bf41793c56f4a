"""`enseigne status`, `validate` and `explain`."""

import json
from typing import Annotated, Literal

import typer

from kg.api import Enseigne
from kg.cli.options import WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE

TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", help="How to print it.")]


def status(workspace: WorkspaceOption = DEFAULT_WORKSPACE, format: TextOrJson = "text") -> None:
    """Tell what a workspace holds."""
    from kg.pipeline.summary import status_lines

    graph = Enseigne(workspace)
    lines = status_lines(graph.workspace) if format == "text" else [json.dumps(graph.status(), ensure_ascii=False)]
    typer.echo("\n".join(lines))


def validate(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Check the whole graph and its vocabularies against their SHACL shapes."""
    report = Enseigne(workspace).validate()
    typer.echo(str(report))
    raise typer.Exit(0 if report.conforms else 1)


def explain(
    siren: Annotated[list[str], typer.Argument(metavar="SIREN", help="A SIREN, or one of its SIRETs.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    format: TextOrJson = "text",
) -> None:
    """Show each fact about a firm with its page and quotation, and what was rejected and why."""
    from kg.tools.explain import explanation_lines

    explanation = Enseigne(workspace).explain("".join(siren))
    lines = explanation_lines(explanation) if format == "text" else [json.dumps(explanation, ensure_ascii=False)]
    typer.echo("\n".join(lines))


def register(app: typer.Typer) -> None:
    for command in (status, validate, explain):
        app.command()(command)
