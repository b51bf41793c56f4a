import itertools
import random
import re
from collections import Counter

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, Store

from kg.graph.statistics import measure
from kg.sparql.guard import check
from kg.sparql.optimizer.rewriter import rewrite
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES, expand
from tests.support.endpoint import BASE, load

seeded = random.Random(1)
NODES = [f"<n{number}>" for number in range(5)]
TANGLE = load(
    Store(),
    "".join(
        f"{seeded.choice(NODES)} <{seeded.choice('pqr')}> {seeded.choice([*NODES, '1', '2'])} ." for _ in range(32)
    ),
)
TANGLE_STATISTICS = measure(TANGLE)

variables = st.sampled_from(["?a", "?b", "?c", "$d"])
nodes = st.one_of(variables, variables, variables, st.sampled_from([*NODES[:2], "[]", "[ <q> ?b ]"]))
paths = st.sampled_from([*["<p>", "<q>", "<r>"] * 3, "?v", "^<p>", "<p>/<q>", "<p>|<r>", "<q>+", "<r>*", "!<p>"])


def shaped(template, *parts):
    return st.builds(template.format, *parts)


triples = shaped("{} {} {} .", nodes, paths, nodes) | shaped("{} <p> {}, 1 ; {} {} .", variables, nodes, paths, nodes)
simple = st.one_of(
    triples,
    triples,
    triples,
    shaped("FILTER({} != {})", variables, variables),
    shaped("FILTER(!BOUND({}))", variables),
    shaped("FILTER({}<2||{}>1)", variables, variables),
    shaped("BIND({} AS {})", variables | st.just("<n1>"), variables | st.just("?e")),
    shaped("VALUES {} {{ <n0> <n1> <n1> {} }}", variables, st.sampled_from(["", "UNDEF", "<absent>"])),
)


def sequences(elements):
    return st.lists(elements, min_size=1, max_size=4).map(" ".join)


def nested(groups):
    keywords = st.sampled_from(["OPTIONAL", "OPTIONAL", "MINUS", "FILTER EXISTS", "FILTER NOT EXISTS", ""])
    return sequences(
        st.one_of(
            simple,
            shaped("{} {{ {} }}", keywords, groups),
            shaped("{{ {} }} UNION {{ {} }}", groups, groups),
            shaped("{{ SELECT DISTINCT {} {{ {} }} }}", variables, groups),
        )
    )


patterns = nested(sequences(simple)) | nested(nested(sequences(simple)))
queries = shaped("SELECT {} {{ {} }}", st.sampled_from(["?a ?b ?c ?d ?e ?v", "*"]), patterns)
MOST_ROWS = 3000


def solutions(store, query):
    found = store.query(query, base_iri=BASE, prefixes=PREFIXES)
    return found.variables, Counter(tuple(row) for row in itertools.islice(found, MOST_ROWS))


def assert_equivalent(query):
    try:
        check(query, BASE)
    except InputError:
        assume(False)
    expected = solutions(TANGLE, query)
    assume(expected[1].total() < MOST_ROWS)
    assert solutions(TANGLE, rewrite(query, BASE, TANGLE, TANGLE_STATISTICS)) == expected


@settings(max_examples=300)
@example("SELECT ?b ?c { ?c !<p> ?b . ?b ?v ?c . ?c !<p> ?b }")
@example("SELECT ?d { FILTER EXISTS { BIND(<n1> AS ?d) ?b <q>+ ?c } ?d <q>|<r> <n0> }")
@example("SELECT ?a { [] <q>+ ?d . ?d <q> ?c OPTIONAL { ?d <r> ?b MINUS { [] ?v ?c } } ?c <q> ?a }")
@example("SELECT * { ?c <p> ?a . ?d <r> ?c OPTIONAL { SELECT ?a { VALUES ?c { <n0> <n1> } } LIMIT 2 } ?b ?v ?a }")
@given(queries)
def test_a_rewritten_query_has_the_same_solutions(query):
    assert_equivalent(query)


