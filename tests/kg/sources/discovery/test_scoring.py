import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.sources.discovery.keywords import stem
from kg.sources.discovery.linkers import LinkedConcept
from kg.sources.discovery.profile import Profile
from kg.sources.discovery.reading import PageReading
from kg.sources.discovery.scoring import Scorer, concept_shares, keyword_shares, similarity

CATEGORIES = {"A": {"x", "y"}, "B": {"z"}, "C": {"x", "y", "w", "v"}, "D": {"z", "x"}}


def test_equation_one_gives_the_value_worked_by_hand():
    # A: 0.75 x (2/4 + 1/2) / 2; B: 0.25 x (0/4 + 1/2) / 2
    assert concept_shares({"A": 3, "B": 1}, ["C", "D"], CATEGORIES) == {"A": 0.375, "B": 0.0625}


def test_the_keyword_side_is_a_cosine():
    # (4 x 12) / (5 x 13)
    assert keyword_shares({"zinc": 3, "slate": 4}, {"slate": 12, "bread": 5}) == {"slate": pytest.approx(48 / 65)}


@pytest.mark.parametrize(("delta", "expected"), [(0.6, 0.38), (1, 0.5), (0, 0.2)])
def test_delta_weighs_the_concepts(delta, expected):
    assert similarity({"A": 0.5}, {"zinc": 0.2}, delta) == pytest.approx(expected)


def test_nothing_in_common_and_nothing_at_all_score_zero():
    assert concept_shares({"A": 1}, ["B"], CATEGORIES) == concept_shares({"A": 1}, [], CATEGORIES) == {}
    assert keyword_shares({"zinc": 1}, {}) == keyword_shares({}, {"zinc": 1}) == {}


weights = st.dictionaries(st.sampled_from("ABCD"), st.floats(0.001, 100))


@given(weights, weights, st.floats(0, 1))
def test_similarity_stays_between_zero_and_one(profile, page, delta):
    value = similarity(concept_shares(profile, list(page), CATEGORIES), keyword_shares(profile, page), delta)
    assert 0 <= value <= 1 + 1e-9


def score(**options):
    known = {iri: LinkedConcept(iri, iri.lower(), frozenset(names)) for iri, names in CATEGORIES.items()}
    profile = Profile(examples=[], keywords={"zinc": 3, "slates": 4}, concepts={"A": 3, "B": 1}).changed(**options)
    page = PageReading("", "en", {stem("slate", "en"): 12, "bread": 5}, {}, {"C": 0.6, "D": 0.4})
    return Scorer(profile, known).score(page)


def test_a_page_scores_by_the_formula_and_its_terms_add_up():
    assert score().value == pytest.approx(0.6 * 0.4375 + 0.4 * 48 / 65)
    assert score().terms == [("slates", 0.2954), ("a", 0.225), ("b", 0.0375)]


def test_only_the_heaviest_terms_are_used():
    assert score(keyword_count=1, concept_count=1).value == pytest.approx(0.6 * 2 / 4 + 0.4 * 12 / 13)


def test_without_concepts_keywords_have_the_whole_score():
    assert score(concepts={}).value == pytest.approx(48 / 65)
