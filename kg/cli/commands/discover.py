"""`enseigne discover`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.cli.app import app, load_settings
from kg.cli.options import WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.pipeline.opening import open_workspace

Strategy = Literal["best", "dowser", "breadth"]
Linker = Literal["embedded", "spotlight", "none"]
Format = Literal["table", "jsonl", "nt"]
Urls = list[str] | None
TABLE_ROWS = 20


@app.command()
def discover(
    context: typer.Context,
    examples: Annotated[Urls, typer.Argument(metavar="URL...", help="Example pages, files or folders.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    firm: Annotated[str | None, typer.Option(metavar="SIREN", help="Take this firm's site as an example.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="The profile to create or resume.")] = None,
    strategy: Annotated[Strategy | None, typer.Option(help="How the next link is picked. Default: best.")] = None,
    max_pages: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Pages to fetch, examples aside. Default: 200.")
    ] = None,
    max_seconds: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Time limit.")] = None,
    delay: Annotated[float | None, typer.Option(metavar="SECONDS", help="Between two requests to a host.")] = None,
    relevant: Annotated[Urls, typer.Option(metavar="URL", help="Mark a result as relevant.")] = None,
    irrelevant: Annotated[Urls, typer.Option(metavar="URL", help="Mark a result as irrelevant.")] = None,
    monitor: Annotated[bool, typer.Option("--monitor", help="Go on for ever, and alert on new sources.")] = False,
    revisit: Annotated[float | None, typer.Option(metavar="SECONDS", help="Between two rounds of --monitor.")] = None,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Where --monitor posts its alerts.")] = None,
    linker: Annotated[Linker | None, typer.Option(help="What finds concepts. Default: embedded.")] = None,
    skos: Annotated[Path | None, typer.Option(metavar="FILE", help="The embedded linker's vocabulary.")] = None,
    delta: Annotated[float | None, typer.Option(help="The concepts' share of a score. Default: 0.6.")] = None,
    keywords: Annotated[int | None, typer.Option(metavar="N", help="Keywords used. Default: 60.")] = None,
    concepts: Annotated[int | None, typer.Option(metavar="N", help="Concepts used. Default: 5.")] = None,
    query: Annotated[str | None, typer.Option(help="Compare the sites with a search engine's for this.")] = None,
    publish: Annotated[bool | None, typer.Option("--publish/--private", help="Put the profile in the graph.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Drop the profile's crawl and start again.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the profiles.")] = False,
    output: Annotated[Format, typer.Option("--format")] = "table",
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Results shown. Default: 20 in a table.")] = None,
) -> None:
    """Find pages and sites like a few examples, ranked by relevance and never by popularity.

    The same examples resume their crawl. With --max-pages 0, it only shows the profile and the results so far.
    """
    from kg.sources.discovery import triples
    from kg.sources.discovery.session import names_in
    from kg.tools.discover import printing, running

    if listing:
        refuse_unused(context, "with --list", *context.params.keys() - {"listing", "workspace"})
    if max_pages == 0:
        refuse_unused(context, "with --max-pages 0", "monitor", "max_seconds")
    if not monitor:
        refuse_unused(context, "without --monitor", "revisit", "webhook")
    if output == "nt":
        refuse_unused(context, "with --format nt", "top")
    opened = open_workspace(workspace, create=bool(examples))
    if listing:
        for name in names_in(opened):
            typer.echo(name)
        return
    settings = load_settings(
        opened.root,
        crawl_delay=delay,
        discovery_revisit=revisit,
        discovery_webhook=webhook,
    )
    results = running.discover(
        opened,
        settings,
        examples or [],
        name=profile,
        firm=firm,
        max_pages=max_pages,
        max_seconds=max_seconds,
        monitor=monitor,
        marks=dict.fromkeys(relevant or [], True) | dict.fromkeys(irrelevant or [], False),
        fresh=fresh,
        strategy=strategy,
        linker=linker,
        skos=skos,
        delta=delta,
        keyword_count=keywords,
        concept_count=concepts,
        query=query,
        publish=publish,
    )
    if output == "nt":
        from kg.pipeline.attempt import saved_recipe

        typer.echo("".join(triples.result_lines(results, saved_recipe(opened).base)), nl=False)
        return
    lines = printing.json_lines(results, top) if output == "jsonl" else printing.text_lines(results, top or TABLE_ROWS)
    for line in lines:
        typer.echo(line)
