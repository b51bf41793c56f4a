"""Cuts the words of a search that are not its place into trades and plain words, and corrects the unknown ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from extractors.matching.firm_names import LEGAL_FORMS
from extractors.text.morphology import SMALL_WORDS, WORKS, is_who, stem
from extractors.text.wordlists import word_group
from kg.search.index import NAME_FIELDS, WORD_FIELDS, SearchIndex
from kg.search.names import name_terms
from kg.search.thesaurus import LONGEST_PHRASE, slips_allowed
from ontologies.codes.registry_labels import legal_categories_named
from ontologies.relations import Relations

FILLERS = word_group("search", "fillers") | word_group("search", "near")
_SHOPS = word_group("search", "shops")
_DOUBLED = re.compile(r"(.)\1")
MOST_VARIANTS = 6
VAGUE_COST = 0.5  # of a vague word in a cut, where any other word or phrase costs 1
_SURE_START = 1  # letters that a misspelt name is taken to have right, unless its first two are swapped
_UNFINISHED = 0.9  # slips that the start of a name counts for: "mcdo"
_SHORT_WORD = 5  # letters


@dataclass(frozen=True)
class QueryPart:
    """Words that go together. An establishment answers them by a concept, by a name or by its site's text."""

    typed: tuple[str, ...]
    words: tuple[str, ...]  # corrected
    concepts: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()  # subclasses that hold the trade among others: they might match, and no more
    doers: tuple[str, ...] = ()  # subclasses whose firms do the job that is asked for: they match, weakly
    hints: tuple[str, ...] = ()  # concepts that the words go with
    variants: tuple[tuple[str, ...], ...] = ()  # other wordings
    legal_forms: tuple[str, ...] = ()  # the starts of their codes
    is_narrow: bool = False  # no declared code shows the trade
    exact: bool = False
    required: bool = True

    @property
    def text(self) -> str:
        return " ".join(self.typed or self.concepts)

    @property
    def is_trade(self) -> bool:
        return bool(self.concepts or self.broader or self.doers)

    @property
    def is_plain(self) -> bool:
        return self.required and not (self.is_trade or self.legal_forms)

    @property
    def names_a_business(self) -> bool:
        """As "plombier" and "bakery" do, where "devis" and "gouttière" name what one offers."""
        return self.is_trade and (not self.words or is_who(self.words[0]) or len(self.variants) > 0)

    @property
    def related(self) -> tuple[str, ...]:
        return *self.doers, *self.broader, *self.hints

    @property
    def corrections(self) -> dict[str, str]:
        return {typed: word for typed, word in zip(self.typed, self.words, strict=True) if typed != word}


def cut(typed: Sequence[str], index: SearchIndex, alone: bool, correct: bool = True) -> list[QueryPart]:
    """`alone` says that the search has nothing but these words, so that even the smallest must count."""
    typed = [word for word in typed if word not in SMALL_WORDS] or (typed if alone else [])
    words = tuple(index.remembered(_corrected, word) if correct else word for word in typed)
    phrases = _phrases(words, index)
    asides = {(at, at + 1) for start, end in phrases for at in _asides(words, start, end, index)}
    spans = sorted(
        [*asides, *((start, start + 1 if (start + 1, start + 2) in asides else end) for start, end in phrases)]
    )
    optional = asides | {(start, end) for start, end in spans if end - start == 1 and _is_vague(words[start], index)}
    if len(optional) == len(spans):
        optional = {(start, end) for start, end in optional if not alone and _is_filler(words[start])}
    parts = [
        QueryPart(words[start:end], words[start:end], required=False)
        if (start, end) in optional
        else index.remembered(_part, tuple(typed[start:end]), words[start:end])
        for start, end in spans
    ]
    # A word that goes with the trade beside it raises those that use it, but rules out none: "vidange voiture".
    trades = {iri for part in parts for iri in part.concepts}
    return [
        replace(part, required=False) if part.is_plain and trades.intersection(part.hints) else part for part in parts
    ]


def is_known(word: str, index: SearchIndex) -> bool:
    """Whether the graph holds the word: in its vocabulary, a name, a street or a site."""
    if _is_filler(word) or word in LEGAL_FORMS or word in SMALL_WORDS or index.streets.has_word(word):
        return True
    return index.thesaurus.knows(word) or any(map(index.frequency, (word, *name_terms(word).words)))


