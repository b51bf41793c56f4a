import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kg.tools.workbench.mining.chunks import chunks, words_of


def whole_phrases(line):
    return {
        chunk.text for chunk in chunks(words_of(line), 4, lambda words, index: False) if chunk.opens and chunk.closes
    }


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        ("Nous assurons la pose de fenêtres de toit.", {"pose de fenêtres de toit"}),
        ("Le garage assure la vidange rapidement.", {"garage", "vidange"}),
        ("Réparation de votre chaudière", {"réparation de chaudière"}),
        ("Entretien d’un ascenseur", {"entretien d'ascenseur"}),
        ("Traitement anti-mousse", {"traitement anti-mousse"}),
        ("Mise hors d'eau après tempête", {"mise hors d'eau", "tempête"}),
        ("Taille de haies et d'arbustes", {"taille de haies", "taille d'arbustes", "arbustes"}),
        ("Vente et location de vélos", {"vente", "vente de vélos", "location de vélos"}),
        ("Droit du travail, 15 avocats", {"droit du travail", "avocats"}),
        ("Recherche de fuite Zinguerie Démoussage", {"recherche de fuite", "zinguerie", "démoussage"}),
        ("Cuisine italienne", {"cuisine italienne"}),
        ("Contactez-nous pour découvrir", set()),
    ],
)
def test_a_line_is_cut_into_noun_phrases(line, phrases):
    assert whole_phrases(line) == phrases


@given(st.lists(st.sampled_from(["pose", "de", "d'", "et", "la", "zinc", "er", "-", "Œ", "İl"]) | st.text(max_size=5)))
@example(["il", "ment"])
def test_any_text_gives_phrases_that_start_where_they_say(parts):
    line = " ".join(parts)
    for chunk in chunks(words_of(line), 4, lambda words, index: False):
        assert line[chunk.start].lower()[0] == chunk.text[0]
