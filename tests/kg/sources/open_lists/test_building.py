"""What the open lists say reaches the graph, with its basis, and leaves it when someone asks."""

import gzip
from datetime import date

from kg.api import Enseigne
from tests.support.lead_services import LeadServices, notice, party
from tests.support.registry import Firm, registry_services, service_settings, siren, write_stock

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


def test_the_search_service_adds_turnover_and_labels(loopback, tmp_path):
    def firm(number, euros, **others):
        return Firm(siren(number), finances={"2024": {"ca": euros, "resultat_net": 1}}, flags=("est_ess",), **others)

    firms = [firm(1, 1_250_000), firm(2, 0), firm(3, 777_000, restricted=True)]
    firms.append(firm(4, 888_000, name="ANNE ROUX", legal_category="1000"))
    graph = Enseigne(tmp_path / "graph", jobs=1, **service_settings(loopback(registry_services(firms))))
    graph.build(communes="33343")
    large = graph.query("SELECT ?siren { ?firm ens:siren ?siren ; ens:turnover ?euros FILTER (?euros > 999999) }")
    assert large == [{"siren": siren(1)}] and graph.validate().conforms
    public = graph.snapshot.tables.shown("facts", personal=False)
    assert public.filter(kind="turnover")["quote"].to_list() == ["Chiffre d'affaires de l'exercice 2024 : 1 250 000 €"]
    assert sorted(public.filter(kind="recognition")["siren"]) == [siren(1), siren(2), siren(4)]
