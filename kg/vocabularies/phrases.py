"""The keys under which a typed phrase is looked up, and the concepts that a vocabulary's phrases stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from extractors.text.morphology import SMALL_WORDS, lone_key, stem
from extractors.text.wordlists import data_table, split_words
from ontologies.text import words
from ontologies.vocabulary import Concept, Term, Vocabulary

Key = tuple[str, ...]  # the stems of a phrase's words, without its small words

_PRECEDENCE = {"naf": 0, "naf2025": 1, "rome": 2, "cpf": 3}  # a user's own schemes come last
# Nobody types "Commerce de gros, à l'exception des automobiles et des motocycles".
_CLAUSES = re.compile(r" ?; |,? (?:à l['’]exception|à l['’]exclusion|sauf|hors|hormis|n\.c\.a)\b.*")
_FRENCH, _ENGLISH = data_table("trade_names")["french"], data_table("trade_names")["english"]
_ENGLISH_SMALL_WORDS = SMALL_WORDS.union(split_words(_ENGLISH["small_words"]))
_ENGLISH_PLURALS = (
    (re.compile(r"(?<=..)ies?$"), "y"),  # "movie" goes with "movies"
    (re.compile(r"(?<=[cs]h|ss|ox)es$"), ""),
    (re.compile(r"(?<=..m)en$"), "an"),
    (re.compile(r"(?<=..[^sui])s$"), ""),
)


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
    telling = [word for word in folded_words if word not in SMALL_WORDS]
    return tuple(map(stem if len(telling) > 1 else lone_key, telling))


def in_any_order(key: Key) -> Key:
    return tuple(sorted(key))


def french_trade_key(folded_words: Iterable[str]) -> str:
    """With one of each group of synonyms: "boutique de vélos" is "magasin de bicyclettes"."""
    return " ".join([_FRENCH_SYNONYMS.get(word, word) for word in key_of(folded_words)])


def shop_keys(folded_words: Sequence[str]) -> Iterator[str]:
    """Those of "magasin de …" and its like, for some goods."""
    return (french_trade_key([*opening, *folded_words]) for opening in _SHOP_OPENINGS)


def english_key(folded_words: Iterable[str]) -> str:
    """Without spaces, which vary: "hair dresser", "book shop"."""
    return "".join([_english_word(word) for word in folded_words])


def english_clauses(label: str) -> list[str]:
    """The keys of "toy makers" and "game makers", for the label "Toy and game makers"."""
    listed, _, head = label.rpartition(" ")
    parts = re.split(", | and ", listed) if head in split_words(_ENGLISH["shared_heads"]) else []
    return [english_key(words(f"{part} {head}")) for part in parts]


def without_french_generic(folded_words: Sequence[str]) -> Iterator[Sequence[str]]:
    """What is left as each opening word such as "entreprise" is taken off."""
    for at, word in enumerate(folded_words[:-1], 1):
        if stem(word) not in _FRENCH_GENERIC:
            return
        yield folded_words[at:]


def without_english_generic(folded_words: Sequence[str]) -> Iterator[Sequence[str]]:
    """The same for the closing words of an English name, such as "company"."""
    for at in range(len(folded_words) - 1, 0, -1):
        if _english_word(folded_words[at]) not in _ENGLISH_GENERIC:
            return
        yield folded_words[:at]


def is_english_filler(word: str) -> bool:
    """Whether it may be part of any English name: "the", "stores", "company"."""
    return _english_word(word) in _ENGLISH_FILLERS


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


def _english_singular(word: str) -> str:
    """Not `stem`, which drops a final "y", and so would read the towns of Taverny and Barbery as trades."""
    if word in _ENGLISH["irregular_plurals"]:
        return str(_ENGLISH["irregular_plurals"][word])
    for plural, singular in _ENGLISH_PLURALS:
        if plural.search(word):
            return plural.sub(singular, word)
    return word


@lru_cache(maxsize=20_000)
def _english_word(word: str) -> str:
    """In the singular, as the first of its synonyms. Empty for a small word."""
    singular = "" if word in _ENGLISH_SMALL_WORDS else _english_singular(word)
    return _ENGLISH_SYNONYMS.get(singular) or re.sub("store$", "shop", singular)  # "bookstore"


_SHOP_OPENINGS = [opening.split() for opening in split_words(_FRENCH["shop_openings"])]
_FRENCH_GENERIC = frozenset(key_of(split_words(_FRENCH["generic"])))
_FRENCH_SYNONYMS = {word: group[0] for group in map(key_of, map(split_words, _FRENCH["synonyms"])) for word in group}
_ENGLISH_GENERIC = frozenset(map(_english_singular, split_words(_ENGLISH["generic"])))
_ENGLISH_SYNONYMS = {
    _english_singular(word): group[0] for group in map(split_words, _ENGLISH["synonyms"]) for word in group
}
_ENGLISH_FILLERS = _ENGLISH_GENERIC.union(_ENGLISH_SYNONYMS.values(), [""])
