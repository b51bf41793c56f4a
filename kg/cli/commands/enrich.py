"""`enseigne enrich` and `audit`."""

import getpass
import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.api import Enseigne
from kg.cli.app import app
from kg.cli.options import PublishPersonal, WorkspaceOption, column_mapping, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.graph.snapshots import all_snapshots
from ontologies.errors import InputError


@app.command()
def enrich(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or XLSX of SIRENs, SIRETs, or names and places.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .csv or .xlsx file to write.")],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADER",
            help="Name a column: siren, siret, name, address, town, phone...",
        ),
    ] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Also add the list's firms and sites to the published graph, for good.")
    ] = False,
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Return every row of a list with its SIRET, website, contacts and observed activities. It resumes if stopped."""
    graph = Enseigne(workspace, publish_personal=publish_personal)
    enrichment = graph.enrich(file, output, columns=column_mapping(column), publish=publish)
    typer.echo(f"Wrote {output}: {enrichment}")


@app.command()
def audit(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="An enriched file to sample (default: the graph), or a reviewed sheet."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="SHEET", help="The .xlsx or .csv sheet to review.")
    ] = None,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="Firms to draw.")] = 200,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed draws the same firms.")] = 1,
    matches: Annotated[
        bool, typer.Option("--matches", help="Draw rows of an enriched file, to review the SIRENs given to its names.")
    ] = False,
    correct: Annotated[
        bool, typer.Option("--correct", help="Turn a reviewed sheet's verdicts into corrections.")
    ] = False,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Who signs them; default: your login.")] = None,
    format: Annotated[Literal["text", "json"], typer.Option("--format", help="How to print the figures.")] = "text",
    publish_personal: PublishPersonal = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Measure error rates: draw a sample to review with -o, then give the filled sheet to get precision and recall."""
    from kg.tools.audit import is_review_sheet

    graph = Enseigne(workspace, publish_personal=publish_personal)
    if not (file and is_review_sheet(file)):
        if correct or not output:
            raise InputError("Draw a sheet first, with -o review.xlsx. Once it is filled: enseigne audit review.xlsx")
        refuse_unused(context, "on drawing a sheet", "author")
        sample = graph.sample(output, enriched=file, size=size, seed=seed, matches=matches)
        typer.echo(
            json.dumps(asdict(sample))
            if format == "json"
            else f"Wrote {output}: {sample}\nWrite yes or no in its _ok columns, then run: enseigne audit {output}"
        )
        return
    if output:
        raise InputError(f"{file} is a review sheet. Leave -o out to get its figures.")
    refuse_unused(context, "on a review sheet", "size", "seed", "matches", "publish_personal")
    if not correct:
        refuse_unused(context, "without --correct", "author")
    result = graph.audit(file, correct_as=(author or getpass.getuser()) if correct else None)
    typer.echo(json.dumps(asdict(result), ensure_ascii=False) if format == "json" else str(result))
    if correct:
        if published := bool(all_snapshots(graph.workspace)):  # a list that was enriched in private has no graph
            graph.apply()
        done = "recorded and published" if published else "recorded, for the next `enrich`"
        typer.echo(f"Corrections {done}: {result.corrections:,}.", err=format == "json")
