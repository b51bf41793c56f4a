"""`/sparql`: the query operation of the SPARQL 1.1 Protocol, and the editor that browsers get there."""

from functools import lru_cache
from itertools import islice, takewhile
from urllib.parse import parse_qs

from flask import Blueprint, Response, abort, jsonify, render_template, request
from flask_babel import gettext
from pyoxigraph import NamedNode

from kg.graph.snapshots import Snapshot
from kg.graph.statistics import read_statistics
from kg.sparql.guard import READ_ONLY
from kg.sparql.jobs import QueryJob, QueryRefusedError
from kg.sparql.local import example_files
from kg.web import context
from kg.web.catalogue import service_description
from kg.web.context import DESCRIBED_HERE
from kg.web.language import language
from kg.web.resources import Resource, document, negotiate, page_for
from ontologies.errors import Message
from ontologies.namespaces import ENS, PREFIXES, shorten
from ontologies.text import fold

blueprint = Blueprint("sparql", __name__)
FORM, DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
MAX_PARAMETERS = 200
NO_GRAPH = ("", "urn:x-rdflib:default")  # what forms and rdflib send to mean the default graph
FIRST_EXAMPLE = "roofers-within-6-km"
OTHER_NAMES = ("ens:search", "geof:distance", "geo:wktLiteral", "uom:metre", "xsd:date", "xsd:decimal", "xsd:integer")
MOST_NAMES = 12


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    parameters = _parameters()
    if "update" in parameters:
        raise QueryRefusedError(READ_ONLY)
    queries = parameters.get("query", [])
    if not queries and request.method != "POST":
        return document(service_description())
    if len(queries) != 1:
        abort(400, Message("Send exactly one query; this request holds %(count)s.", count=len(queries)))
    if len(queries[0]) > (longest := context.settings().query_size):
        abort(413, Message("The query is longer than %(most)s characters.", most=longest))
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
            abort(415, Message("POST a query as %(direct)s or %(form)s.", direct=DIRECT, form=FORM))
        if request.mimetype == FORM:
            encoded += b"&" + request.get_data()
        elif request.mimetype_params.get("charset", "utf-8").lower() in ("utf-8", "utf8"):
            direct = request.get_data()
        else:
            abort(415, Message("Send the query in UTF-8."))
    try:
        parameters = parse_qs(encoded.decode(), True, errors="strict", max_num_fields=MAX_PARAMETERS)
        if direct is not None:
            parameters.setdefault("query", []).append(direct.decode("utf-8-sig"))
    except UnicodeDecodeError:
        abort(400, Message("The request is not valid UTF-8."))
    except ValueError:
        abort(400, Message("The request has more than %(most)s parameters.", most=MAX_PARAMETERS))
    return parameters


@page_for("sd:Service")
def page(resource: Resource) -> str:
    examples = {name: path.read_text(encoding="utf-8") for name, path in example_files().items()}
    chosen = request.args.get("example", FIRST_EXAMPLE)
    if chosen not in examples:
        abort(404, Message("There is no example called %(name)s.", name=chosen))
    return render_template(
        "editor.html",
        titles={name: gettext(text.partition("\n")[0].removeprefix("# ")) for name, text in examples.items()},
        chosen=chosen,
        query=examples[chosen],
        prefixes=PREFIXES,
        described_here=DESCRIBED_HERE,
    )


@blueprint.get("/editor/names")
def names() -> Response:
    """For `naf:43.9` or `naf:couverture`: names of that prefix which start so, then those whose label holds it."""
    prefix, _, typed = request.args.get("q", "").partition(":")
    known, typed = _names(context.snapshot(), language()).get(prefix, []), fold(typed)
    ranked = sorted(
        (not local.startswith(typed), typed not in words, name, label) for name, label, local, words in known
    )
    matching = takewhile(lambda entry: not all(entry[:2]), ranked)
    return jsonify([{"text": name, "detail": label} for _, _, name, label in islice(matching, MOST_NAMES)])


@lru_cache(maxsize=4)
def _names(snapshot: Snapshot, lang: str) -> dict[str, list[tuple[str, str, str, str]]]:
    """By prefix: the name and its label, then its local part and all its words, folded."""
    terms = Resource(ENS, context.construct("ontology", namespace=ENS))
    labels = dict.fromkeys([*OTHER_NAMES, *map(shorten, read_statistics(snapshot.folder) or ())], "")
    labels |= dict.fromkeys(("rov:RegisteredOrganization", "org:Site", "locn:Address", "skos:Concept"), "")
    own = {triple.subject.value for triple in terms.triples if isinstance(triple.subject, NamedNode)}
    labels |= {shorten(iri): terms.label(iri, lang) for iri in own}
    labels |= {shorten(iri): concept.label_in(lang) for iri, concept in snapshot.vocabulary().concepts.items()}
    found: dict[str, list[tuple[str, str, str, str]]] = {prefix: [] for prefix in PREFIXES}
    for name, label in labels.items():
        prefix, _, local = name.partition(":")
        if prefix in found and "/" not in local:
            found[prefix].append((name, label, fold(local), fold(f"{local} {label}")))
    return found
