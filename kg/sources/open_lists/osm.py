"""OpenStreetMap's objects that bear a SIRET or a SIREN, and a website."""

import re
from typing import Any

from kg.core.http import is_loopback, require, service_client
from kg.core.settings import Settings
from kg.core.urls import host_of
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from ontologies.errors import ServiceError

NUMBERS = ("ref:FR:SIRET", "ref:FR:SIREN")
SITES = ("website", "contact:website")
# As a condition, it is tested on the objects found. As a tag, it would be read from the whole world's index.
HAS_SITE = "||".join(f'is_tag("{key}")' for key in SITES)
PAUSE = 30  # seconds that its operators ask for after a refusal
QUERY_SECONDS, CHECK_SECONDS = 180, 5  # that Overpass may spend on a query
TRANSFER_SECONDS = 20
MAX_NAMED = 300  # firms outside the area's boxes; past that, the whole country's objects are asked for
LONGEST_REMARK = 200


class OpenStreetMap(Source):
    key = "osm"
    name = "OpenStreetMap"
    service = "Overpass"
    credit = Credit(
        "© OpenStreetMap contributors", "https://www.openstreetmap.org/copyright", "ODbL 1.0", share_alike=True
    )
    url = "https://overpass-api.de/api/interpreter"
    url_setting = "overpass_url"
    description = "OpenStreetMap's Overpass API."

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        objects = "".join(f'nwr["{number}"{scope}(if:{HAS_SITE});' for scope in _scopes(firms) for number in NUMBERS)
        return [
            {"siren": number.replace(" ", "")[:9], "site": site}
            for element in self._elements(f"({objects});out tags;", QUERY_SECONDS, settings)
            for number in _values(element, NUMBERS)
            for site in _values(element, SITES)
        ]

    def check(self, settings: Settings) -> str:
        self._elements("node(1);out ids;", CHECK_SECONDS, settings)
        return "It answers a small query. A build's is heavier."

    def _elements(self, statements: str, seconds: int, settings: Settings) -> Any:
        query = f"[out:json][timeout:{seconds}];{statements}"
        url = self.address(settings)
        with service_client(self.service, settings, pause=0 if is_loopback(host_of(url)) else PAUSE) as client:
            reply = client.post(url, content=query, timeout=seconds + TRANSFER_SECONDS)
            answer = reply.raise_for_status().json()
        require(["elements"], answer, f"{self.service}'s reply")
        if answer.get("remark"):  # how it reports a timeout, with status 200 and part of the answer
            raise ServiceError(f"{self.service} gave up: {str(answer['remark'])[:LONGEST_REMARK]}")
        return answer["elements"]


def _scopes(firms: PublicFirms) -> list[str]:
    """The ends of a filter on a number: a box for each department, and the numbers of the firms that are in none."""
    area = firms.area
    boxes = [
        f"]({box.south:.3f},{box.west:.3f},{box.north:.3f},{box.east:.3f})"
        for box in map(area.box_of, area.departments)
    ]
    others = firms.sirens - area.present
    if len(others) > MAX_NAMED:
        return ["]"]
    spaced = "|".join(" ?".join(re.findall(r"\d{3}", siren)) for siren in sorted(others))
    return [*boxes, f'~"{spaced}"]'] if others else boxes


def _values(element: dict[str, dict[str, str]], keys: tuple[str, ...]) -> list[str]:
    tags = element.get("tags", {})
    return [value.strip() for key in keys for value in tags.get(key, "").split(";") if value.strip()]
