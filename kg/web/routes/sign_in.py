"""Exchanges the editing token for a session."""

import secrets

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from kg.web import context
from kg.web.editing import clean_name, is_token, require_csrf_token, require_editing

blueprint = Blueprint("sign_in", __name__)
blueprint.before_request(require_editing)
blueprint.before_request(require_csrf_token)


@blueprint.route("/sign-in", methods=["GET", "POST"])
def form() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html", failed=False)
    name = clean_name(request.form.get("name", ""))
    if not name or not is_token(request.form.get("token", "").strip()):
        return render_template("sign_in.html", failed=True), 403
    _end_session()
    session.update(editor=name, id=secrets.token_urlsafe())
    context.service().signed_in.add(session["id"])
    # One leading slash, so that the link cannot lead to another site.
    path = "".join(filter(str.isprintable, request.args.get("next", ""))).lstrip("/\\")
    return redirect(f"{request.script_root}/{path}", 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_session()
    return redirect(url_for(".form"), 303)


def _end_session() -> None:
    """On the server too: a copy of the cookie may outlive the browser's."""
    context.service().signed_in.discard(session.get("id", ""))
    session.clear()
