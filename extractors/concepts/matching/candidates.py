"""The index of a vocabulary's phrases, with the candidate concepts that each may mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct, field

from extractors.concepts.matching.negation import TRIGGER_WORDS
from extractors.concepts.matching.tfidf import TfidfIndex, TradeText
from extractors.text.morphology import WORKS, phrase_key
from extractors.text.phrase_matcher import PhraseMatcher, matching_key
from extractors.text.wordlists import data_table
from ontologies.relations import Relations
from ontologies.samples import samples
from ontologies.vocabulary import Concept, Vocabulary

SCORED_SCHEMES = ("naf", "cpf", "rome")
DIVISION, GROUP, NACE_CLASS = 2, 4, 5  # the characters of a NAF or CPF code that give each level
LONGEST_LABEL = 6  # words; nobody writes a longer official label
_BEFORE_OBJECT = re.compile(r"^\S+ (?:de |du |des |d['’])")
_KIND_RANK = {"excluding": 0, "name": 1, "ambiguous": 2, "cue": 3}
_ORIGIN_RANK = {"user": 0, "lexicon": 1, "official": 2}
# By key, the business type that a word speaks for.
BUSINESS_TYPE_WORDS = {
    key: name for name, words in data_table("concepts/words")["business_types"].items() for key in matching_key(words)
}

# Official labels are written for statisticians: these cut them down to what a firm might write.
_ASIDES = re.compile(
    r"\([^)]*\)|\bn\.c\.a\.?|\ben magasin spécialisé\b|\bpour compte de tiers\b|\bpar éléments\b|\bdivers(?:es)?\b"
    r"|\b(?:et )?(?:d')?autres?\b|\bde type\b|,? (?:à l'exception|à l'exclusion|hors|sauf|y compris)\b.*"
)
_EMPTY_HEAD = re.compile(r"^\s*(?:activités?|services?|travaux|industrie)\s+(?:des |de la |de l'|de |du |d')?")
_RETAIL = re.compile(r"^commerce (?:de détail )?(?=d[e'])(?!de gros)")
_COMPLEMENT = re.compile(r" (?:de |d'|des |du |en )")
_AND = re.compile(r", | et | ou ")
_BARE = re.compile(r"^(?:de |d'|des |du |en )")


class ConceptCandidate(NamedTuple):
    """A concept that a phrase may mean, and how surely."""

    concept: str  # IRI; may be a speciality's
    official: str  # the IRI of the concept that is scored
    scheme: str
    code: str
    kind: str  # name, ambiguous, cue or excluding
    origin: str  # official, lexicon or user
    scored: bool  # weighed against its rivals; otherwise asserted whenever it is named


class Phrase(Struct, eq=False, gc=False):
    """A phrase with all its candidates: at most one for each concept."""

    text: str
    candidates: list[ConceptCandidate] = field(default_factory=list)
    names: frozenset[str] = frozenset()  # official concepts that it names, surely or not
    excludes: frozenset[str] = frozenset()
    hides: frozenset[str] = frozenset()  # schemes in which it overrides the shorter phrases inside it
    is_object: bool = False  # a thing that some trade works on: "gouttière"
    word: str = ""  # how it is spelt, if it is one word
    key: tuple[str, ...] = ()


class PhraseIndex:
    """A vocabulary made ready for matching. Words that are mere cues are many, so they are counted, not located."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.relations = Relations(vocabulary)
        self.curated = any(term.origin == "lexicon" for term in vocabulary.terms())
        phrases = _phrases(vocabulary, self.curated)
        self.cues = {
            key[0]: phrase
            for key, phrase in phrases.items()
            if len(key) == 1 and not phrase.names and not phrase.excludes
        }
        located = ((p.text, p) for key, p in phrases.items() if len(key) > 1 or key[0] not in self.cues)
        texts = _trade_texts(vocabulary, phrases.values(), self.curated)
        prose = " ".join([*(phrase.text for phrase in phrases.values()), *(text.text for text in texts)])
        self.matcher = PhraseMatcher(located, [*self.cues, *BUSINESS_TYPE_WORDS, *sorted(TRIGGER_WORDS | WORKS)], prose)
        self.tfidf = TfidfIndex(texts, self.matcher)
        self.subclasses = [_subclass_candidate(vocabulary.concepts[iri]) for iri in self.tfidf.places]
        self.is_counted = self.matcher.among([*self.cues, *BUSINESS_TYPE_WORDS])
        self.is_work = self.matcher.among(WORKS)
        self.is_trigger = self.matcher.among(TRIGGER_WORDS)


def _subclass_candidate(subclass: Concept) -> ConceptCandidate:
    return ConceptCandidate(subclass.iri, subclass.iri, "naf", subclass.code, "ambiguous", "lexicon", True)


def _trade_texts(vocabulary: Vocabulary, phrases: Iterable[Phrase], curated: bool) -> list[TradeText]:
    """For each subclass, all its phrases as one text; and with the lexicon, its sample texts."""
    listed: dict[str, list[str]] = {
        iri: [] for iri, c in vocabulary.concepts.items() if c.scheme == "naf" and c.is_leaf
    }
    for phrase in phrases:
        for candidate in phrase.candidates:
            if candidate.scheme == "naf" and candidate.scored and candidate.kind != "excluding":
                listed[candidate.official].append(phrase.text)
    texts = [TradeText(subclass, " ".join(found)) for subclass, found in listed.items()]
    for activity, products, jobs, title, text in samples() if curated else ():
        # An imported edition may have withdrawn a code.
        offers = [*(vocabulary.by_code("cpf", c) for c in products), *(vocabulary.by_code("rome", c) for c in jobs)]
        if subclass := vocabulary.by_code("naf", activity):
            texts.append(TradeText(subclass.iri, f"{title} {title} {text}", tuple(o.iri for o in offers if o)))
    return texts


