"""Gathers the commands, and turns failures into a message and an exit code."""

import importlib
import io
import logging
import pkgutil
import sys
import warnings
from typing import Annotated

import typer

from kg.cli import commands
from kg.cli.options import accept_everywhere
from ontologies.errors import EnseigneError


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"enseigne {version('enseigne')}")
        raise typer.Exit


def _common_options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    pass


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="An open knowledge graph of French businesses, from SIRENE and their own websites.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 130},
    )
    app.callback()(_common_options)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    warnings.filterwarnings("ignore", message="SOCKS support")  # trafilatura probes for a proxy type that we never use
    log = logging.getLogger("enseigne")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    command = typer.main.get_command(make_app())
    accept_everywhere(command)
    try:
        command(prog_name="enseigne")
    except EnseigneError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename2 or error.filename}: {error.strerror}." if error.filename else f"Error: {error}"
        )
