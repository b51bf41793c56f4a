"""`enseigne extract` and `evaluate`: what the extractors read on some sites, and how well."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kg.cli.app import app, load_settings, log
from kg.cli.options import NoLexicon, PublishPersonal
from kg.pipeline.opening import open_workspace

if TYPE_CHECKING:
    from extractors.evaluation import Evaluation
    from kg.tools.extract import Extraction

VocabularyWorkspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="Use this workspace's vocabulary too."
    ),
]


ReadingFormat = Literal["jsonl", "turtle"]
ScoresFormat = Literal["table", "json"]


@app.command()
def extract(
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="A URL, a WARC, an HTML file or a folder.")],
    format: Annotated[
        ReadingFormat, typer.Option(case_sensitive=False, help="An object a site, or triples.")
    ] = "jsonl",
    workspace: VocabularyWorkspace = None,
    siren: Annotated[
        str | None, typer.Option(help="In Turtle, speak of this firm of the workspace's graph, as the graph does.")
    ] = None,
    publish_personal: PublishPersonal = None,
    no_lexicon: NoLexicon = False,
) -> None:
    """Read contacts, addresses, activities, products and jobs from websites. Needs no workspace."""
    from kg.tools import extract

    settings = load_settings(workspace, publish_personal=publish_personal)
    opened = open_workspace(workspace) if workspace else None
    write: Callable[[Extraction], str] = _json
    if format == "turtle":
        from kg.tools.extract_turtle import TurtleWriter

        write = TurtleWriter(opened, settings, not no_lexicon, siren).turtle
    elif siren is not None:
        raise typer.BadParameter("it goes with --format turtle.", param_hint="--siren")
    failed = 0
    for result in extract.extract(sites, opened, settings, not no_lexicon):
        if result.error:
            failed += 1
            log.error("Error: %s", result.error)
        for rejection in result.reading.rejections:
            if rejection.kind == "page":
                log.warning("%s is skipped: %s", rejection.page, rejection.reason)
        print(write(result), flush=True)
    if len(sites) > 1:
        log.info("%d of %d sites read.", len(sites) - failed, len(sites))
    if failed:
        raise typer.Exit(1)


def _json(result: "Extraction") -> str:
    from extractors.summary import summary

    content = summary(result.site, result.reading)
    content |= {"kind": None, "error": result.error} if result.error else {}
    for activity in content["activities"]:
        activity["naf2025"] = result.naf2025.get(activity["code"])
    # Python's splitlines, among other readers, would cut the object at these.
    return json.dumps(content, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})


@app.command()
def evaluate(
    labels: Annotated[Path, typer.Argument(help="JSON Lines, one object a site or page; see docs/tasks/extract.md.")],
    errors: Annotated[bool, typer.Option("--errors", help="Also list what was wrong or missed.")] = False,
    format: Annotated[ScoresFormat, typer.Option(case_sensitive=False, help="JSON always lists the errors.")] = "table",
    workspace: VocabularyWorkspace = None,
    no_lexicon: NoLexicon = False,
) -> None:
    """Score the extractors on labelled sites or pages: precision, recall and F, pooled and as means."""
    from kg.tools import extract

    settings = load_settings(workspace)
    evaluation = extract.evaluate(labels, open_workspace(workspace) if workspace else None, settings, not no_lexicon)
    if format == "json":
        print(json.dumps(asdict(evaluation), ensure_ascii=False))
        return
    for mistake in evaluation.mistakes if errors else []:
        print(f"{mistake.where}: {mistake.measure}: wrong {mistake.wrong}, missed {mistake.missed}")
    print(*_table(evaluation), sep="\n")


def _table(evaluation: "Evaluation") -> Iterator[str]:
    yield f"{'':18}{'pooled':^21}{'mean by page or site':^21}"
    yield f"{'measure':18}{'    P      R      F  ' * 2}labelled"
    for name, measure in evaluation.measures.items():
        figures = (
            figure for part in (measure.pooled, measure.mean) for figure in (part.precision, part.recall, part.f)
        )
        yield f"{name:18}{''.join(f' {figure:5.2f} ' for figure in figures)}{measure.labelled:8}"
    for name, rate in evaluation.rates.items():
        yield f"{name:18}{rate.share:20.2f}{rate.count:30}"
