import pytest

from kg import Enseigne
from kg.demo.town import ban_rows, firms
from tests.support.build import BAKER, CARPENTER, ELECTRICIAN, ROOFER, inputs, values, write_csv, write_site

WORKSHOP = "<h1>Toitures du Ciron, couvreur</h1><h2>Nos adresses</h2><p>Notre atelier : 21 rue des Gemmeurs, 33720 Landiras</p>"
NO_TOWN = "<h1>Boulangerie</h1><p>Notre adresse : 25 route des Tonneliers</p><p>Notre dépôt : 3 rue Introuvable</p>"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    given = inputs(folder, [CARPENTER, ROOFER, ELECTRICIAN, BAKER])
    write_site(folder / ROOFER.domain, {"index.html": WORKSHOP})
    write_site(folder / BAKER.domain, {"index.html": NO_TOWN})
    listed = write_csv(
        folder / "list.csv",
        [
            {
                "SIREN": "000999995",
                "Nom": "SANS SIRET",
                "Adresse": "5 route des Brumes",
                "Code postal": "33210",
                "Ville": "Sauternes",
            }
        ],
    )
    graph = Enseigne(folder / "workspace")
    graph.build(
        registry=[given["registry"], listed],
        websites=given["websites"],
        ban=write_csv(folder / "ban.csv", ban_rows(firms())),
    )
    return graph


def test_an_address_that_is_an_establishments_is_linked_not_copied(graph):
    assert values(graph, ELECTRICIAN, "schema:address") == values(graph, ELECTRICIAN, "org:hasSite/org:siteAddress")


def test_another_own_address_is_geocoded(graph):
    assert values(graph, ROOFER, "schema:address/locn:addressId") == {"33337_demo_00004", "33225_demo_00021"}


def test_an_address_with_no_town_needs_its_street_in_the_firms_commune(graph):
    streets = values(graph, BAKER, "schema:address/locn:thoroughfare")
    assert "route des Tonneliers" in streets
    assert "rue Introuvable" not in streets


def test_each_branch_has_its_own_phone_and_the_firm_has_both(graph):
    rows = graph.query(
        f'SELECT * {{ ?f ens:siren "{ELECTRICIAN.siren}"; org:hasSite [ ens:siret ?s; schema:telephone ?p ] }}'
    )
    assert {row["s"]: row["p"] for row in rows} == {
        shop.siret: "+33" + shop.phone[1:].replace(" ", "") for shop in ELECTRICIAN.shops
    }
    assert len(values(graph, ELECTRICIAN, "schema:telephone")) == 2


def test_the_hosts_phone_is_not_the_firms_and_explain_says_why(graph):
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101"}
    rejected = {row["value"]: row["reason"] for row in graph.explain(CARPENTER.shops[0].siret)["rejected"]}
    assert "host" in rejected["+33353010080"]


def test_a_file_without_sirets_gives_its_address_to_the_firm(graph):
    assert graph.query('ASK { ?f ens:siren "000999995"; schema:address/locn:addressId "33504_demo_00005" }')


def test_every_fact_from_a_site_has_evidence(graph):
    facts = "VALUES ?p { schema:url schema:telephone schema:email schema:address ens:activity ens:product ens:job } ?f ens:siren ?s; ?p ?v"
    assert len(graph.query(f"SELECT * {{ {facts} }}")) > 30
    assert not graph.query(f"ASK {{ {facts} FILTER NOT EXISTS {{ ?e ens:about ?f; ens:property ?p; rdf:value ?v }} }}")
    assert graph.validate().conforms
