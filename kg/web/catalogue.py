"""What the server says of itself: the service description, VoID and DCAT."""

from flask import request
from pyoxigraph import NamedNode, Triple

from kg.web.resources import Resource
from ontologies.namespaces import expand


def service_description() -> Resource:
    node = NamedNode(request.base_url)
    return Resource(node.value, [Triple(node, NamedNode(expand("rdf:type")), NamedNode(expand("sd:Service")))])
