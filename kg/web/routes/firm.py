"""A firm's page."""

from flask import Blueprint, render_template

from extractors.model import Fact
from kg.web import context
from kg.web.concept_firms import shown_edition
from kg.web.display import Paging
from kg.web.editing import editor
from kg.web.resources import Resource, page_for
from ontologies.namespaces import PREFIXES

blueprint = Blueprint("firm", __name__)
ESTABLISHMENTS_SHOWN = 25


@page_for("rov:RegisteredOrganization")
def page(resource: Resource) -> str:
    from extractors.fields.registry import KINDS
    from kg.web.firm_view import organization, read_firm_view

    if (view := read_firm_view(context.select, resource.iri)) is None:
        return render_template("resource.html", resource=resource)
    correcting = bool(editor()) and not view.firm["restricted"]
    return render_template(
        "firm.html",
        resource=resource,
        view=view,
        kinds=KINDS,
        shown_value=_shown_value,
        schema=organization(view, resource.iri),
        paging=Paging.asked(len(view.establishments), ESTABLISHMENTS_SHOWN),
        correcting=correcting,
        history=_history(view.firm["siren"]) if correcting else [],
    )


def _shown_value(fact: Fact) -> str:
    """An activity is shown in the edition of NAF that the registry uses."""
    counterpart = fact.counterpart
    return counterpart if counterpart and counterpart.startswith(PREFIXES[shown_edition()]) else fact.value


def _history(siren: str) -> list[tuple[object, bool]]:
    """The firm's corrections, which are private, latest first, each with whether it still stands."""
    from kg.curation.corrections import corrections

    recorded = corrections(context.workspace(), context.snapshot().vocabulary())
    own = [each for each in recorded if each.siren == siren]
    latest = {each.subject: each for each in own}
    return [(each, each is latest[each.subject]) for each in reversed(own)]
