"""`enseigne list`, `diff`, `pin` and `correct`."""

import getpass
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kg.api import Enseigne
from kg.cli.app import app
from kg.cli.options import PublishPersonal, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.graph.snapshots import all_snapshots
from ontologies.errors import InputError
from ontologies.text import fold, printable

if TYPE_CHECKING:
    from kg.tools.territory import Listing

Outputs = Annotated[
    list[Path] | None,
    typer.Option("--output", "-o", metavar="FILE", help="An .xlsx, .csv, .parquet or .geojson file; repeatable."),
]
Format = Annotated[
    Literal["text", "jsonl", "csv"], typer.Option("--format", help="How to print the rows, without -o. CSV is plain.")
]
Plain = Annotated[bool, typer.Option("--plain", help="Write a .csv file for programs, not for French Excel.")]


@app.command("list")
def list_(
    context: typer.Context,
    where: Annotated[
        str, typer.Argument(metavar="[FILTER]", help='Codes or phrases, as in "(43.91B OR zinguerie) AND has:phone".')
    ] = "",
    commune: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A commune; repeatable.")] = None,
    epci: Annotated[list[str] | None, typer.Option(metavar="NAME", help="An intercommunality.")] = None,
    department: Annotated[list[str] | None, typer.Option(metavar="CODE", help="A department.")] = None,
    near: Annotated[str, typer.Option(metavar="PLACE", help="A commune or latitude,longitude; with --radius.")] = "",
    radius: Annotated[str | None, typer.Option(metavar="KM", help="As in 10, 2.5km or 500m.")] = None,
    staff: Annotated[str, typer.Option(metavar="RANGE", help="Employees, as in 10-49, 50+ or 0.")] = "",
    created: Annotated[str, typer.Option(metavar="DATES", help='As in 2024, 2020-2024 or "since 03/2024".')] = "",
    legal_form: Annotated[
        list[str] | None, typer.Option(metavar="FORM", help="As in SARL, association or 5710; repeatable.")
    ] = None,
    keep_unknown: Annotated[
        bool, typer.Option("--keep-unknown", help="Also list those whose staff, date, form or position is unknown.")
    ] = False,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the search, and pin today's graph.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Run a saved search.")] = None,
    output: Outputs = None,
    plain: Plain = False,
    format: Format = "text",
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List every establishment of an area that passes a filter, with the grounds of each match."""
    _check_outputs(context, output)
    listing = Enseigne(workspace, publish_personal=publish_personal).establishments(
        where,
        communes=commune or (),
        epcis=epci or (),
        departments=department or (),
        near=near,
        radius=radius,
        staff=staff,
        created=created,
        legal_forms=legal_form or (),
        keep_unknown=keep_unknown,
        save=save,
        saved=saved,
    )
    _deliver(listing, output, plain, format, ("siret", "name", "address", "match"))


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
    plain: Plain = False,
    format: Format = "text",
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List arrivals, departures and changes since a pinned snapshot, and tell the real ones from the others."""
    _check_outputs(context, output)
    if move_pin and not search:
        raise InputError("--move-pin needs the name of a saved search.")
    graph = Enseigne(workspace, publish_personal=publish_personal)
    _deliver(graph.diff(search, since=since), output, plain, format, ("change", "cause", "siret", "name", "details"))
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


def _check_outputs(context: typer.Context, outputs: list[Path] | None) -> None:
    if outputs:
        refuse_unused(context, "with -o", "format")
    if not any(path.suffix.lower() == ".csv" for path in outputs or ()):
        refuse_unused(context, "without -o FILE.csv", "plain")


def _deliver(listing: "Listing", outputs: list[Path] | None, plain: bool, format: str, shown: tuple[str, ...]) -> None:
    for path in outputs or ():
        listing.write(path, plain=plain)
        typer.echo(f"Wrote {path}")
    if format == "csv":
        typer.echo(listing.plain_csv(), nl=False)
    elif not outputs:
        for row in listing.rows.iter_rows(named=True):
            typer.echo(_line(row, shown) if format == "text" else json.dumps(row, ensure_ascii=False, default=str))
    typer.echo("\n".join(listing.notes), err=format != "text")


def _line(row: dict[str, Any], shown: tuple[str, ...]) -> str:
    """The sign comes first, as in the street."""
    sign, name = row["shop_name"], row["name"]
    row = row | {"name": f"{sign} ({name})" if sign and name and fold(sign) != fold(name) else sign or name}
    cells = [" | ".join(row[column]) if isinstance(row[column], list) else row[column] or "" for column in shown]
    if (distance := row.get("distance_km")) is not None:
        cells.insert(1, f"{distance:.1f} km")
    return "  ".join(map(printable, cells)).rstrip()
