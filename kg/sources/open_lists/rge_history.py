"""ADEME's history of RGE qualifications since 2014: the sites of building firms whose label has lapsed."""

from collections import defaultdict

from kg.core.http import service_client
from kg.core.settings import Settings
from kg.core.urls import site_key, typed_url
from kg.sources.open_lists import ademe
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.source import MAILBOX, Credit, ListRow, PublicFirms, Source

COLUMNS = ["siret", "site_internet", "email", "lien_date_fin"]
LATEST = 2  # sites kept for a firm, and as many mailboxes' domains


class RgeHistory(Source):
    key = "rge_history"
    name = "the RGE list's history"
    service = "RGE history"
    credit = Credit(
        "Historique des entreprises RGE (ADEME)", "https://data.ademe.fr/datasets/historique-rge", "Licence Ouverte 2.0"
    )
    url = "https://data.ademe.fr/data-fair/api/v1/datasets/historique-rge/lines"
    description = "ADEME's history of RGE firms."
    lead_points = 1.0  # an address of years ago may have passed to a namesake

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        found = set()
        with service_client(self.service, settings) as client:
            for query in ademe.firm_filters(firms):
                for page in ademe.lines(client, self.address(settings), self.service, COLUMNS, query):
                    own = (row for row in page if row["siret"][:9] in firms.sirens)
                    found |= {
                        (row["lien_date_fin"], row["siret"][:9], row["site_internet"], row["email"]) for row in own
                    }
        leads: defaultdict[tuple[str, bool], dict[str, ListRow]] = defaultdict(dict)
        for _, siren, site, mailbox in sorted(found, reverse=True):
            for row in ({"siren": siren, "site": site}, *mailbox_rows(siren, mailbox)):
                if url := typed_url(row["site"]):
                    leads[siren, MAILBOX in row].setdefault(site_key(url), row)
        return [row for rows in leads.values() for row in list(rows.values())[:LATEST]]

    def check(self, settings: Settings) -> str:
        with service_client(self.service, settings) as client:
            next(ademe.lines(client, self.address(settings), self.service, COLUMNS, ademe.TRIAL, size=1))
        return "It takes a filter, and has the expected columns."
