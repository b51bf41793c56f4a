"""`enseigne settings`."""

import typer


def settings() -> None:
    """List every setting, with its default."""
    from kg.settings.reference import reference

    typer.echo(reference(), nl=False)


def register(app: typer.Typer) -> None:
    app.command()(settings)
