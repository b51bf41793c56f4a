"""A French or English text's language, and its keywords: words and noun phrases, weighted by TF-IDF."""

import heapq
import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import wordfreq

from extractors.text import morphology
from extractors.text.wordlists import word_list
from ontologies.errors import InputError, Message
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


MAX_TERMS = 1500
LABELLED_TERMS = 200
TITLE_COUNT = 2
LONGEST_PIECE = 60
# A phrase repeats what its words say, and one seen once is often an accident.
PHRASE, LONE_PHRASE = 0.4, 0.2
Token = tuple[str, str]  # (as written, stem); the stem is JOIN or BREAK for a token that is no keyword
JOIN, BREAK = " ", ""
_BREAK: Token = ("", BREAK)


@dataclass(frozen=True)
class Keywords:
    weights: dict[str, float]  # by key, heaviest first; the vector has length 1
    labels: dict[str, str]  # how the heaviest keys were written


class Chunker:
    """Noun phrases are runs of words between stop words, or what a statistical spaCy `model` says they are."""

    def __init__(self, language: str, model: str | None = None) -> None:
        import spacy  # takes seconds

        self.language = language
        self._blank = spacy.blank(language)
        self._tokens = lru_cache(maxsize=200_000)(self._tokenise)
        try:
            self._parser: Any = spacy.load(model, exclude=["ner"]) if model else None
        except OSError:
            raise InputError(Message("The spaCy model %(model)s is not installed.", model=model)) from None

    def stems(self, text: str) -> list[str]:
        return [key for piece in text.split() for _, key in self._tokens(piece) if key > JOIN]

    def keywords(self, text: str, title: str = "") -> Keywords:
        counts: Counter[str] = Counter()
        written: dict[str, tuple[str, float]] = {}
        lines = [title] * TITLE_COUNT + text.splitlines()
        if self._parser:
            lines = [chunk.text for document in self._parser.pipe(lines) for chunk in document.noun_chunks]
        for line in lines:
            counts.update(self._terms(line, written))
        weights = {
            key: written[key][1] * ((1 + math.log(count)) if count > 1 else LONE_PHRASE if JOIN in key else 1)
            for key, count in counts.items()
        }
        kept = heapq.nlargest(MAX_TERMS, weights, key=weights.__getitem__)
        length = math.hypot(*(weights[key] for key in kept))
        return Keywords(
            {key: round(weights[key] / length, 5) for key in kept},
            {key: written[key][0] for key in kept[:LABELLED_TERMS]},
        )

    def _terms(self, line: str, written: dict[str, tuple[str, float]]) -> Iterator[str]:
        previous, phrase = BREAK, ""
        for piece in line.split():
            for word, key in self._tokens(piece):
                if key == JOIN:
                    phrase += word
                    continue
                if key:
                    if key not in written:
                        written[key] = word, rarity(word, self.language)
                    yield key
                    if previous:
                        if (pair := f"{previous} {key}") not in written:
                            written[pair] = phrase + word, PHRASE * (written[previous][1] + written[key][1]) / 2
                        yield pair
                previous, phrase = key, f"{word} "

    def _tokenise(self, piece: str) -> tuple[Token, ...]:
        """Pieces between spaces recur, so spaCy sees each only once. Addresses and numbers are never keywords."""
        if len(piece) > LONGEST_PIECE or "@" in piece or "://" in piece:
            return (_BREAK,)
        if piece.isalpha():
            return (self._token(piece.lower()),)
        tokens: list[Token] = []
        for token in self._blank.tokenizer(piece):
            text = token.lower_
            if text.rstrip("'’") in JOINING:
                tokens.append((text if text[-1] in "'’" else f"{text} ", JOIN))
            elif token.is_stop or token.like_url or not (words := WORD.findall(text)):
                tokens += [] if text == "-" and len(piece) > 1 else [_BREAK]
            else:
                tokens += map(self._token, words)
        return tuple(tokens)

    def _token(self, word: str) -> Token:
        if word in JOINING:
            return f"{word} ", JOIN
        if len(word) < 2 or word in self._blank.Defaults.stop_words or sum(map(str.isdigit, word)) * 2 > len(word):
            return _BREAK
        return word, stem(word, self.language)


@cache
def chunker(language: str, model: str | None = None) -> Chunker:
    return Chunker(language, model)
