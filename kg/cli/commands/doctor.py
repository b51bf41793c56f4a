"""`enseigne doctor`."""

import typer

from kg.cli.options import Offline, WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE


def doctor(workspace: WorkspaceOption = DEFAULT_WORKSPACE, offline: Offline = None) -> None:
    """Try each outside service, and tell what works. The output can go in a bug report."""
    from kg.core.settings import load_settings
    from kg.tools.doctor import diagnose

    report = diagnose(load_settings(workspace, offline=offline))
    typer.echo(str(report))
    raise typer.Exit(0 if report.ok else 1)


def register(app: typer.Typer) -> None:
    app.command()(doctor)