@settings(max_examples=200)
@given(st.data(), st.sampled_from([" ", "", "#}\n", "\t", ";", ".", "?", "+", "-1", "1.", "a", "true", "'x'@fr", "()"]))
def test_odd_spelling_changes_nothing(data, piece):
    query = "SELECT ?a ?b { ?a <p> ?b ; <q>/<r> ?c . OPTIONAL { ?b <r> 1 , ?d } FILTER ( ?a != ?c ) ?c <p> ?e } "
    gap = data.draw(st.sampled_from(list(re.finditer(r" |\?\w|<\w>", query))))
    try:
        query = check(query[: gap.start()] + piece + query[gap.end() :], BASE)
    except InputError:
        return
    assert_equivalent(query)


@pytest.fixture(scope="module")
def firms():
    lines = (
        f"<f{n}> a rov:RegisteredOrganization ; rdfs:label 'F{n}' ; ens:activity <trade{n % 200}> ;"
        f"org:hasSite <s{n}> . <s{n}> ens:commune <town{n % 2}> ."
        for n in range(2000)
    )
    return load(Store(), "".join(lines))


def order(store, pattern):
    rewritten = rewrite(f"SELECT ?name {{ {pattern} }}", BASE, store, measure(store))
    return re.findall(r"\ba\b|ens:\w+|org:\w+|rdfs:label|VALUES|OPTIONAL", rewritten)


def test_every_order_of_patterns_gets_the_plan_that_selects_first(firms):
    statistics = measure(firms)
    written = ["?f a rov:RegisteredOrganization", "?f rdfs:label ?name", "?f ens:activity <trade7>"]
    written.append("?f org:hasSite/ens:commune <town1>")
    plans = {
        rewrite(f"SELECT ?name {{ {' . '.join(shuffled)} }}", BASE, firms, statistics)
        for shuffled in itertools.permutations(written)
    }
    assert len(plans) == 1
    assert order(firms, " . ".join(written))[:3] == ["ens:activity", "org:hasSite", "ens:commune"]


def test_a_selective_pattern_moves_ahead_of_an_optional(firms):
    pattern = "?f a rov:RegisteredOrganization OPTIONAL { ?f rdfs:label ?name } ?f ens:activity <trade7>"
    assert order(firms, pattern) == ["ens:activity", "a", "OPTIONAL", "rdfs:label"]


def test_an_optional_starts_from_what_is_already_bound(firms):
    pattern = "?f ens:activity <trade7> OPTIONAL { ?s ens:commune <town1> . ?f org:hasSite ?s }"
    assert order(firms, pattern) == ["ens:activity", "OPTIONAL", "org:hasSite", "ens:commune"]


def test_a_towns_name_is_fetched_before_its_many_sites(firms):
    pattern = "?s ens:commune ?town . ?town rdfs:label ?name . VALUES ?town { <town1> } ?f org:hasSite ?s"
    assert order(firms, pattern) == ["VALUES", "rdfs:label", "ens:commune", "org:hasSite"]


@given(st.lists(st.text("ab \0é", max_size=3), min_size=1), st.sampled_from(["?name ?f", "DESC($name) ?f LIMIT 3"]))
def test_sorting_on_text_keeps_its_order(names, ordering):
    store = load(Store(), "".join(f"<f{number}> <name> {Literal(name)} ." for number, name in enumerate(names)))
    query = f"SELECT ?f ?name {{ ?f <name> ?name }} ORDER BY {ordering}"
    rewritten = rewrite(query, BASE, store, measure(store))
    assert "CONCAT" in rewritten
    assert list(store.query(rewritten, base_iri=BASE)) == list(store.query(query, base_iri=BASE))


def test_values_run_first(firms):
    assert order(firms, "?f rdfs:label ?name VALUES ?f { <f1> }") == ["VALUES", "rdfs:label"]


def test_a_sample_of_a_store_on_disk_gives_its_counts(firms, tmp_path):
    store = Store(tmp_path)
    store.bulk_extend(firms)
    communes = measure(store, sample=3000)[expand("ens:commune")]
    assert communes.triples == pytest.approx(2000, rel=0.2)
    assert communes.frequent[f"{BASE}town1"] == pytest.approx(1000, rel=0.25)
    assert communes.objects < 4
