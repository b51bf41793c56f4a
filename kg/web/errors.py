"""Failures as responses: a page for browsers, JSON or plain text for programs."""

import os

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from kg.core.progress import log
from kg.web import context
from ontologies.errors import EnseigneError, InputError, ServiceError

RETRY_AFTER = "5"


def handle_errors(app: Flask) -> None:
    app.register_error_handler(EnseigneError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def _own_error(error: EnseigneError) -> Response:
    usual = 400 if isinstance(error, InputError) else 502 if isinstance(error, ServiceError) else 500
    status = getattr(error, "status", usual)
    response = _error_response(status, _told(error, status))
    if response.status_code == 503:
        response.headers["Retry-After"] = RETRY_AFTER
    return response


def _told(error: EnseigneError, status: int) -> str:
    """A fault of the server's own names its files, which only the operator's browser may learn."""
    root = context.workspace().root
    names_a_file = status == 500 or any(str(folder) + os.sep in str(error) for folder in (root, root.absolute()))
    if not names_a_file or (not context.service().edition().public and context.comes_from_here(request.environ)):
        return str(error)
    log.error("%s", error)
    return "The server could not read or write one of its files. Its log gives the cause."


def _http_error(error: HTTPException) -> Response:
    response = _error_response(error.code or 500, error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _error_response(status: int, message: str) -> Response:
    usual = "application/json" if request.path.startswith(("/api/", "/reconcile")) else "text/plain"
    wanted = request.accept_mimetypes.best_match([usual, "application/json", "text/html"], usual)
    if wanted == "text/html":
        response = make_response(render_template("error.html", status=status, message=message))
    elif wanted == "application/json":
        response = jsonify(status=status, error=message)
    else:
        response = Response(message + "\n", mimetype="text/plain")
    response.status_code = status
    response.vary.add("Accept")
    return response
