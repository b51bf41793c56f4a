"""`/search`: a page for browsers with what its map loads, JSON for programs, and downloads."""

from dataclasses import replace
from functools import lru_cache

from flask import Blueprint, Response, abort, jsonify, make_response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from kg.search import engine
from kg.search.formats import MEDIA_TYPES, download
from kg.search.openapi import description
from kg.search.request import MOST_RESULTS, SearchRequest
from kg.search.results import as_json
from kg.search.suggestions import suggest
from kg.web import context
from kg.web.display import Paging
from kg.web.errors import error_response, explained
from kg.web.language import language
from ontologies.errors import InputError, Message

blueprint = Blueprint("search", __name__)

JSON = "application/json"
_FORMATS = {JSON: "json", "text/html": "html"} | {media.partition(";")[0]: name for name, media in MEDIA_TYPES.items()}
PAGE_SIZE = 20
MOST_POINTS = 5000


@blueprint.get("/search")
def search() -> Response:
    kind = request.args.get("format", "").lower() or _accepted(request.headers.get("Accept", ""))
    if kind == "html":
        response = make_response(_page())
    else:
        try:
            response = _data(kind)
        except InputError as error:
            response = error_response(400, error.message, JSON)
    response.vary.add("Accept")
    return response


@blueprint.get("/search/suggestions")
def suggestions() -> Response:
    asked = SearchRequest.from_parameters(request.args)
    return Response(as_json({"suggestions": suggest(context.snapshot(), asked.text, asked.lang)}), mimetype=JSON)


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return jsonify(description(request.script_root))


@lru_cache(maxsize=128)
def _accepted(header: str) -> str:
    """A client that takes anything gets the page, as a link to a search should."""
    offers = ["text/html", *_FORMATS]
    found = parse_accept_header(header or "*/*", MIMEAccept).best_match(offers)
    if not found:
        abort(406, Message("A search is served as %(types)s.", types=", ".join(_FORMATS)))
    return _FORMATS[found]


def _data(kind: str) -> Response:
    if kind == "json":
        results = engine.search(context.snapshot(), SearchRequest.from_parameters(request.args))
        return Response(as_json(results), content_type=JSON)
    if kind not in MEDIA_TYPES:
        raise InputError(Message("The format should be one of %(choices)s.", choices=", ".join(_FORMATS.values())))
    asked = SearchRequest.from_parameters(request.args, MOST_RESULTS)
    results = engine.search(context.snapshot(), asked)
    # A spreadsheet has nowhere to say that it was cut, so its name does.
    cut = f"-{len(results.hits)}-of-{results.total}" if len(results.hits) < results.total else ""
    headers = {"Content-Disposition": f"attachment; filename=enseigne{cut}.{kind}", "X-Total-Count": str(results.total)}
    return Response(download(results, kind), content_type=MEDIA_TYPES[kind], headers=headers)


def _page() -> ResponseReturnValue:
    try:
        asked = SearchRequest.from_parameters(request.args)
        offset = (max(request.args.get("page", 1, type=int), 1) - 1) * PAGE_SIZE
        asked = replace(asked, limit=PAGE_SIZE, offset=offset, facets=True, lang=language())
        results = engine.search(context.snapshot(), asked)
    except InputError as error:
        return render_template("search.html", error=explained(error.message)), 400
    paging = Paging.asked(results.total, PAGE_SIZE)
    if paging.rows.start != offset:
        results = engine.search(context.snapshot(), replace(asked, offset=paging.rows.start))
    return render_template("search.html", results=results, paging=paging, most_points=MOST_POINTS)


@blueprint.get("/search/points")
def points() -> Response:
    """SIREN, name, longitude and latitude of a search's best results."""
    from kg.web.figures import firm_names

    found = engine.points(context.snapshot(), SearchRequest.from_parameters(request.args), MOST_POINTS)
    names = firm_names(context.snapshot(), [siren for siren, _, _ in found])
    return jsonify([(siren, names.get(siren), round(lon, 5), round(lat, 5)) for siren, lon, lat in found])


@blueprint.get("/search/towns")
def towns() -> Response:
    """Landmarks for a map that has no tiles."""
    from kg.web.figures import figures

    return jsonify(figures(context.snapshot()).town_points)
