"""The vocabulary browser: each scheme as a tree, and a page for each concept."""

from collections.abc import Sequence

from flask import Blueprint, abort, render_template, request

from kg.search.request import BASES, SearchRequest
from kg.web import context
from kg.web.concept_firms import bases_in_use, counts_within, listing_url, shown_edition, some_within
from kg.web.display import Paging
from kg.web.resources import Resource, page_for
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.concept import scheme_iri
from ontologies.errors import Message

blueprint = Blueprint("concepts", __name__)
FACETS = {"cpf": "product", "rome": "job"}
PRODUCT_BASES = ("observed", "certified")
PAGE_SIZE = 100
ESTABLISHMENTS_SHOWN = 8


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
    from kg.search.engine import count

    snapshot = context.snapshot()
    if not (concept := snapshot.vocabulary().concept(resource.iri)):
        return render_template("resource.html", resource=resource)
    facet = FACETS.get(concept.scheme, "activity")
    return _render(
        "concepts/concept.html",
        concept.scheme,
        [concept.iri, *snapshot.vocabulary().children(concept.iri)],
        resource=resource,
        concept=concept,
        establishments=some_within(concept.iri, ESTABLISHMENTS_SHOWN),
        facet=facet,
        on_the_map=count(snapshot, {facet: [concept.iri]}),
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
    """With the counts of those concepts. Only an activity is declared, and no job is certified."""
    possible = BASES if scheme in EDITIONS or values.get("text") else PRODUCT_BASES if scheme == "cpf" else ["observed"]
    bases = [basis for basis in bases_in_use() if basis in possible]
    return render_template(
        template,
        vocabulary=context.snapshot().vocabulary(),
        iris=iris,
        counts={basis: counts_within(basis, iris) for basis in bases},
        listing_url=listing_url,
        scheme=scheme,
        schemes=_schemes(),
        **values,
    )
