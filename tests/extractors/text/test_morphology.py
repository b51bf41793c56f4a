import unicodedata

import pytest

from extractors.concepts.matching.candidates import label_phrases
from extractors.text.morphology import accents_agree, phrase_key, stem


@pytest.mark.parametrize(
    "forms",
    [
        "charpente charpentes CHARPENTES",
        "zinguerie zingueries",
        "travail travaux",
        "cheval chevaux",
        "matériau matériaux",
        "chéneau chéneaux cheneaux",
        "coiffeur coiffeuses",
        "traducteur traductrice",
        "électricien électriciennes electricien",
        "boulanger boulangère",
        "sportif sportives",
        "traditionnel traditionnelles",
        "gouttière goutieres",
        "œuvre oeuvre",
        "pose poser posons",
        "réparation réparons réparateur",
    ],
)
def test_forms_of_a_word_share_a_key(forms):
    assert len({stem(form) for form in forms.split()}) == 1


@pytest.mark.parametrize(
    "pair", ["jardinière jardinier", "porte port", "livre livraison", "centre centrex", "salle sale"]
)
def test_different_words_keep_apart(pair):
    assert len({stem(word) for word in pair.split()}) == 2


@pytest.mark.parametrize(
    ("language", "family"),
    [
        ("fr", "plombier plomberie"),
        ("fr", "coiffeuse coiffure"),
        ("fr", "peintre peintures"),
        ("fr", "électricienne électricité électrique"),
        ("fr", "apiculteur apiculture"),
        ("fr", "ostéopathe ostéopathie"),
        ("en", "heats heated heating"),
    ],
)
def test_a_family_shares_its_root_but_not_its_inflected_key(language, family):
    assert len({stem(word, language, "root") for word in family.split()}) == 1
    assert len({stem(word, language) for word in family.split()}) == len(family.split())


def test_a_root_is_no_mere_prefix():
    assert len({stem(word, "fr", "root") for word in ("électricien", "électroménager", "électronique")}) == 3


def test_a_phrase_key_drops_small_words_and_survives_decomposed_accents():
    assert phrase_key(unicodedata.normalize("NFD", "Réfection d’une toiture")) == phrase_key("refection toitures")


def test_accents_may_be_missing_but_not_contrary():
    assert accents_agree("MACON", "maçon") and accents_agree("electricite", "électricité")
    assert accents_agree("étanchéité", "etancheite")
    assert not accents_agree("Mâcon", "maçon") and not accents_agree("projet", "projetée")


def test_an_official_label_is_cut_into_what_firms_write():
    assert "couverture" in label_phrases("Travaux de couverture par éléments")
    assert "vente de meubles" in label_phrases("Commerce de détail de meubles")
    assert "réparation de cycles" in label_phrases("Entretien et réparation de cycles et de motos")
