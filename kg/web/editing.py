"""The guard of every page and action that is for editors only."""

import hmac
import secrets

from flask import abort, current_app, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from kg.web import context
from ontologies.errors import Message

LONGEST_NAME = 80
READING = ("GET", "HEAD", "OPTIONS")


def require_editor() -> ResponseReturnValue | None:
    """For a blueprint's `before_request`, so that none of its routes can be left open. Sends a browser to sign in.

    Needs `serve --edit`, then a signed-in session with its CSRF token, or the token as `Authorization: Bearer`.
    """
    require_editing()
    if "editor" in session and not _has_bearer_token():
        require_csrf_token()
    if editor():
        return None
    if request.method in READING and "text/html" in request.headers.get("Accept", ""):
        return redirect(url_for("sign_in.form", next=request.full_path.rstrip("?")))
    raise Unauthorized(Message("Sign in, or send the editing token."), www_authenticate=WWWAuthenticate("bearer"))


def editor() -> str | None:
    """The name to record with a decision; None unless signed in."""
    if not context.settings().edit:
        return None
    if _has_bearer_token():
        return clean_name(request.headers.get("X-Editor", "")) or "api"
    return session.get("editor")


def csrf_token() -> str:
    """Goes in each form as the field `csrf`, or in the header `X-CSRF-Token`."""
    return str(session.setdefault("csrf", secrets.token_urlsafe(24)))


def require_editing() -> None:
    request.environ["enseigne.private"] = True
    if not context.settings().edit:
        abort(403, Message("Editing is off. Start the server with `enseigne serve --edit`."))


def require_csrf_token() -> None:
    if request.method not in READING:
        sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf", "")
        if "csrf" not in session or not _same(sent, session["csrf"]):
            abort(403, Message("This form has expired or came from another site. Reload the page and try again."))


def is_token(sent: str) -> bool:
    return _same(sent, current_app.config["EDIT_TOKEN"])


def clean_name(name: str) -> str:
    return " ".join("".join(filter(str.isprintable, name)).split())[:LONGEST_NAME]


def _has_bearer_token() -> bool:
    sent = request.authorization
    return sent is not None and sent.type == "bearer" and is_token(sent.token or "")


def _same(sent: str, expected: str) -> bool:
    return hmac.compare_digest(sent.encode(), expected.encode())
