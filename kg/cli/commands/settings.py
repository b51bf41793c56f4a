"""`enseigne settings`."""

from pathlib import Path
from typing import Annotated

import typer


def settings(
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", metavar="DIR", help="Also name those that are set for this workspace."),
    ] = None,
) -> None:
    """List every setting, with its default."""
    from kg.core.settings import load_settings
    from kg.core.settings.reference import reference

    typer.echo(reference(), nl=False)
    if workspace:
        # Names only: a value may be a key, or a URL that holds one.
        given = sorted(load_settings(workspace).model_fields_set)
        typer.echo(f"\nSet for {workspace}: {', '.join(f'ENSEIGNE_{name.upper()}' for name in given) or 'none'}.")


def register(app: typer.Typer) -> None:
    app.command()(settings)
