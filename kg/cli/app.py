"""The application that commands join. Every run loads them all, so they import what is slow inside their functions."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from kg.core.settings import Settings

log = logging.getLogger("enseigne")
app = typer.Typer(
    help="An open knowledge graph of French businesses, from SIRENE and their own websites.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 130},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"enseigne {version('enseigne')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    pass


def load_settings(workspace: Path | None, **overrides: Any) -> "Settings":
    """`kg.core.settings.load_settings`, imported only by the commands that need it."""
    from kg.core import settings

    return settings.load_settings(workspace, **overrides)
