"""The pages of a firm and of an establishment."""

from functools import lru_cache
from typing import TYPE_CHECKING

from flask import Blueprint, render_template

from extractors.model import Fact
from kg.graph.iris import code_of
from kg.sparql.jobs import QueryTarget
from kg.web import context, display
from kg.web.concept_firms import shown_edition
from kg.web.editing import editor
from kg.web.resources import Resource, page_for
from ontologies.namespaces import PREFIXES
from ontologies.vocabulary import Concept

if TYPE_CHECKING:
    from kg.graph.projections import Row
    from kg.web.firm_view import Card, FirmView

blueprint = Blueprint("firm", __name__)
ESTABLISHMENTS_SHOWN = 24
REMEMBERED_FIRMS = 16


@page_for("rov:RegisteredOrganization")
def firm_page(resource: Resource) -> str:
    from kg.web.firm_view import Facts
    from kg.web.schema_org import organization

    if (view := _view(resource.iri)) is None:
        return render_template("resource.html", resource=resource)
    card = view.firm_card()
    correcting = bool(editor()) and not view.firm["restricted"]
    return render_template(
        "firm.html",
        **_common(resource, view, card, listed=view.establishments, mapped=view.establishments),
        evidence=Facts.of(view.facts),
        schema=organization(view, card, resource.iri),
        correcting=correcting,
        history=_history(view.firm["siren"]) if correcting else [],
    )


@page_for("org:Site")
def establishment_page(resource: Resource) -> str:
    from kg.web.schema_org import local_business

    firm = next((owner.value for owner in resource.values("org:siteOf")), "")
    view = _view(firm) if firm else None
    branch = view and next((row for row in view.establishments if row["siret"] == code_of(resource.iri)), None)
    if not view or not branch:
        return render_template("resource.html", resource=resource)
    card = view.branch_card(branch, context.snapshot().vocabulary())
    sisters = [row for row in view.establishments if row is not branch]
    return render_template(
        "establishment.html",
        **_common(resource, view, card, listed=sisters, mapped=[branch]),
        evidence=card.facts,
        schema=local_business(view, card, branch, resource.iri, firm),
    )


def _view(iri: str) -> "FirmView | None":
    """A network takes seconds to read, and each of its branches needs it. Only an external store may change."""
    source = context.source()
    return (_read_view.__wrapped__ if source.store_url else _read_view)(source, iri)


@lru_cache(maxsize=REMEMBERED_FIRMS)
def _read_view(source: QueryTarget, iri: str) -> "FirmView | None":
    """`source` tells snapshots apart, and the public store from the one with personal data."""
    from kg.web.firm_view import read_firm_view

    return read_firm_view(context.select, iri)


def _common(
    resource: Resource, view: "FirmView", card: "Card", listed: list["Row"], mapped: list["Row"]
) -> dict[str, object]:
    from extractors.fields.registry import KINDS
    from kg.web.opening_hours import timetable

    trading = [row for row in mapped if row["active"]] or mapped
    points = [_point(view, row) for row in trading if row["lon"] is not None]
    return {
        "resource": resource,
        "view": view,
        "firm": view.firm,
        "card": card,
        "trades": _trades(card),
        "kinds": KINDS,
        "shown_value": _shown_value,
        "timetable": timetable,
        "branches": listed,
        "paging": display.Paging.asked(len(listed), ESTABLISHMENTS_SHOWN),
        "mapped": {"points": points, "unlocated": len(trading) - len(points), "closed": len(mapped) - len(trading)},
    }


def _point(view: "FirmView", branch: "Row") -> dict[str, object]:
    vague = display.is_approximate(branch["precision"])
    return display.map_point(
        branch["siret"], view.name_of(branch), branch["value"], branch["lon"], branch["lat"], vague
    )


def _trades(card: "Card") -> dict[str, list[Concept]]:
    """The activities beyond the declared one, by how they are known, surest first."""
    found: dict[str, list[Concept]] = {}
    for fact in card.facts.surest("activity"):
        concept = context.snapshot().vocabulary().concept(_shown_value(fact))
        if concept and card.activity not in (fact.value, fact.counterpart) and concept not in found.get(fact.basis, ()):
            found.setdefault(fact.basis, []).append(concept)
    return found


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
