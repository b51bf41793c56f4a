"""The vocabulary's phrases, keyed the way a search is read. Kept with the index, so that a search starts quickly."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.text.morphology import stem
from ontologies.text import words
from ontologies.vocabulary import Term, Vocabulary

LONGEST_PHRASE = 12  # words
MOST_SENSES = 8
MOST_CUES = 3  # a word that goes with more trades than this says nothing
# Nobody types "Commerce de gros, à l'exception des automobiles et des motocycles".
_CLAUSES = re.compile(r" ?; |,? (?:à l['’]exception|à l['’]exclusion|sauf|hors|hormis|n\.c\.a)\b.*")


def key_of(folded_words: Iterable[str]) -> str:
    """The same for any order, number and gender of the words."""
    return " ".join(sorted(filter(None, map(stem, folded_words))))


def _keyed_terms(vocabulary: Vocabulary) -> Iterator[tuple[Term, list[str], str]]:
    """A phrase names NAF 2025 only if nothing else has it, so that it means the same firms in either edition."""
    newer, taken = [], set()
    for term in vocabulary.terms():
        key = key_of(folded := words(term.text))
        if vocabulary.concepts[term.concept].scheme == "naf2025":
            newer.append((term, folded, key))
        else:
            taken.add(key)
            yield term, folded, key
    yield from (entry for entry in newer if entry[2] not in taken)


def slips_allowed(word: str) -> int:
    return 0 if len(word) < 4 or not word.isalpha() else 1 if len(word) < 9 else 2


@dataclass(frozen=True)
class Thesaurus:
    concepts: list[str]
    senses: dict[str, list[int]]  # a phrase's key -> positions in `concepts`
    hints: dict[str, list[int]]  # the same for concepts that the phrase only goes with
    spellings: list[str]  # every folded word, commonest first
    phrases: list[str]  # "folded words<TAB>as written<TAB>position in concepts", sorted

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Thesaurus":
        positions = {iri: position for position, iri in enumerate(vocabulary.concepts)}
        found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        counts: Counter[str] = Counter()
        phrases = {}
        for term, folded, key in _keyed_terms(vocabulary):
            if term.kind != "excluding" and key:
                counts.update(folded)
                inferred = term.kind == "name" and vocabulary.concepts[term.concept].scheme in ("cpf", "rome")
                found[key]["product or job" if inferred else term.kind].append(positions[term.concept])
                if term.kind != "cue":
                    phrases[" ".join(folded)] = " ".join(term.text.split()), key
            if term.origin == "official" and term.kind == "name" and len(heads := _CLAUSES.split(term.text)) > 1:
                for head in filter(None, map(key_of, map(words, heads))):
                    found[head]["head"].append(positions[term.concept])
        senses, hints = {}, {}
        for key, kinds in found.items():
            # A trade's name means the trade: its job and product follow from it, and are shared with other trades.
            if named := kinds["name"] or kinds["ambiguous"] + kinds["product or job"] or kinds["head"]:
                senses[key] = list(dict.fromkeys(named))[:MOST_SENSES]
            cues = kinds["cue"] if len(kinds["cue"]) <= MOST_CUES and not kinds["name"] else []
            if others := sorted({*kinds["ambiguous"], *kinds["product or job"], *cues}.difference(named)):
                hints[key] = others
        lines = sorted(f"{folded}\t{text}\t{senses[key][0]}" for folded, (text, key) in phrases.items())
        return cls(list(positions), senses, hints, [word for word, _ in counts.most_common()], lines)

    def save(self, path: Path) -> None:
        content = {part.name: getattr(self, part.name) for part in fields(self)}
        path.write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Thesaurus":
        return cls(**json.loads(path.read_bytes()))

    def named(self, folded_words: Iterable[str]) -> list[str]:
        return [self.concepts[position] for position in self.senses.get(key_of(folded_words), ())]

    def hinted(self, folded_words: Iterable[str]) -> list[str]:
        return [self.concepts[position] for position in self.hints.get(key_of(folded_words), ())]

    def knows(self, word: str) -> bool:
        return word in self._spellings or stem(word) in self.senses

    def nearest(self, word: str) -> list[str]:
        """The known words within a slip or two of this one, closest then commonest first."""
        found = process.extract(word, self.spellings, scorer=OSA.distance, score_cutoff=slips_allowed(word), limit=8)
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
