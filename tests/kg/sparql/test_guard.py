from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Store

from kg.sparql.guard import check
from kg.sparql.jobs import QueryRefusedError, QuerySyntaxError
from kg.sparql.tokens import tokenize
from ontologies.errors import InputError
from tests.support.endpoint import BASE

LISTED = "http://127.0.0.1/listed"


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <x:y> {}",
        "service silent <x:y> {}",
        "SERVICESILENT<x:y>{}",
        "SERVICEx:c {}",
        "SERVICE#\n<x:y> {}",
        "?s ?p 1SERVICE<x:y>{}",
        "?s ?p trueSERVICEx:c{}",
        "VALUES ?e { <x:y> } SERVICE ?e {}",
        "FILTER EXISTS { SERVICE <x:y> {} }",
        "FILTER(?a<?b)SERVICEx:c#>\n{}",
        "FILTER(1<'>') SERVICE <x:y> {} #'\n",
        f"SERVICE <{LISTED}> {{ SERVICE <x:y> {{}} }}",
        f"SERVICE <{LISTED}> {{}} SERVICEx:c {{}}",
        f"SERVICE <{LISTED}/../other> {{}}",
    ],
)
def test_service_is_refused_however_it_is_spelt(pattern):
    with pytest.raises(QueryRefusedError, match="SERVICE"):
        check(f"PREFIX x: <x:> PREFIX trueSERZZZCEx: <x:> SELECT * {{ {pattern} }}", BASE, [LISTED])


def test_an_escaped_keyword_is_no_keyword():
    with pytest.raises(QuerySyntaxError):
        check(r"SELECT * { \u0053ERVICE <x:y> {} }", BASE)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?service { ?service ?p 'service après-vente' }",
        "SELECT (COUNT(?SERVICE) AS ?service) { ?SERVICE a sd:Service } # SERVICE <x:y> {}",
        "PREFIX service: <x:service#> SELECT * { service:a <x:service> '''\nSERVICE <x:y> {}''' }",
        "SELECT * { ?delete ?p 'INSERT DATA {}' }",
    ],
)
def test_the_words_are_harmless_elsewhere(query):
    assert check(query, BASE) == query


def test_a_listed_service_is_called_by_its_full_address():
    assert f"SILENT <{LISTED}>" in check(
        "PREFIX h: <http://127.0.0.1/> ASK { SERVICE SILENT h:listed {} }", BASE, [LISTED]
    )


@pytest.mark.parametrize("update", ["INSERT DATA { <a:a> <a:a> 1 }", "PREFIX a: <a:> #\n clear all", "LOAD <x:y>"])
def test_updates_are_refused(update):
    with pytest.raises(QueryRefusedError, match="read-only"):
        check(update, BASE)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?service\nWHERE { ?service ?p }", "line 2, column"),
        ("SELECT ?service { ?service ?p ?o", "line 1, column"),
        ("SELECT *\n{ ?s foaf:name ?o }", "line 2, column 6: the prefix foaf: is not declared"),
        ("SELECT * { FILTER(<x:f>(1)) }", "x:f"),
        ("ASK { ?s ?p '\udce9' }", "Unicode"),
        (" # nothing", "empty"),
        ("ASK " + "{" * 5000 + "}" * 5000, "deep"),
    ],
)
def test_a_fault_is_named(query, message):
    with pytest.raises(QuerySyntaxError, match=message):
        check(query, BASE)


PIECES = ["SERVICE", "service", "SILENT", "x:c", "<x:y>", "{}", "{", "}", "?s ?p ", "?a", "1", "true", ".", ";", " "]
PIECES += ["#", "\n", "\r", "'", '"', "'''", "\\", "<", ">", "FILTER(1<", ")", "(", "@en", "_:b", "SERVICEx:c{}"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_no_query_that_passes_makes_the_store_call_out(pieces):
    # The store cannot call an `x:` address, and says so with an error: that is the sign of an attempt.
    query = f"PREFIX x: <x:> SELECT * {{ {''.join(pieces)}\n}}"
    with suppress(InputError):
        list(Store().query(check(query, "x:/").replace("SILENT", " "), base_iri="x:/"))


@given(st.text())
def test_any_text_is_refused_cleanly_and_loses_no_character(text):
    assert all(text[token.start : token.end] == token.text for token in tokenize(text))
    with pytest.raises(InputError):
        check(f"SELECT !{text}", BASE)
