"""`/reconcile`, for OpenRefine and other clients of the Reconciliation Service API."""

import re

from flask import Blueprint, Response, abort, request, url_for
from markupsafe import Markup

from kg.search import reconciliation
from kg.search.results import as_json
from kg.web import context
from ontologies.errors import Message

blueprint = Blueprint("reconcile", __name__, url_prefix="/reconcile")

_CALLBACK = re.compile(r"[A-Za-z_$][\w$.]{0,99}", re.ASCII)
_PREVIEW = Markup(
    '<!doctype html><html lang="fr"><meta charset="utf-8"><title>{0}</title><h3>{0}</h3><p>{1}</p></html>'
)


@blueprint.route("", methods=["GET", "POST"])
@blueprint.route("/", methods=["GET", "POST"])
def service() -> Response:
    if "queries" in request.values:
        return _reply(reconciliation.reconcile(context.snapshot(), request.values["queries"]))
    if "extend" in request.values:
        return _reply(reconciliation.extend(context.snapshot(), request.values["extend"]))
    if request.method == "POST":
        abort(400, Message("Send a form with the field `queries` or `extend`."))
    url = url_for(".service", _external=True).rstrip("/")
    return _reply(reconciliation.manifest(context.snapshot(), url, request.url_root))


@blueprint.get("/suggest/<any(entity, type, property):kind>")
def suggest(kind: str) -> Response:
    prefix, cursor = request.args.get("prefix", ""), _count("cursor") or 0
    return _reply(reconciliation.suggested(context.snapshot(), kind, prefix, cursor))


@blueprint.get("/properties")
def properties() -> Response:
    return _reply(reconciliation.proposed_properties(_count("limit")))


@blueprint.get("/preview")
def preview() -> Response:
    if not (firm := reconciliation.firm_of(context.snapshot(), request.args.get("id", ""))):
        abort(404, Message("No firm has this identifier."))
    lines = [firm.summary, *(reconciliation.PROPERTIES[name][1](firm) for name in ("address", "website"))]
    page = _PREVIEW.format(reconciliation.name_of(firm), Markup("<br>").join(filter(None, lines)))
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
