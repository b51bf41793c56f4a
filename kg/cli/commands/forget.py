"""`enseigne forget`."""

from typing import Annotated

import typer

from kg.api import Enseigne
from kg.cli.options import Offline, WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE


def forget(
    values: Annotated[
        list[str],
        typer.Argument(metavar="WHAT...", help='SIRENs, domains, profiles, e-mails, phone numbers or "Full Names".'),
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    offline: Offline = None,
) -> None:
    """Take something out of the graph, the index, the archive and old snapshots, for good."""
    typer.echo(str(Enseigne(workspace, offline=offline).forget(*values)))


def register(app: typer.Typer) -> None:
    app.command()(forget)
