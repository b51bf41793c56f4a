import pickle
import re
from pathlib import Path

import pytest
import rdflib

from ontologies.codes.registry_labels import legal_category_label, staff_band_label
from ontologies.codes.schemes import concept_iri, normalise_naf
from ontologies.converters.editions import whole_titles
from ontologies.loading.layers import CORE_FILE
from ontologies.namespaces import ENS, expand
from ontologies.vocabulary import Vocabulary, load_vocabulary
from tests.support.vocab import EX, FRAMING, ROOFING, kinds, turtle_file

ZINC = expand("spec:zinguerie")


@pytest.fixture(scope="module")
def shipped():
    return load_vocabulary()


def own(folder, body):
    return load_vocabulary(additions=[turtle_file(folder / "materials.ttl", body)], lexicon=False)


def test_all_of_naf_is_shipped_with_its_hierarchy(shipped):
    assert sum(each.scheme == "naf" and each.is_leaf for each in shipped.concepts.values()) == 732
    assert [shipped.concept(iri).code for iri in shipped.ancestors(ZINC)] == ["43.91B", "43.91", "43.9", "43", "F"]
    assert shipped.official(ZINC) == shipped.by_code("naf", "4391b")


def test_a_product_has_the_lexicons_label_and_its_place_before_any_import(shipped):
    product = shipped.links(ROOFING, "mainProduct")[0]
    assert shipped.concept(product).labels and shipped.concept(shipped.ancestors(product)[-1]).code == "F"


def test_without_the_lexicon_only_official_labels_remain():
    assert {term.origin for term in load_vocabulary(lexicon=False).terms()} == {"official"}


def test_the_two_editions_give_two_concepts_under_two_sections(shipped):
    vocabulary = shipped.with_codes("naf2025", ["6820G", "6820X", "0000Z"])
    old, new = concept_iri("naf", "68.20A"), concept_iri("naf2025", "68.20G")
    assert [vocabulary.concept(vocabulary.ancestors(iri)[-1]).code for iri in (old, new)] == ["L", "M"]
    assert len(vocabulary.concepts) == len(shipped.concepts) + 1


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("4391b", "43.91B"),
        (" 43.91 B", "43.91B"),
        ("439", "43.9"),
        ("f", "F"),
        ("0000Z", None),
        ("45.2J", None),
        ("1.1", None),
    ],
)
def test_naf_codes_get_one_spelling(given, code):
    assert normalise_naf(given) == code


def test_every_activity_has_an_english_label_that_sites_are_not_read_with(shipped):
    activities = [concept for concept in shipped.concepts.values() if concept.scheme in ("naf", "naf2025")]
    assert [concept.iri for concept in activities if "en" not in concept.labels] == []
    assert {term.lang for term in shipped.terms()} == {"fr"}
    assert shipped.concept(ROOFING).label_in("en") == "Roofers"


def test_a_concept_labelled_only_in_french_keeps_that_label_in_english(shipped):
    job = shipped.by_code("rome", "F1610")
    assert job.label_in("en") == job.labels["fr"]
    assert shipped.by_code("naf", "43").label_in("en") == "Specialised construction activities"


def test_it_is_the_same_once_saved_or_pickled(shipped, tmp_path):
    shipped.save(tmp_path / "saved.json")
    assert Vocabulary.load(tmp_path / "saved.json") == shipped == pickle.loads(pickle.dumps(shipped))


@pytest.mark.parametrize(
    "body",
    [
        'ex:slate a skos:Concept ; skos:prefLabel "ardoise"@fr ; skos:broader ex:stone . ex:stone a skos:Concept .',
        'ex:slate a skos:Concept ; skos:prefLabel "ardoise" . ex:stone a skos:Concept ; skos:narrower ex:slate .',
        'ex:slate a owl:Class ; rdfs:label "ardoise"@fr-FR ; rdfs:subClassOf ex:stone . ex:stone a owl:Class .',
        'ex:slate a owl:NamedIndividual, ex:stone ; rdfs:label "ardoise"@fr . ex:stone a owl:Class .',
        "@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . ex:stone a skos:Concept ."
        'ex:slate skos:broader ex:stone ; xl:prefLabel [ xl:literalForm "ardoise"@fr ] .',
    ],
)
def test_a_users_scheme_is_read_however_it_is_modelled(tmp_path, body):
    vocabulary = own(tmp_path, body)
    slate = vocabulary.concept(EX + "slate")
    assert (slate.scheme, slate.label, slate.parents) == ("materials", "ardoise", [EX + "stone"])
    assert kinds(vocabulary, slate.iri) == {"ardoise": "name"}
    assert "_:" not in "".join(vocabulary.ntriples())


