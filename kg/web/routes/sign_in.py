"""Exchanges the editing token for a session."""

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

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
    session.clear()
    session["editor"] = name
    # One leading slash, so that the link cannot lead to another site.
    path = "".join(filter(str.isprintable, request.args.get("next", ""))).lstrip("/\\")
    return redirect(f"{request.script_root}/{path}", 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for(".form"), 303)
