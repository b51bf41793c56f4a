"""The vocabulary browser: each scheme as a tree, and a page for each concept."""

from collections.abc import Sequence

from flask import Blueprint, abort, render_template, request

from kg.search.request import SearchRequest
from kg.web import context
from kg.web.concept_firms import bases_in_use, firms_within, shown_edition, some_firms_within
from kg.web.display import Paging
from kg.web.resources import Resource, page_for
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.concept import scheme_iri
from ontologies.errors import Message

blueprint = Blueprint("concepts", __name__)
FACETS = {"cpf": "product", "rome": "job"}
PAGE_SIZE = 100
FIRMS_SHOWN = 8


@blueprint.get("/vocabularies")
def browse() -> str:
    return _browser(request.args.get("scheme") or shown_edition())


@blueprint.get("/vocabularies/children")
def children() -> str:
    """A branch of the tree, as a fragment."""
    vocabulary = context.snapshot().vocabulary()
    concept = vocabulary.concept(request.args.get("iri", "")) or abort(404, Message("There is no such concept."))
    return _render("concepts/branch.html", concept.scheme, vocabulary.children(concept.iri))


@page_for("skos:ConceptScheme")
def scheme_page(resource: Resource) -> str:
    key = next((key for key in _schemes() if scheme_iri(key) == resource.iri), None)
    return _browser(key) if key else render_template("resource.html", resource=resource)


@page_for("skos:Concept")
def concept_page(resource: Resource) -> str:
    from kg.search.index import open_index
    from kg.search.ranking.queries import about

    snapshot = context.snapshot()
    if not (concept := snapshot.vocabulary().concept(resource.iri)):
        return render_template("resource.html", resource=resource)
    return _render(
        "concepts/concept.html",
        concept.scheme,
        [concept.iri, *snapshot.vocabulary().children(concept.iri)],
        resource=resource,
        concept=concept,
        firms=some_firms_within(concept.iri, FIRMS_SHOWN),
        facet=FACETS.get(concept.scheme, "activity"),
        on_the_map=open_index(snapshot).count(about([concept.iri])),
    )


def _browser(scheme: str) -> str:
    from kg.vocabularies.lookup import match_concepts

    vocabulary = context.snapshot().vocabulary()
    if scheme not in _schemes():
        abort(404, Message("There is no vocabulary called %(name)s.", name=scheme))
    if text := SearchRequest(request.args.get("q", "").strip()).text:
        found = match_concepts(text, vocabulary)
    else:
        tops = (concept for concept in vocabulary.concepts.values() if not concept.parents and concept.scheme == scheme)
        found = sorted(tops, key=lambda concept: concept.code)
    paging = Paging.asked(len(found), PAGE_SIZE)
    iris = [concept.iri for concept in found[paging.rows]]
    return _render("concepts/browser.html", scheme, iris, text=text, paging=paging)


def _schemes() -> dict[str, str]:
    """Titles by key, the official ones first."""
    present = {concept.scheme for concept in context.snapshot().vocabulary().concepts.values()}
    official = {key: scheme.title for key, scheme in SCHEMES.items() if key in present}
    return official | {key: key for key in sorted(present.difference(official))}


def _render(template: str, scheme: str, iris: Sequence[str], **values: object) -> str:
    """With the counts of those concepts. Only an activity is declared or certified."""
    bases = bases_in_use() if scheme in EDITIONS or values.get("text") else ["observed"]
    return render_template(
        template,
        vocabulary=context.snapshot().vocabulary(),
        iris=iris,
        counts={basis: firms_within(basis, iris) for basis in bases},
        scheme=scheme,
        schemes=_schemes(),
        **values,
    )
