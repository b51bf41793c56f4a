"""Every kind of fact. The extractors, the graph, corrections and pages know a kind only from here."""

from pkgutil import resolve_name

from extractors.fields import FieldKind
from extractors.model import FactKind

# One line for each kind that has a file of its own.
_REGISTERED = (
    "extractors.fields.identifiers:SIREN",
    "extractors.fields.phones:PHONE",
    "extractors.fields.phones:FAX",
    "extractors.fields.emails:EMAIL",
    "extractors.fields.addresses.structured:ADDRESS",
    "extractors.fields.hours:HOURS",
    "extractors.fields.profiles:PROFILE",
)

_ALL: list[FactKind] = [
    FactKind("activity", "ens:activity", "Activity", "Activité", value_type="concept"),
    FactKind("stated_activity", "ens:statedActivity", "Stated activity", "Activité énoncée"),
    FactKind("event", "ens:event", "Event", "Événement"),
    FactKind("qualification", "ens:qualification", "Qualification", "Qualification"),
    FactKind("recognition", "ens:recognition", "Recognised status", "Statut reconnu"),
    FactKind(
        "turnover", "ens:turnover", "Turnover (€)", "Chiffre d'affaires (€)", value_type="number", correctable=False
    ),
    FactKind("topic", "ens:topic", "Topic", "Thème", value_type="concept"),
    FactKind("product", "ens:product", "Product", "Produit", value_type="concept"),
    FactKind("job", "ens:job", "Job", "Métier", value_type="concept"),
    FactKind("website", "schema:url", "Website", "Site web", value_type="link", aliases=("site",)),
    *map(resolve_name, _REGISTERED),
    FactKind("wikidata", "owl:sameAs", "Wikidata", "Wikidata", value_type="link", correctable=False),
]

KINDS = {kind.name: kind for kind in _ALL}  # in the order that pages show them
FIELD_KINDS = [kind for kind in _ALL if isinstance(kind, FieldKind)]
