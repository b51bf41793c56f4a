"""What the open lists say reaches the graph, with its basis, and leaves it when someone asks."""

import gzip
from datetime import date

from kg.api import Enseigne
from tests.support.lead_services import LeadServices, notice, party
from tests.support.registry import Firm, siren, write_stock

FARM = Firm(siren(1), "LES VIGNES DU CIRON")
SAID = """SELECT ?basis ?value { ?evidence ens:about ?firm ; ens:property ?property ; rdf:value ?value ; ens:basis ?basis .
    ?firm ?property ?value }"""
STATEMENT = "Viticulture, sur les terres de prune cerisier"


def test_certificates_and_notices_are_published_within_the_rules_on_people(loopback, tmp_path):
    services, today = LeadServices(loopback), str(date.today())
    grapes = {"code": "01.21.12", "nom": "Raisin de cuve", "etatProductions": [{"etatProduction": "AB"}]}
    held = {"etatCertification": "ENGAGEE", "organisme": "Certifix"}
    services.bio.append({"siret": FARM.branches[0].siret, "certificats": [held], "productions": [grapes]})
    services.bodacc += [
        notice(1, today, "collective", party(FARM.siren, activite=STATEMENT), jugement={"nature": "Plan arrêté"}),
        notice(2, today, "collective", party(FARM.siren, typePersonne="pp"), jugement={"nature": "Liquidation"}),
    ]
    graph = Enseigne(tmp_path / "graph", jobs=1, **services.settings)
    graph.build(registry=write_stock(tmp_path, [FARM]))
    grapes = graph.snapshot.vocabulary().by_code("cpf", "01.21.12").iri
    said = {(row["basis"], row["value"]) for row in graph.query(SAID)}
    assert said >= {("certified", "Agriculture biologique"), ("certified", grapes), ("stated", STATEMENT)}
    assert graph.validate().conforms

    graph.apply()
    dump = "".join(
        gzip.decompress(path.read_bytes()).decode() for path in graph.export(tmp_path / "dump") if path.suffix == ".gz"
    )
    assert f"{today} : Plan arrêté" in dump and "Liquidation" not in dump

    graph.forget("Prune Cerisier")
    assert ("stated", "Viticulture, sur les terres de […]") in {
        (row["basis"], row["value"]) for row in graph.query(SAID)
    }
    assert b"cerisier" not in graph.workspace.website_answers.read_bytes()
