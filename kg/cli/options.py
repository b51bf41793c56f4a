"""Options that several commands share, and those that all accept, so that a script may pass the same ones to all."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ontologies.errors import InputError


def _for_the_whole_command(context: typer.Context, option: typer.CallbackParam, asked: bool | None) -> bool | None:
    """As an environment variable, the option reaches whatever loads the settings, in any process."""
    if asked:
        name = f"ENSEIGNE_{option.name}".upper()
        before = os.environ.get(name)
        os.environ[name] = "1"
        context.call_on_close(lambda: os.environ.pop(name) if before is None else os.environ.update({name: before}))
    return asked


WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="The workspace folder.")
]
Offline = Annotated[
    bool | None, typer.Option("--offline", callback=_for_the_whole_command, help="Make no request beyond loopback.")
]
AllowPrivate = Annotated[
    bool | None,
    typer.Option(
        "--allow-private", callback=_for_the_whole_command, help="Let the crawler visit loopback and private addresses."
    ),
]
NoLexicon = Annotated[bool, typer.Option("--no-lexicon", help="Official labels and your own additions only.")]
PublishPersonal = Annotated[
    bool | None, typer.Option("--publish-personal", help="Keep people's names, mailboxes, numbers and profiles.")
]


def refuse_unused(context: typer.Context, when: str, *parameters: str) -> None:
    """Stops if the command line gives any of these parameters, which would have no effect `when`."""
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.name in parameters and source and source.name == "COMMANDLINE":
            label = parameter.opts[0] if parameter.opts[0].startswith("-") else "An argument"
            raise InputError(f"{label} has no effect {when}. Leave it out.")


def column_mapping(options: list[str] | None) -> dict[str, str]:
    """The values of `--column FIELD=HEADER`."""
    mapping = {}
    for given in options or ():
        field, _, header = given.partition("=")
        if not header:
            raise InputError(f'--column takes FIELD=HEADER, as in siret="N° client"; {given!r} has no header.')
        mapping[field.strip()] = header
    return mapping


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
