from concurrent.futures import ThreadPoolExecutor

import pytest

from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.official.importing import import_vocabularies
from kg.vocabularies.recoding import candidate_scores, pending_terms
from ontologies.codes.schemes import concept_iri
from ontologies.editing.decisions import Decision, with_decisions, without_effect
from ontologies.errors import InputError
from ontologies.vocabulary import load_vocabulary
from tests.support.vocab import FRAMING, OTHER_ANIMALS, ROOFING, both_editions, fresh, graph, kinds

OFFICIAL = "Travaux de couverture par éléments"
ROOFS, BEES, PETS, POULTRY = (concept_iri("naf2025", code) for code in ("43.41H", "01.48G", "01.48H", "01.47Y"))


@pytest.fixture(scope="module")
def official():
    return load_vocabulary(lexicon=False)


@pytest.fixture(scope="module")
def recodable(tmp_path_factory):
    _, settings = fresh(folder := tmp_path_factory.mktemp("editions"))
    import_vocabularies(settings, both_editions(folder / "files"))
    return vocabulary_for(None, settings, lexicon=False)


def decision(action, phrase, concept=ROOFING, **details):
    return Decision(action, phrase, concept, "ontologist", **details)


@pytest.mark.parametrize(
    ("later", "phrases"),
    [
        (decision("reject", "LAUZE"), {}),
        (decision("ambiguous", "lauze"), {"lauze": "ambiguous"}),
        (decision("excluding", "lauze de jardin"), {"lauze": "name", "lauze de jardin": "excluding"}),
        (decision("edit", "toit en lauze", suggested="lauze"), {"toit en lauze": "name"}),
        (decision("move", "lauze", FRAMING, moved_from=ROOFING), {}),
    ],
)
def test_a_later_decision_overrides_an_earlier_one(official, later, phrases):
    decided = with_decisions(official, [decision("accept", "lauze"), later])
    assert kinds(decided, ROOFING) == {OFFICIAL: "name", **phrases}
    assert decided.fingerprint != official.fingerprint and kinds(official, ROOFING) == {OFFICIAL: "name"}


def test_a_speciality_is_created_under_its_code_and_takes_more_phrases(official):
    created = decision("speciality", "pose de lauzes", label="Lauzier")
    decided = with_decisions(official, [created, decision("accept", "toit de lauze", created.target)])
    assert decided.official(created.target).iri == ROOFING
    assert kinds(decided, created.target).keys() == {"Lauzier", "pose de lauzes", "toit de lauze"}


def test_undoing_restores_what_was_overridden_and_keeps_the_record(tmp_path):
    workspace, settings = fresh(tmp_path)
    store = DecisionStore(workspace)
    _, rejection = store.record([decision("accept", 'toit "lauze"'), decision("reject", 'toit "lauze"')])
    before = store.path.read_text(encoding="utf-8").splitlines()
    store.undo(rejection.id, "colleague")
    assert 'toit "lauze"' in kinds(vocabulary_for(workspace, settings, lexicon=False), ROOFING)
    assert [(each.author, each.undone_by) for each in store.history()] == [
        ("ontologist", ""),
        ("ontologist", "colleague"),
    ]
    assert [text for text in store.path.read_text(encoding="utf-8").splitlines() if "undone" not in text] == before
    assert len(graph(store.path)) == 14


def test_repeating_a_decision_records_nothing(tmp_path):
    store = DecisionStore(fresh(tmp_path)[0])
    assert [len(store.record([decision(action, "lauze")])) for action in ("accept", "accept", "reject", "accept")] == [
        1,
        0,
        1,
        1,
    ]


def test_reviewers_at_once_lose_nothing(tmp_path):
    workspace, _ = fresh(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda number: DecisionStore(workspace).record([decision("accept", f"toit {number}")]), range(20))
        )
    assert len(DecisionStore(workspace).active()) == 20


def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path):
    store = DecisionStore(fresh(tmp_path)[0])
    store.record([decision("accept", "lauze")])
    store.path.write_text(
        damaged := store.path.read_text(encoding="utf-8").replace('"accept"', '"maybe"'), encoding="utf-8"
    )
    with pytest.raises(InputError, match="known action"):
        store.record([decision("accept", "chaume")])
    assert store.path.read_text(encoding="utf-8") == damaged


def test_a_decision_on_a_withdrawn_code_is_reported_but_one_on_a_scheme_not_yet_imported_applies(official):
    decisions = [
        decision("accept", "x", concept_iri("naf", "43.91X")),
        decision("accept", "x", concept_iri("rome", "F1619")),
    ]
    assert without_effect(with_decisions(official, decisions), decisions) == decisions[:1]


def test_a_phrase_follows_a_one_to_one_link_both_ways(recodable):
    decided = with_decisions(recodable, [decision("accept", "lauze"), decision("ambiguous", "chaume", ROOFS)])
    assert kinds(decided, ROOFS)["lauze"] == "name"
    assert ("chaume", ROOFING, "ambiguous") in [term[:3] for term in decided.terms()]
    assert not pending_terms(decided)


def test_a_phrase_on_a_code_that_splits_waits_for_review(recodable):
    decided = with_decisions(
        recodable, [decision("accept", "miellerie", OTHER_ANIMALS), decision("reject", "miellerie", PETS)]
    )
    assert [(term.text, candidates) for term, candidates in pending_terms(decided)] == [("miellerie", [POULTRY, BEES])]
    assert "miellerie" not in kinds(decided, BEES)
    assert not pending_terms(with_decisions(decided, [decision("accept", "miellerie", BEES)]))


def test_a_sites_words_rank_the_new_codes(recodable):
    def supported(vocabulary, text):
        scores = candidate_scores(vocabulary, OTHER_ANIMALS, vocabulary.equivalents(OTHER_ANIMALS), [text])
        assert len(scores) == 3
        return [candidate for candidate, score in scores.items() if score]

    assert supported(recodable, "Notre élevage : chaque abeille butine le thym.") == [BEES]
    assert supported(recodable, "Élevage") == []
    taught = with_decisions(recodable, [decision("accept", "pension canine", PETS)])
    assert supported(taught, "Pension canine ouverte") == [PETS]
