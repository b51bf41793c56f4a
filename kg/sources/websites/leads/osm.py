"""OpenStreetMap's objects that bear a SIRET or a SIREN, and a website."""

import re
from collections.abc import Collection

from kg.core.http import service_client
from kg.core.settings import Settings
from kg.sources.websites.leads import Credit
from ontologies.errors import ServiceError

SOURCE = Credit("osm", "© OpenStreetMap contributors", "https://www.openstreetmap.org/copyright", "ODbL 1.0", True)
NUMBERS = ("ref:FR:SIRET", "ref:FR:SIREN")
SITES = ("website", "contact:website")
SECONDS = 280
MAX_NAMED = 300  # past that, the whole country's objects are asked for


def download(sirens: Collection[str], settings: Settings) -> list[dict[str, str]]:
    spaced = "|".join(" ?".join(re.findall(r"\d{3}", siren)) for siren in sorted(sirens))
    among = f'~"{spaced}"' if len(sirens) <= MAX_NAMED else ""
    objects = "".join(f'nwr["{number}"{among}]["{site}"];' for number in NUMBERS for site in SITES)
    with service_client("OpenStreetMap's Overpass API", settings) as client:
        query = f"[out:json][timeout:{SECONDS}];({objects});out tags;"
        answer = client.post(settings.overpass_url, content=query, timeout=SECONDS + 20).raise_for_status().json()
    if not isinstance(answer, dict) or "elements" not in answer:
        raise ServiceError("OpenStreetMap's Overpass API sent a reply with no elements.")
    if answer.get("remark"):  # how it reports a timeout, with status 200 and part of the answer
        raise ServiceError(f"OpenStreetMap's Overpass API gave up: {str(answer['remark'])[:200]}")
    return [
        {"siren": siren, "site": site}
        for element in answer["elements"]
        for number in _values(element, NUMBERS)
        if (siren := number.replace(" ", "")[:9]) in sirens
        for site in _values(element, SITES)
    ]


def _values(element: dict[str, dict[str, str]], keys: tuple[str, ...]) -> list[str]:
    tags = element.get("tags", {})
    return [value.strip() for key in keys for value in tags.get(key, "").split(";") if value.strip()]
