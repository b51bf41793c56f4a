"""Which firms people mean by a phrase, in French or English."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from extractors.text.wordlists import data_table, split_words
from kg.vocabularies.phrases import (
    PhraseSense,
    english_keys,
    french_trade_keys,
    in_any_order,
    key_of,
    meant,
    senses_by_phrase,
)
from ontologies.codes.schemes import EDITIONS, official_code
from ontologies.relations import Relations
from ontologies.text import fold, words
from ontologies.trades import Trade, trades_of
from ontologies.vocabulary import Concept, Vocabulary

MOST_SENSES = 8
_NOT_ON_SIGNS = frozenset(split_words(data_table("trade_names")["french"]["not_on_signs"]))


class Meaning(NamedTuple):
    """What shows that an establishment is what a phrase asks for."""

    concepts: tuple[str, ...]  # one of these, or one below it, on any basis
    broader: tuple[str, ...] = ()  # subclasses where such firms are filed among others: never a match by themselves
    wordings: tuple[str, ...] = ()  # folded French phrases, on its sign or its site

    @property
    def is_narrow(self) -> bool:
        """Whether only a site or a sign can match, since no code that a firm declares does."""
        return bool(self.broader) and not any(map(_is_declarable, self.concepts))


@dataclass(frozen=True)
class Meanings:
    """Every phrase's meaning. Each table gives, for a key, a position in `meanings`."""

    meanings: list[Meaning]
    trades: dict[str, int] = field(default_factory=dict)  # their French names
    phrases: dict[str, int] = field(default_factory=dict)  # the concepts' own
    english: dict[str, int] = field(default_factory=dict)

    def of(self, folded_words: Sequence[str]) -> Meaning | None:
        """A trade's name comes before a concept's phrase, French before English, and all the words before some."""
        key = key_of(folded_words)
        french, english = list(french_trade_keys(folded_words)), list(english_keys(folded_words))
        tried = (
            (self.trades, french[:1]),
            (self.phrases, (" ".join(key), " ".join(in_any_order(key)))),
            (self.english, english[:1]),
            (self.trades, french[1:]),
            (self.english, english[1:]),
        )
        for table, keys in tried:
            if (at := next((table[each] for each in keys if each in table), None)) is not None:
                found = self.meanings[at]
                return found._replace(wordings=(" ".join(folded_words),)) if table is self.phrases else found
        return None

    def is_trade(self, folded_words: Sequence[str]) -> bool:
        """Whether the words are a trade's French name."""
        return next(french_trade_keys(folded_words), "") in self.trades


@lru_cache(maxsize=2)
def meanings_in(vocabulary: Vocabulary) -> Meanings:
    reader, positions = _Reader(vocabulary), dict[Meaning, int]()

    def table(entries: Iterable[tuple[str, Meaning]]) -> dict[str, int]:
        return {key: positions.setdefault(meaning, len(positions)) for key, meaning in entries if key}

    tables = table(reader.trades()), table(reader.phrases()), table(reader.english())
    return Meanings(list(positions), *tables)


def meaning_of(concepts: Iterable[Concept], vocabulary: Vocabulary) -> Meaning:
    """Just these concepts, as when they are asked for by their codes."""
    iris = tuple(dict.fromkeys(concept.iri for concept in concepts))
    return Meaning(iris, _broader(iris, vocabulary))


