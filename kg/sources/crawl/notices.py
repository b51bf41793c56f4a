"""Whether a text is about the web's machinery or a domain's fate, rather than about a business.

Wordings are endless, so this only settles what `stand_ins` and the firm's own clues leave open.
"""

import re
from functools import cache
from typing import Literal

from extractors.text.wordlists import data_table
from ontologies.text import WORD, fold

Notice = Literal["parked", "spam", "foreign", "vacant", "host", "trouble", "gone"]
FOR_GOOD: tuple[Notice, ...] = ("parked", "spam", "foreign")  # no site waits behind these

WORDS_READ = 600
PARKED_WORDS = 120  # one offer of the domain is enough in a text this short; a longer one needs more
SPAM_TERMS = 3  # different ones
SPAM_SHARE = 0.04
FOREIGN_LETTERS = 20  # outside the Latin alphabet, and most of the text
PHRASE_WEIGHT = 3  # against 1 for a word about the web
NOTICE_SHARE = 0.12
HOST = "HOST"
_ADDRESS = re.compile(
    r"https?://\S+|(?<![\w.@-])[\w.+-]{1,64}@[\w.-]+|(?<![\w.@-])(?:[a-z0-9][a-z0-9-]{0,62}\.){1,5}"
    r"(?:fr|com|net|org|eu|info|biz|pro|io|co|re|be|ch|bzh|paris|shop|site|online|example|test)\b",
    re.IGNORECASE,
)
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff]")


def without_addresses(text: str, mark: str = " ") -> str:
    """Any page can spell out the domain that it is served at, and with it the name of the firm that had it."""
    return _ADDRESS.sub(lambda found: " " if "@" in found[0] else mark, text)


def plain_words(text: str) -> list[str]:
    """Folded words, with `HOST` for each web address."""
    return WORD.findall(without_addresses(fold(text), f" {HOST} "))


def notice_of(text: str) -> Notice | None:
    """The kind of notice that the text is, if any."""
    words = plain_words(text)[:WORDS_READ]
    line = " ".join(words)
    if (offers := _count("parked", line)) and offers * PARKED_WORDS >= len(words):
        return "parked"
    spam = [found for term in _terms("spam") if (found := len(term.findall(line)))]
    if len(spam) >= SPAM_TERMS and sum(spam) >= SPAM_SHARE * len(words):
        return "spam"
    if len(_NOT_LATIN.findall(line)) >= max(FOREIGN_LETTERS, sum(map(len, words)) / 2):
        return "foreign"
    kinds: tuple[Notice, ...] = ("vacant", "host", "gone", "trouble")
    phrases = {kind: _count(kind, line) for kind in kinds}
    weight = PHRASE_WEIGHT * sum(phrases.values()) + _count("web", line)
    if weight < NOTICE_SHARE * len(words):
        return None
    return next((kind for kind in kinds if phrases[kind]), None)


def speaks_of_the_web(text: str) -> bool:
    return bool(_count("web", " ".join(plain_words(text))))


def is_topical(word: str) -> bool:
    return not _any_term("web").fullmatch(word) and not _any_term("courtesy").fullmatch(word)


def _count(kind: str, line: str) -> int:
    return len(_any_term(kind).findall(line))


@cache
def _terms(kind: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b(?:{pattern})\b") for pattern in data_table("notices")[kind]]


@cache
def _any_term(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(term.pattern for term in _terms(kind)))
