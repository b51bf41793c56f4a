"""The state's directory of administrations (DILA): the sites of town halls and other public bodies."""

import json
from collections.abc import Iterator
from typing import Any

import httpx
import polars as pl

from kg.core.http import require, service_client
from kg.core.settings import Settings
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source, in_batches
from ontologies.errors import ServiceError
from ontologies.places import city_of

Record = dict[str, Any]

FIELDS = ["siren", "siret", "code_insee_commune", "pivot", "site_internet", "adresse_courriel"]
BATCH = 200  # communes in a query
PUBLIC = r"^[4789]"  # legal categories: public bodies, social security, and the associations that do their work
COMMUNE = "7210"


class Administration(Source):
    key = "administration"
    name = "the directory of administrations"
    service = "Directory of administrations"
    credit = Credit(
        "Annuaire de l'administration (DILA)", "https://lannuaire.service-public.gouv.fr/", "Licence Ouverte 2.0"
    )
    url = (
        "https://api-lannuaire.service-public.gouv.fr/api/explore/v2.1/catalog/datasets/"
        "api-lannuaire-administration/exports/json"
    )
    description = "The state's directory of administrations, as an export."
    loss = "Fewer town halls' sites are found."

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        """Head offices only: a department's hundred counters all bear its SIREN, and have sites of their own."""
        public = firms.firms.filter(pl.col("legal_category").str.contains(PUBLIC)).select("siren", "legal_category")
        seats = firms.establishments.filter("head_office").join(public, on="siren").drop_nulls("commune").collect()
        sirets, sirens = set(seats["siret"]), set(seats["siren"])
        halls = {
            city_of(code): siren for code, siren in seats.filter(legal_category=COMMUNE)["commune", "siren"].rows()
        }
        communes = {code for commune in seats["commune"].unique() for code in (commune, city_of(commune))}
        rows: list[ListRow] = []
        with service_client(self.service, settings) as client:
            records = [each for batch in in_batches(communes, BATCH) for each in self._of(client, batch, settings)]
        for record in sorted(records, key=lambda record: not _is_town_hall(record)):
            siret, siren = ("".join((record[field] or "").split()) for field in ("siret", "siren"))
            if _is_town_hall(record):  # its numbers are often missing, or out of date
                owner = halls.get(record["code_insee_commune"])
            else:
                owner = siret[:9] if siret in sirets else siren if not siret and siren in sirens else None
                owner = None if owner in halls.values() else owner  # the library, which borrows the town hall's
            rows += _leads(owner, record) if owner else ()
        return rows

    def check(self, settings: Settings) -> str:
        with service_client(self.service, settings) as client:
            if not any(map(_is_town_hall, self._of(client, ["33343"], settings))):
                raise ServiceError("It lists no town hall in a commune that has one.")
        return "It gives a commune's town hall."

    def _of(self, client: httpx.Client, communes: list[str], settings: Settings) -> list[Record]:
        query = {"select": ",".join(FIELDS), "where": f"code_insee_commune in ({','.join(map(json.dumps, communes))})"}
        records = client.get(httpx.URL(self.address(settings)).copy_merge_params(query)).raise_for_status().json()
        if not isinstance(records, list):
            raise ServiceError(f"{self.service} sent something other than a list of records.")
        for record in records[:1]:
            require(FIELDS, record, "A record")
        return records


def _entries(value: str | list[Record] | None) -> list[Record]:
    """A list comes as JSON within a string, or as itself."""
    entries: list[Record] = json.loads(value) if isinstance(value, str) and value else value or []
    return entries


def _is_town_hall(record: Record) -> bool:
    return any(entry.get("type_service_local") == "mairie" for entry in _entries(record["pivot"]))


def _leads(siren: str, record: Record) -> Iterator[ListRow]:
    yield from (
        {"siren": siren, "site": site["valeur"]} for site in _entries(record["site_internet"]) if site["valeur"]
    )
    yield from mailbox_rows(siren, record["adresse_courriel"])
