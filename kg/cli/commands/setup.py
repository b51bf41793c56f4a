"""`enseigne demo`, `doctor` and `settings`: what a new user runs first."""

from pathlib import Path
from typing import Annotated

import typer

from kg.api import Enseigne
from kg.cli.app import app, load_settings
from kg.cli.options import WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve/--no-serve", help="Serve the graph once it is built.")] = True,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to serve it on.")] = 8000,
    workspace: WorkspaceOption = Path("enseigne-demo"),
) -> None:
    """Build the graph of an invented town, with no network, and serve it."""
    from kg.demo.tour import build_demo, tour_lines

    graph = Enseigne(workspace, offline=True)
    snapshot = build_demo(graph, f"http://localhost:{port}/")
    typer.echo("\n".join(tour_lines(snapshot, workspace, serve)))
    if serve:
        graph.serve()


@app.command()
def doctor(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Try each outside service, and tell what works. The output can go in a bug report."""
    from kg.tools.doctor import diagnose

    report = diagnose(load_settings(workspace))
    typer.echo(str(report))
    raise typer.Exit(0 if report.ok else 1)


@app.command()
def settings(
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", metavar="DIR", help="Also name those that are set for this workspace."),
    ] = None,
) -> None:
    """List every setting, with its default."""
    from kg.core.settings import reference
    from kg.sources.open_lists import SOURCES

    typer.echo(reference((each.url_setting, each.url, each.description) for each in SOURCES.values()), nl=False)
    if workspace:
        # Names only: a value may be a key, or a URL that holds one.
        given = sorted(load_settings(workspace).model_fields_set)
        typer.echo(f"\nSet for {workspace}: {', '.join(f'ENSEIGNE_{name.upper()}' for name in given) or 'none'}.")
