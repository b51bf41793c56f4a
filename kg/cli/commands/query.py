"""`enseigne query`."""

import signal
import sys
from enum import StrEnum
from typing import Annotated

import typer

from kg.cli.commands.serve import AllowService
from kg.cli.options import Offline, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.pipeline.opening import open_workspace


class ResultFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    XML = "xml"
    TURTLE = "turtle"
    NTRIPLES = "ntriples"
    JSONLD = "jsonld"


def register(app: typer.Typer) -> None:
    app.command()(query)


def query(
    context: typer.Context,
    query_or_file: Annotated[str | None, typer.Argument(help="A query, a file, an example's name, or -.")] = None,
    format: Annotated[
        ResultFormat, typer.Option(help="Triples come as Turtle unless this suits them.")
    ] = ResultFormat.TABLE,
    examples: Annotated[bool, typer.Option("--examples", help="List the examples.")] = False,
    allow_service: AllowService = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    offline: Offline = None,
) -> None:
    """Run a SPARQL query on the graph. The usual prefixes are declared."""
    from kg.core.progress import log
    from kg.core.settings import load_settings
    from kg.sparql import local
    from kg.sparql.formats import as_table, named_type
    from kg.sparql.jobs import JSON_RESULTS
    from kg.sparql.local import example_files

    if examples:
        refuse_unused(context, "with --examples", "query_or_file", "format", "allow_service")
        for name, path in example_files().items():
            typer.echo(f"{name:34}{path.read_text(encoding='utf-8').splitlines()[0].lstrip('# ')}")
        return
    if query_or_file is None:
        raise typer.BadParameter("give a query, a file or an example's name (see --examples).")
    opened = open_workspace(workspace)
    settings = load_settings(opened.root, offline=offline, allowed_services=allow_service or None)
    text = local.decode(sys.stdin.buffer.read(), "Standard input") if query_or_file == "-" else query_or_file
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for the store to finish
    table_type, graph_type = named_type("table", format) or JSON_RESULTS, named_type("graph", format) or "text/turtle"
    media_type, body = local.query(opened, text, settings, table_type, graph_type)
    kind = "table" if media_type == table_type else "graph"
    if format is not ResultFormat.TABLE and not named_type(kind, format):
        suitable = ", ".join(name for name in ResultFormat if named_type(kind, name))
        log.warning(
            "--format %s cannot hold a %s, so this one comes as usual. Choose among %s.", format, kind, suitable
        )
    if media_type == JSON_RESULTS and format is not ResultFormat.JSON:
        body = as_table(body).encode()
    sys.stdout.buffer.write(body + b"\n" * (not body.endswith(b"\n")))
