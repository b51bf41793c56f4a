"""The vocabulary as a search uses it: the look-up's answer for every phrase, spellings, labels and neighbours."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.text.morphology import stem
from kg.search.results import ConceptRef
from kg.vocabularies.lookup import Key, PhraseSense, in_any_order, key_of, meant, senses_by_phrase
from ontologies.codes.schemes import EDITIONS
from ontologies.vocabulary import Concept, Vocabulary

LONGEST_PHRASE = 12  # words
MOST_SENSES = 8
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


def _meanings(unordered: Key, senses: list[PhraseSense]) -> dict[Key, list[Concept]]:
    """What the words mean in any order, and in each order that means something else."""
    usual = meant(unordered, senses)
    orders = dict.fromkeys(sense.key for sense in senses) if len(senses) > 1 else ()
    return {unordered: usual} | {key: concepts for key in orders if (concepts := meant(key, senses)) != usual}


def _kept_key(key: Key, senses: Container[str]) -> str:
    return ordered if (ordered := " ".join(key)) in senses else " ".join(in_any_order(key))


@dataclass(frozen=True)
class Thesaurus:
    """What `kg.vocabularies.lookup` gives for each phrase. Kept with the index, so that a search starts quickly."""

    concepts: list[str]
    senses: dict[str, list[int]]  # a phrase's key -> positions in `concepts`
    hints: dict[str, list[int]]  # the same for concepts that the phrase only goes with
    spellings: list[str]  # every folded word, commonest first
    phrases: list[str]  # "folded words<TAB>as written<TAB>position in concepts", sorted

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Thesaurus":
        positions = {iri: position for position, iri in enumerate(vocabulary.concepts)}
        senses, hints, phrases, every_word = {}, {}, {}, []
        for unordered, found in senses_by_phrase(vocabulary).items():
            hinted = {positions[iri] for iri in _hinted(found)}
            for key, concepts in _meanings(unordered, found).items():
                if named := [positions[concept.iri] for concept in concepts[:MOST_SENSES]]:
                    senses[" ".join(key)] = named
                if others := hinted.difference(named):
                    hints[" ".join(key)] = sorted(others)
            for sense in found:
                every_word += sense.words
                if sense.role not in ("cue", "clause"):
                    first = senses[_kept_key(sense.key, senses)][0]
                    phrases[" ".join(sense.words)] = f"{' '.join(sense.text.split())}\t{first}"
        lines = sorted(f"{folded}\t{rest}" for folded, rest in phrases.items())
        return cls(list(positions), senses, hints, [word for word, _ in Counter(every_word).most_common()], lines)

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, path: Path) -> "Thesaurus":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def named(self, folded_words: Iterable[str]) -> list[str]:
        """The IRIs of the concepts that the phrase names."""
        return [self.concepts[at] for at in self.senses.get(_kept_key(key_of(folded_words), self.senses), ())]

    def hinted(self, folded_words: Iterable[str]) -> list[str]:
        """The IRIs of those that the phrase only goes with."""
        return [self.concepts[at] for at in self.hints.get(_kept_key(key_of(folded_words), self.senses), ())]

    def knows(self, word: str) -> bool:
        return word in self._spellings or stem(word) in self.senses

    def nearest(self, word: str) -> list[str]:
        """The known words within a slip or two of this one, closest then commonest first."""
        found = process.extract(
            word, self.spellings, scorer=OSA.distance, score_cutoff=slips_allowed(word), limit=MOST_NEAREST
        )
        return [spelling for spelling, _, _ in found]

    def family(self, word: str) -> list[str]:
        """Words of the same root that name the same concept: "plomberie" for "plombier"."""
        senses = set(self.senses.get(stem(word), ()))
        kin = self._roots.get(stem(word, "fr", "prefix"), ())
        return [other for other in kin if other != word and senses.intersection(self.senses.get(stem(other), ()))]

    def starting_with(self, prefix: str) -> Iterator[tuple[str, str, str]]:
        """Phrases as (folded, as written, concept)."""
        for position in range(bisect_left(self.phrases, prefix), len(self.phrases)):
            if not self.phrases[position].startswith(prefix):
                return
            folded, text, concept = self.phrases[position].split("\t")
            yield folded, text, self.concepts[int(concept)]

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return frozenset(self.spellings)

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
        found = [self.vocabulary.official(iri).iri for iri in iris]
        if not any(self.vocabulary.concepts[iri].scheme in EDITIONS for iri in iris):
            found += [trade for iri in found for trade in self._trades.get(iri, ())]
        return [iri for iri in dict.fromkeys(found) if iri not in iris]

    def _reference(self, iri: str, lang: str) -> ConceptRef:
        concept = self.vocabulary.concept(iri)
        if concept is None:
            return ConceptRef(iri, "", iri.rpartition("/")[2], iri.rpartition("/")[2])
        return ConceptRef(iri, concept.scheme, concept.code, concept.label_in(lang))

    def _enclosing(self, iri: str) -> frozenset[str]:
        """Marginal equivalents too: this only explains a match that the index has made."""
        own = (iri, *self.vocabulary.equivalents(iri), *self.vocabulary.counterparts(iri))
        return frozenset(own).union(*map(self.vocabulary.ancestors, own))

    @cached_property
    def _trades(self) -> dict[str, list[str]]:
        trades = defaultdict(list)
        for iri, concept in self.vocabulary.concepts.items():
            for target in (*concept.links.get("mainJob", ()), *concept.links.get("mainProduct", ())):
                trades[target].append(iri)
        return trades
