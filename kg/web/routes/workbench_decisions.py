"""Previewing, recording and undoing decisions. Scripts get JSON; plain forms are sent back to their page."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, abort, flash, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from kg.web import context
from kg.web.editing import editing, editor
from kg.web.language import ngettext
from kg.web.routes.workbench import open_bench, show
from ontologies.errors import InputError

if TYPE_CHECKING:
    from kg.tools.workbench.bench import Bench
    from kg.vocabularies.decisions import DecisionStore
    from ontologies.editing.decisions import Decision

blueprint = Blueprint("workbench_decisions", __name__, url_prefix="/workbench")
PER_PAGE = 200


def _store() -> "DecisionStore":
    from kg.vocabularies.decisions import DecisionStore

    return DecisionStore(context.workspace())


def _decision(bench: "Bench") -> "Decision":
    from kg.tools.workbench.review import ReviewerAnswer

    fields = ("phrase", "concept", "suggested", "proposed", "label", "role")
    answer = ReviewerAnswer(request.form.get("action", "accept"), *(request.form.get(name, "") for name in fields))
    return answer.decision(bench, editor() or "")


def _answer(decisions: list["Decision"]) -> ResponseReturnValue:
    if request.accept_mimetypes.best != "text/html":
        return jsonify([{"id": each.id, "action": each.action} for each in decisions])
    if subject := request.form.get("subject"):
        return redirect(url_for("workbench.concept", iri=subject, kind=request.form.get("kind")), 303)
    return redirect(url_for("workbench.queue" if request.form.get("role") else ".history"), 303)


@blueprint.post("/preview")
@editing
def preview() -> ResponseReturnValue:
    from kg.tools.workbench import effects

    bench = open_bench()
    decision = _decision(bench)
    return show("preview", decision=decision, preview=effects.preview(bench, decision))


@blueprint.post("/decisions")
@editing
def decide() -> ResponseReturnValue:
    return _answer(_store().record([_decision(open_bench())]))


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
    return show("history", decisions=shown, following=following, concepts=open_bench().vocabulary.concepts)


@blueprint.post("/sheet")
@editing
def upload() -> ResponseReturnValue:
    from kg.tools.workbench.sheets import read_decisions

    if not (sent := request.files.get("sheet")):
        abort(400, "Choose a file.")
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder, secure_filename(sent.filename or "")[-100:] or "review.csv"))
        try:
            recorded = _store().record(read_decisions(open_bench(), path, editor() or ""))
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
    flash(ngettext("{n} decision was recorded.", "{n} decisions were recorded.", len(recorded)), "success")
    return _answer(recorded)