def _phrases(words: tuple[str, ...], index: SearchIndex) -> list[tuple[int, int]]:
    """The cut into the fewest phrases: "réparer | fuite de toiture" rather than "réparer une fuite | toiture"."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for end in range(1, len(words) + 1):
        starts = [at for at in range(max(end - LONGEST_PHRASE, 0), end - 1) if index.meaning(words[at:end])]
        costs = {end - 1: VAGUE_COST if _is_vague(words[end - 1], index) else 1} | dict.fromkeys(starts, 1)
        best.append(min((best[start][0] + cost, [*best[start][1], (start, end)]) for start, cost in costs.items()))
    return best[-1][1]


def _asides(words: tuple[str, ...], start: int, end: int, index: SearchIndex) -> range:
    """The words of a phrase that narrow nothing: the graph cannot tell a "pharmacie de garde" from another."""
    first, whole = index.meaning(words[start : start + 1]), index.meaning(words[start:end])
    is_idle = first and whole and first.concepts and set(first.concepts) == set(whole.concepts)
    is_idle = is_idle and not any(index.thesaurus.meanings.is_trade([word]) for word in words[start + 1 : end])
    return range(start + 1, end if is_idle else start)


def _is_vague(word: str, index: SearchIndex) -> bool:
    """It raises a result that has it, but rules out none: "artisan", "réparer"."""
    return _is_filler(word) or word in _SHOPS or (stem(word) in WORKS and not index.meaning((word,)))


def _is_filler(word: str) -> bool:
    return word in FILLERS or (word in LEGAL_FORMS and not legal_categories_named(word))


def _part(index: SearchIndex, typed: tuple[str, ...], words: tuple[str, ...]) -> QueryPart:
    if len(words) == 1 and words[0] in LEGAL_FORMS:
        return QueryPart(typed, words, legal_forms=legal_categories_named(words[0]))
    hints = tuple(index.thesaurus.hinted(words))
    if not (meaning := index.meaning(words)):
        return QueryPart(typed, words, hints=hints)
    family = index.thesaurus.family(words[0]) if len(words) == 1 and meaning.wordings == words else []
    wordings = (
        tuple(word for word in text.split() if word not in SMALL_WORDS) for text in (*meaning.wordings, *family)
    )
    variants = [wording for wording in dict.fromkeys(wordings) if wording and wording != words]
    is_job = len(words) > 1 and stem(words[0]) in WORKS
    doers = tuple(iri for iri in meaning.broader if is_job and not _is_catch_all(iri, index))
    return QueryPart(
        typed,
        words,
        meaning.concepts,
        broader=tuple(iri for iri in meaning.broader if iri not in doers),
        doers=doers,
        hints=hints,
        variants=tuple(variants[:MOST_VARIANTS]),
        is_narrow=meaning.is_narrow and not doers,
    )


def _is_catch_all(iri: str, index: SearchIndex) -> bool:
    """Any roofer fits gutters, but few "other repairers" mend bicycles."""
    subclass = index.concepts.vocabulary.concepts[iri]
    return subclass.scheme != "naf" or index.remembered(_relations).has_trait(subclass.code, "CatchAll")


def _relations(index: SearchIndex) -> Relations:
    return Relations(index.concepts.vocabulary)


def _corrected(index: SearchIndex, word: str) -> str:
    """The closest word; among equals a trade, then the commonest. One that the graph holds stays as it is."""
    if not (slips := slips_allowed(word)) or any(index.doc_freq(field, word) for field in WORD_FIELDS):
        return word
    if is_known(word, index):  # stems ignore doubled letters, so "coifeur" is known
        nearest = index.thesaurus.nearest(word)[:1]
        return next(
            (
                other
                for other in nearest
                if _DOUBLED.sub(r"\1", other) == _DOUBLED.sub(r"\1", word) and stem(other) == stem(word)
            ),
            word,
        )
    close = {other: float(OSA.distance(word, other)) for other in index.thesaurus.nearest(word)}
    # A short word is one slip from many others, so a site's text is no guide to it.
    for field in WORD_FIELDS if len(word) > _SHORT_WORD else NAME_FIELDS:
        for start in {word[:_SURE_START], word[1::-1]}:
            terms = [term for term, _ in index.searcher.terms_with_prefix(field, start) if slips_allowed(term)]
            found = process.extract(word, terms, scorer=OSA.distance, score_cutoff=slips)
            close |= {term: distance for term, distance, _ in found}
    for field in NAME_FIELDS:
        close |= {term: _UNFINISHED for term, _ in index.searcher.terms_with_prefix(field, word)}

    def likelihood(other: str) -> tuple[float, bool, int, str]:
        return -close[other], bool(index.meaning((other,))), index.frequency(other), other

    return max(close, key=likelihood, default=word)