def test_a_cycle_does_not_hang(tmp_path):
    vocabulary = own(tmp_path, "ex:a skos:broader ex:b . ex:b skos:broader ex:a .")
    assert vocabulary.ancestors(EX + "a") == vocabulary.descendants(EX + "a") == [EX + "b"]


def test_defined_classes_classify_firms(tmp_path):
    vocabulary = own(
        tmp_path,
        """
        ex:thatch skos:broader naf:43.91B . ex:solar a skos:Concept .
        ex:SolarRoofer owl:equivalentClass [ owl:intersectionOf ( rov:RegisteredOrganization
            [ owl:onProperty ens:observedWithin ; owl:hasValue naf:43.91B ]
            [ owl:onProperty ens:topic ; owl:someValuesFrom ex:solar ] ) ] .
        ex:Undeclared owl:equivalentClass [ owl:intersectionOf ( ex:SolarRoofer
            [ owl:complementOf [ owl:onProperty ens:declaredWithin ; owl:hasValue naf:43.91B ] ] ) ] .
        ex:Endless owl:equivalentClass _:loop . _:loop owl:complementOf _:loop .""",
    )
    both = [EX + "thatch", EX + "solar"]
    assert vocabulary.classify(both, declared=[ROOFING]) == [EX + "SolarRoofer"]
    assert vocabulary.classify(both, declared=[FRAMING]) == [EX + "SolarRoofer", EX + "Undeclared"]
    assert vocabulary.classify([ROOFING]) == vocabulary.classify([EX + "solar"], declared=[ROOFING]) == []


@pytest.mark.parametrize(
    ("title", "masculine", "feminine"),
    [
        ("Abatteur / Abatteuse de carrière", "Abatteur de carrière", "Abatteuse de carrière"),
        ("Chef gardien / Cheffe gardienne de musée", "Chef gardien de musée", "Cheffe gardienne de musée"),
        ("Garde forestier / forestière", "Garde forestier", "Garde forestière"),
        ("Homme / Femme de pont", "Homme de pont", "Femme de pont"),
        ("Chef d'équipe monteur / Cheffe monteuse avion", "Chef d'équipe monteur avion", "Cheffe monteuse avion"),
        ("Sound designer / Designer sonore", "Sound designer", "Designer sonore"),
    ],
)
def test_a_job_title_gives_two_whole_labels(title, masculine, feminine):
    assert whole_titles(title) == [masculine, feminine]


def test_every_term_in_use_is_declared_and_labelled_in_both_languages():
    core, root = rdflib.Graph().parse(CORE_FILE), Path(__file__).parents[2]
    patterns = ("shapes/*.ttl", "sparql/**/*.rq", "ontologies/lexicon/*.ttl", "kg/graph/**/*.py", "extractors/rdf.py")
    files = [file for pattern in patterns for file in root.glob(pattern)]
    used = {name for file in files for name in re.findall(r"\bens:(\w+)", file.read_text(encoding="utf-8"))}
    languages = {
        name: {label.language for label in core[rdflib.URIRef(ENS + name) : rdflib.RDFS.label]} for name in used
    }
    assert used and {name for name, found in languages.items() if found != {"fr", "en"}} == set()


def test_registry_codes_have_plain_names():
    assert [staff_band_label(band, "en") for band in ("12", "53", "NN")] == [
        "20 to 49 employees",
        "10,000 employees or more",
        None,
    ]
    assert legal_category_label("5499") == "Société à responsabilité limitée (SARL)"
