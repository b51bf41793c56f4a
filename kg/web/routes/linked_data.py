"""Things (`/id/…`), the documents that describe them (`/doc/…`), concepts and the ontology."""

from contextlib import suppress
from urllib.parse import quote

from flask import Blueprint, Response, abort, redirect, request
from flask.typing import ResponseReturnValue
from pyoxigraph import NamedNode, Triple

from kg.sparql.formats import DOCUMENTS, HTML
from kg.web import context
from kg.web.context import site_root
from kg.web.resources import Resource, describe, document, wanted_type
from ontologies.errors import Message
from ontologies.namespaces import ENS, W3ID, expand

blueprint = Blueprint("linked_data", __name__)
EXTENSIONS = {aliases[0]: media_type for media_type, aliases in DOCUMENTS.items()}


@blueprint.get("/id/<path:name>")
def thing(name: str) -> ResponseReturnValue:
    iri = _node(f"{context.snapshot().base_uri}id/{name}")
    if not context.select("exists", thing=iri):
        abort(404, Message("The graph says nothing of %(iri)s.", iri=iri.value))
    media_type = wanted_type()
    # Relative, so that it holds behind any proxy.
    page = "../" * (name.count("/") + 1) + "doc/" + quote(name)
    response = redirect(page if media_type == HTML else f"{page}.{DOCUMENTS[media_type][0]}", 303)
    response.vary.add("Accept")
    response.headers["Link"] = f'<{page}>; rel="describedby"'
    return response


@blueprint.get("/doc/<path:name>")
def description(name: str) -> Response:
    stem, _, extension = name.rpartition(".")
    media_type = EXTENSIONS.get(extension) if stem and "format" not in request.args else None
    name = stem if extension in EXTENSIONS and stem else name
    resource = _described(f"{context.snapshot().base_uri}id/{name}")
    media_type = media_type or wanted_type()
    if media_type != HTML and (asked := f"{site_root()}id/{name}") != resource.iri:
        # Served away from its base: a client still finds the URL that it followed.
        with suppress(ValueError):
            resource.triples.append(Triple(NamedNode(asked), NamedNode(expand("owl:sameAs")), NamedNode(resource.iri)))
    return document(resource, media_type)


@blueprint.get("/resource")
def any_resource() -> Response:
    """For concepts, whose IRIs are their publishers'."""
    iri = request.args.get("iri") or abort(400, Message("Give the IRI to describe: /resource?iri=…"))
    return document(_described(iri))


@blueprint.get("/<any(rome, speciality):scheme>/<path:code>")
def own_concept(scheme: str, code: str) -> Response:
    """The paths of our namespace, so that it can be redirected here."""
    return document(_described(f"{W3ID}{scheme}/{code}"))


@blueprint.get("/def")
def ontology() -> Response:
    iri = ENS.rstrip("#")
    return document(Resource(iri, sorted(context.construct("ontology", namespace=iri), key=str)))


def _node(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError:
        abort(404, Message("%(text)s is not an IRI.", text=iri[:200]))


def _described(iri: str) -> Resource:
    return describe(_node(iri).value) or abort(404, Message("The graph says nothing of %(iri)s.", iri=iri))