class _Reader:
    """Gives each table's entries. Of two with one key, the later wins."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.relations = vocabulary, Relations(vocabulary)
        self.all_trades = list(trades_of(vocabulary))
        # A trade that covers a speciality and its subclass makes it the main one there: most of 69.10Z are lawyers.
        self.main_specialities = {
            iri: subclass
            for trade in self.all_trades
            for iri in trade.covers
            if (subclass := vocabulary.official(iri).iri) != iri and subclass in trade.covers
        }

    def trades(self) -> Iterator[tuple[str, Meaning]]:
        """A name gives way where the user has placed that phrase, or a reviewer has turned it down."""
        placed = (term for term in self.vocabulary.own_terms if term.origin == "user" and term.kind == "name")
        taken = {key_of(words(term.text)) for term in placed}
        for trade in self.all_trades:
            meaning = _trade_meaning(trade)
            refused = {phrase for iri in trade.covers for phrase in self.vocabulary.rejected.get(iri, ())}
            for name in trade.french:
                if key_of(words(name)) not in taken and fold(name) not in refused:
                    yield next(french_trade_keys(words(name)), ""), meaning

    def phrases(self) -> Iterator[tuple[str, Meaning]]:
        """What the words mean in any order, and in each order that means something else."""
        for unordered, senses in senses_by_phrase(self.vocabulary).items():
            if usual := meant(unordered, senses):
                yield " ".join(unordered), self._meaning(usual)
                for key in dict.fromkeys(sense.key for sense in senses) if len(senses) > 1 else ():
                    if (named := meant(key, senses)) != usual:
                        yield " ".join(key), self._meaning(named)

    def english(self) -> Iterator[tuple[str, Meaning]]:
        """The labels of activities, those of NAF rev. 2 over NAF 2025's; and over both, the names of trades."""
        labelled = (each for each in self.vocabulary.concepts.values() if "en" in each.labels)
        for concept in sorted(labelled, key=lambda each: (each.scheme == "naf", each.is_leaf)):
            meaning = meaning_of([concept], self.vocabulary)
            wordings = () if concept.is_official else (_folded(concept.label),)
            yield next(english_keys(words(concept.labels["en"])), ""), meaning._replace(wordings=wordings)
        for trade in self.all_trades:
            meaning = _trade_meaning(trade)
            yield from ((next(english_keys(words(name)), ""), meaning) for name in trade.english)

    def _meaning(self, senses: list[PhraseSense]) -> Meaning:
        loose = dict.fromkeys(sense.concept.iri for sense in senses if self._is_one_of_many(sense))
        named = dict.fromkeys(sense.concept.iri for sense in senses if not self._is_one_of_many(sense))
        iris = list(named)[:MOST_SENSES]
        concepts = tuple(dict.fromkeys([*iris, *filter(None, map(self.main_specialities.get, iris))]))
        broader = dict.fromkeys([*loose, *_broader(concepts, self.vocabulary)])
        return Meaning(concepts, tuple(iri for iri in broader if iri not in concepts))

    def _is_one_of_many(self, sense: PhraseSense) -> bool:
        """A site that speaks of couscous is a restaurant's, but few restaurants serve it."""
        concept = sense.concept
        if sense.origin != "lexicon" or concept.scheme not in EDITIONS or not concept.is_leaf:
            return False
        older = [concept.iri] if concept.scheme == "naf" else self.vocabulary.counterparts(concept.iri)
        return any(self.relations.has_trait(self.vocabulary.concepts[iri].code, "CatchAll") for iri in older)


def _trade_meaning(trade: Trade) -> Meaning:
    names = (name for name in map(_folded, trade.french) if name not in _NOT_ON_SIGNS)
    wordings = dict.fromkeys((*names, *map(_folded, trade.sign_words)))
    return Meaning(tuple(trade.covers), tuple(trade.filed_under), tuple(wordings))


def _broader(iris: Sequence[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    """What a firm with no site could have declared: a speciality's subclass, or the trades of a job or product."""
    found = [vocabulary.official(iri).iri for iri in iris]
    if not any(vocabulary.concepts[iri].scheme in EDITIONS for iri in iris):
        found = [vocabulary.official(trade).iri for iri in found for trade in _trades_by_offer(vocabulary).get(iri, ())]
    return tuple(iri for iri in dict.fromkeys(found) if iri not in iris and _is_declarable(iri))


@lru_cache(maxsize=2)
def _trades_by_offer(vocabulary: Vocabulary) -> dict[str, list[str]]:
    trades = defaultdict(list)
    for iri, concept in vocabulary.concepts.items():
        for target in (*concept.links.get("mainJob", ()), *concept.links.get("mainProduct", ())):
            trades[target].append(iri)
    return trades


@lru_cache(maxsize=20_000)
def _is_declarable(iri: str) -> bool:
    coded = official_code(iri)
    return coded is not None and coded[0].key in EDITIONS


def _folded(text: str) -> str:
    return " ".join(words(text))
