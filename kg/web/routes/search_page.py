"""The page of `/search`, and what its map loads."""

from dataclasses import replace

from flask import Blueprint, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from kg.search.request import SearchRequest
from kg.web import context
from kg.web.display import Paging
from kg.web.language import language
from ontologies.errors import InputError

blueprint = Blueprint("search_page", __name__)
PAGE_SIZE = 20
MOST_POINTS = 5000


def render() -> ResponseReturnValue:
    from kg.search import engine

    try:
        asked = SearchRequest.from_parameters(request.args)
        offset = (max(request.args.get("page", 1, type=int), 1) - 1) * PAGE_SIZE
        asked = replace(asked, limit=PAGE_SIZE, offset=offset, facets=True, lang=language())
        results = engine.search(context.snapshot(), asked)
    except InputError as error:
        return render_template("search.html", error=str(error)), 400
    paging = Paging.asked(results.total, PAGE_SIZE)
    if paging.rows.start != offset:
        results = engine.search(context.snapshot(), replace(asked, offset=paging.rows.start))
    return render_template("search.html", results=results, paging=paging, most_points=MOST_POINTS)


@blueprint.get("/search/points")
def points() -> Response:
    """SIREN, name, longitude and latitude of a search's best results."""
    from kg.search import engine
    from kg.web.firm_view import firm_names

    found = engine.points(context.snapshot(), SearchRequest.from_parameters(request.args), MOST_POINTS)
    names = firm_names(context.snapshot(), [siren for siren, _, _ in found])
    return jsonify([(siren, names.get(siren), round(lon, 5), round(lat, 5)) for siren, lon, lat in found])


@blueprint.get("/search/towns")
def towns() -> Response:
    """Landmarks for a map that has no tiles."""
    from kg.web.figures import figures

    return jsonify(figures(context.snapshot()).town_points)
