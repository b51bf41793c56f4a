"""`enseigne search`."""

import sys
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import typer

from kg.cli.app import app
from kg.cli.options import WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.graph.snapshots import current_snapshot
from kg.pipeline.opening import open_workspace
from ontologies.errors import InputError

HitsFormat = Literal["text", "jsonl", "json", "csv", "xlsx", "geojson"]


@app.command()
def search(
    text: Annotated[list[str] | None, typer.Argument(help='A trade, name, code or place: "zingueur à Pau".')] = None,
    near: Annotated[str | None, typer.Option(metavar="PLACE", help="Street, commune, area or LAT,LON.")] = None,
    radius: Annotated[float | None, typer.Option(metavar="KM", help="Around the place. Default: 20.")] = None,
    activity: Annotated[list[str] | None, typer.Option(metavar="CODE", help="NAF code or speciality.")] = None,
    product: Annotated[list[str] | None, typer.Option(metavar="CODE", help="CPF code.")] = None,
    job: Annotated[list[str] | None, typer.Option(metavar="CODE", help="ROME code.")] = None,
    town: Annotated[list[str] | None, typer.Option(metavar="COMMUNE", help="Name or INSEE code.")] = None,
    size: Annotated[list[str] | None, typer.Option(metavar="BAND", help="INSEE staff band, such as 03.")] = None,
    has_site: Annotated[bool | None, typer.Option("--has-site/--no-site", help="With or without a website.")] = None,
    group: Annotated[bool | None, typer.Option(help="One hit for a named firm's branches. Default: on screen.")] = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="Default: 20; 10,000 for a file.")] = None,
    offset: Annotated[int, typer.Option(help="Results to skip.")] = 0,
    kind: Annotated[HitsFormat | None, typer.Option("--format", help="Default: text, or the output's suffix.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to a file.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Find establishments by trade, sign, name, place, contact and the text of their sites."""
    from kg.core.files import replacing
    from kg.search import engine
    from kg.search.formats import MEDIA_TYPES, rendered, summary
    from kg.search.request import MOST_RESULTS, SearchRequest

    kind = kind or _format_of(output)
    if kind == "xlsx" and not output and sys.stdout.isatty():
        raise InputError("A spreadsheet cannot be shown here. Name a file with -o.")
    sites = None if has_site is None else [str(has_site)]
    chosen = {"activity": activity, "product": product, "job": job, "town": town, "size": size, "has_site": sites}
    request = SearchRequest(
        " ".join(text or ()),
        near,
        radius,
        {facet: values for facet, values in chosen.items() if values},
        limit=(MOST_RESULTS if kind in MEDIA_TYPES else 20) if limit is None else limit,
        offset=offset,
        facets=kind == "json",
        lang="en",
        group=kind not in MEDIA_TYPES and (kind != "jsonl" if group is None else group),
    )
    results = engine.search(current_snapshot(open_workspace(workspace)), request)
    typer.echo(summary(results), err=True)
    if output:
        with replacing(output) as scratch:
            scratch.write_bytes(rendered(results, kind))
    else:
        typer.echo(rendered(results, kind), nl=False)


def _format_of(output: Path | None) -> HitsFormat:
    suffix = output.suffix.lower()[1:] if output else ""
    if suffix in ("", "txt"):
        return "text"
    if suffix not in get_args(HitsFormat):
        raise InputError(f"{output} should end in .xlsx, .csv, .geojson, .json, .jsonl or .txt; or give --format.")
    return cast(HitsFormat, suffix)
