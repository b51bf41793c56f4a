"""`enseigne enrich`."""

from pathlib import Path
from typing import Annotated

import typer

from kg.api import Enseigne
from kg.cli.options import AllowPrivate, Offline, PublishPersonal, WorkspaceOption, column_mapping
from kg.core.workspace import DEFAULT_WORKSPACE


def enrich(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or XLSX of SIRENs, SIRETs, or names and towns.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .csv or .xlsx file to write.")],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADER", help="Name a column: siren, siret, name, town, postcode or website."),
    ] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Also add the list's firms and sites to the published graph, for good.")
    ] = False,
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    offline: Offline = None,
    allow_private: AllowPrivate = None,
) -> None:
    """Return every row of a list with its firm's website, contacts and observed activities. It resumes if stopped."""
    graph = Enseigne(workspace, offline=offline, allow_private=allow_private, publish_personal=publish_personal)
    enrichment = graph.enrich(file, output, columns=column_mapping(column), publish=publish)
    typer.echo(f"Wrote {output}: {enrichment}")


def register(app: typer.Typer) -> None:
    app.command()(enrich)
