"""The shipped NAF 2025 files agree with one another and with the rev. 2 lexicon."""

from collections import Counter, defaultdict

import pytest

from ontologies.codes.naf import SHIPPED
from ontologies.codes.schemes import SCHEMES, official_code
from ontologies.loading.layers import LEXICON
from ontologies.namespaces import ENS
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import ALT_LABEL, BROADER, IN_SCHEME, PREF_LABEL, TERM_PROPERTIES

NAF2025 = SCHEMES["naf2025"]
KEYS = LEXICON / "naf2025-successors.ttl"
SOLD_BY_CHANNEL = {"47.82Z", "47.91B", "47.99A"}  # NAF 2025 files these sellers under their products


def values(statements, *predicates):
    """By subject, with codes and names in place of IRIs."""
    found = defaultdict(set)
    for subject, predicate, value in statements:
        if predicate in predicates:
            found[subject.rpartition("/")[2]].add(value.rpartition("/")[2] if isinstance(value, str) else value)
    return dict(found)


@pytest.fixture(scope="module")
def tree():
    return read_statements(SHIPPED / "naf2025.ttl")


@pytest.fixture(scope="module")
def successors():
    return values(read_statements(SHIPPED / "naf-naf2025.ttl"), ENS + "recodedAs")


@pytest.fixture(scope="module")
def predecessors(successors):
    found = defaultdict(set)
    for old, news in successors.items():
        for new in news:
            found[new].add(old)
    return dict(found)


@pytest.fixture(scope="module")
def main_successors():
    return values(read_statements(SHIPPED / "naf-main-links.ttl"), ENS + "mainSuccessor")


@pytest.fixture(scope="module")
def main_predecessors():
    return values(read_statements(SHIPPED / "naf-main-links.ttl"), ENS + "mainPredecessor")


@pytest.fixture(scope="module")
def lexicon():
    return [statement for file in LEXICON.glob("naf-*.ttl") for statement in read_statements(file)]


def test_the_tree_is_whole(tree):
    listed = {subject for subject, predicate, value in tree if (predicate, value) == (IN_SCHEME, NAF2025.iri)}
    codes = {official_code(iri)[1] for iri in listed}
    levels = Counter(NAF2025.level(code).name for code in codes)
    assert levels == {"section": 22, "division": 87, "group": 287, "class": 651, "subclass": 747}
    assert {NAF2025.parent(code) for code in codes} - {None} == {code for code in codes if len(code) < 6}
    assert values(tree, PREF_LABEL).keys() == codes


def test_each_code_has_one_label_per_language_and_no_two_subclasses_share_theirs(tree):
    labels = values(tree, PREF_LABEL)
    for code, texts in labels.items():
        assert sorted(text.lang for text in texts) == (["en", "fr"] if len(code) <= 2 else ["fr"]), code
    assert len({text.value for code, texts in labels.items() if len(code) == 6 for text in texts}) == 747


def test_the_links_reach_every_subclass_but_the_one_with_no_origin(tree, successors, predecessors):
    assert len(successors) == 732
    assert predecessors.keys() == {code for code in values(tree, IN_SCHEME) if len(code) == 6} - {"46.89Y"}


def test_splits_have_main_successors_among_their_own(successors, main_successors):
    assert main_successors.keys() == {old for old, news in successors.items() if len(news) > 1} - {"47.91B", "47.99A"}
    assert [old for old, news in main_successors.items() if not news <= successors[old]] == []


def test_merges_have_main_predecessors_among_their_own(predecessors, main_predecessors):
    assert main_predecessors.keys() == {new for new, olds in predecessors.items() if len(olds) > 1}
    assert [new for new, olds in main_predecessors.items() if not olds <= predecessors[new]] == []


def test_a_trade_is_still_found_after_the_switch(successors, predecessors, main_successors, main_predecessors):
    origins = predecessors | main_predecessors
    onward = {old: main_successors.get(old, news if len(news) == 1 else ()) for old, news in successors.items()}
    assert {old for old, news in onward.items() if not any(old in origins[new] for new in news)} == SOLD_BY_CHANNEL


def test_no_shop_is_taken_for_a_retail_intermediary(main_successors, main_predecessors):
    assert not any(news & {"47.91Y", "47.92J"} for news in main_successors.values())
    assert main_predecessors["47.91Y"] | main_predecessors["47.92J"] <= {"47.91A", "47.91B", "47.99A"}


def test_each_speciality_of_a_split_code_is_keyed_to_its_successors(lexicon, successors):
    keyed = values(read_statements(KEYS), ENS + "recodedAs")
    choices = {name: successors.get(parent, ()) for name, (parent,) in values(lexicon, BROADER).items()}
    assert keyed.keys() == {name for name, news in choices.items() if len(news) > 1}
    assert [name for name, news in keyed.items() if not news <= choices[name]] == []


def test_phrases_are_keyed_to_successors_of_splits_in_one_role_each(successors):
    keys = read_statements(KEYS)
    phrases = [(subject, value) for subject, predicate, value in keys if predicate in TERM_PROPERTIES.values()]
    assert len(phrases) == len(set(phrases))
    from_splits = {new for news in successors.values() if len(news) > 1 for new in news}
    assert values(keys, *TERM_PROPERTIES.values()).keys() <= from_splits


def test_words_tell_the_main_successors_of_a_split_apart(main_successors):
    keys = read_statements(KEYS)
    named = values(keys, ALT_LABEL, TERM_PROPERTIES["ambiguous"]).keys()
    named |= set().union(*values(keys, ENS + "recodedAs").values())
    unnamed = {old for old, news in main_successors.items() if len(news) > 1 and not news <= named}
    assert unnamed == {"47.11A", "74.90A"}  # one splits by floor area, the other by no words that sites use
