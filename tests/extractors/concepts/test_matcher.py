import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.text.phrase_matcher import PhraseMatcher

PHRASES = ["pose de gouttières", "couvreur zingueur", "peinture", "couverture", "vente de vélos", "à emporter"]
MATCHER = PhraseMatcher((phrase, phrase) for phrase in PHRASES)


def found(text):
    return {value: text[match.start : match.end] for match in MATCHER.find(text) for value in match.values}


@pytest.mark.parametrize(
    "written",
    [
        "POSE DE GOUTTIERE",
        "pose et réparation de gouttières",
        "pose, entretien et nettoyage de vos gouttières",
        "pose de chéneaux et de gouttières",
        "pose soignée de gouttières",
        "posons des gouttières",
        "installation de gouttières",
        "pose de goutitères",
        "Gouttières : pose",
    ],
)
def test_a_phrase_is_found_however_it_is_worded(written):
    assert found(f"Ici, {written} en zinc.") == {"pose de gouttières": written}


def test_word_order_is_free_but_counts_for_less():
    (listed,), (reversed_,) = MATCHER.find("couvreur-zingueur"), MATCHER.find("zingueuse couvreuse")
    assert reversed_.values == listed.values and reversed_.quality < listed.quality


@pytest.mark.parametrize(
    "text",
    [
        "Vente de pain, réparation de vélos",
        "En vente. Vélos interdits",
        "Gouttières\nPose",
        "Horaires d'ouverture",
        "Quelle est votre pointure ?",
        "Pensez-y : emporter un pull",
        "",
    ],
)
def test_lookalikes_are_not_found(text):
    assert found(text) == {}


def test_a_leading_small_word_is_required():
    assert list(found("Plats à emporter")) == ["à emporter"]


@given(st.lists(st.sampled_from([*" ".join(PHRASES).split(), ",", ".", "et", "İ", "ﬁ", "\u0301", "😀"]), max_size=30))
def test_matches_lie_within_the_text(tokens):
    text = " ".join(tokens)
    assert all(0 <= match.start < match.end <= len(text) for match in MATCHER.find(text))
    assert ("peinture" in found(text)) == ("peinture" in tokens)


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("gros œuvre", "GROS OEUVRE"),
        ("filet", "ﬁlet"),
        ("béton ciré", "be\u0301ton cire\u0301"),
        ("kiełbasa", "Kiełbasa"),
        ("oeuf", "Œufs"),
    ],
)
def test_ligatures_and_unusual_letters_match_and_keep_their_place(phrase, written):
    text = f"😀 Ici, {written} en stock."
    (match,) = PhraseMatcher([(phrase, phrase)]).find(text)
    assert text[match.start : match.end] == written
