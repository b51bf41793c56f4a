"""The ontologist's screens: what needs work, suggestions, decisions, the NAF 2025 queue, and publishing."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from flask import Blueprint, Response, abort, flash, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from kg.tools.workbench.tasks import Task, Tasks
from kg.web import context
from kg.web.display import add_entry
from kg.web.editing import editing, editor
from kg.web.language import ngettext
from ontologies.errors import InputError, Message, replaced

if TYPE_CHECKING:
    from kg.tools.workbench.bench import Bench
    from kg.tools.workbench.effects import Applied
    from kg.tools.workbench.suggestions import MinedPhrases
    from kg.vocabularies.decisions import DecisionStore
    from ontologies.editing.decisions import Decision

blueprint = Blueprint("workbench", __name__, url_prefix="/workbench")
add_entry("workbench.index", "Workbench", editing=True)

PATIENCE = 3.0  # seconds that a request waits for a task, before it shows its progress
SHOWN, SHOWN_EFFECTS, SHOWN_CONCEPTS = 100, 500, 15
PER_PAGE = 200
LONGEST_TEXT = 200
LONGEST_FILE_NAME = 100
_mining: "Tasks[MinedPhrases]" = Tasks(kept=2)
_applying: "Tasks[Applied]" = Tasks(kept=1)


def _bench() -> "Bench":
    from kg.tools.workbench.bench import Bench

    return Bench.open(context.workspace(), context.settings(), snapshot=context.snapshot())


def _show(name: str, **values: Any) -> str:
    from kg.tools.workbench.bench import reference

    return render_template(f"workbench/{name}.html", reference=reference, section="workbench", **values)


@blueprint.get("")
@editing
def index() -> ResponseReturnValue:
    from kg.tools.workbench.suggestions import needs

    bench = _bench()
    unpublished = bench.vocabulary.fingerprint != bench.snapshot.vocabulary().fingerprint
    return _show("index", needs=needs(bench)[:SHOWN], unpublished=unpublished)


@blueprint.get("/concept")
@editing
def concept() -> ResponseReturnValue:
    from kg.tools.workbench import review, suggestions
    from kg.tools.workbench.mining.ranking import Kind

    bench, asked = _bench(), request.args.get("kind")
    subject = bench.concept(request.args.get("iri", ""))
    if asked not in (None, *get_args(Kind)):
        abort(400, Message("The kind is activity, product or job."))
    kind = suggestions.kind_of(subject, asked)  # type: ignore[arg-type]
    shown = {"subject": subject, "kind": kind, "terms": bench.vocabulary.terms_of(subject.iri)}
    try:
        sources = suggestions.corpus(bench, subject)
    except suggestions.TooFewSitesError:
        return _show("concept", **shown, suggestions=[], sites=0)
    key = (bench.workspace, subject.iri, tuple(sources))
    task = _mining.start(key, lambda advance: suggestions.mine(bench, subject, sources, advance))
    if not task.finished_within(PATIENCE):
        return _waiting(task, len(sources))
    found = suggestions.select(bench, subject, task.future.result(), kind, SHOWN)
    if "csv" in request.args:
        return _download(review.suggestion_sheet(found))
    return _show("concept", **shown, suggestions=found, sites=len(sources))


@blueprint.get("/queue")
@editing
def queue() -> ResponseReturnValue:
    from kg.tools.workbench.review import queue_sheet
    from kg.vocabularies.recoding import pending_terms

    bench = _bench()
    if "csv" in request.args:
        return _download(queue_sheet(bench))
    return _show("queue", pending=pending_terms(bench.vocabulary)[:SHOWN], concepts=bench.vocabulary.concepts)


@blueprint.get("/concepts")
@editing
def concepts() -> ResponseReturnValue:
    """For the field that moves a phrase."""
    from kg.tools.workbench.bench import reference
    from kg.vocabularies.lookup import match_concepts

    found = match_concepts(request.args.get("q", "")[:LONGEST_TEXT], _bench().vocabulary)
    fit = [each for each in found if each.is_leaf or not each.is_official]
    return jsonify([{"code": reference(each), "label": each.label} for each in fit[:SHOWN_CONCEPTS]])


@blueprint.post("/apply")
@editing
def apply() -> ResponseReturnValue:
    from kg.tools.workbench import effects

    workspace, settings = context.workspace(), context.settings()
    _applying.start(workspace, lambda advance: effects.apply(workspace, settings), again=True)
    return redirect(url_for(".applied"), 303)


@blueprint.get("/apply")
@editing
def applied() -> ResponseReturnValue:
    if (task := _applying.get(context.workspace())) is None:
        return redirect(url_for(".index"))
    if not task.finished_within(PATIENCE):
        return _waiting(task, None)
    done = task.future.result()
    return _show("applied", applied=done, effects=done.effects[:SHOWN_EFFECTS])


def _waiting(task: Task[Any], total: int | None) -> ResponseReturnValue:
    return _show("waiting", steps=task.steps, total=total), 202, {"Refresh": "1"}


def _download(sheet: Any) -> Response:
    from kg.core.tabular.writing import csv_bytes

    headers = {"Content-Disposition": "attachment; filename=review.csv"}
    return Response(csv_bytes(sheet), mimetype="text/csv", headers=headers)


def _store() -> "DecisionStore":
    from kg.vocabularies.decisions import DecisionStore

    return DecisionStore(context.workspace())


def _decision(bench: "Bench") -> "Decision":
    from kg.tools.workbench.review import ReviewerAnswer

    fields = ("phrase", "concept", "suggested", "proposed", "label", "role")
    answer = ReviewerAnswer(request.form.get("action", "accept"), *(request.form.get(name, "") for name in fields))
    return answer.decision(bench, editor() or "")


def _answer(decisions: list["Decision"]) -> ResponseReturnValue:
    """Scripts get JSON; plain forms are sent back to their page."""
    if request.accept_mimetypes.best != "text/html":
        return jsonify([{"id": each.id, "action": each.action} for each in decisions])
    if subject := request.form.get("subject"):
        return redirect(url_for(".concept", iri=subject, kind=request.form.get("kind")), 303)
    return redirect(url_for(".queue" if request.form.get("role") else ".history"), 303)


@blueprint.post("/preview")
@editing
def preview() -> ResponseReturnValue:
    from kg.tools.workbench import effects

    bench = _bench()
    decision = _decision(bench)
    return _show("preview", decision=decision, preview=effects.preview(bench, decision))


@blueprint.post("/decisions")
@editing
def decide() -> ResponseReturnValue:
    return _answer(_store().record([_decision(_bench())]))


@blueprint.post("/undo")
@editing
def undo() -> ResponseReturnValue:
    return _answer([_store().undo(request.form.get("id", ""), editor() or "")])


@blueprint.get("/decisions")
@editing
def history() -> ResponseReturnValue:
    page, decisions = max(1, request.args.get("page", 1, type=int)), _store().history()[::-1]
    shown = decisions[(page - 1) * PER_PAGE : page * PER_PAGE]
    following = page + 1 if len(decisions) > page * PER_PAGE else None
    return _show("history", decisions=shown, following=following, concepts=_bench().vocabulary.concepts)


@blueprint.post("/sheet")
@editing
def upload() -> ResponseReturnValue:
    from kg.tools.workbench.review import read_decisions

    if not (sent := request.files.get("sheet")):
        abort(400, Message("Choose a file."))
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder, secure_filename(sent.filename or "")[-LONGEST_FILE_NAME:] or "review.csv"))
        try:
            recorded = _store().record(read_decisions(_bench(), path, editor() or ""))
        except InputError as error:
            raise InputError(replaced(error.message, str(path), path.name)) from None
    flash(ngettext("%(num)s decision was recorded.", "%(num)s decisions were recorded.", len(recorded)), "success")
    return _answer(recorded)
