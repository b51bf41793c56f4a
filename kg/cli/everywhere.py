"""Options that every command accepts, so that a script may pass the same ones to all."""

import os
from typing import Annotated, Any

import typer
from typer.core import TyperGroup


def _stay_offline(asked: bool) -> None:
    if asked:
        os.environ["ENSEIGNE_OFFLINE"] = "1"


def _spare_options(
    workspace: Annotated[str, typer.Option("--workspace", "-w", hidden=True, expose_value=False)] = "",
    offline: Annotated[
        bool, typer.Option("--offline", hidden=True, expose_value=False, callback=_stay_offline)
    ] = False,
    allow_private: Annotated[bool, typer.Option("--allow-private", hidden=True, expose_value=False)] = False,
) -> None:
    pass


def accept_everywhere(root: Any) -> None:
    """A command that has no use for one of them takes it too, and leaves it out of its help."""
    holder = typer.Typer(add_completion=False)
    holder.command()(_spare_options)
    spares, commands = typer.main.get_command(holder).params, [root]
    for command in commands:
        if isinstance(command, TyperGroup):
            commands.extend(command.commands.values())
        else:
            taken = {name for parameter in command.params for name in parameter.opts}
            command.params += [spare for spare in spares if taken.isdisjoint(spare.opts)]
