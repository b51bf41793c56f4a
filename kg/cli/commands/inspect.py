"""`enseigne status`, `validate`, `explain` and `export`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.api import Enseigne
from kg.cli.app import app
from kg.cli.options import PublishPersonal, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE

TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", help="How to print it.")]


@app.command()
def status(workspace: WorkspaceOption = DEFAULT_WORKSPACE, format: TextOrJson = "text") -> None:
    """Tell what a workspace holds."""
    from kg.pipeline.summary import status_lines

    graph = Enseigne(workspace)
    lines = status_lines(graph.workspace) if format == "text" else [json.dumps(graph.status(), ensure_ascii=False)]
    typer.echo("\n".join(lines))


@app.command()
def validate(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Check the whole graph and its vocabularies against their SHACL shapes."""
    report = Enseigne(workspace).validate()
    typer.echo(str(report))
    raise typer.Exit(0 if report.conforms else 1)


@app.command()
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


@app.command()
def export(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")] = Path(
        "export"
    ),
    format: Annotated[
        Literal["nquads", "ntriples", "turtle", "parquet"],
        typer.Option("--format", help="RDF comes in gzipped shards, Parquet as one file a table."),
    ] = "nquads",
    shard_size: Annotated[int, typer.Option(min=1, metavar="FIRMS", help="Firms in each RDF shard.")] = 100_000,
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Dump the graph for another store, or as tables for analysts."""
    if format == "parquet":
        refuse_unused(context, "on Parquet", "shard_size")
    for path in Enseigne(workspace, publish_personal=publish_personal).export(output, format, shard_size):
        typer.echo(path)
