"""Answers with a resource as a page or as RDF."""

from urllib.parse import urlencode

from flask import Response, abort, make_response, request
from pyoxigraph import RdfFormat, serialize
from werkzeug.urls import iri_to_uri

from kg.sparql.media_types import DOCUMENTS, GRAPHS, HTML, well_formed
from kg.web.negotiation import negotiate
from kg.web.resources import Resource, render_page
from ontologies.namespaces import PREFIXES


def wanted_type() -> str:
    media_type = negotiate("document", request.headers.get("Accept", ""), tuple(request.args.getlist("format")))
    return media_type or abort(406, f"This comes as {', '.join(DOCUMENTS)}.")


def document(resource: Resource, media_type: str | None = None) -> Response:
    media_type = media_type or wanted_type()
    if media_type == HTML:
        response = make_response(render_page(resource))
    else:
        text = "".join(map(str, resource.triples))
        used = {prefix: namespace for prefix, namespace in PREFIXES.items() if f"<{namespace}" in text}
        body = serialize(resource.triples, format=RdfFormat.from_media_type(media_type), prefixes=used)
        response = Response(well_formed(body or b"", media_type), mimetype=media_type)
    response.vary.add("Accept")
    asked = {"iri": request.args["iri"]} if "iri" in request.args else {}
    links = [
        f'<?{urlencode({**asked, "format": DOCUMENTS[other][0]})}>; rel="alternate"; type="{other}"'
        for other in (HTML, *GRAPHS)
        if other != media_type
    ]
    response.headers["Link"] = ", ".join([f'<{iri_to_uri(resource.iri)}>; rel="describes"', *links])
    return response
