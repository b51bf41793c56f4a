"""A whole town on loopback: the registry, the geocoder, the lead lists, DNS and the web.

town = Town(loopback); cli("build", "--commune", "Barsac", "-w", folder, **town.environment)
The demo's firms are in it, and the open lists point to their sites.
"""

import json

from kg.demo.town import firms
from tests.support.geocoder import Address
from tests.support.lead_services import LeadServices
from tests.support.registry import Branch, Firm, registry_services, service_settings
from tests.support.web import Web


def registered(firm):
    first_name, _, surname = firm.manager.partition(" ")
    branches = [
        Branch(
            str(shop.number),
            shop.street.upper(),
            shop.postcode,
            shop.commune.name.upper(),
            shop.commune.code,
            firm.name.upper(),
            siret=shop.siret,
        )
        for shop in firm.shops
    ]
    category = "1000" if firm.sole_trader else "5499"
    managers = [(first_name, surname, "Gérant")] if firm.manager else []
    return Firm(firm.siren, firm.legal_name, firm.naf, branches, category, not firm.closed, firm.restricted, managers)


class Town:
    def __init__(self, loopback):
        self.demo = {firm.name: firm for firm in firms()}
        self.firms = [registered(firm) for firm in self.demo.values()]  # may be changed between builds
        addresses = [
            Address(
                shop.number, shop.street, shop.lon, shop.lat, "", shop.postcode, shop.commune.code, shop.commune.name
            )
            for firm in self.demo.values()
            for shop in firm.shops
        ]
        self.registry = registry_services(self.firms, addresses)
        self.registry_url = loopback(self.registry)
        self.leads, self.web = LeadServices(loopback), Web(loopback)
        for number, firm in enumerate(firm for firm in self.demo.values() if firm.domain):
            self.publish(firm)
            # A `.example` name cannot be guessed, so a list points to it; the site must still prove itself.
            if number % 2:
                self.leads.wikidata.append((firm.siren, f"Q{number}", f"http://{firm.domain}/"))
            else:
                self.leads.osm.append({"ref:FR:SIRET": firm.shops[0].siret, "website": firm.domain})

    def publish(self, firm, host=None):
        pages = {f"/{name}": page for name, page in firm.pages().items()}
        return self.web.site(host or firm.domain, pages | {"/": pages["/index.html"]})

    def entry(self, firm):
        """A demo firm's record in the registry."""
        return next(entry for entry in self.firms if entry.siren == firm.siren)

    @property
    def settings(self):
        return service_settings(self.registry_url) | self.leads.settings | self.web.settings

    @property
    def environment(self):
        return {
            f"ENSEIGNE_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
            for name, value in self.settings.items()
        }
