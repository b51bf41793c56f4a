from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from ontologies.rdf.statements import iri, literal
from ontologies.text import fold, words


def test_folding_drops_case_accents_and_ligatures():
    assert fold("Gros ŒUVRE d’été") == "gros oeuvre d'ete"
    assert words("L'Haÿ-les-Roses, 94") == ["l", "hay", "les", "roses", "94"]


@given(st.text())
def test_any_text_comes_back_from_its_literal(text):
    (triple,) = parse(f"{iri('http://a.example/a b>')} <urn:p> {literal(text, 'fr')} .", RdfFormat.N_TRIPLES)
    assert (triple.subject.value, triple.object.value) == ("http://a.example/a%20b%3E", text)
