"""Which firms people mean by a phrase, in French or English."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from extractors.text.wordlists import data_table, split_words
from kg.vocabularies.phrases import (
    PhraseSense,
    english_clauses,
    english_key,
    french_trade_key,
    in_any_order,
    key_of,
    meant,
    senses_by_phrase,
    shop_keys,
    without_english_generic,
    without_french_generic,
)
from ontologies.codes.schemes import EDITIONS, official_code
from ontologies.relations import Relations
from ontologies.text import fold, words
from ontologies.trades import Trade, trades_of
from ontologies.vocabulary import Concept, Vocabulary

MOST_SENSES = 8
_RETAIL = ("45", "47")  # divisions
_ALSO_FRENCH = frozenset(split_words(data_table("trade_names")["english"]["also_french"]))
_NOT_ON_SIGNS = frozenset(split_words(data_table("trade_names")["french"]["not_on_signs"]))


class Meaning(NamedTuple):
    """What shows that an establishment is what a phrase asks for."""

    concepts: tuple[str, ...]  # one of these, or one below it, on any basis
    broader: tuple[str, ...] = ()  # subclasses where such firms are filed among others: never a match by themselves
    wordings: tuple[str, ...] = ()  # folded French phrases, on its sign or its site; the most telling first

    @property
    def is_narrow(self) -> bool:
        """Whether only a site or a sign can match, since no code that a firm declares does."""
        return bool(self.broader) and not any(map(_is_declarable, self.concepts))


@dataclass(frozen=True)
class Meanings:
    """Every phrase's meaning. Each table gives, for a key, a position in `meanings`."""

    meanings: list[Meaning]
    trades: dict[str, int]  # their French names
    phrases: dict[str, int]  # the concepts' own
    english: dict[str, int]

    def of(self, folded_words: Sequence[str]) -> Meaning | None:
        """A trade's name comes before a concept's phrase, French before English, and all the words before some."""
        if (at := self.trades.get(french_trade_key(folded_words))) is not None:
            return self.meanings[at]
        key = key_of(folded_words)
        if (at := self.phrases.get(" ".join(key), self.phrases.get(" ".join(in_any_order(key))))) is not None:
            return self.meanings[at]._replace(wordings=(" ".join(folded_words),))
        return next((self.meanings[at] for at in self._other_readings(folded_words) if at is not None), None)

    def is_trade(self, folded_words: Sequence[str]) -> bool:
        """Whether the words are a trade's French name."""
        return french_trade_key(folded_words) in self.trades

    def _other_readings(self, folded_words: Sequence[str]) -> Iterator[int | None]:
        yield self.english.get(english_key(folded_words))
        yield from (self.trades.get(french_trade_key(rest)) for rest in without_french_generic(folded_words))
        for rest in without_english_generic(folded_words):
            if not (folded_words[len(rest)] in _ALSO_FRENCH and self.is_trade(rest)):
                yield self.english.get(english_key(rest))


@lru_cache(maxsize=2)
def meanings_in(vocabulary: Vocabulary) -> Meanings:
    entries, positions = _Entries(vocabulary), dict[Meaning, int]()

    def table(pairs: Iterable[tuple[str, Meaning]]) -> dict[str, int]:
        return {key: positions.setdefault(meaning, len(positions)) for key, meaning in pairs if key}

    tables = table(entries.trades()), table(entries.phrases()), table(entries.english())
    return Meanings(list(positions), *tables)


def meaning_of(concepts: Iterable[Concept], vocabulary: Vocabulary) -> Meaning:
    """Just these concepts, as when they are asked for by their codes."""
    iris = tuple(dict.fromkeys(concept.iri for concept in concepts))
    return Meaning(iris, _broader(iris, vocabulary))


class _Entries:
    """The keys and meanings of each table. Of two with one key, the later wins."""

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
        named = []
        for trade in self.all_trades:
            meaning = _trade_meaning(trade)
            refused = {phrase for iri in trade.covers for phrase in self.vocabulary.rejected.get(iri, ())}
            is_shop = any(self._code(iri).startswith(_RETAIL) for iri in (*trade.covers, *trade.filed_under))
            for name in trade.french:
                if key_of(folded := words(name)) not in taken and fold(name) not in refused:
                    named.append((french_trade_key(folded), meaning))
                    yield from ((key, meaning) for key in (shop_keys(folded) if is_shop else ()))
        yield from named

    def phrases(self) -> Iterator[tuple[str, Meaning]]:
        """What the words mean in any order, and in each order that means something else."""
        for unordered, senses in senses_by_phrase(self.vocabulary).items():
            if usual := meant(unordered, senses):
                yield " ".join(unordered), self._meaning(usual)
                for key in dict.fromkeys(sense.key for sense in senses) if len(senses) > 1 else ():
                    if (named := meant(key, senses)) != usual:
                        yield " ".join(key), self._meaning(named)

    def english(self) -> Iterator[tuple[str, Meaning]]:
        """Parts of labels; whole labels, those of NAF rev. 2 over NAF 2025's; and over all, the names of trades."""
        labelled = [each for each in self.vocabulary.concepts.values() if "en" in each.labels]
        listing = defaultdict(list)
        for subclass in (each for each in labelled if each.scheme == "naf" and each.is_leaf):
            for key in english_clauses(subclass.labels["en"]):
                listing[key].append(subclass.iri)
        yield from ((key, Meaning(tuple(iris))) for key, iris in listing.items())
        for concept in sorted(labelled, key=lambda each: (each.scheme == "naf", each.is_leaf)):
            meaning = meaning_of([concept], self.vocabulary)
            wordings = () if concept.is_official else (_folded(concept.label),)
            yield english_key(words(concept.labels["en"])), meaning._replace(wordings=wordings)
        for trade in self.all_trades:
            meaning = _trade_meaning(trade)
            yield from ((english_key(words(name)), meaning) for name in trade.english)

    def _meaning(self, senses: list[PhraseSense]) -> Meaning:
        loose = dict.fromkeys(sense.concept.iri for sense in senses if self._is_one_of_many(sense))
        named = dict.fromkeys(sense.concept.iri for sense in senses if not self._is_one_of_many(sense))
        iris = list(named)[:MOST_SENSES]
        concepts = tuple(dict.fromkeys([*iris, *filter(None, map(self.main_specialities.get, iris))]))
        broader = dict.fromkeys([*loose, *_broader(concepts, self.vocabulary)])
        return Meaning(concepts, tuple(iri for iri in broader if iri not in concepts))

    def _code(self, iri: str) -> str:
        return self.vocabulary.official(iri).code

    def _is_one_of_many(self, sense: PhraseSense) -> bool:
        """A site that speaks of couscous is a restaurant's, but few restaurants serve it."""
        concept = sense.concept
        if sense.origin != "lexicon" or concept.scheme not in EDITIONS or not concept.is_leaf:
            return False
        older = [concept.iri] if concept.scheme == "naf" else self.vocabulary.counterparts(concept.iri)
        return any(self.relations.has_trait(self.vocabulary.concepts[iri].code, "CatchAll") for iri in older)


def _trade_meaning(trade: Trade) -> Meaning:
    names = [name for name in map(_folded, trade.french) if name not in _NOT_ON_SIGNS]
    wordings = dict.fromkeys((*names[:1], *map(_folded, trade.sign_words), *names))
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
