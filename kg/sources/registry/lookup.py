"""Finds firms by name and town, for lists that have no identifier."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from kg.core.progress import progress
from kg.core.settings import Settings
from kg.sources.geocode.communes import possible_communes
from kg.sources.registry.assembly import Registry
from kg.sources.registry.loading import from_replies
from kg.sources.registry.queries import CODES_PER_QUERY, CORSICA, Query, sirene_codes
from kg.sources.registry.search_client import NAME, search_client
from kg.sources.registry.selection import Selection
from ontologies.places import places

SHORTEST_NAME = 3


def search_names(
    wanted: Sequence[tuple[str, str | None, str | None]],
    folder: Path,
    settings: Settings,
    since: datetime | None = None,
) -> tuple[list[list[str]], Registry]:
    """For each (name, town, postcode), the SIRENs that the service offers, best first; and all their records.

    These are candidates, closed and restricted ones included: the caller compares the names.
    """
    with search_client(folder, settings, since) as client, progress(NAME, len(wanted)) as advance:
        pages = {}
        for asked in wanted:
            if asked not in pages and (query := name_query(*asked)):
                pages[asked] = client.page(query).rows
            advance(1)
    sirens = {asked: rows["siren"].drop_nulls().unique(maintain_order=True).to_list() for asked, rows in pages.items()}
    registry = from_replies(list(pages.values()), Selection(include_closed=True), folder, [])
    return [sirens.get(asked, []) for asked in wanted], registry


def name_query(name: str, town: str | None, postcode: str | None) -> Query | None:
    if len(name := name.strip()) < SHORTEST_NAME:
        return None
    codes = possible_communes(None, postcode, town)
    if not codes:
        return {"q": f"{name} {town or ''}".strip()}
    if any(code.startswith(CORSICA) for code in codes):  # the service matches no Corsican commune code
        postcodes = {own for code in codes for own in places().communes[code].postcodes}
        return {"q": name, "code_postal": ",".join(sorted(postcodes)[:CODES_PER_QUERY])}
    return {"q": name, "code_commune": ",".join(sirene_codes(codes)[:CODES_PER_QUERY])}
