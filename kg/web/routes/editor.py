"""The SPARQL editor, which browsers get at `/sparql`, and the names that it completes."""

from functools import lru_cache
from itertools import islice, takewhile

from flask import Blueprint, Response, abort, jsonify, render_template, request
from pyoxigraph import NamedNode

from kg.graph.snapshots import Snapshot
from kg.graph.statistics import read_statistics
from kg.sparql.library import example_files
from kg.web import context
from kg.web.context import DESCRIBED_HERE
from kg.web.language import gettext, language
from kg.web.navigation import add_entry
from kg.web.resources import Resource, page_for
from ontologies.namespaces import ENS, PREFIXES, shorten
from ontologies.text import fold

blueprint = Blueprint("editor", __name__)
add_entry("sparql.endpoint", "SPARQL", 40)
FIRST_EXAMPLE = "roofers-within-6-km"
OTHER_NAMES = ("ens:search", "geof:distance", "geo:wktLiteral", "uom:metre", "xsd:date", "xsd:decimal", "xsd:integer")
MOST_NAMES = 12


@page_for("sd:Service")
def page(resource: Resource) -> str:
    examples = {name: path.read_text(encoding="utf-8") for name, path in example_files().items()}
    chosen = request.args.get("example", FIRST_EXAMPLE)
    if chosen not in examples:
        abort(404, f"There is no example called {chosen}.")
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
