"""`enseigne vocab suggest`, and the commands that review and apply its phrases."""

import getpass
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kg.cli.app import load_settings, log
from kg.cli.commands.vocab import Author, Lines, group
from kg.cli.options import NoLexicon, WorkspaceOption, refuse_unused
from kg.core.workspace import DEFAULT_WORKSPACE
from kg.pipeline.opening import open_workspace
from ontologies.errors import InputError
from ontologies.namespaces import shorten

if TYPE_CHECKING:
    from kg.tools.workbench.bench import Bench
    from kg.tools.workbench.effects import Effect
    from ontologies.editing.decisions import Decision

Code = Annotated[str, typer.Argument(help="A NAF code such as 43.91B; or cpf:CODE, rome:CODE, a speciality.")]
Phrase = Annotated[str, typer.Argument(help="As a site would write it.")]
Kind = Annotated[Literal["activity", "product", "job"] | None, typer.Option(help="What the phrases should name.")]
Limit = Annotated[int, typer.Option("--limit", "--top", min=1, help="How many at most.")]
Label = Annotated[str, typer.Option("--label", help="A new speciality's name. Default: the phrase.")]
MovedFrom = Annotated[str, typer.Option("--from", metavar="CODE", help="The concept that a moved phrase leaves.")]
Replaces = Annotated[str, typer.Option("--replaces", metavar="PHRASE", help="The phrase that an edited one replaces.")]
ACTIONS = "accept, reject, edit, move, speciality, ambiguous, cue or excluding."
APPLY_HINT = "`enseigne vocab apply` publishes the result."


def _bench(folder: Path, no_lexicon: bool = False) -> "Bench":
    from kg.tools.workbench.bench import Bench

    return Bench.open(open_workspace(folder), load_settings(folder), not no_lexicon)


def _check_label(context: typer.Context, decisions: list["Decision"]) -> None:
    if not any(decision.label for decision in decisions):
        refuse_unused(context, "unless it names a new speciality", "label")


def _print(style: str, row: dict[str, Any], text: str) -> None:
    typer.echo(json.dumps(row, ensure_ascii=False) if style == "jsonl" else text)


def _print_effects(effects: list["Effect"], style: str) -> None:
    from kg.tools.workbench.bench import reference
    from kg.vocabularies.descriptions import title

    for each in effects:
        row = each._asdict() | {"concept": each.concept.iri, "code": reference(each.concept)}
        _print(style, row, f"{each.firm} ({each.siren}) {each.change} {title(each.concept)}\n    “{each.quote}”")


@group.command()
def suggest(
    context: typer.Context,
    code: Code,
    kind: Kind = None,
    limit: Limit = 100,
    method: Annotated[Literal["phrases", "lda"], typer.Option(help="Ranked noun phrases, or LDA topics.")] = "phrases",
    n: Annotated[int, typer.Option("--n", "-n", min=1, max=6, help="The most words in a phrase.")] = 4,
    nb_topics: Annotated[int, typer.Option("--nb-topics", min=1, max=200, help="LDA: how many topics.")] = 10,
    nb_top_words: Annotated[int, typer.Option("--nb-top-words", min=1, help="LDA: phrases in each topic.")] = 10,
    weighting: Annotated[Literal["tw-idf", "tf-idf"], typer.Option(help="LDA: the matrix's weights.")] = "tw-idf",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="LDA: the same seed gives the same topics.")] = 0,
    style: Lines = "text",
    no_lexicon: NoLexicon = False,
    folder: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Mine the sites of an activity's firms for phrases that the vocabulary lacks, best first."""
    from kg.tools.workbench import suggestions, topics

    if method == "lda" and kind:
        raise InputError("LDA does not tell activities from products or jobs: leave out --kind.")
    if method == "lda":
        refuse_unused(context, "with --method lda, where --nb-topics and --nb-top-words set the number", "limit")
    else:
        refuse_unused(context, "without --method lda", "nb_topics", "nb_top_words", "weighting", "seed")
    bench = _bench(folder, no_lexicon)
    if method == "lda":
        found = topics.topics(bench, bench.concept(code), topics.Options(n, nb_topics, nb_top_words, seed, weighting))
        for each in found if style == "jsonl" else ():
            _print(style, each._asdict(), "")
        for topic in sorted({each.topic for each in found}) if style == "text" else ():
            typer.echo(f"Topic {topic}: {', '.join(each.phrase for each in found if each.topic == topic)}")
        return
    suggested = suggestions.suggest(bench, bench.concept(code), kind, limit, n)
    for suggestion in suggested:
        row = suggestion.as_dict()
        text = f"{row['score']:.3f}  {row['phrase']:<44} {row['sites']:>4} sites {row['occurrences']:>5} times"
        _print(style, row, f"{text}  {row['code'] or ''}")
    if not suggested:
        log.info("These sites have no such phrase that is not known or rejected already.")


