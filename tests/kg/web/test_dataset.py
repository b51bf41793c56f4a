import gzip
import re

import pytest
from pyoxigraph import RdfFormat, Store

from kg.graph.snapshots import current_snapshot
from kg.web.routes import dataset
from tests.support.endpoint import application


@pytest.fixture(scope="module")
def client(demo_workspace):
    with application(demo_workspace) as app:
        yield app.test_client()


def test_the_dump_is_the_public_graph_even_on_loopback(client, demo_workspace):
    with client.get("/dumps/graph.nt.gz") as response:
        dumped = Store()
        dumped.load(gzip.decompress(response.data), RdfFormat.N_TRIPLES)
    assert set(dumped) == set(Store.read_only(str(current_snapshot(demo_workspace).store_path(personal=False))))
    assert client.get("/dumps/graph.nt.gz", headers={"If-None-Match": response.headers["ETag"]}).status_code == 304


def test_the_sitemaps_list_each_disclosed_firm_once(client, demo_workspace, monkeypatch):
    monkeypatch.setattr(dataset, "SITEMAP_SIZE", 15)

    def locations(url):
        return re.findall("<loc>(.*?)</loc>", client.get(url).text)

    index = re.search(r"Sitemap: (\S+)", client.get("/robots.txt").text)[1]
    pages = [page for sitemap in locations(index) for page in locations(sitemap)]
    firms = current_snapshot(demo_workspace).table("firms").collect().to_dicts()
    assert sorted(page[-9:] for page in pages) == sorted(firm["siren"] for firm in firms if not firm["restricted"])
    assert client.get(pages[0]).status_code == 200


def test_every_iri_minted_in_the_demo_dereferences(client, demo_workspace):
    base = current_snapshot(demo_workspace).base_uri
    query = f"SELECT DISTINCT ?x {{ {{ ?x ?p ?o }} UNION {{ ?s ?p ?x }} FILTER(isIRI(?x) && STRSTARTS(STR(?x), '{base}')) }}"
    iris = client.post("/sparql", data={"query": query, "format": "csv"}).text.split()[1:]
    assert len(iris) > 100
    assert [iri for iri in iris if client.get(iri.partition("#")[0]).status_code != 303] == []
