"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from ontologies.errors import InputError

WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="The workspace folder.")
]
Offline = Annotated[bool | None, typer.Option("--offline", help="Make no request beyond loopback.")]
AllowPrivate = Annotated[
    bool | None, typer.Option("--allow-private", help="Let the crawler visit loopback and private addresses.")
]
NoLexicon = Annotated[bool, typer.Option("--no-lexicon", help="Official labels and your own additions only.")]
PublishPersonal = Annotated[
    bool | None, typer.Option("--publish-personal", help="Keep managers' names and personal mailboxes.")
]


def column_mapping(options: list[str] | None) -> dict[str, str]:
    """The values of `--column FIELD=HEADER`."""
    mapping = {}
    for given in options or ():
        field, _, header = given.partition("=")
        if not header:
            raise InputError(f'--column takes FIELD=HEADER, as in siret="N° client"; {given!r} has no header.')
        mapping[field.strip()] = header
    return mapping
