"""A firm's page."""

from flask import Blueprint, render_template

from kg.web import context
from kg.web.display import Paging
from kg.web.editing import editor
from kg.web.resources import Resource, page_for

blueprint = Blueprint("firm", __name__)
ESTABLISHMENTS_SHOWN = 25


@page_for("rov:RegisteredOrganization")
def page(resource: Resource) -> str:
    from kg.web.firm_view import organization, read_dossier

    snapshot, siren = context.snapshot(), resource.values("ens:siren")[0].value
    dossier = read_dossier(snapshot, siren, context.shows_personal())
    return render_template(
        "firm.html",
        resource=resource,
        dossier=dossier,
        schema=organization(dossier, resource.iri),
        paging=Paging.asked(len(dossier.establishments), ESTABLISHMENTS_SHOWN),
        **(_for_editors(siren) if editor() and not dossier.firm["restricted"] else {}),
    )


def _for_editors(siren: str) -> dict[str, object]:
    from kg.curation.corrections import corrections
    from kg.curation.corrections.correction import KINDS

    recorded = corrections(context.workspace(), context.snapshot().vocabulary())
    own = [each for each in recorded if each.siren == siren]
    latest = {each.subject: each for each in own}
    return {"kinds": KINDS, "history": [(each, each is latest[each.subject]) for each in reversed(own)]}
