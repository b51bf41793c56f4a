"""The query operation of the SPARQL 1.1 Protocol."""

from urllib.parse import parse_qs

from flask import Blueprint, Response, abort, request

from kg.sparql.errors import QueryRefusedError, QueryTooLongError
from kg.sparql.guard import READ_ONLY
from kg.sparql.jobs import QueryJob
from kg.web import context
from kg.web.catalogue import service_description
from kg.web.negotiation import negotiate
from kg.web.resources import document

blueprint = Blueprint("sparql", __name__)
FORM, DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
MAX_PARAMETERS = 200
NO_GRAPH = ("", "urn:x-rdflib:default")  # what forms and rdflib send to mean the default graph


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    parameters = _parameters()
    if "update" in parameters:
        raise QueryRefusedError(READ_ONLY)
    queries = parameters.get("query", [])
    if not queries and request.method != "POST":
        return document(service_description())
    if len(queries) != 1:
        abort(400, f"Send exactly one query; this request holds {len(queries)}.")
    if len(queries[0]) > (longest := context.settings().query_size):
        raise QueryTooLongError(f"The query is longer than {longest:,} characters.")
    accept = request.environ.get("HTTP_ACCEPT", "")
    formats = (*parameters.get("format", ()), *parameters.get("output", ()))
    job = QueryJob(
        context.source(),
        queries[0],
        negotiate("table", accept, formats),
        negotiate("graph", accept, formats),
        tuple(iri for iri in parameters.get("default-graph-uri", ()) if iri not in NO_GRAPH),
        tuple(filter(None, parameters.get("named-graph-uri", ()))),
    )
    answer = context.service().pool.run(job)
    return Response(answer.body, mimetype=answer.media_type, headers={"Vary": "Accept"})


def _parameters() -> dict[str, list[str]]:
    """Read strictly: Werkzeug would repair bytes that are not UTF-8, and so change the query."""
    encoded, direct = request.query_string, None
    if request.method == "POST":
        if request.mimetype == "application/sparql-update":
            raise QueryRefusedError(READ_ONLY)
        if request.mimetype not in (FORM, DIRECT):
            abort(415, f"POST a query as {DIRECT} or {FORM}.")
        if request.mimetype == FORM:
            encoded += b"&" + request.get_data()
        elif request.mimetype_params.get("charset", "utf-8").lower() in ("utf-8", "utf8"):
            direct = request.get_data()
        else:
            abort(415, "Send the query in UTF-8.")
    try:
        parameters = parse_qs(encoded.decode(), True, errors="strict", max_num_fields=MAX_PARAMETERS)
        if direct is not None:
            parameters.setdefault("query", []).append(direct.decode("utf-8-sig"))
    except UnicodeDecodeError:
        abort(400, "The request is not valid UTF-8.")
    except ValueError:
        abort(400, f"The request has more than {MAX_PARAMETERS} parameters.")
    return parameters
