"""`/search`: a page for browsers, JSON for programs, and downloads."""

from functools import lru_cache

from flask import Blueprint, Response, abort, jsonify, make_response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from kg.search.downloads import MEDIA_TYPES, download
from kg.search.request import MOST_RESULTS, SearchRequest
from kg.search.results import as_json
from kg.web import context
from ontologies.errors import InputError

blueprint = Blueprint("search_api", __name__)

JSON = "application/json"
_FORMATS = {JSON: "json", "text/html": "html"} | {media.partition(";")[0]: name for name, media in MEDIA_TYPES.items()}


@blueprint.get("/search")
def search() -> Response:
    kind = request.args.get("format", "").lower() or _accepted(request.headers.get("Accept", ""))
    if kind == "html":
        from kg.web.routes.search_page import render

        response = make_response(render())
    else:
        try:
            response = _data(kind)
        except InputError as error:
            response = make_response(jsonify(status=400, error=str(error)), 400)
    response.headers["Vary"] = ", ".join(filter(None, ["Accept", response.headers.get("Vary")]))
    return response


@blueprint.get("/search/suggestions")
def suggestions() -> Response:
    from kg.search.suggestions import suggest

    asked = SearchRequest.from_parameters(request.args)
    return Response(as_json({"suggestions": suggest(context.snapshot(), asked.text, asked.lang)}), mimetype=JSON)


@blueprint.get("/openapi.json")
def openapi() -> Response:
    from kg.search.openapi import description

    return jsonify(description(request.script_root))


@lru_cache(maxsize=128)
def _accepted(header: str) -> str:
    """A client that takes anything gets the page, as a link to a search should."""
    offers = ["text/html", *_FORMATS]
    found = parse_accept_header(header or "*/*", MIMEAccept).best_match(offers)
    return _FORMATS[found] if found else abort(406, f"A search is served as {', '.join(_FORMATS)}.")


def _data(kind: str) -> Response:
    from kg.search import engine

    if kind == "json":
        results = engine.search(context.snapshot(), SearchRequest.from_parameters(request.args))
        return Response(as_json(results), content_type=JSON)
    if kind not in MEDIA_TYPES:
        raise InputError(f"The format should be one of {', '.join(_FORMATS.values())}.")
    asked = SearchRequest.from_parameters(request.args, MOST_RESULTS)
    results = engine.search(context.snapshot(), asked)
    # A spreadsheet has nowhere to say that it was cut, so its name does.
    cut = f"-{len(results.hits)}-of-{results.total}" if len(results.hits) < results.total else ""
    headers = {"Content-Disposition": f"attachment; filename=enseigne{cut}.{kind}", "X-Total-Count": str(results.total)}
    return Response(download(results, kind), content_type=MEDIA_TYPES[kind], headers=headers)
