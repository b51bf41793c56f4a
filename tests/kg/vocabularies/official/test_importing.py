import owlready2
import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store
from werkzeug import Request, Response

from kg.core.settings import load_settings
from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.official import insee
from kg.vocabularies.official.importing import ensure_imported, import_vocabularies
from ontologies.codes.schemes import concept_iri
from ontologies.errors import InputError, ServiceError
from tests.support import vocab
from tests.support.vocab import ROOFING, fresh, kinds, written

GRAPHS = """
@prefix g: <http://rdf.insee.fr/graphes/codes/> . @prefix euro: <http://eurovoc.europa.eu/schema#> .
g:nafr2 {
  naf:43.91B skos:notation "43.91B" ; skos:inScheme ex:s ; skos:prefLabel "Couvertures"@fr, "Roofing"@en ;
    xkos:coreContentNote ex:now, ex:old, ex:english .
  ex:now dct:language "fr"^^xsd:language ; euro:noteLiteral "<div><ul><li>la <b>pose</b> d&#39;ardoises</li><li>le chaume</li></ul></div>" .
  ex:old dct:language "fr"^^xsd:language ; euro:noteLiteral "périmé" ; <http://rdf.insee.fr/def/base#validUntil> "2015" .
  ex:english dct:language "en"^^xsd:language ; euro:noteLiteral "slating" .
}
g:naf2025 { naf2025:43.41H skos:notation "43.41H" ; skos:inScheme ex:s ; skos:prefLabel "Toitures"@fr . }
g:cpfr21 { cpf:43.91.19 skos:notation "43.91.19" ; skos:inScheme ex:s ; skos:prefLabel "Toits posés"@fr . }
g:nafr2-cpfr21 { ex:link xkos:sourceConcept naf:43.91B ; xkos:targetConcept cpf:43.91.19 . }
"""


@pytest.fixture
def publishers(loopback, tmp_path):
    """`publishers(down=[...])` gives settings that point at them, and the paths that were asked for."""
    store = Store()
    store.load(path=vocab.turtle_file(tmp_path / "insee.trig", GRAPHS), format=RdfFormat.TRIG)
    files = {
        "rome": vocab.rome_zip(),
        "naf_correspondence": vocab.correspondence(),
        "naf": vocab.NAF.encode(),
        "naf2025": vocab.NAF2025.encode(),
        "cpf": vocab.workbook(Liste=[["CPF rév. 2.1"], ["CODE", "LIBELLE"], ["43.91.19", "Toits posés"]]),
    }

    def start(down=()):
        asked = []

        @Request.application
        def app(request):
            asked.append(name := request.path[1:])
            if name in down:
                return Response(status=503)
            if name in files:
                return Response(files[name])
            return Response(store.query(request.values["query"]).serialize(format=QueryResultsFormat.JSON))

        url = loopback(app)
        urls = {f"{name}_url": f"{url}/{name}" for name in (*files, "insee_sparql")}
        return load_settings(cache_dir=tmp_path / "cache", service_retries=0, **urls), asked

    return start


def test_the_publishers_give_labels_notes_and_links(publishers, monkeypatch):
    monkeypatch.setattr(insee, "PAGE_ROWS", 1)
    settings, asked = publishers()
    assert not import_vocabularies(settings).failures
    vocabulary = vocabulary_for(None, settings, lexicon=False)
    roofing = vocabulary.concept(ROOFING)
    assert roofing.labels == {"fr": "Couvertures", "en": "Roofing"}
    assert roofing.notes == {"includes": ["la pose d'ardoises", "le chaume"]}
    assert roofing.links["associatedProduct"] == [concept_iri("cpf", "43.91.19")]
    assert roofing.links["broadMatch"] == ["http://data.europa.eu/ux2/nace2/4391"]
    assert vocabulary.equivalents(ROOFING) == [concept_iri("naf2025", "43.41H")]
    (job,) = vocabulary.links(concept_iri("naf", "43"), "associatedJob")
    assert kinds(vocabulary, job).keys() == {"Couvreur", "Couvreuse", "Poseur de bardeaux", "Poseuse de bardeaux"}
    assert asked.count("rome") == 1 and "naf" not in asked


def test_spreadsheets_stand_in_for_the_endpoint_and_erase_no_note(publishers):
    import_vocabularies(publishers()[0])
    settings, _ = publishers(down=["insee_sparql"])
    summary = import_vocabularies(settings)
    assert summary.failures.keys() == {"naf-cpf"} and summary.counts["naf2025"]["subclasses"] == 4
    roofing = vocabulary_for(None, settings, lexicon=False).concept(ROOFING)
    assert roofing.notes and roofing.labels["en"] == "Roofing" and roofing.links["associatedProduct"]


def test_a_build_goes_on_when_a_publisher_is_down_and_does_not_keep_asking(publishers, caplog):
    settings, asked = publishers(down=["rome"])
    ensure_imported(settings)
    assert "Going on without ROME 4.0" in caplog.text and "503" in caplog.text
    assert vocabulary_for(None, settings, lexicon=False).complete == ["naf", "naf2025", "cpf"]
    asked.clear()
    ensure_imported(settings)
    assert not asked


def test_offline_no_publisher_is_asked(tmp_path):
    _, settings = fresh(tmp_path)
    with pytest.raises(ServiceError, match="--offline forbids"):
        import_vocabularies(settings)


def test_a_new_edition_names_the_codes_it_withdraws(tmp_path):
    workspace, settings = fresh(tmp_path)
    import_vocabularies(settings, written(tmp_path / "naf.csv", vocab.NAF), workspace)
    summary = import_vocabularies(
        settings, written(tmp_path / "naf.csv", vocab.NAF.replace("43.91B", "43.91C")), workspace
    )
    assert summary.withdrawn == {"naf": ["43.91B"]}
    assert not vocabulary_for(workspace, settings).concept(ROOFING)
    assert vocabulary_for(None, settings, lexicon=False).concept(ROOFING)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("naf.csv", vocab.NAF + "1.1;Cultures\n", "row 6: 1.1 is not a NAF"),
        ("rome.zip", "PK", "not a readable zip"),
        ("naf_notes.jsonl", '{"code": "A", "label": "a"}\n{"code": "B", "label": "b", "text": 1}', "line 2"),
        ("firms.csv", "Code;Libellé\n5499;SARL\n", "holds no list"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_saved(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        import_vocabularies(fresh(tmp_path)[1], written(tmp_path / "files" / name, content).parent)
    assert not list(tmp_path.rglob("*.owl"))


def test_the_real_files_give_every_code(shared, tmp_path):
    _, settings = fresh(tmp_path)
    summary = import_vocabularies(settings, shared / "data" / "reference")
    assert [next(iter(counts.values())) for counts in summary.counts.values()] == [732, 747, 3218, 1584, 4353, 2920]
    assert summary.counts["rome"]["titles"] == 13120
    vocabulary = vocabulary_for(None, settings)
    assert {"Abatteur de carrière", "Abatteuse de carrière"} <= kinds(vocabulary, concept_iri("rome", "F1402")).keys()
    assert vocabulary.by_code("cpf", "43.91.19").label == "Autres travaux de couverture"
    assert (
        vocabulary.concept(vocabulary.ancestors(concept_iri("naf2025", "68.20G"))[-1]).label == "Activités immobilières"
    )
    world = owlready2.World()
    world.get_ontology((summary.folder / "naf2025.owl").as_uri()).load()
    assert world[concept_iri("naf2025", "68.20G")] in world[concept_iri("naf2025", "M")].descendants()
