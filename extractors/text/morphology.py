"""The one stemmer: words reduced to keys that ignore case, accents, number and gender, or derivation too."""

import re
import sys
import unicodedata
from functools import lru_cache
from typing import Literal

from extractors.text.wordlists import data_table, word_group
from ontologies.text import fold

Strictness = Literal["inflection", "root", "prefix"]

WORD = re.compile(r"[0-9A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f\u00ad\ufb00-\ufb04]+")
SMALL_WORDS = word_group("morphology", "small_words")

_FRENCH = data_table("morphology")
_WHOLE = word_group("morphology", "whole")
_PLURAL_IN_AUX = tuple(word_group("morphology", "plurals_in_aux"))
_IRREGULAR: dict[str, str] = _FRENCH["irregular_plurals"]
_NOUN_OF: dict[str, str] = {
    verb + ending: noun
    for noun, verbs in _FRENCH["verbs"].items()
    for verb in verbs.split()
    for ending in _FRENCH["verb_endings"].split()
    if verb + ending not in _FRENCH["not_verbs"].split()
} | {form: noun for noun, forms in _FRENCH["other_forms"].items() for form in forms.split()}
_FEMININE = re.compile(r"(?:(?<=t)rice|(?<=...)euse|(?<=..i)ve|(?<=[eo]n)ne|(?<=..el)le|(?<=...e)e)$")
_MASCULINE = {"rice": "eur", "euse": "eur", "ve": "f"}
_DOUBLED = re.compile(r"([a-z])(?=\1)")
_ENGLISH_PLURAL = re.compile(r"(?<=...)(?:ies|y|(?<![sui])s)$")  # with the "y" that "ies" stands for
_DERIVATIONS = {
    "fr": re.compile(rf"(?<=....)(?:{'|'.join(_FRENCH['derivations'].split())}|(?<=t)r)$"),
    "en": re.compile(r"(?<=...)(?:ing|ed|e|ation|ion|al|ly|l|it)$"),
}
_SHORTEST_PLURAL, _SHORTEST_FEMININE, _SHORTEST_IN_AUX = 4, 5, 6  # letters
_PREFIX = 5  # letters
_LONG = 7  # from this length on, a doubled letter no longer tells two words apart
_WHO = re.compile(
    r"(?:eur|euse|rice|ier|i[èe]re|ien(?:ne)?|iste|erie|ogue|peute|pathe|aire|ant|tecte|cat|cin|er|çon|ron|tre|tel"
    r"|garage|marché|net|lon|acie|ique|ing|ence|ole|ic|bar|caf[ée]|g[îi]te|[èe]che|ad)s?$",
    re.IGNORECASE,
)


@lru_cache(maxsize=200_000)
def stem(word: str, language: str = "fr", strictness: Strictness = "inflection") -> str:
    """The key of a word of French or English. French small words have the empty key.

    By inflection, "Coiffeuses" and "coiffeur" share a key; by root, "coiffure" does too. By prefix, so do
    "radiologue" and "radiologie", but also strangers such as "radiophonie": it needs a second test.
    """
    if strictness == "prefix":
        return fold(word)[:_PREFIX]
    key = _french_key(fold(word)) if language == "fr" else _ENGLISH_PLURAL.sub("", fold(word))
    return sys.intern(_DERIVATIONS[language].sub("", key) if strictness == "root" else key)


def _french_key(word: str) -> str:
    if word in SMALL_WORDS:
        return ""
    key = _NOUN_OF.get(word, word)
    if key[-1:] in "sx":
        key = _singular(key)
    if len(key) >= _SHORTEST_FEMININE and key[-1] == "e" and key not in _WHOLE:
        if key.endswith(("rice", "euse", "ive", "nne", "elle", "ee")):
            key = _FEMININE.sub(lambda ending: _MASCULINE.get(ending[0], ""), key)
        key = key.removesuffix("e")
    return _DOUBLED.sub("", key) if len(key) >= _LONG else key


def _singular(word: str) -> str:
    if len(word) < _SHORTEST_PLURAL or word in _WHOLE:
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("aux") and len(word) >= _SHORTEST_IN_AUX and not word.endswith(_PLURAL_IN_AUX):
        return word.removesuffix("aux") + "al"
    return word[:-1] if word.endswith("ux") or (word[-1] == "s" != word[-2]) else word


@lru_cache(maxsize=50_000)
def lone_key(word: str) -> str:
    """The key of a folded French word that has no other beside it to settle its sense.

    Only a person's name changes gender: "avocate" is "avocat", but "armes" is no "armée", nor "poison" "poisson".
    """
    return key if is_who(key := stem(word)) else _singular(_NOUN_OF.get(word, word))


def phrase_key(text: str) -> tuple[str, ...]:
    """The keys of a phrase's words, in order, without its small words."""
    return tuple(filter(None, map(stem, WORD.findall(text))))


def keys_of(text: str) -> frozenset[str]:
    """The keys of a text's words, without its small words."""
    return frozenset(phrase_key(text))


WORKS = keys_of(_FRENCH["works"])
ACTIONS = WORKS | keys_of(_FRENCH["other_actions"])


@lru_cache(maxsize=20_000)
def accents_agree(written: str, listed: str) -> bool:
    """Missing accents are forgiven; contrary ones are not: "Mâcon" is no "maçon", nor "projet" "projetée"."""
    written, listed = (unicodedata.normalize("NFC", word).lower().removesuffix("s") for word in (written, listed))
    if listed.isascii() and len(listed) >= _LONG and fold(written) == listed:
        return True  # listed without its accents
    if not listed.isascii() and any(letter in written and letter not in listed for letter in "âô"):
        return False
    if listed.endswith(("é", "ée")):
        return written.endswith(("é", "ée")) or fold(written).removesuffix("e") == fold(listed)[:-1] != fold(written)
    return not written.endswith(("é", "ée"))


@lru_cache(maxsize=4096)
def is_who(word: str) -> bool:
    """Whether it ends as the name of a tradesman or of a business does."""
    return bool(_WHO.search(word))