@group.command()
def needs(limit: Limit = 30, style: Lines = "text", folder: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the activities whose vocabulary most needs work."""
    from kg.tools.workbench import suggestions

    found = suggestions.needs(_bench(folder))[:limit]
    if not found:
        log.info("No firm of this workspace has an archived site.")
    elif style == "text":
        typer.echo("code    sites  missed  phrases  activity")
    for need in found:
        code, label = need.concept.code, need.concept.label
        row = need._asdict() | {"concept": need.concept.iri, "code": code, "label": label, "minable": need.minable}
        note = "" if need.minable else " (too few sites to mine)"
        _print(style, row, f"{code:<6} {need.sites:>6} {need.missed:>7} {need.phrases:>8}  {label}{note}")


@group.command()
def review(
    context: typer.Context,
    code: Annotated[str | None, typer.Argument(help="The activity whose suggestions to write out.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=".csv or .xlsx. Default: CSV, printed.")] = None,
    source: Annotated[Path | None, typer.Option("--from", metavar="FILE", help="A filled sheet to record.")] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Write out the NAF 2025 queue.")] = False,
    kind: Kind = None,
    limit: Limit = 100,
    author: Author = None,
    no_lexicon: NoLexicon = False,
    folder: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Write suggestions to a spreadsheet; or, with --from, record the decisions made in it."""
    from kg.core.tabular.writing import csv_bytes, write_table
    from kg.tools.workbench import review, suggestions
    from kg.vocabularies.decisions import DecisionStore

    if sum(map(bool, (code, source, queue))) != 1:
        raise InputError("Give one of: a CODE or --queue, to write a sheet; --from FILE, to record one.")
    if not code:
        refuse_unused(context, "without a CODE", "kind", "limit")
    if source:
        refuse_unused(context, "with --from", "output")
    else:
        refuse_unused(context, "without --from", "author")
    if output and output.exists():
        raise InputError(f"{output} exists, and may hold decisions. Remove it or choose another name.")
    bench = _bench(folder, no_lexicon)
    if source:
        decisions = review.read_decisions(bench, source, author or getpass.getuser())
        recorded = DecisionStore(bench.workspace).record(decisions)
        counts = "".join(f", {count} {action}" for action, count in Counter(d.action for d in recorded).items())
        typer.echo(f"{len(recorded)} recorded{counts}; {len(decisions) - len(recorded)} already in force.")
        return log.info(APPLY_HINT if decisions else "The column `decision` is empty.")
    found = suggestions.suggest(bench, bench.concept(code), kind, limit) if code else []
    sheet = review.queue_sheet(bench) if queue else review.suggestion_sheet(found)
    if not output:
        return typer.echo(csv_bytes(sheet), nl=False)
    write_table(output, sheet)
    return log.info("Wrote %d rows. Fill in `decision`, then: enseigne vocab review --from %s", len(sheet), output)


@group.command()
def preview(
    context: typer.Context,
    code: Code,
    phrase: Phrase,
    action: Annotated[str, typer.Option("--as", metavar="DECISION", help=ACTIONS)] = "accept",
    label: Label = "",
    moved_from: MovedFrom = "",
    replaces: Replaces = "",
    limit: Annotated[int, typer.Option(min=1, help="How many sites to read at most.")] = 200,
    style: Lines = "text",
    folder: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Show which firms would gain or lose a concept by a decision, with quotations. Nothing is recorded."""
    from kg.tools.workbench import effects
    from kg.tools.workbench.review import ReviewerAnswer

    bench = _bench(folder)
    decision = ReviewerAnswer(action, phrase, code, replaces, moved_from, label).decision(bench, "")
    _check_label(context, [decision])
    found = effects.preview(bench, decision, limit)
    _print_effects(found.effects, style)
    changed = len({each.siren for each in found.effects if each.change != "keeps"})
    more = f" Up to {found.firms - found.read:,} more use it: raise --limit." if found.firms > found.read else ""
    log.info("Of %d firms that use the phrase, %d would change.%s", found.read, changed, more)


@group.command()
def decide(
    context: typer.Context,
    action: Annotated[str, typer.Argument(metavar="DECISION", help=ACTIONS)],
    code: Code,
    phrases: Annotated[list[str], typer.Argument(metavar="PHRASE...", help="Each in quotes.")],
    label: Label = "",
    moved_from: MovedFrom = "",
    replaces: Replaces = "",
    author: Author = None,
    folder: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Record a decision on one or more phrases."""
    from kg.tools.workbench.review import ReviewerAnswer
    from kg.vocabularies.decisions import DecisionStore

    bench, author = _bench(folder), author or getpass.getuser()
    answers = (ReviewerAnswer(action, phrase, code, replaces, moved_from, label) for phrase in phrases)
    decisions = [answer.decision(bench, author) for answer in answers]
    _check_label(context, decisions)
    recorded = DecisionStore(bench.workspace).record(decisions)
    for each in recorded:
        typer.echo(f'{each.action} "{each.phrase}" on {shorten(each.target)} [{each.id}]')
    log.info(APPLY_HINT if recorded else "That decision is already in force.")


@group.command()
def apply(style: Lines = "text", folder: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Annotate the archived pages again, publish a new snapshot and list what changed. Nothing is crawled."""
    from kg.tools.workbench import effects

    applied = effects.apply(open_workspace(folder), load_settings(folder))
    _print_effects(applied.effects, style)
    changes = f"Firms that gained a concept: {applied.firms('gains'):,}; that lost one: {applied.firms('loses'):,}."
    typer.echo(f"Published {applied.snapshot.id}. {changes}", err=style == "jsonl")
