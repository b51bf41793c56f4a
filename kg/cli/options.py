"""Options that several commands share, and those that all accept, so that a script may pass the same ones to all."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ontologies.errors import InputError

WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="The workspace folder.")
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


def _set_for_the_command(context: typer.Context, option: typer.CallbackParam, asked: bool | None) -> None:
    """As an environment variable, the option reaches whatever loads the settings, in any process."""
    if asked:
        name = f"ENSEIGNE_{option.name}".upper()
        before = os.environ.get(name)
        os.environ[name] = "1"
        context.call_on_close(lambda: os.environ.pop(name) if before is None else os.environ.update({name: before}))


def _network_option(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help, callback=_set_for_the_command, expose_value=False)


def _network_options(
    offline: Annotated[bool, _network_option("--offline", "Make no request beyond loopback.")] = False,
    allow_private: Annotated[bool, _network_option("--allow-private", "Let the crawler visit private hosts.")] = False,
) -> None:
    pass


def add_network_options(root: Any) -> None:
    """Gives `--offline` and `--allow-private` to every command."""
    holder = typer.Typer(add_completion=False)
    holder.command()(_network_options)
    options, commands = typer.main.get_command(holder).params, [root]
    for command in commands:
        if isinstance(command, TyperGroup):
            commands.extend(command.commands.values())
        else:
            command.params += options
