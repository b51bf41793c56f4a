"""Words of French and English: their language, their stem and their rarity."""

import math
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

import wordfreq

from extractors.text import morphology
from extractors.text.wordlists import word_list
from ontologies.text import WORD, fold

LANGUAGES = ("fr", "en")
JOINING = word_list("joining_words")
_PAGE_WORDS = 500
_UNLISTED = 1e-6  # the frequency at which the word lists stop
_COMMONEST_WORDS = 40
_LANGUAGE_SAMPLE = 3000  # characters


@cache
def _commonest(language: str) -> frozenset[str]:
    return frozenset(wordfreq.top_n_list(language, _COMMONEST_WORDS, "small"))


def language_of(text: str, declared: str = "") -> str:
    """By its commonest words, since templates often declare the wrong one. The declaration settles a tie."""
    sample = WORD.findall(text[:_LANGUAGE_SAMPLE].lower())
    return max(LANGUAGES, key=lambda name: (sum(map(_commonest(name).__contains__, sample)), name == declared))


def stem(word: str, language: str) -> str:
    """The root under which a keyword is kept. A small word stands for itself."""
    return morphology.stem(word, language, "root") or fold(word)


@lru_cache(maxsize=200_000)
def rarity(word: str, language: str) -> float:
    """The IDF that a word has in the language at large: five examples are too few to tell."""
    frequency = wordfreq.get_frequency_dict(language, "small").get(word, _UNLISTED)
    return math.log(1 + 1 / (_PAGE_WORDS * frequency))


@lru_cache(maxsize=20_000)
def keys_of(phrase: str, language: str) -> tuple[str, ...]:
    """The keys under which pages hold a phrase: its stem, or each pair of neighbouring stems."""
    words = WORD.findall(unicodedata.normalize("NFC", phrase).lower())
    stems = [stem(word, language) for word in words if word not in JOINING and len(word) > 1]
    return tuple(stems if len(stems) == 1 else map(" ".join, pairwise(stems)))
