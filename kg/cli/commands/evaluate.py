"""`enseigne evaluate`: the extractors' scores on the user's own labels."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.commands.extract import VocabularyWorkspace
from kg.cli.options import AllowPrivate, NoLexicon, Offline

if TYPE_CHECKING:
    from extractors.evaluation import Evaluation


class ScoresFormat(StrEnum):
    table = "table"
    json = "json"


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    labels: Annotated[Path, typer.Argument(help="JSON Lines, one object a site or page; see docs/tasks/extract.md.")],
    errors: Annotated[bool, typer.Option("--errors", help="Also list what was wrong or missed.")] = False,
    format: Annotated[
        ScoresFormat, typer.Option(case_sensitive=False, help="JSON always lists the errors.")
    ] = ScoresFormat.table,
    workspace: VocabularyWorkspace = None,
    no_lexicon: NoLexicon = False,
    offline: Offline = None,
    allow_private: AllowPrivate = None,
) -> None:
    """Score the extractors on labelled sites or pages: precision, recall and F, pooled and as means."""
    from kg.core.settings import load_settings
    from kg.tools import extract

    settings = load_settings(workspace, offline=offline, allow_private=allow_private)
    evaluation = extract.evaluate(labels, workspace, settings, not no_lexicon)
    if format is ScoresFormat.json:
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
