import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontologies.errors import InputError
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import LABEL, XSD, Text, line
from ontologies.rdf.writing import rdf_xml, turtle
from tests.support.vocab import EX, turtle_file, written

XML = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<rdf:Description rdf:about="{about}"><rdfs:label>{label}</rdfs:label></rdf:Description></rdf:RDF>"""


def xml(label="tôle", entities="", about=EX + "a", encoding="UTF-8"):
    return XML.format(label=label, doctype=f"<!DOCTYPE rdf:RDF [{entities}]>", about=about, encoding=encoding)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_xml_is_read_in_its_encoding_and_with_its_abbreviations(tmp_path, encoding):
    (path := tmp_path / "a.owl").write_bytes(
        xml(entities=f'<!ENTITY ex "{EX}">', about="&ex;a", encoding=encoding).encode(encoding)
    )
    assert read_statements(path) == [(EX + "a", LABEL, Text("tôle"))]


def test_an_entity_never_reads_another_file(tmp_path):
    other = written(tmp_path / "other.txt", "private")
    with pytest.raises(InputError, match="never read"):
        read_statements(written(tmp_path / "a.owl", xml("&x;", f'<!ENTITY x SYSTEM "{other.as_uri()}">')))


def test_a_remote_context_is_never_fetched(tmp_path, loopback):
    requests = []
    url = loopback(lambda environ, start: requests.append(environ))
    with pytest.raises(InputError):
        read_statements(written(tmp_path / "a.jsonld", f'{{"@context": "{url}/context", "@id": "{EX}a"}}'))
    assert not requests


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xml("&b;", '<!ENTITY a "x"><!ENTITY b "&a;&a;">'), "more than an abbreviation"),
        (xml("<a>" * 300 + "</a>" * 300), "nest"),
        (xml()[:-5], "line 3"),
        ('<?xml version="1.0"?><Ontology/>', "OWL/XML"),
        ("Prefix(:=<http://a.example/>)", "functional"),
        ("<urn:a> <urn:b> <<( <urn:a> <urn:b> <urn:c> )>> .", "RDF 1.2"),
        ("<urn:a> <urn:b> .", "line 1"),
        pytest.param(
            "<urn:a> <urn:b> " + "<<( <urn:a> <urn:b> " * 99_999 + "1" + ")>>" * 99_999 + ".", "RDF 1.2", id="terms"
        ),
        pytest.param('{"urn:b":' * 50_000 + "1" + "}" * 50_000, "too deep", id="json"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_statements(written(tmp_path / "a.owl", content))


def test_blank_nodes_get_the_same_names_in_any_order(tmp_path):
    body = "ex:a ex:p ( [ ex:q 1 ] [ ex:q 2 ] [ ex:q 1 ] ) , [ ex:q 1 ] . ex:b ex:p [ ex:q 1 ] ."
    statements = read_statements(turtle_file(tmp_path / "a.ttl", body))
    lines = [line(statement).replace("_:b", "_:z") for statement in statements]
    random.Random(0).shuffle(lines)
    assert len(statements) == 14
    assert set(read_statements(written(tmp_path / "b.nt", "".join(lines)))) == set(statements)


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"], include_characters="\n\r\t ")))
def test_any_value_is_written_as_it_was_read(tmp_path_factory, text):
    statements = {(EX + "a", LABEL, Text(text, "fr")), (EX + "a", EX + "n", Text("01", "", XSD + "nonNegativeInteger"))}
    path = tmp_path_factory.getbasetemp() / "values.owl"
    for content in (turtle(statements).encode(), rdf_xml(statements)):
        path.write_bytes(content)
        assert set(read_statements(path)) == statements


@pytest.mark.parametrize("statement", [(EX + "a", LABEL, Text("\x1b")), (EX + "a", EX + "1", Text("x"))])
def test_what_rdf_xml_cannot_hold_is_refused_rather_than_written_broken(statement):
    with pytest.raises(InputError, match="Use Turtle"):
        rdf_xml([statement])
