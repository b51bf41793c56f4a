import pytest

from extractors.model import Page
from kg.core.settings import Settings
from kg.sources.discovery.keywords import Chunker, chunker, keys_of, language_of
from kg.sources.discovery.reading import Reader
from ontologies.errors import InputError
from tests.support.discovery import article


def labels(text, language):
    return list(chunker(language, None).keywords(text).labels.values())


def test_noun_phrases_keep_their_joining_words_and_stop_at_others():
    found = labels("La pose de gouttières, et l'étanchéité d'une toiture. Travaux d'isolation.", "fr")
    assert {"pose de gouttières", "travaux d'isolation", "étanchéité"} <= set(found)
    assert not {"et", "la", "gouttières étanchéité", "étanchéité toiture"} & set(found)


def test_a_rare_word_outweighs_a_common_one():
    assert labels("People like people who grow saffron.", "en")[0] == "saffron"


def test_mailboxes_numbers_and_addresses_are_never_keywords():
    assert labels("zinguerie odile@lacoste.example 05 36 49 00 00 https://lacoste.example/a", "fr") == ["zinguerie"]


def test_a_typed_phrase_has_the_keys_of_the_text_that_says_it():
    keys = chunker("fr", None).keywords("Poses de gouttière en zinc").weights
    for typed in ("pose de GOUTTIERES en zinc", "pose de gouttie\u0300res"):
        assert set(keys_of(typed, "fr")) <= keys.keys()


def test_the_text_decides_the_language_before_the_declaration():
    assert language_of("Nous refaisons la toiture de votre maison.", "en") == "fr"
    assert language_of("Zinc", "en") == "en"


def test_a_missing_statistical_model_is_named():
    with pytest.raises(InputError, match="xx_absent"):
        Chunker("en", "xx_absent")


def test_links_carry_their_anchor_their_surroundings_and_their_promise():
    inline = '<p>Pour le zinc, voyez <a href="http://b.example/">Lacoste</a>.</p>'
    html = article("roofer", "A", [("/p", "Nos partenaires"), ("/m", "Mentions légales")], inline)
    page = Page("http://a.example/", "", html.encode(), "")
    other, partners, legal = Reader(Settings(), lambda text, language: {}).read(page).links
    assert (other.anchor, "zinc" in other.context) == (["lacost"], True)
    assert (other.hint, partners.hint, legal.hint) == (0, 1, -1)
