from collections import Counter

import pytest

from kg.search.thesaurus import Thesaurus
from kg.vocabularies.lookup import find_concepts, find_meaning
from kg.vocabularies.phrases import english_key, french_trade_key
from ontologies.editing.integrity import Integrity
from ontologies.errors import InputError
from ontologies.loading.layers import VocabularyFiles, stack
from ontologies.text import words
from ontologies.trades import trades_of
from ontologies.vocabulary import Vocabulary, load_vocabulary
from tests.support.vocab import turtle_file


@pytest.fixture(scope="module")
def shipped():
    return load_vocabulary()


@pytest.fixture(scope="module")
def thesaurus(shipped, tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "thesaurus.json"
    Thesaurus.of(shipped).save(path)
    return Thesaurus.load(path)


def codes(iris, vocabulary):
    return " ".join(sorted(vocabulary.concepts[iri].code for iri in iris if vocabulary.concepts[iri].is_official))


@pytest.mark.parametrize(
    ("typed", "declared"),
    [
        ("restaurants", "56.10A 56.10B 56.10C"),
        ("garagiste", "45.20A"),
        ("avocates", "69.10Z"),
        ("boulangerie", "10.71B 10.71C 47.24Z"),
        ("contrôle technique", "71.20A"),
        ("cabinet de kiné", "86.90E"),
        ("boutique de chaussures", "47.72A"),
        ("magasin de produits surgelés", "47.11A"),
        ("plumbers", "43.22A"),
        ("plumbing company", "43.22A"),
        ("chemist's", "47.73Z"),
        ("drug store", "47.73Z"),
        ("hair dresser", "96.02A"),
        ("bakeries", "10.71B 10.71C 47.24Z"),
        ("auto rental", "77.11A"),
        ("toy manufacturer", "32.40Z"),
        ("Primary schools", "85.20Z"),
    ],
)
def test_a_trade_is_the_codes_that_people_mean_in_lists_and_in_searches(shipped, thesaurus, typed, declared):
    meaning = find_meaning(typed, shipped)
    assert codes(meaning.concepts, shipped) == declared
    assert not meaning.is_narrow
    assert thesaurus.meaning(words(typed)) == meaning


@pytest.mark.parametrize(
    ("typed", "filed", "sign"),
    [
        ("tatoueur", "96.09Z", "tattoo"),
        ("toilettage chien", "96.09Z", "toiletteur"),
        ("zingueur", "43.91B", "zinguerie"),
        ("pizzeria", "56.10A 56.10C", "pizza"),
        ("notaries", "69.10Z", "notaire"),
        ("Indian restaurant", "56.10A 56.10C", "tandoori"),
        ("restaurant alsacien", "56.10A", "restaurant alsacien"),
    ],
)
def test_a_narrow_trade_needs_a_site_or_a_sign_and_offers_its_subclasses_apart(shipped, typed, filed, sign):
    meaning = find_meaning(typed, shipped)
    assert meaning.is_narrow
    assert (codes(meaning.concepts, shipped), codes(meaning.broader, shipped)) == ("", filed)
    assert sign in meaning.wordings


def test_the_work_of_a_subclasss_main_speciality_means_the_subclass_too(shipped):
    assert codes(find_meaning("courroie de distribution", shipped).concepts, shipped) == "45.20A"


def test_a_code_means_that_concept_alone(shipped):
    assert codes(find_meaning("5610a", shipped).concepts, shipped) == "56.10A"
    assert find_meaning("spec:avocat", shipped).is_narrow


def test_a_trade_does_not_hint_at_those_that_only_mention_it(thesaurus):
    assert thesaurus.hinted(["restaurants"]) == []
    assert thesaurus.hinted(["tiramisu"])


@pytest.mark.parametrize(
    "typed", ["location", "station", "car", "coin", "gps", "taverny", "hotel centre", "pizza place", ""]
)
def test_french_words_are_not_read_as_english(thesaurus, typed):
    assert thesaurus.meaning(typed.split()) is None


@pytest.mark.parametrize(("typed", "other"), [("armes", "armee"), ("poison", "poisson"), ("muses", "musee")])
def test_a_lone_word_is_not_another_with_the_same_stem(thesaurus, typed, other):
    meaning = thesaurus.meaning([typed])
    assert meaning is None or meaning.concepts != thesaurus.meaning([other]).concepts


def test_english_words_are_known_and_corrected_but_come_after_french_ones(thesaurus):
    assert thesaurus.knows("hairdressers") and thesaurus.knows("stores")
    assert thesaurus.nearest("locksmth") == ["locksmith"]
    assert [text for _, text, _ in thesaurus.starting_with("plumber")][:1] == ["plumber"]
    assert "painter" not in [text for _, text, _ in thesaurus.starting_with("pain")]


def test_english_and_slang_name_a_concept_wherever_one_is_asked_for(shipped):
    assert [find_concepts(typed, shipped)[0].code for typed in ("plumber", "véto")] == ["43.22A", "75.00Z"]
    with pytest.raises(InputError, match="names no concept"):
        find_meaning("xyzzy shop", shipped)


def test_every_shipped_trade_has_both_languages_and_no_name_of_another(shipped):
    trades = list(trades_of(shipped))
    assert trades and all(trade.french and trade.english for trade in trades)
    french = Counter(key for trade in trades for key in {french_trade_key(words(name)) for name in trade.french})
    english = Counter(key for trade in trades for key in {english_key(words(name)) for name in trade.english})
    assert [key for counts in (french, english) for key, count in counts.items() if count > 1] == []


def test_a_users_trades_and_phrases_win_and_a_slip_in_them_is_reported(tmp_path):
    body = """<https://firm.example/dining> a ens:Trade ; ens:tradeName "resto", "grub"@en ;
          ens:covers naf:56.10A, naf:56.30Z, spec:guingette .
        naf:10.71A skos:altLabel "boulange"@fr ."""
    layers = stack(VocabularyFiles.find([], [turtle_file(tmp_path / "mine.ttl", body)], lexicon=True))
    edited = Vocabulary.of(layers)
    meant = [codes(find_meaning(typed, edited).concepts, edited) for typed in ("restos", "grub", "boulange")]
    assert meant == ["56.10A 56.30Z", "56.10A 56.30Z", "10.71A"]
    (problem,) = Integrity(layers, edited).problems()
    assert "names spec:guingette, which is no concept" in str(problem)
