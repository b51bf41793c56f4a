"""The vocabulary as a search uses it: the look-up's answer for every phrase, spellings, labels and neighbours."""

import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.text.morphology import stem
from kg.search.results import ConceptRef
from kg.vocabularies.meanings import Meaning, Meanings, meaning_of, meanings_in
from kg.vocabularies.phrases import PhraseSense, in_any_order, is_english_filler, key_of, meant, senses_by_phrase
from ontologies.text import words
from ontologies.trades import trades_of
from ontologies.vocabulary import Vocabulary

LONGEST_PHRASE = 12  # words
MOST_CUES = 3  # a word that goes with more trades than this says nothing
MOST_NEAREST = 8
ONE_SLIP_FROM, TWO_SLIPS_FROM = 4, 9  # letters


def slips_allowed(word: str) -> int:
    """How many letters of a typed word may be wrong."""
    return (len(word) >= ONE_SLIP_FROM) + (len(word) >= TWO_SLIPS_FROM) if word.isalpha() else 0


def _hinted(senses: list[PhraseSense]) -> set[str]:
    """Every concept that a phrase's words go with. Cues count only where the words are no trade's name."""
    senses = [sense for sense in senses if sense.concept.scheme != "naf2025"] or senses
    roles = [sense.role for sense in senses]
    ignored = ("clause", "cue") if roles.count("cue") > MOST_CUES or "name" in roles else ("clause",)
    return {sense.concept.iri for sense in senses if sense.role not in ignored}


def _lines(texts: Iterable[tuple[str, list[str]]], meanings: Meanings, positions: dict[str, int]) -> list[str]:
    lines = {}
    for text, folded in texts:
        if found := meanings.of(folded):
            lines[" ".join(folded)] = f"{' '.join(text.split())}\t{positions[(*found.concepts, *found.broader)[0]]}"
    return sorted(f"{folded}\t{rest}" for folded, rest in lines.items())


@dataclass(frozen=True)
class Thesaurus:
    """What `kg.vocabularies.lookup` gives for each phrase. Kept with the index, so that a search starts quickly."""

    meanings: Meanings
    concepts: list[str]
    hints: dict[str, list[int]]  # a phrase's key, in any order -> positions in `concepts` of those that it goes with
    spellings: list[str]  # every folded French word, commonest first
    english_spellings: list[str]  # the words of English names that are not among them
    phrases: list[str]  # "folded words<TAB>as written<TAB>position in concepts", sorted
    english_phrases: list[str]

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Thesaurus":
        positions = {iri: position for position, iri in enumerate(vocabulary.concepts)}
        meanings, hints, trades = meanings_in(vocabulary), {}, list(trades_of(vocabulary))
        french = [(name, words(name)) for trade in trades for name in trade.french]
        english = [(name, words(name)) for trade in trades for name in trade.english]
        french_words = Counter(word for _, folded in french for word in folded)
        for unordered, senses in senses_by_phrase(vocabulary).items():
            if hinted := _hinted(senses).difference(sense.concept.iri for sense in meant(unordered, senses)):
                hints[" ".join(unordered)] = sorted(positions[iri] for iri in hinted)
            french_words.update(word for sense in senses for word in sense.words)
            french += [(sense.text, sense.words) for sense in senses if sense.role not in ("cue", "clause")]
        english_words = Counter(word for _, folded in english for word in folded if word not in french_words)
        return cls(
            meanings,
            list(positions),
            hints,
            spellings=[word for word, _ in french_words.most_common()],
            english_spellings=[word for word, _ in english_words.most_common()],
            phrases=_lines(french, meanings, positions),
            english_phrases=_lines(english, meanings, positions),
        )

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, path: Path) -> "Thesaurus":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def meaning(self, folded_words: Iterable[str]) -> Meaning | None:
        """What a French or English phrase asks for, if it is a known one."""
        return self.meanings.of(list(folded_words))

    def hinted(self, folded_words: Sequence[str]) -> list[str]:
        """The IRIs of those that the phrase only goes with. A trade has none: care homes speak of their restaurant."""
        if self.meanings.is_trade(folded_words):
            return []
        return [self.concepts[at] for at in self.hints.get(" ".join(in_any_order(key_of(folded_words))), ())]

    def knows(self, word: str) -> bool:
        return word in self._spellings or is_english_filler(word) or self.meaning([word]) is not None

    def nearest(self, word: str) -> list[str]:
        """The known words within a slip or two of this one: closest, then French, then commonest first."""
        found = process.extract(
            word, self._both_spellings, scorer=OSA.distance, score_cutoff=slips_allowed(word), limit=MOST_NEAREST
        )
        return [spelling for spelling, _, _ in found]

    def family(self, word: str) -> list[str]:
        """Words of the same root that name the same concept: "plomberie" for "plombier"."""
        named, kin = self._named(word), self._roots.get(stem(word, "fr", "prefix"), ())
        return [other for other in kin if other != word and named & self._named(other)]

    def starting_with(self, prefix: str) -> Iterator[tuple[str, str, str]]:
        """Phrases as (folded, as written, concept). English ones come only where no French one starts so."""
        for lines in (self.phrases, self.english_phrases):
            first, end = bisect_left(lines, prefix), bisect_left(lines, prefix + chr(sys.maxunicode))
            for position in range(first, end):
                folded, text, concept = lines[position].split("\t")
                yield folded, text, self.concepts[int(concept)]
            if first < end:
                return

    def _named(self, word: str) -> set[str]:
        found = self.meaning([word])
        return set(found.concepts if found else ())

    @cached_property
    def _both_spellings(self) -> list[str]:
        return self.spellings + self.english_spellings

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return frozenset(self._both_spellings)

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        roots = defaultdict(list)
        for word in self.spellings:
            roots[stem(word, "fr", "prefix")].append(word)
        return roots


class Concepts:
    """A vocabulary's labels and neighbours, each worked out once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reference = cache(self._reference)
        self.enclosing = cache(self._enclosing)

    def related(self, iris: Sequence[str]) -> list[str]:
        """What a firm with no site could have declared: a speciality's subclass, or the trades of a job or product."""
        return list(meaning_of((self.vocabulary.concepts[iri] for iri in iris), self.vocabulary).broader)

    def _reference(self, iri: str, lang: str) -> ConceptRef:
        concept = self.vocabulary.concept(iri)
        if concept is None:
            return ConceptRef(iri, "", iri.rpartition("/")[2], iri.rpartition("/")[2])
        return ConceptRef(iri, concept.scheme, concept.code, concept.label_in(lang))

    def _enclosing(self, iri: str) -> frozenset[str]:
        """Marginal equivalents too: this only explains a match that the index has made."""
        own = (iri, *self.vocabulary.equivalents(iri), *self.vocabulary.counterparts(iri))
        return frozenset(own).union(*map(self.vocabulary.ancestors, own))
