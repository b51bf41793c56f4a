"""The ontologist's screens: what needs work, suggestions, decisions, the NAF 2025 queue, and publishing."""

import tempfile
from concurrent.futures import wait
from pathlib import Path
from typing import Any, get_args

from flask import Blueprint, Response, abort, flash, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from kg.core.tabular.writing import csv_bytes
from kg.tools.workbench import effects
from kg.tools.workbench.bench import Bench, reference
from kg.tools.workbench.mining.ranking import Kind
from kg.tools.workbench.review import ReviewerAnswer, queue_sheet, read_decisions, suggestion_sheet
from kg.tools.workbench.suggestions import MinedPhrases, TooFewSitesError, corpus, kind_of, mine, needs, select
from kg.tools.workbench.tasks import Task, Tasks
from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.lookup import match_concepts
from kg.vocabularies.recoding import pending_terms
from kg.web import context
from kg.web.editing import editor, require_editor
from kg.web.language import ngettext
from ontologies.editing.decisions import Decision
from ontologies.errors import InputError, Message, replaced

blueprint = Blueprint("workbench", __name__, url_prefix="/workbench")
blueprint.before_request(require_editor)

PATIENCE = 3.0  # seconds that a request waits for a task, before it shows its progress
SHOWN, SHOWN_EFFECTS, SHOWN_CONCEPTS = 100, 500, 15
PER_PAGE = 200
LONGEST_TEXT = 200
LONGEST_FILE_NAME = 100
_mining: Tasks[MinedPhrases] = Tasks(kept=2)
_applying: Tasks[effects.Applied] = Tasks(kept=1)


def _bench() -> Bench:
    return Bench.open(context.workspace(), context.settings(), snapshot=context.snapshot())


def _show(name: str, **values: Any) -> str:
    return render_template(f"workbench/{name}.html", reference=reference, section="workbench", **values)


@blueprint.get("")
def index() -> ResponseReturnValue:
    bench = _bench()
    unpublished = bench.vocabulary.fingerprint != bench.snapshot.vocabulary().fingerprint
    return _show("index", needs=needs(bench)[:SHOWN], unpublished=unpublished)


@blueprint.get("/concept")
def concept() -> ResponseReturnValue:
    bench, asked = _bench(), request.args.get("kind")
    subject = bench.concept(request.args.get("iri", ""))
    if asked not in (None, *get_args(Kind)):
        abort(400, Message("The kind is activity, product or job."))
    kind = kind_of(subject, asked)  # type: ignore[arg-type]
    shown = {"subject": subject, "kind": kind, "terms": bench.vocabulary.terms_of(subject.iri)}
    try:
        sources = corpus(bench, subject)
    except TooFewSitesError:
        return _show("concept", **shown, suggestions=[], sites=0)
    key = (bench.workspace, subject.iri, tuple(sources))
    task = _mining.start(key, lambda advance: mine(bench, subject, sources, advance))
    if not wait([task.future], PATIENCE).done:
        return _waiting(task, len(sources))
    found = select(bench, subject, task.future.result(), kind, SHOWN)
    if "csv" in request.args:
        return _download(suggestion_sheet(found))
    return _show("concept", **shown, suggestions=found, sites=len(sources))


@blueprint.get("/queue")
def queue() -> ResponseReturnValue:
    bench = _bench()
    if "csv" in request.args:
        return _download(queue_sheet(bench))
    return _show("queue", pending=pending_terms(bench.vocabulary)[:SHOWN], concepts=bench.vocabulary.concepts)


@blueprint.get("/concepts")
def concepts() -> ResponseReturnValue:
    """For the field that moves a phrase."""
    found = match_concepts(request.args.get("q", "")[:LONGEST_TEXT], _bench().vocabulary)
    fit = [each for each in found if each.is_leaf or not each.is_official]
    return jsonify([{"code": reference(each), "label": each.label} for each in fit[:SHOWN_CONCEPTS]])


@blueprint.post("/apply")
def apply() -> ResponseReturnValue:
    workspace, settings = context.workspace(), context.settings()
    _applying.start(workspace, lambda advance: effects.apply(workspace, settings), again=True)
    return redirect(url_for(".applied"), 303)


@blueprint.get("/apply")
def applied() -> ResponseReturnValue:
    if (task := _applying.get(context.workspace())) is None:
        return redirect(url_for(".index"))
    if not wait([task.future], PATIENCE).done:
        return _waiting(task, None)
    done = task.future.result()
    return _show("applied", applied=done, effects=done.effects[:SHOWN_EFFECTS])


def _waiting(task: Task[Any], total: int | None) -> ResponseReturnValue:
    return _show("waiting", steps=task.steps, total=total), 202, {"Refresh": "1"}


def _download(sheet: Any) -> Response:
    headers = {"Content-Disposition": "attachment; filename=review.csv"}
    return Response(csv_bytes(sheet), mimetype="text/csv", headers=headers)


def _decision(bench: Bench) -> Decision:
    fields = ("phrase", "concept", "suggested", "proposed", "label", "role")
    answer = ReviewerAnswer(request.form.get("action", "accept"), *(request.form.get(name, "") for name in fields))
    return answer.decision(bench, editor() or "")


def _answer(decisions: list[Decision]) -> ResponseReturnValue:
    """Scripts get JSON; plain forms are sent back to their page."""
    if request.accept_mimetypes.best != "text/html":
        return jsonify([{"id": each.id, "action": each.action} for each in decisions])
    if subject := request.form.get("subject"):
        return redirect(url_for(".concept", iri=subject, kind=request.form.get("kind")), 303)
    return redirect(url_for(".queue" if request.form.get("role") else ".history"), 303)


@blueprint.post("/preview")
def preview() -> ResponseReturnValue:
    bench = _bench()
    decision = _decision(bench)
    return _show("preview", decision=decision, preview=effects.preview(bench, decision))


@blueprint.post("/decisions")
def decide() -> ResponseReturnValue:
    return _answer(DecisionStore(context.workspace()).record([_decision(_bench())]))


@blueprint.post("/undo")
def undo() -> ResponseReturnValue:
    return _answer([DecisionStore(context.workspace()).undo(request.form.get("id", ""), editor() or "")])


@blueprint.get("/decisions")
def history() -> ResponseReturnValue:
    page, decisions = max(1, request.args.get("page", 1, type=int)), DecisionStore(context.workspace()).history()[::-1]
    shown = decisions[(page - 1) * PER_PAGE : page * PER_PAGE]
    following = page + 1 if len(decisions) > page * PER_PAGE else None
    return _show("history", decisions=shown, following=following, concepts=_bench().vocabulary.concepts)


@blueprint.post("/sheet")
def upload() -> ResponseReturnValue:
    if not (sent := request.files.get("sheet")):
        abort(400, Message("Choose a file."))
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder, secure_filename(sent.filename or "")[-LONGEST_FILE_NAME:] or "review.csv"))
        try:
            recorded = DecisionStore(context.workspace()).record(read_decisions(_bench(), path, editor() or ""))
        except InputError as error:
            raise InputError(replaced(error.message, str(path), path.name)) from None
    flash(ngettext("%(num)s decision was recorded.", "%(num)s decisions were recorded.", len(recorded)), "success")
    return _answer(recorded)
