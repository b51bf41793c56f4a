"""`enseigne serve`."""

from typing import Annotated

import typer

from kg.cli.options import AllowPrivate, Offline, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.pipeline.opening import open_workspace

AllowService = Annotated[
    list[str] | None, typer.Option("--allow-service", metavar="URL", help="An endpoint that SERVICE may call.")
]


def register(app: typer.Typer) -> None:
    app.command()(serve)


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
    offline: Offline = None,
    allow_private: AllowPrivate = None,
) -> None:
    """Serve the graph: pages, search, SPARQL and linked data."""
    from kg.core.settings import load_settings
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
        offline=offline,
        allow_private=allow_private,
    )
    if not settings.store_url:
        refuse_unused(context, "without --store", "store_graph")
    server.serve(opened, settings)
