"""`enseigne build`, `rollback` and `forget`: the commands that publish a snapshot."""

import logging
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from kg.api import Enseigne
from kg.cli.app import app, log
from kg.cli.options import WorkspaceOption, column_mapping
from kg.core.workspace import DEFAULT_WORKSPACE
from ontologies.errors import InputError

_PERIOD = r"(\d+(?:\.\d+)?) ?(s|min|m|h|d) ?"


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


def _seconds(time: str | None) -> float | None:
    """A bare number is refused, since seconds, minutes and hours are all likely."""
    from kg.core.progress import SECONDS_IN

    if time is None:
        return None
    if not re.fullmatch(f"(?:{_PERIOD})+", typed := time.lower().replace(",", ".").strip()):
        raise InputError(f"--time-limit {time}: give a number and its unit, as in 90s, 20min, 1h30min or 2d.")
    return sum(
        float(number) * SECONDS_IN["min" if unit == "m" else unit] for number, unit in re.findall(_PERIOD, typed)
    )


@app.command()
def build(
    commune: Annotated[list[str] | None, _option("--commune", "NAME", "A commune, by name or INSEE code.")] = None,
    epci: Annotated[list[str] | None, _option("--epci", "NAME", "An intercommunality, by name or code.")] = None,
    department: Annotated[list[str] | None, _option("--department", "CODE", "A department.")] = None,
    region: Annotated[list[str] | None, _option("--region", "NAME", "A region.")] = None,
    naf: Annotated[
        list[str] | None,
        _option(
            "--naf",
            "CODE",
            "Keep only firms whose DECLARED activity is under this code. It misses the electrician who fits "
            "solar panels: to find what firms really do, build without it.",
        ),
    ] = None,
    registry: Annotated[
        list[Path] | None, _option("--registry", "FILE", "A SIRENE file, or any table with a SIREN or SIRET column.")
    ] = None,
    column: Annotated[
        list[str] | None, _option("--column", "FIELD=HEADER", "Name a registry column that is not recognised.")
    ] = None,
    websites: Annotated[
        list[Path] | None, _option("--websites", "CSV", "Columns siren and site; taken on trust.")
    ] = None,
    ban: Annotated[list[Path] | None, _option("--ban", "FILE", "A BAN address file, to geocode locally.")] = None,
    rge: Annotated[list[Path] | None, _option("--rge", "FILE", "ADEME's list of RGE qualifications.")] = None,
    base_uri: Annotated[str | None, _option("--base-uri", "URI", "Where the graph will be served.")] = None,
    include_closed: Annotated[
        bool | None, typer.Option("--include-closed/--active-only", help="Keep closed firms too.", show_default=False)
    ] = None,
    lexicon: Annotated[
        bool | None,
        typer.Option(
            "--lexicon/--no-lexicon", help="Without it: official labels and your additions.", show_default=False
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Forget the inputs of earlier builds.")] = False,
    allow_shrink: Annotated[
        bool, typer.Option("--allow-shrink", help="Publish even if many firms or sites are lost, or none is selected.")
    ] = False,
    time_limit: Annotated[
        str | None,
        _option("--time-limit", "TIME", "Stop looking for websites after 90s, 20min or 8h; the next build goes on."),
    ] = None,
    jobs: Annotated[int | None, _option("--jobs", "N", "Processes that read pages; default: one a core.")] = None,
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "A Dask scheduler to spread the work.")] = None,
    storage: Annotated[str | None, _option("--storage", "URL", "A shared folder or s3:// URL for archives.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Name each stage as it starts.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Build the graph and publish it. With no input, repeat the last build; new inputs add to it."""
    from kg.pipeline.summary import snapshot_lines

    if verbose:
        log.setLevel(logging.DEBUG)
    graph = Enseigne(workspace, jobs=jobs, scheduler=scheduler, storage=storage, time_limit=_seconds(time_limit))
    snapshot = graph.build(
        communes=commune or (),
        epcis=epci or (),
        departments=department or (),
        regions=region or (),
        naf=naf or (),
        registry=registry or (),
        columns=column_mapping(column),
        websites=websites or (),
        ban=ban or (),
        rge=rge or (),
        base_uri=base_uri,
        include_closed=include_closed,
        lexicon=lexicon,
        replace=replace,
        allow_shrink=allow_shrink,
    )
    typer.echo("\n".join(snapshot_lines(snapshot)))


@app.command()
def rollback(
    snapshot: Annotated[
        str | None, typer.Argument(metavar="[SNAPSHOT]", help="A pin or a snapshot; default: the previous one.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Publish an earlier snapshot again. What was forgotten or restricted since stays out."""
    from kg.pipeline.summary import snapshot_lines

    restored = Enseigne(workspace).rollback(snapshot)
    typer.echo("\n".join([f"Back to the graph of {restored.manifest['built']}.", *snapshot_lines(restored)]))


@app.command()
def forget(
    values: Annotated[
        list[str],
        typer.Argument(metavar="WHAT...", help='SIRENs, domains, profiles, e-mails, phone numbers or "Full Names".'),
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take something out of the graph, the index, the archive and old snapshots, for good."""
    typer.echo(str(Enseigne(workspace).forget(*values)))
