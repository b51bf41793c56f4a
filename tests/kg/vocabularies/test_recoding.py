import pytest

from extractors.model import Page
from extractors.site import SiteReader
from kg.vocabularies.descriptions import crossing_notes, homonym
from kg.vocabularies.recoding import counterpart_shown, pending_terms
from ontologies.codes.naf import edition_of
from ontologies.codes.schemes import concept_iri
from ontologies.editing.decisions import Decision, with_decisions
from ontologies.namespaces import expand
from ontologies.vocabulary import load_vocabulary


def iri(code):
    return concept_iri(edition_of(code), code)


@pytest.fixture(scope="module")
def shipped():
    return load_vocabulary()


def test_a_pharmacy_is_no_intermediary_but_a_mail_order_firm_is_a_retailer(shipped):
    assert iri("47.92J") in shipped.equivalents(iri("47.73Z"))
    assert iri("47.92J") not in shipped.enclosing(iri("47.73Z"))
    assert iri("47.73Z") not in shipped.enclosing(iri("47.92J"))
    newer = [shipped.concepts[name] for name in shipped.enclosing(iri("47.91B")) if "naf2025" in name]
    assert sorted(concept.code for concept in newer) == ["47", "G"]


def test_a_usual_counterpart_is_a_main_one_and_comes_first(shipped):
    usual = {name: found for name in shipped.concepts if (found := shipped.links(name, "usualCounterpart"))}
    assert usual[iri("71.12Y")] == [iri("71.12B")]
    assert all(shipped.counterparts(name)[:1] == found for name, found in usual.items())


def test_a_known_counterpart_rules_out_the_presumed_ones(shipped):
    assert {iri("96.21G"), iri("96.21H")} <= set(shipped.enclosing(iri("96.02A")))
    assert iri("96.21G") not in shipped.enclosing(iri("96.02A"), iri("96.21H"))


def test_a_speciality_follows_its_trade_or_the_successor_that_it_means(shipped):
    assert shipped.counterparts(expand("spec:zinguerie")) == [iri("43.41H")]
    assert shipped.counterparts(expand("spec:mandataire-auto")) == [iri("47.92G")]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("43.91B", "", "43.41H"),
        ("47.73Z", "Pharmacie, intermédiaire de vente en ligne et place de marché", "47.73Y"),
        ("96.02A", "Coiffeuse à domicile : je me déplace chez vous", "96.21H"),
        ("96.02A", "Notre salon de coiffure vous accueille", "96.21G"),
        ("96.09Z", "Salon de toilettage pour chiens et chats", "96.99G"),
        ("96.09Z", "Studio de tatouage et de piercing", "96.99H"),
        ("96.09Z", "Bienvenue", None),
        ("96.02A", "Bienvenue", "96.21G"),
        ("45.11Z", "Nos voitures, pour les particuliers et les professionnels", "47.81Y"),
    ],
)
def test_a_sites_words_choose_among_the_main_successors(shipped, code, text, expected):
    assert counterpart_shown(shipped, iri(code), text, [text]) == (expected and iri(expected))


def test_insees_note_on_a_link_tells_successors_apart(shipped):
    concept = shipped.concepts[iri("96.99H")]
    notes = {"common_content": ["96.09Z : Cireurs de chaussures", "93.29Z : Voituriers"]}
    noted = type(shipped)(
        shipped.concepts | {concept.iri: concept._replace(notes=notes)}, shipped.own_terms, {}, shipped.complete, ""
    )
    assert counterpart_shown(noted, iri("96.09Z"), "", ["cireur"]) == concept.iri
    assert counterpart_shown(shipped, iri("96.09Z"), "", ["cireur"]) is None


def test_a_users_phrase_follows_the_one_main_successor_and_waits_where_there_are_several(shipped):
    decisions = [
        Decision("accept", "officine de quartier", iri("47.73Z")),
        Decision("accept", "frisotte", iri("96.02A")),
    ]
    vocabulary = with_decisions(shipped, decisions)
    assert "officine de quartier" in [term.text for term in vocabulary.terms_of(iri("47.73Y"))]
    assert [pending.term.text for pending in pending_terms(vocabulary)] == ["frisotte"]


def test_a_speciality_made_under_a_2025_code_is_read_in_sites(shipped):
    decision = Decision("speciality", "toits en tavaillons vosgiens", iri("43.41H"))
    html = "<title>Toits Alpha</title><h1>Couvreur</h1><p>Nous réalisons vos toits en tavaillons vosgiens.</p>"
    reading = SiteReader(with_decisions(shipped, [decision])).read(
        [Page("https://alpha.example/", "index.html", html.encode(), "")]
    )
    assert {decision.target, iri("43.91B")} <= {found.concept for found in reading.assertions}


@pytest.mark.parametrize(("code", "differs"), [("43.91", True), ("K", True), ("47.73", False), ("43.91B", False)])
def test_a_code_that_both_editions_have_may_mean_two_things(shipped, code, differs):
    assert bool(homonym(shipped, shipped.by_code("naf", code))) == differs


def test_a_crossing_that_is_not_exact_says_so(shipped):
    def notes(code):
        return " ".join(crossing_notes(shipped, shipped.concepts[iri(code)]))

    assert notes("43.91B").endswith("it takes 43.41H.")
    assert "47.40Y, and with them firms of 47.41Z, 47.43Z" in notes("47.42Z")
    assert "No code of NAF 2025 stands for 47.82Z" in notes("47.82Z")
