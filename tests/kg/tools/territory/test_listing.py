import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg import Enseigne, InputError
from kg.search.territory.filters import parse_filter
from ontologies.vocabulary import load_vocabulary
from tests.support.build import BAKER, CARPENTER, ELECTRICIAN

VOCABULARY = load_vocabulary()


@pytest.fixture(scope="module")
def graph(demo_workspace):
    return Enseigne(demo_workspace.root)


@pytest.mark.parametrize(
    "where, names",
    [
        ("43.91B AND solaire", {"COUVERTURE SAUTERNAISE"}),
        ("observed:4391b ET SAUF declared:43.91B", {CARPENTER.legal_name}),
        ("declared:43.91 and not has:website", {"COUVERTURE LAGARDOLLE"}),
        (
            '75.00Z OR "pose de panneaux solaires" AND 43.91',
            {"COUVERTURE SAUTERNAISE", "CLINIQUE VÉTÉRINAIRE DES LANDES GIRONDINES"},
        ),
        ("(75.00Z OR installation-photovoltaique) AND F", {"COUVERTURE SAUTERNAISE", ELECTRICIAN.legal_name}),
        ("certified:43", set()),
    ],
)
def test_filters_join_by_and_or_and_not(graph, where, names):
    assert set(graph.establishments(where).rows["name"]) == names


def test_a_branch_has_its_own_phone_and_the_head_offices_is_apart(graph):
    (row,) = graph.establishments("boulangerie", communes=["Preignac", "33030"]).rows.to_dicts()
    assert (row["siret"], row["phone"], row["firm_phone"]) == (BAKER.shops[1].siret, ["+33536491002"], ["+33536491001"])


def test_personal_mailboxes_are_left_out_of_a_list(graph):
    assert graph.establishments("charpentier").rows["email"].to_list() == [[f"contact@{CARPENTER.domain}"]]


def test_a_trade_lists_those_that_only_declare_it(graph):
    declaring = graph.establishments("declared:45.20A").rows["siret"].to_list()
    assert declaring and graph.establishments("declared:garagiste").rows["siret"].to_list() == declaring


def test_a_narrow_speciality_needs_a_site_and_offers_its_subclass(graph):
    notes = " ".join(graph.establishments("zinguerie").notes)
    assert "needs a site" in notes and "`list 43.91B` has 4 in the area" in notes


def test_an_area_outside_the_graph_says_so(graph):
    listing = graph.establishments(communes="Pau")
    assert listing.rows.is_empty() and "no establishment in 1 of the area's 1 communes" in listing.notes[-1]


@pytest.mark.parametrize(
    "where, cause",
    [
        ("43 AND", "missing at the end"),
        ("(43", "not closed"),
        ("43 (10)", "AND or OR"),
        ("43 staff:10+", "AND or OR"),
        ("effectif:10+", "may also start with.*staff"),
        ("kebab", "on signs.*56.10C"),
        ("couvrer", "43.91B"),
        ("(" * 999, "200 words"),
    ],
)
def test_a_bad_filter_names_its_fault(where, cause):
    with pytest.raises(InputError, match=cause):
        parse_filter(where, VOCABULARY)


@given(
    st.lists(st.sampled_from(["43", "F", "AND", "OR", "NOT", "(", ")", '"', '""', "has:", "has:phone", "observed:43"]))
)
def test_any_filter_parses_or_is_refused(tokens):
    try:
        assert parse_filter(" ".join(tokens), VOCABULARY)
    except InputError as error:
        assert str(error).endswith(".")
