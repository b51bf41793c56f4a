"""Gathers the commands, and turns failures into a message and an exit code."""

import importlib
import io
import logging
import pkgutil
import sys

import typer

from kg.cli import commands
from ontologies.errors import EnseigneError


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="An open knowledge graph of French businesses, from SIRENE and their own websites.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("enseigne")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        make_app()(prog_name="enseigne")
    except (EnseigneError, OSError) as error:
        sys.exit(f"Error: {error}")
