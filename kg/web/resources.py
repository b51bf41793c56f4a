"""What the graph says of one thing, as RDF or as a page; a class may have a page of its own."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import urlencode

from flask import Response, abort, make_response, render_template, request
from flask.typing import ResponseReturnValue
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize
from werkzeug.http import parse_accept_header
from werkzeug.urls import iri_to_uri

from kg.sparql.formats import DOCUMENTS, GRAPHS, HTML, OFFERS, named_type, well_formed
from kg.web import context
from ontologies.errors import Message
from ontologies.namespaces import PREFIXES, expand, shorten

MAX_INCOMING = 200


@dataclass
class Resource:
    iri: str
    triples: list[Triple]  # about it, about its parts (addresses, points), and links to it
    more_incoming: bool = False

    @cached_property
    def _index(self) -> dict[str, dict[str, list[Any]]]:
        index: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, value in self.triples:
            index[subject.value][predicate.value].append(value)
        return index

    def properties(self, iri: str | None = None) -> dict[str, list[Any]]:
        """Property IRI to terms, for this thing or one of its parts."""
        return dict(self._index.get(iri or self.iri, {}))

    def values(self, name: str, iri: str | None = None) -> list[Any]:
        """The terms of a prefixed property such as `schema:url`."""
        return self.properties(iri).get(expand(name), [])

    @property
    def incoming(self) -> dict[str, list[Any]]:
        links = defaultdict(list)
        for subject, predicate, value in self.triples:
            if value == NamedNode(self.iri):
                links[predicate.value].append(subject)
        return links

    def label(self, iri: str | None = None, language: str = "fr") -> str:
        """In that language if there is one, else in any."""
        labels: list[Literal] = self.values("skos:prefLabel", iri) + self.values("rdfs:label", iri)
        best = min(labels, key=lambda label: label.language != language, default=None)
        return best.value if best else shorten(iri or self.iri)


Page = Callable[[Resource], ResponseReturnValue]
PAGES: dict[str, Page] = {}


def page_for(*classes: str) -> Callable[[Page], Page]:
    """`@page_for("skos:Concept")` makes a function render the HTML of that class's members."""

    def register(page: Page) -> Page:
        PAGES.update(dict.fromkeys(map(expand, classes), page))
        return page

    return register


def _page(resource: Resource) -> ResponseReturnValue:
    classes = {term.value for term in resource.values("rdf:type")}
    page = next((page for name, page in PAGES.items() if name in classes), None)
    return page(resource) if page else render_template("resource.html", resource=resource)


def describe(iri: str) -> Resource | None:
    """With the labels of all that it links. None if the graph says nothing of it."""
    node = NamedNode(iri)
    if not (triples := context.construct("describe", thing=node)):
        return None
    links = context.select("incoming", thing=node, limit=MAX_INCOMING + 1)
    triples += [Triple(NamedNode(link["subject"]), NamedNode(link["property"]), node) for link in links[:MAX_INCOMING]]
    linked = {term for triple in triples for term in (triple.subject, triple.object) if isinstance(term, NamedNode)}
    labels = context.construct("labels", things=sorted(linked, key=str))
    return Resource(iri, sorted({*triples, *labels}, key=str), len(links) > MAX_INCOMING)


def wanted_type() -> str:
    """The media type in which the request wants a document."""
    media_type = negotiate("document", request.headers.get("Accept", ""), tuple(request.args.getlist("format")))
    return media_type or abort(406, Message("This comes as %(types)s.", types=", ".join(DOCUMENTS)))


def document(resource: Resource, media_type: str | None = None) -> Response:
    """The resource as a page or as RDF, with links to its other forms."""
    media_type = media_type or wanted_type()
    if media_type == HTML:
        response = make_response(_page(resource))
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


@lru_cache(maxsize=512)
def negotiate(kind: str, accept: str, formats: tuple[str, ...] = ()) -> str | None:
    """None when nothing on offer is acceptable. A format that does not suit this kind of result is ignored."""
    offers = OFFERS[kind]
    for name in formats:
        if offer := named_type(kind, name):
            return offer
    ranges = parse_accept_header(accept.strip().lower() or "*/*")
    qualities = {value.partition(";")[0].strip(): quality for value, quality in reversed(ranges)}

    def rank(offer: str) -> tuple[float, int]:
        """The most specific range decides, as RFC 9110 says."""
        levels = [[offer], [alias for alias in offers[offer] if "/" in alias], [offer.split("/")[0] + "/*"], ["*/*"]]
        for vagueness, names in enumerate(levels):
            if found := [qualities[name] for name in names if name in qualities]:
                return max(found), -vagueness
        return 0, 0

    best = max(offers, key=rank)
    return best if rank(best)[0] > 0 else None
