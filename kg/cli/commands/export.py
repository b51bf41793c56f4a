"""`enseigne export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.api import Enseigne
from kg.cli.options import PublishPersonal, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE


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


def register(app: typer.Typer) -> None:
    app.command()(export)
