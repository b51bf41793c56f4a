from urllib.parse import urljoin

import pytest
import rdflib
from rdflib import DCAT, DCTERMS, OWL, RDFS, SKOS, VOID, Literal, URIRef

from kg.sparql.formats import GRAPHS
from kg.web import resources
from tests.support.endpoint import BASE, FIRM, GRAPH, application, publish_graph

ROOFING = "http://id.insee.fr/codes/nafr2/sousClasse/43.91B"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    crowd = "".join(f"<id/address/b{number}> ens:commune <id/commune/33343> ." for number in range(250))
    workspace = publish_graph(tmp_path_factory.mktemp("linked"), GRAPH + crowd + "rome:F1610 rdfs:label 'Couvreur' .")
    with application(workspace, removal_contact="Écrire à retrait@annuaire.example") as app:
        yield app.test_client()


def fetch(client, url, media_type="text/turtle", **headers):
    headers["Accept"] = media_type
    response = client.get(url, headers=headers)
    if response.status_code == 303:
        response = client.get(urljoin(url, response.location), headers=headers)
    assert (response.status_code, response.mimetype) == (200, media_type)
    return rdflib.Graph().parse(data=response.data, format=media_type)


@pytest.mark.parametrize("media_type", GRAPHS)
def test_a_firm_comes_with_labels_and_incoming_links(client, media_type):
    graph, site = fetch(client, BASE + FIRM, media_type), URIRef(f"{BASE}id/establishment/00090000100011")
    assert graph.value(URIRef(BASE + FIRM), RDFS.label) == Literal("Toitures <b>Lacoste</b>")
    assert graph.value(URIRef(ROOFING), SKOS.prefLabel) == Literal("Couverture", "fr")
    assert (site, rdflib.ORG.siteOf, URIRef(BASE + FIRM)) in graph


def test_a_thing_redirects_to_its_document(client):
    response = client.get(FIRM, headers={"Accept": "text/html"})
    assert (response.status_code, response.location) == (303, "../../doc/company/000900001")
    assert "Accept" in response.vary
    assert 'rel="describedby"' in response.headers["Link"]
    assert (
        '<?format=ttl>; rel="alternate"; type="text/turtle"' in client.get("/doc/company/000900001.nt").headers["Link"]
    )


@pytest.mark.parametrize("path", ["id/address/a1#point", "id/commune/33343", ".well-known/void#dump"])
def test_what_we_mint_dereferences(client, path):
    assert (URIRef(BASE + path), None, None) in fetch(client, BASE + path.partition("#")[0])


def test_concepts_and_the_ontology_come_as_rdf(client):
    assert (URIRef(BASE + FIRM), None, URIRef(ROOFING)) in fetch(client, f"/resource?iri={ROOFING}")
    assert Literal("Couvreur") in fetch(client, "/rome/F1610").objects()
    assert Literal("SIREN") in fetch(client, "/def").objects()


def test_incoming_links_are_capped(client):
    assert len(list(fetch(client, f"{BASE}id/commune/33343").subjects(None, URIRef(f"{BASE}id/commune/33343")))) == 200


@pytest.mark.parametrize("path", ["/id/company/999", "/doc/company/999.ttl", "/id/a> ?p ?o } #", "/resource?iri=no"])
def test_the_unknown_is_not_found(client, path):
    assert client.get(path).status_code == 404


def test_a_page_keeps_crawled_text_inert(client):
    page = client.get("/resource", query_string={"iri": BASE + "id/establishment/00090000100011", "format": "html"})
    assert "Toitures &lt;b&gt;" in page.text or "Toitures \\u003cb" in page.text
    assert "default-src 'self'; img-src 'self' data: https://tile." in page.headers["Content-Security-Policy"]


def test_a_class_may_have_a_page_of_its_own(client, monkeypatch):
    monkeypatch.setattr(resources, "PAGES", {})
    resources.page_for("ens:Commune")(lambda town: f"Bienvenue à {town.label()}")
    assert client.get("/doc/commune/33343.html").text == "Bienvenue à Pujols-sur-Ciron"
    assert 'href="javascript' not in client.get("/doc/company/000900001.html").text


def test_away_from_its_base_a_url_is_tied_to_the_iri(client):
    elsewhere = f"http://127.0.0.1:9000/{FIRM}"
    assert (URIRef(elsewhere), OWL.sameAs, URIRef(BASE + FIRM)) in fetch(client, elsewhere)


def test_the_dataset_names_its_licence_dump_and_removal_contact(client):
    graph, dataset = fetch(client, f"{BASE}.well-known/void"), URIRef(f"{BASE}.well-known/void#dataset")
    assert graph.value(dataset, VOID.sparqlEndpoint) == URIRef(f"{BASE}sparql")
    assert "etalab" in graph.value(dataset, DCTERMS.license)
    assert graph.value(dataset, DCAT.distribution / DCAT.downloadURL) == graph.value(dataset, VOID.dataDump)
    assert (
        str(graph.value(dataset, DCAT.contactPoint / URIRef("http://schema.org/email"))) == "retrait@annuaire.example"
    )


@pytest.mark.parametrize("received", ["/kg/", "/"])
def test_behind_a_proxy_the_prefix_may_be_stripped_or_not(tmp_path, received):
    base = "https://annuaire.example/kg/"
    with application(publish_graph(tmp_path, base=base), proxies=1) as app:
        client = app.test_client()
        assert urljoin(base + FIRM, client.get(received + FIRM).location) == f"{base}doc/company/000900001.ttl"
        assert (URIRef(base + FIRM), RDFS.label, None) in fetch(client, received + FIRM)
        assert URIRef(f"{base}sparql") in fetch(client, f"{received}.well-known/void").objects()
        assert 'href="/kg/doc/commune/33343"' in client.get(f"{received}doc/address/a1.html").text
