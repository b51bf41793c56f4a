import re

from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from extractors import parse_address
from ontologies.rdf.statements import iri, literal
from ontologies.text import Folded, flatten, fold, words


def test_folding_drops_case_accents_and_ligatures():
    assert fold("Gros ŒUVRE d’été") == "gros oeuvre d'ete"
    assert words("L'Haÿ-les-Roses, 94") == ["l", "hay", "les", "roses", "94"]


def test_a_ligature_is_spelt_out_and_found_again_where_it_was_written():
    folded = Folded("Œuvre • CŒUR, sœur Hele\u0300ne Łuk ? 5 €")
    assert folded.flat == "oeuvre | coeur, soeur helene luk ? 5 $"
    assert folded.text == "Oeuvre • COEUR, soeur Helène Łuk ? 5 €"
    written = [folded.written(*word.span()) for word in re.finditer("[a-z]+", folded.flat)]
    assert written == ["Œuvre", "CŒUR", "sœur", "Hele\u0300ne", "Łuk"]
    assert folded.restored("Noel au Coeur", 0, len(folded.flat)) == "Noel au Cœur"


def test_an_address_keeps_accents_that_were_written_apart_from_their_letters():
    assert parse_address("4 rue de l'E\u0301glise 57000 Metz").street == "rue de l'Église"


@given(st.text("aZ é?Œœæßﬃø\u0301\u00ad’–.\n"))
def test_with_or_without_offsets_it_is_the_same_folding(text):
    folded = Folded(text)
    assert folded.flat == flatten(text) == fold(text) == fold(folded.text)
    for word in re.finditer("[a-z]+", folded.flat):
        assert fold(folded.written(*word.span())) == word[0]


@given(st.text())
def test_the_spelt_text_has_the_offsets_of_the_flat_one(text):
    folded = Folded(text)
    assert len(folded.text) == len(folded.flat.encode("latin-1"))
    assert folded.offset(len(folded.flat)) == len(text)


@given(st.text())
def test_any_text_comes_back_from_its_literal(text):
    (triple,) = parse(f"{iri('http://a.example/a b>')} <urn:p> {literal(text, 'fr')} .", RdfFormat.N_TRIPLES)
    assert (triple.subject.value, triple.object.value) == ("http://a.example/a%20b%3E", text)
