"""`enseigne list`, `diff`, `pin` and `correct`."""

import getpass
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kg.api import Enseigne
from kg.cli.app import app
from kg.cli.options import PublishPersonal, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.graph.snapshots import all_snapshots
from ontologies.errors import InputError
from ontologies.text import printable

if TYPE_CHECKING:
    from kg.tools.territory import Listing

Outputs = Annotated[
    list[Path] | None,
    typer.Option("--output", "-o", metavar="FILE", help="An .xlsx, .csv or .geojson file; repeatable."),
]
Format = Annotated[Literal["text", "jsonl"], typer.Option("--format", help="How to print the rows, without -o.")]


@app.command("list")
def list_(
    context: typer.Context,
    where: Annotated[
        str, typer.Argument(metavar="[FILTER]", help='Codes or phrases, as in "(43.91B OR zinguerie) AND has:phone".')
    ] = "",
    commune: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A commune; repeatable.")] = None,
    epci: Annotated[list[str] | None, typer.Option(metavar="NAME", help="An intercommunality.")] = None,
    department: Annotated[list[str] | None, typer.Option(metavar="CODE", help="A department.")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the search, and pin today's graph.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Run a saved search.")] = None,
    output: Outputs = None,
    format: Format = "text",
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List every establishment of an area that passes a filter, with the grounds of each match."""
    if output:
        refuse_unused(context, "with -o", "format")
    listing = Enseigne(workspace, publish_personal=publish_personal).establishments(
        where, communes=commune or (), epcis=epci or (), departments=department or (), save=save, saved=saved
    )
    _deliver(listing, output, format, ("siret", "name", "town", "match"))


@app.command()
def diff(
    context: typer.Context,
    search: Annotated[
        str | None, typer.Argument(metavar="[SEARCH]", help="A saved search; default: every firm.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="SNAPSHOT", help="A pin or a snapshot; default: the search's, else the last.")
    ] = None,
    move_pin: Annotated[bool, typer.Option("--move-pin", help="Then start the search's next diff from today.")] = False,
    output: Outputs = None,
    format: Format = "text",
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List arrivals, departures and changes since a pinned snapshot, and tell the real ones from the others."""
    if output:
        refuse_unused(context, "with -o", "format")
    if move_pin and not search:
        raise InputError("--move-pin needs the name of a saved search.")
    graph = Enseigne(workspace, publish_personal=publish_personal)
    _deliver(graph.diff(search, since=since), output, format, ("change", "cause", "siret", "name", "details"))
    if move_pin and search:
        graph.pin(search)


@app.command()
def pin(
    name: Annotated[str, typer.Argument(help="What to call it, for `diff --since`.")],
    remove: Annotated[bool, typer.Option("--remove", help="Free that name, and let its snapshot be pruned.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Name the published snapshot, which keeps it from pruning."""
    Enseigne(workspace).pin(name, remove=remove)
    typer.echo(f"{'Unpinned' if remove else 'Pinned'} {name}.")


@app.command()
def correct(
    what: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE | SIREN confirm|reject|add|restore|undo KIND VALUE",
            help="A table with those four columns, or one correction. A SIRET ties a contact to that branch.",
        ),
    ],
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Who signs; default: your login name.")] = None,
    apply: Annotated[bool, typer.Option("--apply/--no-apply", help="Publish the corrected graph now.")] = True,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Confirm, reject or add facts, or take that back. Corrections outrank extraction and survive rebuilds."""
    from kg.pipeline.summary import snapshot_lines

    graph, author = Enseigne(workspace), author or getpass.getuser()
    if len(what) == 1:
        count = graph.correct_from(what[0], author=author)
    elif len(what) >= 4:
        graph.correct(what[0], what[1], what[2], " ".join(what[3:]), author=author)
        count = 1
    else:
        raise InputError("Give a file, or four things: enseigne correct 000900019 add phone 0536490101")
    typer.echo(f"Corrections recorded: {count}.")
    if apply and all_snapshots(graph.workspace):  # else it holds only a list that `enrich` did not publish
        typer.echo("\n".join(snapshot_lines(graph.apply())))


def _deliver(listing: "Listing", outputs: list[Path] | None, format: str, shown: tuple[str, ...]) -> None:
    for path in outputs or ():
        listing.write(path)
        typer.echo(f"Wrote {path}")
    for row in () if outputs else listing.rows.iter_rows(named=True):
        cells = (" | ".join(row[name]) if isinstance(row[name], list) else row[name] or "" for name in shown)
        text = "  ".join(map(printable, cells)).rstrip()
        typer.echo(text if format == "text" else json.dumps(row, ensure_ascii=False))
    typer.echo("\n".join(listing.notes), err=format == "jsonl" and not outputs)
