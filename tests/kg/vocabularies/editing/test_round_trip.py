import shutil
import subprocess
from pathlib import Path

import owlready2
import pytest
from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.editing.checks import check_vocabularies
from kg.vocabularies.editing.round_trip import apply_edit, export_scheme, read_edit, remove_scheme
from kg.vocabularies.official.importing import import_vocabularies
from ontologies.editing.decisions import Decision
from ontologies.loading import layers
from ontologies.namespaces import expand
from tests.support.vocab import EX, FRAMING, NAF, ROOFING, fresh, graph, kinds, parts, turtle_file, written

OWL_API = Path("/usr/share/java/owlapi-distribution.jar")
ZINC = expand("spec:zinguerie")
LEXICON = """naf:43.91B skos:altLabel "couvreur"@fr, "toiturier"@fr ; ens:mainJob rome:F1619 .
spec:zinguerie skos:broader naf:43.91B ; skos:prefLabel "zinguerie"@fr ."""
AXIOMS = """
ex:holds a owl:ObjectProperty, owl:TransitiveProperty . ex:weight a owl:AnnotationProperty .
ex:Thatch a owl:Class ; rdfs:label "chaumier"@fr ; ex:weight "1.50"^^xsd:decimal ; owl:disjointWith naf:43.91A ;
  rdfs:subClassOf naf:43.91B, [ a owl:Restriction ; owl:onProperty ex:holds ; owl:maxCardinality "1"^^xsd:nonNegativeInteger ] .
[] a owl:Axiom ; owl:annotatedSource ex:Thatch ; owl:annotatedProperty rdfs:subClassOf ; owl:annotatedTarget naf:43.91B ;
  rdfs:comment "Reed is a roof too."@en .
ex:Both a owl:Class ; rdfs:label "charpentier-couvreur"@fr ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (
  [ a owl:Restriction ; owl:onProperty ens:observedWithin ; owl:hasValue naf:43.91B ]
  [ a owl:Restriction ; owl:onProperty ens:observedWithin ; owl:hasValue naf:43.91A ] ) ] .
"""
MATERIALS = """ex:materials a skos:ConceptScheme .
ex:stone a skos:Concept ; skos:prefLabel "pierre"@fr ; skos:topConceptOf ex:materials ; skos:inScheme ex:materials .
ex:slate a skos:Concept ; skos:prefLabel "ardoise"@fr ; skos:broader ex:stone ; skos:inScheme ex:materials ."""


class Desk:
    def __init__(self, folder):
        self.folder, (self.workspace, self.settings) = folder, fresh(folder)
        self.store = DecisionStore(self.workspace)
        import_vocabularies(self.settings, written(folder / "naf.csv", NAF))

    def export(self, key="naf", name="export.owl"):
        export_scheme(key, self.settings, self.workspace, self.folder / name)
        return self.folder / name

    def bring(self, path):
        edit = read_edit(path, self.workspace, self.settings)
        apply_edit(edit, self.workspace, self.settings, "ontologist")
        return edit.changes

    def edited(self, add="", remove=(), key="naf"):
        ontology = graph(self.export(key)).parse(turtle_file(self.folder / "more.ttl", add))
        for pattern in remove:
            ontology.remove(pattern)
        ontology.serialize(self.folder / "edited.owl", format="xml")
        return self.folder / "edited.owl"

    @property
    def vocabulary(self):
        return vocabulary_for(self.workspace, self.settings)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "LEXICON", turtle_file(tmp_path / "lexicon" / "roofs.ttl", LEXICON).parent)
    return Desk(tmp_path)


def french(text):
    return Literal(text, lang="fr")


def test_an_export_is_a_labelled_class_tree_with_its_enrichments(desk):
    desk.store.record([Decision("accept", "lauze", ROOFING, "ontologist")])
    ontology = graph(path := desk.export())
    assert set(ontology) == set(graph(desk.export(name="export.ttl")))
    assert all(ontology.value(each, RDFS.label) for each in ontology.subjects(RDF.type, OWL.Class))
    assert (URIRef(ROOFING), SKOS.altLabel, french("lauze")) in ontology and (None, OWL.imports, None) not in ontology
    world = owlready2.World()
    assert len(list(world.get_ontology(path.as_uri()).load().classes())) > 10
    assert list(world[ROOFING].subclasses()) == [world[ZINC]]
    assert (world[ZINC].label.fr, world[ZINC].label.en) == (["zinguerie"], ["zinc work and guttering"])


def test_an_untouched_export_changes_nothing(desk):
    assert desk.bring(desk.export()) == desk.bring(desk.export(name="export.ttl")) == []
    assert not list(desk.workspace.decisions.rglob("*.ttl"))


def test_the_diff_comes_before_any_change(desk):
    path = desk.edited('naf:43.91B skos:altLabel "lauze"@fr .', [(None, None, french("toiturier"))])
    changes = read_edit(path, desk.workspace, desk.settings).changes
    assert changes == ['+ naf:43.91B skos:altLabel "lauze"@fr', '- naf:43.91B skos:altLabel "toiturier"@fr']
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "couvreur", "toiturier"}
    desk.bring(path)
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "couvreur", "lauze"}
    assert set(graph(path)) == set(graph(desk.export()))
    remove_scheme("naf", desk.workspace)
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "couvreur", "toiturier"}


