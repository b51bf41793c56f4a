"""The state's directory of administrations (DILA): the sites of town halls and other public bodies."""

from collections.abc import Iterator

import httpx
import polars as pl

from kg.core.http import service_client
from kg.core.settings import Settings
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.opendatasoft import Record, among, entries, export
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source, in_batches
from ontologies.errors import ServiceError
from ontologies.places import city_of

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
        seats = firms.seats.join(public, on="siren").drop_nulls("commune").collect()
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
        return export(client, self.address(settings), self.service, FIELDS, among("code_insee_commune", communes))


def _is_town_hall(record: Record) -> bool:
    return any(entry.get("type_service_local") == "mairie" for entry in entries(record["pivot"]))


def _leads(siren: str, record: Record) -> Iterator[ListRow]:
    yield from ({"siren": siren, "site": site["valeur"]} for site in entries(record["site_internet"]) if site["valeur"])
    yield from mailbox_rows(siren, record["adresse_courriel"])
