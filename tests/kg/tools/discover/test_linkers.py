import json

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store
from werkzeug import Request, Response

from kg.core.settings import Settings
from kg.sources.discovery.linkers import Linking
from ontologies.errors import InputError
from tests.support.discovery import names

FR = "http://fr.dbpedia.org/resource/"
BIRDS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://birds.example/> .
:bird skos:prefLabel "bird"@en ; skos:narrower :raptor .
:raptor skos:prefLabel "bird of prey"@en, "rapace"@fr .
:owl skos:prefLabel "owl"@en ; skos:altLabel "hooter" ; skos:broader :raptor ; skos:notation "B1" .
"""


class DBpedia:
    """Spotlight as documented, beside a real SPARQL store."""

    def __init__(self, loopback, cache):
        self.requests, self.reply, self.store = [], None, Store()
        subjects = [("Tuile", "Toit"), ("Ardoise", "Toit"), ("Ardoise", "Roche"), ("Brioche", "Viennoiserie")]
        lines = (
            f"<{FR}{name}> <http://purl.org/dc/terms/subject> <{FR}Catégorie:{kind}> .\n" for name, kind in subjects
        )
        self.store.load("".join(lines), RdfFormat.N_TRIPLES)
        url = loopback(Request.application(self.answer))
        urls = {
            "spotlight_url": url + "/{language}/annotate",
            "dbpedia_url": f"{url}/sparql",
            "dbpedia_fr_url": f"{url}/sparql",
        }
        self.settings = urls | {"cache_dir": cache, "service_retries": 0}

    def answer(self, request):
        self.requests.append(request.path)
        if request.path == "/sparql":
            rows = self.store.query(request.form["query"]).serialize(format=QueryResultsFormat.JSON)
            return Response(rows, content_type="application/sparql-results+json")
        assert (request.method, request.accept_mimetypes.best) == ("POST", "application/json")
        found = [
            name for name in ("Tuile", "Ardoise", "Brioche") for _ in range(request.form["text"].count(name.lower()))
        ]
        return self.reply or Response(
            json.dumps({"Resources": [{"@URI": FR + name} for name in found]} if found else {})
        )

    def linking(self):
        return Linking("spotlight", "", None, Settings(**self.settings))


@pytest.fixture
def dbpedia(loopback, tmp_path):
    return DBpedia(loopback, tmp_path / "cache")


def test_spotlight_gives_concepts_and_sparql_their_categories_once(dbpedia):
    for linking in (dbpedia.linking(), dbpedia.linking()):
        assert linking.frequencies("ardoise, tuile, ardoise, ardoise", "fr") == {
            FR + "Ardoise": 0.75,
            FR + "Tuile": 0.25,
        }
        assert linking.known[FR + "Ardoise"].categories == {FR + "Catégorie:Toit", FR + "Catégorie:Roche"}
    assert dbpedia.requests == ["/fr/annotate", "/sparql"]
    assert (linking.frequencies("rien", "fr"), linking.failure) == ({}, "")
    assert (linking.named("brioche").iri, linking.named("rien")) == (FR + "Brioche", None)


def test_published_replies_of_spotlight_are_read(dbpedia, shared):
    for path in (shared / "data/discovery/dbpedia").glob("spotlight-*.json"):
        dbpedia.reply = Response(path.read_bytes())
        expected = {resource["@URI"] for resource in json.loads(path.read_bytes())["Resources"]}
        assert set(found := dbpedia.linking().frequencies(path.name, "en")) <= expected
        assert len(found) == min(len(expected), 30)


def test_a_crawl_scores_with_spotlights_concepts(town, dbpedia):
    town.more_settings = dbpedia.settings
    assert "Ardoise" in dict(town.discover(town.street(), linker="spotlight").pages[0].terms)


@pytest.mark.parametrize("reply", [Response(status=503), Response("<html>"), Response('{"Resources": [1]}')])
def test_a_failing_linker_is_reported_and_keywords_go_on(town, dbpedia, caplog, reply):
    town.more_settings, dbpedia.reply = dbpedia.settings, reply
    assert set(names(town.discover(town.street(), linker="spotlight"))[:2]) == {"voisin", "lointain"}
    assert "Going on with keywords" in caplog.text
    assert len(dbpedia.requests) <= 4


def test_any_skos_file_is_a_vocabulary_with_ancestors_as_categories(tmp_path):
    (path := tmp_path / "birds.ttl").write_text(BIRDS, encoding="utf-8")
    linking = Linking("embedded", str(path), None, Settings())
    found = linking.frequencies("Owls, or hooters, are birds of prey; one owl is no rapace.", "en")
    assert found == {"http://birds.example/owl": 0.75, "http://birds.example/raptor": 0.25}
    assert linking.named("b1").categories == {f"http://birds.example/{name}" for name in ("owl", "raptor", "bird")}


def test_a_linker_that_finds_nothing_says_so(town, tmp_path, caplog):
    (path := tmp_path / "birds.ttl").write_text(BIRDS, encoding="utf-8")
    assert town.discover(town.street(), skos=path).sites[0].relevant_pages
    assert "found no concept" in caplog.text
    with pytest.raises(InputError, match="does not exist"):
        town.discover("http://voisin.example/", skos=tmp_path / "absent.ttl")
