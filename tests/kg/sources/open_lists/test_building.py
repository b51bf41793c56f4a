"""What the open lists say reaches the graph, with its basis, and leaves it when someone asks."""

from datetime import date

import pytest

from kg.api import Enseigne
from tests.support.lead_services import LeadServices, notice, party
from tests.support.registry import Firm, siren, write_stock

FARM = Firm(siren(1), "LES VIGNES DU CIRON")
SAID = """SELECT ?basis ?value { ?evidence ens:about ?firm ; ens:property ?property ; rdf:value ?value ; ens:basis ?basis .
    ?firm ?property ?value }"""
STATEMENT = "Viticulture, sur les terres de prune cerisier"


@pytest.fixture(scope="module")
def graph(loopback, tmp_path_factory):
    folder, services, today = tmp_path_factory.mktemp("lists"), LeadServices(loopback), str(date.today())
    grapes = {"code": "01.21.12", "nom": "Raisin de cuve", "etatProductions": [{"etatProduction": "AB"}]}
    held = {"etatCertification": "ENGAGEE", "organisme": "Certifix"}
    services.bio.append({"siret": FARM.branches[0].siret, "certificats": [held], "productions": [grapes]})
    services.bodacc += [
        notice(1, today, "collective", party(FARM.siren, activite=STATEMENT), jugement={"nature": "Plan arrêté"}),
        notice(2, today, "collective", party(FARM.siren, typePersonne="pp"), jugement={"nature": "Liquidation"}),
    ]
    graph = Enseigne(folder / "graph", jobs=1, **services.settings)
    graph.build(registry=write_stock(folder, [FARM]))
    return graph
