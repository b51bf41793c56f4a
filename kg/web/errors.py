"""Failures as responses: a page for browsers, JSON or plain text for programs, in the language that was asked for."""

import os

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from kg.core.i18n import SOURCE_LANGUAGE, translate
from kg.core.progress import log
from kg.web import context
from kg.web.language import language, names_a_language
from ontologies.errors import EnseigneError, InputError, Message, ServiceError

RETRY_AFTER = "5"
# In place of Werkzeug's own descriptions, which are in English only.
DESCRIPTIONS = {
    404: Message("Nothing is at this address."),
    405: Message("This address does not take that method."),
    413: Message("The request is too large."),
    500: Message("The server failed. Its log gives the cause."),
}


def handle_errors(app: Flask) -> None:
    app.register_error_handler(EnseigneError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def explained(message: str, lang: str | None = None) -> str:
    """An error's text in the page's language. Text that is no `Message` is given as the detail of one that is."""
    lang = lang or language()
    if not isinstance(message, Message) and lang != SOURCE_LANGUAGE:
        message = Message("This could not be done. Technical detail: %(cause)s", cause=message)
    return translate(message, lang)


def error_response(status: int, message: str, media_type: str | None = None) -> Response:
    """The error as the client accepts it, unless a type is imposed. A program that names no language gets English."""
    usual = "application/json" if request.path.startswith(("/api/", "/reconcile")) else "text/plain"
    media_type = media_type or request.accept_mimetypes.best_match([usual, "application/json", "text/html"], usual)
    text = explained(message, language() if media_type == "text/html" or names_a_language() else SOURCE_LANGUAGE)
    if media_type == "text/html":
        response = make_response(render_template("error.html", status=status, message=text))
    elif media_type == "application/json":
        response = jsonify(status=status, error=text)
    else:
        response = Response(text + "\n", mimetype="text/plain")
    response.status_code = status
    response.vary.update(["Accept", "Accept-Language", "Cookie"])
    return response


def _own_error(error: EnseigneError) -> Response:
    usual = 400 if isinstance(error, InputError) else 502 if isinstance(error, ServiceError) else 500
    status = getattr(error, "status", usual)
    response = error_response(status, _disclosable(error, status))
    if status == 503:
        response.headers["Retry-After"] = RETRY_AFTER
    return response


def _disclosable(error: EnseigneError, status: int) -> str:
    """A fault of the server's own names its files, which only the operator's browser may learn."""
    root = context.workspace().root
    names_a_file = status == 500 or any(str(folder) + os.sep in str(error) for folder in (root, root.absolute()))
    if not names_a_file or (not context.service().served().public and context.comes_from_here(request.environ)):
        return error.message
    log.error("%s", error)
    return Message("The server could not read or write one of its files. Its log gives the cause.")


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    usual = DESCRIPTIONS.get(status, Message("The server cannot use this request as it is."))
    response = error_response(status, vars(error).get("description") or usual)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response
