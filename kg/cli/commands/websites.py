"""`enseigne websites`: guess, check, pin and reject; list the stale and withheld ones, and vouch for one."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kg.cli.app import app, load_settings, log
from kg.cli.options import WorkspaceOption
from kg.core.workspace import DEFAULT_WORKSPACE, Workspace
from kg.graph.snapshots import all_snapshots
from kg.pipeline.opening import open_workspace
from ontologies.text import printable

TableFormat = Literal["table", "jsonl"]


Strategy = Literal["evidence", "paper"]


group = typer.Typer(
    help="Guess, check, pin or reject firms' websites, and list those that need a look.", no_args_is_help=True
)
app.add_typer(group, name="websites")

Table = Annotated[
    Path,
    typer.Argument(
        metavar="CSV", help="Columns: siren, legal_name, trade_name, number, street, postcode, town, naf, site."
    ),
]
FormatOption = Annotated[TableFormat, typer.Option("--format", help="For people, or one JSON object a row.")]
Siren = Annotated[str, typer.Argument(metavar="SIREN")]
Site = Annotated[str, typer.Argument(metavar="SITE", help="A URL, a WARC, an HTML file or a folder.")]


@group.command()
def guess(
    table: Table,
    output: FormatOption = "table",
    limit: Annotated[int, typer.Option(min=1, help="Guesses for each firm.")] = 30,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Guess each firm's domain, best first. Only a name is needed, and no request is made."""
    from kg.sources.websites.tables import guess_table

    rows = guess_table(table, limit, _if_any(workspace))
    _print(rows, output, lambda row: f"{row['name'] or '(no name)'}: {' '.join(row['candidates'])}")


@group.command()
def check(
    table: Table,
    output: FormatOption = "table",
    strategy: Annotated[Strategy | None, typer.Option(help="`paper` accepts any site off the blacklist.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Say whether each row's site is that firm's own, and why. No workspace is needed."""
    from kg.sources.websites.tables import check_table

    opened = _if_any(workspace)
    settings = load_settings(workspace, proof=strategy)

    def line(row: dict[str, Any]) -> str:
        verdict = f"row {row['row']}: {'accepted' if row['accepted'] else 'refused'} {row['score']:.2f} {row['site']}"
        return "\n    ".join([verdict, *row["reasons"]])

    _print(check_table(table, settings, opened), output, line)


@group.command()
def pin(siren: Siren, site: Site, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Take this site as the firm's own, without proof, until it is parked or plainly someone else's."""
    _decide(open_workspace(workspace), siren, site, "pin")


@group.command()
def reject(siren: Siren, site: Site, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Never attach this site to the firm."""
    _decide(open_workspace(workspace), siren, site, "reject")


@group.command()
def withheld(output: FormatOption = "table", workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the listed, pinned or once proven sites that are now parked or someone else's."""
    from kg.sources.websites.verdicts import withheld_sites

    rows = withheld_sites(open_workspace(workspace))
    _print(rows, output, lambda row: f"{row['siren']} {row['name'] or ''}\n    {row['reason']}")


@group.command()
def stale(output: FormatOption = "table", workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the sites that no longer answer as themselves, and whose last good copy stands."""
    from kg.sources.websites.verdicts import stale_sites

    rows = stale_sites(open_workspace(workspace))
    _print(rows, output, lambda row: f"{row['siren']} {row['name'] or ''}\n    {row['site']}: {row['reason']}")


@group.command()
def vouch(siren: Siren, site: Site, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Say that a withheld site, as it is today, really is the firm's."""
    from kg.tools.vouching import vouch_for

    name = vouch_for(open_workspace(workspace), load_settings(workspace), siren, site)
    print(f"Vouched for {name}. Run `enseigne build` to apply it.")


def _if_any(workspace: Path) -> Workspace | None:
    return open_workspace(workspace) if workspace != DEFAULT_WORKSPACE or workspace.exists() else None


def _decide(workspace: Workspace, siren: str, site: str, decision: Literal["pin", "reject"]) -> None:
    import polars as pl

    from kg.core.identifiers import siren_of
    from kg.curation.corrections.site_pins import decide

    name = decide(workspace, siren, site, decision)
    print(f"{'Pinned' if decision == 'pin' else 'Rejected'} {name}. Run `enseigne build` to apply it.")
    snapshots = all_snapshots(workspace)
    if snapshots and snapshots[-1].tables.read("firms", pl.Series([siren_of(siren)])).is_empty():
        log.warning("%s is not in the graph: this has no effect until a build takes that firm in.", siren)


def _print(rows: Iterable[dict[str, Any]], output: TableFormat, line: Callable[[dict[str, Any]], str]) -> None:
    for row in rows:
        shown = json.dumps(row, ensure_ascii=False) if output == "jsonl" else line(row)
        print(*map(printable, shown.split("\n")), sep="\n")
