"""`enseigne serve` and `query`: the two ways to run SPARQL."""

import signal
import sys
from typing import Annotated, Literal, get_args

import typer

from kg.cli.app import app, load_settings, log
from kg.cli.options import WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.pipeline.opening import open_workspace

AllowService = Annotated[
    list[str] | None, typer.Option("--allow-service", metavar="URL", help="An endpoint that SERVICE may call.")
]


@app.command()
def serve(
    context: typer.Context,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    port: Annotated[int | None, typer.Option(help="Default: that of the graph's base URI, else 8000.")] = None,
    host: Annotated[str | None, typer.Option(help="Address to listen on. Default: 127.0.0.1.")] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Time limit of a query.")] = None,
    edit: Annotated[bool | None, typer.Option("--edit", help="Allow editing, behind a token.")] = None,
    public: Annotated[bool | None, typer.Option("--public", help="Leave out personal data; limit rates.")] = None,
    publish_personal: Annotated[
        bool | None, typer.Option("--publish-personal", help="Show personal data even on a public server.")
    ] = None,
    proxies: Annotated[int | None, typer.Option(metavar="N", help="Reverse proxies in front of the server.")] = None,
    allow_service: AllowService = None,
    store: Annotated[str | None, typer.Option(metavar="URL", help="Query this SPARQL endpoint instead.")] = None,
    store_graph: Annotated[str | None, typer.Option(metavar="IRI", help="Its graph that holds the export.")] = None,
) -> None:
    """Serve the graph: pages, search, SPARQL and linked data."""
    from kg.web import server

    opened = open_workspace(workspace)
    settings = load_settings(
        opened.root,
        port=port,
        host=host,
        query_timeout=timeout,
        edit=edit,
        public=public,
        publish_personal=publish_personal,
        proxies=proxies,
        allowed_services=allow_service or None,
        store_url=store,
        store_graph=store_graph,
    )
    if not settings.store_url:
        refuse_unused(context, "without --store", "store_graph")
    server.serve(opened, settings)


ResultFormat = Literal["table", "csv", "tsv", "json", "xml", "turtle", "ntriples", "jsonld"]


@app.command()
def query(
    context: typer.Context,
    query_or_file: Annotated[str | None, typer.Argument(help="A query, a file, an example's name, or -.")] = None,
    format: Annotated[ResultFormat, typer.Option(help="Triples come as Turtle unless this suits them.")] = "table",
    examples: Annotated[bool, typer.Option("--examples", help="List the examples.")] = False,
    allow_service: AllowService = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Run a SPARQL query on the graph. The usual prefixes are declared."""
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
    settings = load_settings(opened.root, allowed_services=allow_service or None)
    text = local.decode(sys.stdin.buffer.read(), "Standard input") if query_or_file == "-" else query_or_file
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for the store to finish
    table_type, graph_type = named_type("table", format) or JSON_RESULTS, named_type("graph", format) or "text/turtle"
    media_type, body = local.query(opened, text, settings, table_type, graph_type)
    kind = "table" if media_type == table_type else "graph"
    if format != "table" and not named_type(kind, format):
        suitable = ", ".join(name for name in get_args(ResultFormat) if named_type(kind, name))
        log.warning(
            "--format %s cannot hold a %s, so this one comes as usual. Choose among %s.", format, kind, suitable
        )
    if media_type == JSON_RESULTS and format != "json":
        body = as_table(body).encode()
    sys.stdout.buffer.write(body + b"\n" * (not body.endswith(b"\n")))
