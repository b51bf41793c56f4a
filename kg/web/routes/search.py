"""`/search`: a page for browsers with what its map loads, JSON for programs, and downloads."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from flask import Blueprint, Response, abort, jsonify, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from kg.search import engine
from kg.search.formats import MEDIA_TYPES, download
from kg.search.openapi import description
from kg.search.request import FILTERS, MOST_RESULTS, SearchRequest
from kg.search.results import as_json
from kg.search.suggestions import suggest
from kg.web import context
from kg.web.display import Paging, map_point, varied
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
    asked = replace(SearchRequest.from_parameters(request.args, MOST_RESULTS), group=False)
    results = engine.search(context.snapshot(), asked)
    # A spreadsheet has nowhere to say that it was cut, so its name does.
    cut = f"-{len(results.hits)}-of-{results.total}" if len(results.hits) < results.total else ""
    headers = {"Content-Disposition": f"attachment; filename=enseigne{cut}.{kind}", "X-Total-Count": str(results.total)}
    return Response(download(results, kind), content_type=MEDIA_TYPES[kind], headers=headers)


def _page() -> ResponseReturnValue:
    if "last_q" in request.args:
        return redirect(request.script_root + request.path + _without_stale_filters(), 303)
    asked = None
    try:
        offset = (max(request.args.get("page", 1, type=int), 1) - 1) * PAGE_SIZE
        asked = SearchRequest.from_parameters(request.args)
        asked = replace(asked, limit=PAGE_SIZE, offset=offset, facets=True, lang=language())
        results = engine.search(context.snapshot(), asked)
    except InputError as error:
        anywhere = _found_anywhere(asked) if asked else None
        return render_template("search.html", error=explained(error.message), anywhere=anywhere), 400
    paging = Paging.asked(results.total, PAGE_SIZE)
    if paging.rows.start != offset:
        results = engine.search(context.snapshot(), replace(asked, offset=paging.rows.start))
    anywhere = None if results.total else _found_anywhere(asked)
    return render_template("search.html", asked=asked, results=results, paging=paging, anywhere=anywhere)


def _without_stale_filters() -> str:
    """The form sends its filters with the search that they were chosen for. Other words or another place end them."""
    given = request.args
    changed = {name for name in ("q", "near", "radius") if given.get(name, "") != given.get(f"last_{name}", "")}
    stale = FILTERS if "q" in changed else ("town",) if changed else ()
    return varied(**dict.fromkeys(("last_q", "last_near", "last_radius", *stale)))


def _found_anywhere(asked: SearchRequest) -> int | None:
    """What the search finds without its Where, radius and map area. None if it has none, or fails even so."""
    if asked.near or asked.radius or asked.box:
        anywhere = replace(asked, near=None, radius=None, box=None, limit=0, offset=0, facets=False)
        with suppress(InputError):
            return engine.search(context.snapshot(), anywhere).establishments
    return None


@blueprint.get("/search/points")
def points() -> Response:
    """A search's best results for the map, and how many are left off it."""
    found = engine.map_points(context.snapshot(), SearchRequest.from_parameters(request.args), MOST_POINTS)
    drawn = [
        map_point(each.siret, each.title, each.address, each.lon, each.lat, each.approximate) for each in found.points
    ]
    return jsonify(points=drawn, unlocated=found.unlocated, beyond=found.over_limit)


@blueprint.get("/search/towns")
def towns() -> Response:
    """Landmarks for a map that has no tiles."""
    from kg.web.figures import figures

    return jsonify(figures(context.snapshot()).town_points)
