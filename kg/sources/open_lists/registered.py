"""The registry of sources, and which of them the settings allow."""

from pkgutil import resolve_name

from kg.core.settings import Settings
from kg.sources.open_lists.source import MAILBOX, Source
from ontologies.errors import InputError

# One line for each source. Their leads are tried in this order.
REGISTERED = [
    "kg.sources.open_lists.rge:Rge",
    "kg.sources.open_lists.administration:Administration",
    "kg.sources.open_lists.bio:AgenceBio",
    "kg.sources.open_lists.wikidata:Wikidata",
    "kg.sources.open_lists.osm:OpenStreetMap",
    "kg.sources.open_lists.rge_history:RgeHistory",
    "kg.sources.open_lists.overture:Overture",
    "kg.sources.open_lists.bodacc:Bodacc",
]
SOURCES: dict[str, Source] = {source.key: source for source in (resolve_name(name)() for name in REGISTERED)}
OTHER_LEAD_SOURCES = (MAILBOX, "discovery", "guess", "afnic", "search")


def is_chosen(key: str, settings: Settings) -> bool:
    """Whether the settings let a build use this source, or one of the `OTHER_LEAD_SOURCES`."""
    return (settings.lead_sources is None or key in settings.lead_sources) and is_licensed(key, settings)


def is_licensed(key: str, settings: Settings) -> bool:
    """Whether what came from there may be published, even from an earlier build."""
    return settings.share_alike or key not in SOURCES or not SOURCES[key].credit.share_alike


def check_settings(settings: Settings) -> None:
    """Refuses the name of a source, or of a source's address, that is not registered."""
    known = [*SOURCES, *OTHER_LEAD_SOURCES]
    if unknown := [key for key in settings.lead_sources or () if key not in known]:
        raise InputError(f"Bad setting. ENSEIGNE_LEAD_SOURCES: {unknown[0]!r} is not one of {', '.join(known)}.")
    if strays := sorted(set(settings.model_extra or ()) - {source.url_setting for source in SOURCES.values()}):
        raise InputError(f"Unknown setting: {', '.join(f'ENSEIGNE_{name.upper()}' for name in strays)}.")
