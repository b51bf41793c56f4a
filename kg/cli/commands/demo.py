"""`enseigne demo`."""

from pathlib import Path
from typing import Annotated

import typer

from kg.api import Enseigne
from kg.cli.options import WorkspaceOption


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


def register(app: typer.Typer) -> None:
    app.command()(demo)
