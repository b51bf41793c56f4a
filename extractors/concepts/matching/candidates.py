"""What each phrase of a vocabulary may mean, and how much it tells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct, field

from extractors.concepts.business_type import STANCE_WORDS
from extractors.concepts.matching.negation import SIGNS
from extractors.concepts.matching.tfidf import TradeText, Wording
from extractors.text.morphology import WORKS, phrase_key
from extractors.text.phrase_matcher import PhraseMatcher, matching_key
from ontologies.samples import samples
from ontologies.vocabulary import Concept, Vocabulary

SCORED_SCHEMES = ("naf", "cpf", "rome")
LONGEST_LABEL = 6  # words; nobody writes a longer official label
_BEFORE_OBJECT = re.compile(r"^\S+ (?:de |du |des |d['’])")
_KIND_RANK = {"excluding": 0, "name": 1, "ambiguous": 2, "cue": 3}
_ORIGIN_RANK = {"user": 0, "lexicon": 1, "official": 2}


class Sense(NamedTuple):
    concept: str  # IRI; may be a speciality's
    official: str  # the IRI of the concept that is scored
    scheme: str
    code: str
    kind: str  # name, ambiguous, cue or excluding
    origin: str  # official, lexicon or user
    scored: bool  # weighed against its rivals; otherwise asserted whenever it is named


class Phrase(Struct, eq=False, gc=False):
    """All the senses of one phrase: at most one for each concept."""

    text: str
    senses: list[Sense] = field(default_factory=list)
    names: frozenset[str] = frozenset()  # official concepts that it names, surely or not
    excludes: frozenset[str] = frozenset()
    hides: frozenset[str] = frozenset()  # schemes in which it overrides the shorter phrases inside it
    is_object: bool = False  # a thing that some trade works on: "gouttière"
    word: str = ""  # how it is spelt, if it is one word
    key: tuple[str, ...] = ()


class Lexis:
    """A vocabulary made ready for matching. Words that are mere cues are many, so they are counted, not located."""

    def __init__(self, vocabulary: Vocabulary) -> None:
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
        self.matcher = PhraseMatcher(located, [*self.cues, *STANCE_WORDS, *sorted(SIGNS | WORKS)], prose)
        self.wording = Wording(texts, self.matcher)
        self.subclasses = [_subclass_sense(vocabulary.concepts[iri]) for iri in self.wording.places]
        self.is_counted = self.matcher.among([*self.cues, *STANCE_WORDS])
        self.is_work = self.matcher.among(WORKS)
        self.is_frame_sign = self.matcher.among(SIGNS)


def _subclass_sense(subclass: Concept) -> Sense:
    return Sense(subclass.iri, subclass.iri, "naf", subclass.code, "ambiguous", "lexicon", True)


def _trade_texts(vocabulary: Vocabulary, phrases: Iterable[Phrase], curated: bool) -> list[TradeText]:
    """For each subclass, all its phrases as one text; and with the lexicon, its sample wording."""
    listed: dict[str, list[str]] = {
        iri: [] for iri, c in vocabulary.concepts.items() if c.scheme == "naf" and c.is_leaf
    }
    for phrase in phrases:
        for sense in phrase.senses:
            if sense.scheme == "naf" and sense.scored and sense.kind != "excluding":
                listed[sense.official].append(phrase.text)
    texts = [TradeText(subclass, " ".join(found)) for subclass, found in listed.items()]
    for activity, products, jobs, title, text in samples() if curated else ():
        # An imported edition may have withdrawn a code.
        offers = [*(vocabulary.by_code("cpf", c) for c in products), *(vocabulary.by_code("rome", c) for c in jobs)]
        if subclass := vocabulary.by_code("naf", activity):
            texts.append(TradeText(subclass.iri, f"{title} {title} {text}", tuple(o.iri for o in offers if o)))
    return texts


def _phrases(vocabulary: Vocabulary, curated: bool) -> dict[tuple[str, ...], Phrase]:
    senses: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    texts: dict[tuple[str, ...], str] = {}
    for text, sense in _senses(vocabulary, curated):
        key = matching_key(text)
        if len(key) == 1 and not phrase_key(text.split()[0]):
            key = ("", *key)  # "à emporter" is not "emporter"
        elif len(key) == 1 and text.endswith(("é", "ée", "és", "ées")):
            key = (*key, "")  # nor is "poiré" "poire"
        texts.setdefault(key, text)
        senses[key].append(sense)
        if len(key) == 2 and key[0] in WORKS and key[1] and sense.scheme == "naf" and sense.kind == "name":
            thing = _BEFORE_OBJECT.sub("", text)
            if sense.origin != "official" and matching_key(thing) == key[1:]:
                texts.setdefault(key[1:], thing)
                cue = Sense(sense.official, sense.official, "naf", sense.code, "cue", "official", sense.scored)
                senses[key[1:]].append(cue)
    return {key: _phrase(texts[key], key, found) for key, found in senses.items() if key}


def _senses(vocabulary: Vocabulary, curated: bool) -> Iterator[tuple[str, Sense]]:
    officials: dict[str, Concept] = {}
    for term in vocabulary.terms():
        if term.concept not in officials:
            officials[term.concept] = _read_under(vocabulary, term.concept)
        official = officials[term.concept]
        scored = official.scheme in SCORED_SCHEMES and official.is_leaf
        sense = Sense(term.concept, official.iri, official.scheme, official.code, term.kind, term.origin, scored)
        if term.origin != "official":
            if official.scheme != "naf2025" and official.level != "defined":
                yield term.text, sense
        elif scored and term.lang == "fr":
            # Beside a lexicon, the pieces of a label would only add noise.
            for text in [term.text] if curated or official.scheme == "rome" else label_phrases(term.text):
                if len(words := phrase_key(text)) <= LONGEST_LABEL:
                    yield text, sense._replace(kind="ambiguous") if len(words) == 1 and term.kind == "name" else sense


def _read_under(vocabulary: Vocabulary, iri: str) -> Concept:
    """Sites are read in NAF rev. 2, so a speciality of a 2025 subclass counts for its likeliest predecessor."""
    official = vocabulary.official(iri)
    if official.scheme == "naf2025" and official.iri != iri and (older := vocabulary.counterparts(iri)):
        return vocabulary.concepts[older[0]]
    return official


def _phrase(text: str, key: tuple[str, ...], senses: list[Sense]) -> Phrase:
    """A user's word on a phrase overrides the lexicon's, which overrides the official label's."""
    is_object = any(sense.kind == "cue" and sense.origin == "official" for sense in senses)
    if len(senses) > 1:
        best: dict[str, Sense] = {}
        for sense in sorted(senses, key=lambda sense: (_ORIGIN_RANK[sense.origin], _KIND_RANK[sense.kind])):
            best.setdefault(sense.concept, sense)
        barred = {sense.concept for sense in best.values() if sense.kind == "excluding" and sense.origin == "user"}
        best = {iri: s for iri, s in best.items() if s.official not in barred or s.origin == "user"}
        curated = {sense.scheme for sense in best.values() if sense.origin != "official" and sense.kind != "cue"}
        senses = [s for s in best.values() if s.origin != "official" or s.kind == "cue" or s.scheme not in curated]
    naming = [sense for sense in senses if sense.kind in ("name", "ambiguous")]
    return Phrase(
        text,
        senses,
        frozenset([sense.official for sense in naming]),
        frozenset([sense.concept for sense in senses if sense.kind == "excluding"]),
        frozenset([sense.scheme for sense in naming if sense.origin != "official"]),
        is_object,
        text if text.isalpha() else "",
        key,
    )


_ASIDES = re.compile(
    r"\([^)]*\)|\bn\.c\.a\.?|\ben magasin spécialisé\b|\bpour compte de tiers\b|\bpar éléments\b|\bdivers(?:es)?\b"
    r"|\b(?:et )?(?:d')?autres?\b|\bde type\b|,? (?:à l'exception|à l'exclusion|hors|sauf|y compris)\b.*"
)
_EMPTY_HEAD = re.compile(r"^\s*(?:activités?|services?|travaux|industrie)\s+(?:des |de la |de l'|de |du |d')?")
_RETAIL = re.compile(r"^commerce (?:de détail )?(?=d[e'])(?!de gros)")
_COMPLEMENT = re.compile(r" (?:de |d'|des |du |en )")
_AND = re.compile(r", | et | ou ")
_BARE = re.compile(r"^(?:de |d'|des |du |en )")


def label_phrases(label: str) -> list[str]:
    """ "Travaux de peinture et vitrerie" also gives "travaux de peinture", "peinture" and "vitrerie"."""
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