def test_axioms_that_we_do_not_use_come_back_unchanged(desk):
    desk.bring(path := desk.edited(AXIOMS))
    assert desk.vocabulary.official(EX + "Thatch").iri == ROOFING
    assert desk.vocabulary.classify([EX + "Thatch", FRAMING]) == [EX + "Both"]
    for name in ("again.owl", "again.ttl"):
        assert read_edit(desk.export(name=name), desk.workspace, desk.settings).changes == []
        again = graph(desk.folder / name)
        assert next(again.objects(None, OWL.maxCardinality)).datatype == URIRef(expand("xsd:nonNegativeInteger"))
        assert "1.50" in (desk.folder / name).read_text(encoding="utf-8")
        (plain, axioms), (given, given_axioms) = parts(again), parts(graph(path))
        assert plain >= given and axioms == given_axioms


@pytest.mark.skipif(not OWL_API.exists() or not shutil.which("javac"), reason="needs Debian's libowlapi-java and a JDK")
def test_nothing_is_lost_when_the_owl_api_saves_the_file(desk):
    desk.bring(desk.edited(AXIOMS))
    before, saved = desk.vocabulary, desk.folder / "saved.owl"
    program = Path(__file__).parents[3] / "support" / "Resave.java"
    subprocess.run(
        ["java", "-cp", OWL_API.parent / "*", program, desk.export(), saved], check=True, capture_output=True
    )
    assert desk.bring(saved) == []
    assert set(desk.vocabulary.ntriples()) == set(before.ntriples())
    assert parts(graph(saved)) == parts(graph(desk.export()))


def test_renaming_and_moving_in_the_class_tree_takes_effect(desk):
    zinc = URIRef(ZINC)
    moved = 'spec:zinguerie rdfs:label "zingueur"@fr ; rdfs:subClassOf naf:43.91A .'
    desk.bring(desk.edited(moved, [(zinc, RDFS.label, french("zinguerie")), (zinc, RDFS.subClassOf, URIRef(ROOFING))]))
    assert (desk.vocabulary.concept(ZINC).label, desk.vocabulary.concept(ZINC).parents) == ("zingueur", [FRAMING])


def test_an_edited_export_is_checked_as_a_change_and_not_as_an_addition(desk, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no reasoner
    renamed = desk.edited(
        'spec:zinguerie skos:prefLabel "zingueur"@fr .', [(URIRef(ZINC), SKOS.prefLabel, french("zinguerie"))]
    )
    assert check_vocabularies(desk.settings, desk.workspace, [renamed]).problems == []


def test_decisions_taken_since_the_export_are_kept(desk):
    path = desk.edited('naf:43.91B skos:altLabel "chaume"@fr .')
    desk.store.record(
        [Decision("accept", "lauze", ROOFING, "colleague"), Decision("reject", "couvreur", ROOFING, "colleague")]
    )
    desk.bring(path)
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "toiturier", "chaume", "lauze"}


def test_an_edit_overrides_the_decisions_that_it_goes_against(desk):
    gone, kept = (Decision("speciality", name, ROOFING, "colleague") for name in ("lauzier", "chaumier"))
    desk.store.record(
        [
            gone,
            kept,
            Decision("accept", "bâche", ROOFING, "colleague"),
            Decision("reject", "toit", ROOFING, "colleague"),
        ]
    )
    additions = f'naf:43.91B skos:altLabel "toit"@fr . ex:Reed rdfs:subClassOf <{kept.target}> .'
    desk.bring(desk.edited(additions, [(URIRef(gone.target), None, None), (None, None, french("bâche"))]))
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "couvreur", "toiturier", "toit"}
    assert desk.vocabulary.descendants(ROOFING) == [kept.target, ZINC, EX + "Reed"]


def test_a_small_file_adds_and_removes_nothing_else(desk):
    assert len(desk.bring(turtle_file(desk.folder / "naf.ttl", 'naf:43.91B skos:altLabel "lauze"@fr .'))) == 1
    assert kinds(desk.vocabulary, ROOFING).keys() == {"Couvertures", "couvreur", "toiturier", "lauze"}


def test_a_users_scheme_is_replaced_by_its_next_version_and_exported_as_a_tree(desk):
    desk.bring(turtle_file(desk.folder / "Matériaux.ttl", MATERIALS))
    desk.store.record([Decision("accept", "schiste", EX + "slate", "colleague")])
    assert (URIRef(EX + "slate"), RDFS.subClassOf, URIRef(EX + "stone")) in graph(desk.export("materiaux"))
    assert len(desk.bring(turtle_file(desk.folder / "v2.ttl", MATERIALS.replace("ardoise", "lauze")))) == 2
    desk.bring(desk.edited('ex:slate skos:altLabel "phyllade"@fr .', key="materiaux"))
    assert kinds(desk.vocabulary, EX + "slate").keys() == {"lauze", "schiste", "phyllade"}
    assert desk.vocabulary.concept(EX + "slate").scheme == "materiaux"


def test_the_command_applies_only_when_told_and_fetches_no_import(cli, tmp_path, loopback):
    requests = []
    url = loopback(lambda environ, start: requests.append(environ))
    path = turtle_file(tmp_path / "materials.ttl", f"ex:o a owl:Ontology ; owl:imports <{url}/other> . {MATERIALS}")
    shown = cli("vocab", "import", path, "-w", tmp_path / "w")
    assert '"ardoise"@fr' in shown.stdout and "not fetched" in shown.stderr and not (tmp_path / "w").exists()
    cli("vocab", "import", path, "--apply", "-w", tmp_path / "w")
    assert (
        "broader: http://ontologist.example/stone pierre" in cli("vocab", "show", "slate", "-w", tmp_path / "w").stdout
    )
    assert "0 error(s), 0 warning(s)" in cli("vocab", "check", "-w", tmp_path / "w").stdout
    assert not requests
