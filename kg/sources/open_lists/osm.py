"""OpenStreetMap's objects that bear a SIRET or a SIREN, and a website."""

import re
from typing import Any

from kg.core.http import require, service_client
from kg.core.settings import Settings
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from ontologies.errors import ServiceError

NUMBERS = ("ref:FR:SIRET", "ref:FR:SIREN")
SITES = ("website", "contact:website")
QUERY_SECONDS, CHECK_SECONDS = 280, 5  # that Overpass may spend on a query
TRANSFER_SECONDS = 20
MAX_NAMED = 300  # firms; past that, the whole country's objects are asked for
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
        spaced = "|".join(" ?".join(re.findall(r"\d{3}", siren)) for siren in sorted(firms.sirens))
        among = f'~"{spaced}"' if len(firms.sirens) <= MAX_NAMED else ""
        objects = "".join(f'nwr["{number}"{among}]["{site}"];' for number in NUMBERS for site in SITES)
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
        with service_client(self.service, settings) as client:
            reply = client.post(self.address(settings), content=query, timeout=seconds + TRANSFER_SECONDS)
            answer = reply.raise_for_status().json()
        require(["elements"], answer, f"{self.service}'s reply")
        if answer.get("remark"):  # how it reports a timeout, with status 200 and part of the answer
            raise ServiceError(f"{self.service} gave up: {str(answer['remark'])[:LONGEST_REMARK]}")
        return answer["elements"]


def _values(element: dict[str, dict[str, str]], keys: tuple[str, ...]) -> list[str]:
    tags = element.get("tags", {})
    return [value.strip() for key in keys for value in tags.get(key, "").split(";") if value.strip()]
