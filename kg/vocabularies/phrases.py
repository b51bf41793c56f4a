"""The keys under which a typed phrase is looked up, and the concepts that a vocabulary's phrases stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from extractors.text.morphology import SMALL_WORDS, stem
from extractors.text.wordlists import data_table, split_words
from ontologies.text import words
from ontologies.vocabulary import Concept, Term, Vocabulary

Key = tuple[str, ...]  # the stems of a phrase's words, without its small words

_PRECEDENCE = {"naf": 0, "naf2025": 1, "rome": 2, "cpf": 3}  # a user's own schemes come last
# Nobody types "Commerce de gros, à l'exception des automobiles et des motocycles".
_CLAUSES = re.compile(r" ?; |,? (?:à l['’]exception|à l['’]exclusion|sauf|hors|hormis|n\.c\.a)\b.*")
_FRENCH, _ENGLISH = data_table("trade_names")["french"], data_table("trade_names")["english"]
_ENGLISH_SMALL_WORDS = SMALL_WORDS.union(split_words(_ENGLISH["small_words"]))
_PLURAL_IN_ES = re.compile(r"(?:(?<=[cs]h)|(?<=ss|us|ox))es$")
_PLURAL_IN_MEN = re.compile(r"(?<=..m)en$")


class PhraseSense(NamedTuple):
    """One concept that a phrase may stand for."""

    key: Key
    role: str  # its term's kind; or "product or job" for the name of one, or "clause" for part of an official label
    concept: Concept
    text: str
    words: list[str]  # folded
    origin: str


def key_of(folded_words: Iterable[str]) -> Key:
    """The same for any number and gender of the words."""
    return tuple(filter(None, map(stem, folded_words)))


def in_any_order(key: Key) -> Key:
    return tuple(sorted(key))


def french_trade_keys(folded_words: Iterable[str]) -> Iterator[str]:
    """The key of a trade's name; then that of the rest, as long as it opens with a word such as "entreprise"."""
    key = [_FRENCH_SYNONYMS.get(word, word) for word in key_of(folded_words)]
    while key:
        yield " ".join(key)
        if key.pop(0) not in _FRENCH_GENERIC:
            return


def english_keys(folded_words: Iterable[str]) -> Iterator[str]:
    """The same for English, whose generic words come last. Keys have no spaces: "hair dresser", "bookshop"."""
    stems = (_english_stem(word) for word in folded_words if word not in _ENGLISH_SMALL_WORDS)
    key = [_ENGLISH_SYNONYMS.get(word, word) for word in stems]
    while key:
        yield "".join(key)
        if key.pop() not in _ENGLISH_GENERIC:
            return


def is_english_filler(word: str) -> bool:
    """Whether it may be part of any English name: "the", "stores", "company"."""
    return word in _ENGLISH_SMALL_WORDS or _english_stem(word) in _ENGLISH_FILLERS


@lru_cache(maxsize=2)
def senses_by_phrase(vocabulary: Vocabulary) -> dict[Key, list[PhraseSense]]:
    """The senses of every French phrase, under its key in any order."""
    found = defaultdict(list)
    for term in vocabulary.terms():
        for sense in _senses(term, vocabulary.concepts[term.concept]):
            if sense.key:
                found[in_any_order(sense.key)].append(sense)
    return dict(found)


def meant(key: Key, senses: Sequence[PhraseSense]) -> list[PhraseSense]:
    """Those that a phrase names, among the senses of its words. They come scheme by scheme."""
    naming = [sense for sense in senses if sense.role != "cue"]
    if len(naming) < 2:
        return naming
    # A phrase names NAF 2025 only if nothing else has it, so that it means the same firms in either edition.
    naming = [sense for sense in naming if sense.concept.scheme != "naf2025"] or naming
    naming = [sense for sense in naming if sense.key == key] or naming  # "bois de chauffage", "chauffage au bois"
    # A trade's name means the trade: its job and product follow from it, and are shared with other trades.
    for roles in (("name",), ("ambiguous", "product or job"), ("clause",)):
        if found := [sense for sense in naming if sense.role in roles]:
            return sorted(found, key=lambda sense: precedence(sense.concept.scheme))
    return []


def precedence(scheme: str) -> int:
    """The lowest wins, where a phrase or a code is in several schemes."""
    return _PRECEDENCE.get(scheme, len(_PRECEDENCE))


def _senses(term: Term, concept: Concept) -> Iterator[PhraseSense]:
    if term.kind != "excluding":
        role = "product or job" if term.kind == "name" and concept.scheme in ("cpf", "rome") else term.kind
        yield PhraseSense(key_of(folded := words(term.text)), role, concept, term.text, folded, term.origin)
    if term.origin == "official" and term.kind == "name" and len(clauses := _CLAUSES.split(term.text)) > 1:
        yield from (PhraseSense(key_of(words(part)), "clause", concept, part, [], term.origin) for part in clauses)


@lru_cache(maxsize=20_000)
def _english_stem(word: str) -> str:
    singular = _ENGLISH["irregular_plurals"].get(word) or _PLURAL_IN_MEN.sub("an", _PLURAL_IN_ES.sub("", word))
    return stem(singular, "en")


_FRENCH_GENERIC = frozenset(key_of(split_words(_FRENCH["generic"])))
_FRENCH_SYNONYMS = {word: group[0] for group in map(key_of, map(split_words, _FRENCH["synonyms"])) for word in group}
_ENGLISH_GENERIC = frozenset(map(_english_stem, split_words(_ENGLISH["generic"])))
_ENGLISH_SYNONYMS = {
    _english_stem(word): _english_stem(group[0]) for group in map(split_words, _ENGLISH["synonyms"]) for word in group
}
_ENGLISH_FILLERS = _ENGLISH_GENERIC.union(_ENGLISH_SYNONYMS)
