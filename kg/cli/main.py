"""Gathers the commands, and turns failures into a message and an exit code."""

import importlib
import io
import logging
import pkgutil
import sys
import warnings
from typing import Any

import typer

from kg.cli import commands
from kg.cli.app import app, log
from kg.cli.options import add_network_options
from ontologies.errors import EnseigneError


def all_commands() -> Any:
    """The root command, once every module of `commands` has joined it."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    root = typer.main.get_command(app)
    add_network_options(root)
    return root


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    warnings.filterwarnings("ignore", message="SOCKS support")  # trafilatura probes for a proxy type that we never use
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        all_commands()(prog_name="enseigne")
    except EnseigneError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename2 or error.filename}: {error.strerror}." if error.filename else f"Error: {error}"
        )
