"""`enseigne extract`: what the extractors read on some sites."""

import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import AllowPrivate, NoLexicon, Offline, PublishPersonal

if TYPE_CHECKING:
    from kg.tools.extract import Extraction

VocabularyWorkspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace", "-w", envvar="ENSEIGNE_WORKSPACE", metavar="DIR", help="Use this workspace's vocabulary too."
    ),
]


class ReadingFormat(StrEnum):
    jsonl = "jsonl"
    turtle = "turtle"


def register(app: typer.Typer) -> None:
    app.command()(extract)


def extract(
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="A URL, a WARC, an HTML file or a folder.")],
    format: Annotated[
        ReadingFormat, typer.Option(case_sensitive=False, help="An object a site, or triples.")
    ] = ReadingFormat.jsonl,
    workspace: VocabularyWorkspace = None,
    siren: Annotated[
        str | None, typer.Option(help="In Turtle, speak of this firm of the workspace's graph, as the graph does.")
    ] = None,
    publish_personal: PublishPersonal = None,
    no_lexicon: NoLexicon = False,
    offline: Offline = None,
    allow_private: AllowPrivate = None,
) -> None:
    """Read contacts, addresses, activities, products and jobs from websites. Needs no workspace."""
    from kg.core.progress import log
    from kg.core.settings import load_settings
    from kg.tools import extract

    settings = load_settings(workspace, offline=offline, allow_private=allow_private, publish_personal=publish_personal)
    write: Callable[[Extraction], str] = _json
    if format is ReadingFormat.turtle:
        from kg.tools.extract_turtle import TurtleWriter

        write = TurtleWriter(workspace, settings, not no_lexicon, siren).turtle
    elif siren is not None:
        raise typer.BadParameter("it goes with --format turtle.", param_hint="--siren")
    failed = 0
    for result in extract.extract(sites, workspace, settings, not no_lexicon):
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
