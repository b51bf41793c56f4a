"""Options that every command accepts, so that a script may pass the same ones to all."""

from typing import Any

import typer
from typer.core import TyperGroup

from kg.cli.options import AllowPrivate, Offline


def _network_options(offline: Offline = None, allow_private: AllowPrivate = None) -> None:
    pass


def accept_everywhere(root: Any) -> None:
    """A command that does not declare them obeys them all the same, and leaves them out of its help."""
    holder = typer.Typer(add_completion=False)
    holder.command()(_network_options)
    options: list[Any] = typer.main.get_command(holder).params
    for option in options:
        option.hidden, option.expose_value = True, False
    commands = [root]
    for command in commands:
        if isinstance(command, TyperGroup):
            commands.extend(command.commands.values())
        else:
            taken = {name for parameter in command.params for name in parameter.opts}
            command.params += [option for option in options if taken.isdisjoint(option.opts)]