def _phrases(vocabulary: Vocabulary, curated: bool) -> dict[tuple[str, ...], Phrase]:
    candidates: dict[tuple[str, ...], list[ConceptCandidate]] = defaultdict(list)
    texts: dict[tuple[str, ...], str] = {}
    for text, candidate in _candidates(vocabulary, curated):
        key = matching_key(text)
        if len(key) == 1 and not phrase_key(text.split()[0]):
            key = ("", *key)  # "à emporter" is not "emporter"
        elif len(key) == 1 and text.endswith(("é", "ée", "és", "ées")):
            key = (*key, "")  # nor is "poiré" "poire"
        texts.setdefault(key, text)
        candidates[key].append(candidate)
        if len(key) == 2 and key[0] in WORKS and key[1] and candidate.scheme == "naf" and candidate.kind == "name":
            thing = _BEFORE_OBJECT.sub("", text)  # "pose de gouttières" makes "gouttière" a cue
            if candidate.origin != "official" and matching_key(thing) == key[1:]:
                texts.setdefault(key[1:], thing)
                cue = candidate._replace(concept=candidate.official, kind="cue", origin="official")
                candidates[key[1:]].append(cue)
    return {key: _phrase(texts[key], key, found) for key, found in candidates.items() if key}


def _candidates(vocabulary: Vocabulary, curated: bool) -> Iterator[tuple[str, ConceptCandidate]]:
    officials: dict[str, Concept] = {}
    for term in vocabulary.terms():
        if term.concept not in officials:
            officials[term.concept] = _read_under(vocabulary, term.concept)
        official = officials[term.concept]
        scored = official.scheme in SCORED_SCHEMES and official.is_leaf
        candidate = ConceptCandidate(
            term.concept, official.iri, official.scheme, official.code, term.kind, term.origin, scored
        )
        if term.origin != "official":
            if official.scheme != "naf2025" and official.level != "defined":
                yield term.text, candidate
        elif scored and term.lang == "fr":
            # Beside a lexicon, the pieces of a label would only add noise.
            for text in [term.text] if curated or official.scheme == "rome" else label_phrases(term.text):
                if len(words := phrase_key(text)) <= LONGEST_LABEL:
                    doubtful = len(words) == 1 and term.kind == "name"
                    yield text, candidate._replace(kind="ambiguous") if doubtful else candidate


def _read_under(vocabulary: Vocabulary, iri: str) -> Concept:
    """Sites are read in NAF rev. 2, so a speciality of a 2025 subclass counts for its likeliest predecessor."""
    official = vocabulary.official(iri)
    if official.scheme == "naf2025" and official.iri != iri and (older := vocabulary.counterparts(iri)):
        return vocabulary.concepts[older[0]]
    return official


def _phrase(text: str, key: tuple[str, ...], candidates: list[ConceptCandidate]) -> Phrase:
    """A user's word on a phrase overrides the lexicon's, which overrides the official label's."""
    is_object = any(each.kind == "cue" and each.origin == "official" for each in candidates)
    if len(candidates) > 1:
        best: dict[str, ConceptCandidate] = {}
        for each in sorted(candidates, key=lambda each: (_ORIGIN_RANK[each.origin], _KIND_RANK[each.kind])):
            best.setdefault(each.concept, each)
        barred = {each.concept for each in best.values() if each.kind == "excluding" and each.origin == "user"}
        kept = [each for each in best.values() if each.official not in barred or each.origin == "user"]
        curated = {each.scheme for each in kept if each.origin != "official" and each.kind != "cue"}
        candidates = [c for c in kept if c.origin != "official" or c.kind == "cue" or c.scheme not in curated]
    naming = [each for each in candidates if each.kind in ("name", "ambiguous")]
    return Phrase(
        text,
        candidates,
        names=frozenset([each.official for each in naming]),
        excludes=frozenset([each.concept for each in candidates if each.kind == "excluding"]),
        hides=frozenset([each.scheme for each in naming if each.origin != "official"]),
        is_object=is_object,
        word=text if text.isalpha() else "",
        key=key,
    )


def label_phrases(label: str) -> list[str]:
    """The phrases in an official label: "Travaux de peinture et vitrerie" also gives "peinture" and "vitrerie"."""
    phrases = []
    for clause in _ASIDES.sub("", label.lower().replace("’", "'")).split(";"):
        clause = _RETAIL.sub("vente ", " ".join(clause.split()))
        core = _EMPTY_HEAD.sub("", clause)
        phrases += [clause, core, *_distributed(clause)]
        if core != clause:
            phrases += _distributed(core)
    return [phrase for phrase in dict.fromkeys(phrases) if phrase]


def _distributed(clause: str) -> list[str]:
    """Each head with each complement: "entretien et réparation de cycles et de motos" gives four phrases."""
    link = _COMPLEMENT.search(clause)
    if link is None:
        return _AND.split(clause)
    heads, complements = _AND.split(clause[: link.start()]), _AND.split(clause[link.end() :])
    return [f"{head} de {_BARE.sub('', complement)}" for head in heads for complement in complements]
