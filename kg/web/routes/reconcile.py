"""`/reconcile`, for OpenRefine and other clients of the Reconciliation Service API."""

import re
from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, abort, request
from markupsafe import Markup

from kg.search import reconciliation
from kg.search.reconciliation import Service
from kg.search.results import as_json
from kg.web import context
from ontologies.errors import Message

blueprint = Blueprint("reconcile", __name__, url_prefix="/reconcile")

View = Callable[..., Response]

_CALLBACK = re.compile(r"[A-Za-z_$][\w$.]{0,99}", re.ASCII)
_PREVIEW = Markup(
    '<!doctype html><html lang="fr"><meta charset="utf-8"><title>{0}</title><h3>{0}</h3><p>{1}</p></html>'
)


def _route(path: str, **options: Any) -> Callable[[View], View]:
    """For both services."""

    def register(view: View) -> View:
        for prefix, service in (("", reconciliation.FIRMS), ("/establishments", reconciliation.ESTABLISHMENTS)):
            blueprint.add_url_rule(
                prefix + path, prefix + path or view.__name__, view, defaults={"service": service}, **options
            )
        return view

    return register


@_route("", methods=["GET", "POST"])
@_route("/", methods=["GET", "POST"])
def answer(service: Service) -> Response:
    if "queries" in request.values:
        return _reply(service.reconcile(context.snapshot(), request.values["queries"]))
    if "extend" in request.values:
        return _reply(reconciliation.extend(context.snapshot(), request.values["extend"]))
    if request.method == "POST":
        abort(400, Message("Send a form with the field `queries` or `extend`."))
    return _reply(service.manifest(context.snapshot(), request.base_url.rstrip("/"), request.url_root))


@_route("/suggest/<any(entity, type, property):kind>")
def suggest(service: Service, kind: str) -> Response:
    prefix, cursor = request.args.get("prefix", ""), _count("cursor") or 0
    return _reply(service.suggested(context.snapshot(), kind, prefix, cursor))


@_route("/properties")
def properties(service: Service) -> Response:
    return _reply(service.proposed_properties(_count("limit")))


@_route("/preview")
def preview(service: Service) -> Response:
    if not (lines := reconciliation.preview(context.snapshot(), request.args.get("id", ""))):
        abort(404, Message("No firm has this identifier."))
    page = _PREVIEW.format(lines[0], Markup("<br>").join(lines[1:]))
    # Unlike the other pages, this one is shown in another application's frame.
    return Response(page, mimetype="text/html", headers={"Content-Security-Policy": "default-src 'none'"})


def _count(name: str) -> int | None:
    text = request.args.get(name)
    if text and not re.fullmatch("[0-9]{1,9}", text):
        abort(400, Message("The %(name)s should be a whole number.", name=name))
    return int(text) if text else None


def _reply(content: object) -> Response:
    """As JSONP if asked, which older releases of OpenRefine need. Nothing here is private."""
    if (callback := request.args.get("callback")) is None:
        return Response(as_json(content), mimetype="application/json")
    if not _CALLBACK.fullmatch(callback):
        abort(400, Message("The callback should be the name of a function."))
    return Response(f"/**/{callback}({as_json(content)});", mimetype="text/javascript")
