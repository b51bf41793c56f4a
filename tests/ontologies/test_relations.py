import pytest

from ontologies.codes.schemes import official_code
from ontologies.editing.integrity import Integrity
from ontologies.loading.layers import LEXICON, RELATIONS, VocabularyFiles, core_statements, stack
from ontologies.namespaces import ENS, expand, shorten
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import LABEL, iris
from ontologies.relations import Relations, stated_relations, value_fault
from ontologies.vocabulary import Vocabulary, load_vocabulary
from tests.support.vocab import turtle_file


@pytest.fixture(scope="module")
def shipped():
    return load_vocabulary()


@pytest.fixture(scope="module")
def official():
    return load_vocabulary(lexicon=False)


def test_the_shipped_relations_name_known_concepts_and_labelled_terms(shipped):
    files = [*RELATIONS.glob("*.ttl"), *LEXICON.glob("trades-*.ttl")]
    statements = [statement for file in files for statement in read_statements(file)]
    names = set(iris(node for statement in statements for node in statement))
    concepts = {name for name in names if official_code(name) or name.startswith(expand("spec:"))}
    labelled = {subject for subject, predicate, _ in core_statements() if predicate == LABEL}
    assert set(statements) == set(shipped.relations)
    assert concepts and concepts <= shipped.concepts.keys()
    assert {name for name in names if name.startswith(ENS)} <= labelled


def test_what_is_said_of_a_division_holds_under_it_unless_a_narrower_concept_differs(official):
    relations = Relations(official)
    assert [relations.business_type(code) for code in ("10.51A", "10.71C", "69.10Z")] == ["Maker", "CraftShop", None]
    assert relations.same_family("43.91B", "16.23Z") and not relations.same_family("43.91B", "16.10A")
    assert relations.buys_from("56.10A", "01.21Z") and not relations.buys_from("01.21Z", "56.10A")
    assert relations.wholesalers_of("43.91B") == ["46.73A"]
    assert relations.marked_up_as("RoofingContractor") == {"43.91A", "43.91B"}


@pytest.mark.parametrize(
    ("field", "speciality", "subclass"),
    [
        ("Panneaux solaires photovoltaïques", "spec:installation-photovoltaique", "naf:43.21A"),
        ("ETUDE solaire photovoltaïque", "spec:etudes-thermiques", "naf:71.12B"),
        ("Fenêtres de toit", "spec:pose-de-fenetres-de-toit", "naf:43.91B"),
        ("Isolation des planchers bas", "naf:43.29A", "naf:43.29A"),
    ],
)
def test_a_field_of_work_certifies_the_narrowest_concept_there_is(shipped, official, field, speciality, subclass):
    found = [shorten(Relations(vocabulary).certified_activity(field)) for vocabulary in (shipped, official)]
    assert found == [speciality, subclass]


def test_a_users_relations_count_in_either_edition_and_survive_saving(official, tmp_path):
    body = """<https://firm.example/family> ens:familyMember naf:75.00Z, naf2025:43.41H .
        naf:43.91B ens:businessType ens:Shop .
        <https://firm.example/field> ens:fieldWords "Ramonage" ; ens:precedence "soon" ; ens:certifies naf:81.22Z ."""
    edited = load_vocabulary(additions=[turtle_file(tmp_path / "mine.ttl", body)], lexicon=False)
    edited.save(tmp_path / "saved.json")
    relations = Relations(Vocabulary.load(tmp_path / "saved.json"))
    assert edited.fingerprint != official.fingerprint
    assert relations.same_family("43.91B", "75.00Z") and not Relations(official).same_family("43.91B", "75.00Z")
    assert relations.business_type("43.91B") == "Shop"
    assert relations.certified_activity("ramonage") == expand("naf:81.22Z")
    assert relations.certified_activity("ramonage de chaudières") == expand("naf:43.22B")
    assert relations.certified_activity("Peinture") is None


def test_a_users_relation_to_a_code_that_does_not_exist_is_reported(tmp_path):
    mine = turtle_file(tmp_path / "mine.ttl", "naf:46.38B ens:carriesGoodsOf naf:01.99Z .")
    layers = stack(VocabularyFiles.find([], [mine], lexicon=False))
    (problem,) = Integrity(layers, Vocabulary.of(layers)).problems()
    assert str(problem) == "warning: withdrawn: naf:46.38B names naf:01.99Z, which is not in this edition"


@pytest.mark.parametrize(
    ("relation", "value"), [("businessType", "ens:Shopp"), ("businessType", '"Shop"'), ("trait", "ens:Shop")]
)
def test_a_misspelt_trait_or_business_type_is_ignored_and_explained(tmp_path, relation, value):
    mine = turtle_file(tmp_path / "mine.ttl", f"naf:43.91B ens:{relation} {value} .")
    edited = load_vocabulary(additions=[mine], lexicon=False)
    (fault,) = filter(None, map(value_fault, edited.relations))
    assert fault.startswith(f"has ens:{relation} {value}, which is ignored: write one of ens:")
    assert Relations(edited).business_type("43.91B") == "Contractor"


def test_a_concepts_relations_are_its_own_and_those_above_it(official):
    baker, roofer = (stated_relations(official, expand(name)) for name in ("naf:10.71C", "naf:43.91B"))
    assert baker["business type"] == [ENS + "CraftShop"]
    assert baker["marked up as"] == [expand("schema:Bakery")]
    assert roofer["wholesalers"] == [expand("naf:46.73A")]
