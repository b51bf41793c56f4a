"""Confirms, rejects or adds a fact from a firm's page, or takes that back."""

from flask import Blueprint, flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from kg.core.workspace import WorkspaceBusyError
from kg.curation.corrections import Correction, record
from kg.pipeline.run import republish
from kg.web import context
from kg.web.editing import editor, require_editor
from kg.web.errors import explained
from ontologies.errors import EnseigneError, InputError

blueprint = Blueprint("corrections", __name__)
blueprint.before_request(require_editor)
LONGEST_MESSAGE = 600  # it travels in a cookie


@blueprint.post("/corrections/<string(length=9):siren>")
def correct(siren: str) -> ResponseReturnValue:
    given = {name: request.form.get(name, "") for name in ("action", "kind", "value", "siret", "note")}
    try:
        record(context.workspace(), [Correction(siren, author=editor() or "", **given)])
    except InputError as error:
        if "editor" not in session:
            raise
        flash(gettext("Nothing was recorded. %(reason)s", reason=_reason(error)), "error")
    else:
        flash(*_publish())
    return redirect(url_for("linked_data.description", name=f"company/{siren}"), 303)


def _publish() -> tuple[str, str]:
    try:
        republish(context.workspace(), context.settings())
    except WorkspaceBusyError:
        return gettext("Recorded. It will show after the build that is running, or the next one."), "warning"
    except EnseigneError as error:
        return gettext("Recorded, but not published. %(reason)s", reason=_reason(error)), "warning"
    return gettext("Recorded and published."), "success"


def _reason(error: EnseigneError) -> str:
    return explained(error.message)[:LONGEST_MESSAGE]
