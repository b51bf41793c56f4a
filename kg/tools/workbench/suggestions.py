"""Phrases worth adding to the vocabulary, mined from the sites of one trade, and the trades that most need them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from extractors.concepts.matching.candidates import label_phrases
from extractors.text.morphology import ACTIONS, keys_of
from extractors.text.phrase_matcher import matching_key
from kg.core.progress import progress
from kg.tools.workbench.bench import LINKS, Bench, FirmSite, reference
from kg.tools.workbench.mining import french
from kg.tools.workbench.mining.counting import Example, Key, PhraseCounts, count_phrases
from kg.tools.workbench.mining.ranking import Contrast, Kind, scores
from kg.vocabularies.descriptions import title
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import InputError, Message
from ontologies.vocabulary import Concept, Vocabulary

STEM = 4  # letters that a job shares with its trade: "couvreur", "couverture"
CLASS_CODE = len("43.91")


class Proposer:
    """Proposes a concept of `scheme` for each phrase mined for `subject`."""

    def __init__(self, vocabulary: Vocabulary, subject: Concept, scheme: str) -> None:
        self._vocabulary, self._subject = vocabulary, subject
        self._near = [subject.iri] if subject.scheme == scheme else list(dict.fromkeys(self._linked(scheme)))
        self._family = {subject.iri, *(i for near in self._near for i in (near, *vocabulary.descendants(near)))}
        self._known: set[Key] = set()
        self._named: dict[Key, list[str]] = defaultdict(list)
        self._rejected = {iri: set(map(matching_key, phrases)) for iri, phrases in vocabulary.rejected.items()}
        curated = any(term.origin == "lexicon" for term in vocabulary.own_terms)
        for term in (*vocabulary.own_terms, *vocabulary.carried_terms):
            concept, names = vocabulary.concepts[term.concept], term.kind in ("name", "ambiguous")
            ours = concept.scheme == scheme
            read_for_it = (concept.scheme, scheme) == EDITIONS  # sites are read in rev. 2, for either edition
            if term.concept in self._family or (names and (ours or read_for_it or term.origin == "user")):
                self._known.add(matching_key(term.text))
            if ours and names and (concept.is_leaf or not concept.is_official):
                cut = term.origin == "official" and not curated and scheme != "rome"
                for key in map(matching_key, label_phrases(term.text) if cut else [term.text]):
                    self._named[key].append(term.concept)
                    if len(key) > 1:  # a label's single word is only a hint, until someone accepts it
                        self._known.add(key)

    def is_settled(self, key: Key, concept: Concept | None) -> bool:
        """Known already, or turned down."""
        judges = {*self._family, concept.iri} if concept else self._family
        return key in self._known or any(key in self._rejected[iri] for iri in judges & self._rejected.keys())

    def extends_known(self, key: Key) -> bool:
        """Whether it only qualifies a phrase that is recognised anyway."""
        return any(key[:size] in self._known for size in range(2, len(key)))

    def concept(self, key: Key) -> Concept | None:
        """That of the longest known phrase inside it, if near the trade; else the trade's own."""
        for size in range(len(key), 0, -1):
            for part in (key[start : start + size] for start in range(len(key) - size + 1)):
                named = [] if ACTIONS.issuperset(part) else self._named.get(part, [])
                near = [iri for iri in named if iri in self._family] or list(filter(self._is_neighbour, named))
                if near:
                    return self._vocabulary.concepts[self._subject.iri if self._subject.iri in near else near[0]]
        return self._vocabulary.concepts[self._near[0]] if self._near else None

    def _is_neighbour(self, iri: str) -> bool:
        official, subject = self._vocabulary.official(iri), self._vocabulary.official(self._subject.iri)
        return official.scheme == subject.scheme and official.code[:2] == subject.code[:2]

    def _linked(self, scheme: str) -> Iterator[str]:
        """The trade's products or jobs, the main one first."""
        vocabulary, trade = self._vocabulary, self._vocabulary.official(self._subject.iri)
        related = [*vocabulary.counterparts(trade.iri), *vocabulary.children(trade.iri)]
        activities = [self._subject.iri, trade.iri, *related]
        linked = (iri for name in LINKS[scheme] for each in activities for iri in vocabulary.links(each, name))
        yield from (iri for iri in linked if iri in vocabulary.concepts)
        stems = {word[:STEM] for word in matching_key(trade.label) if word not in ACTIONS and len(word) > STEM}
        jobs = {iri for above in vocabulary.ancestors(trade.iri) for iri in vocabulary.links(above, "associatedJob")}
        for concept in vocabulary.concepts.values():
            if concept.scheme == scheme and concept.is_leaf:
                is_job = scheme == "rome" and concept.iri in jobs
                named_alike = is_job and any(word[:STEM] in stems for word in matching_key(concept.label))
                if named_alike or concept.code[:CLASS_CODE] == trade.code[:CLASS_CODE]:
                    yield concept.iri


FEWEST_SITES = 3
CONTRASTED_SITES = 300
LONGEST = 4  # full words
EXTENDS_KNOWN = 0.6  # of its score, for a phrase that only qualifies a known one
_SCHEMES = {"product": "cpf", "job": "rome"}


class TooFewSitesError(InputError):
    """A trade has too few sites to tell its phrases from one firm's."""


@dataclass(frozen=True)
class SuggestedPhrase:
    phrase: str
    score: float
    concept: Concept | None  # None: no product or job is linked to the trade
    sites: int
    occurrences: int
    other_sites: int  # among those of other trades that it was contrasted with
    variants: list[str]
    examples: list[Example]

    def as_dict(self) -> dict[str, Any]:
        concept = self.concept
        return vars(self) | {
            "concept": concept and concept.iri,
            "code": concept and reference(concept),
            "label": concept and concept.label,
            "examples": [example._asdict() for example in self.examples],
        }


@dataclass(frozen=True)
class MinedPhrases:
    """What the sites say. No decision changes it."""

    found: PhraseCounts
    contrast: Contrast


def suggest(
    bench: Bench, subject: Concept, kind: Kind | None = None, limit: int = 100, longest: int = LONGEST
) -> list[SuggestedPhrase]:
    """The phrases of a trade that the vocabulary lacks, best first."""
    kind, sources = kind_of(subject, kind), corpus(bench, subject)
    with progress("Mining sites", len(sources)) as advance:
        mined = mine(bench, subject, sources, advance, longest)
    return select(bench, subject, mined, kind, limit)


def kind_of(subject: Concept, asked: Kind | None) -> Kind:
    """The kind of phrase asked for, or else that of the concept."""
    own: Kind = "job" if subject.scheme == "rome" else "product" if subject.scheme == "cpf" else "activity"
    if asked not in (None, own) and not subject.scheme.startswith("naf"):
        raise InputError(
            Message("Products and jobs are mined for an activity, and %(concept)s is none.", concept=title(subject))
        )
    return asked or own


def corpus(bench: Bench, subject: Concept) -> list[FirmSite]:
    """The sites of a trade, each once though several firms share it. Raises `TooFewSitesError`."""
    sources = list({source.digest: source for source in bench.sources(bench.firms_of(subject))}.values())
    if len(sources) < FEWEST_SITES:
        raise TooFewSitesError(
            Message(
                "Suggestions need at least %(least)s sites, and this workspace has %(count)s for %(concept)s."
                " Build a wider area, or give a broader code.",
                least=FEWEST_SITES,
                count=len(sources),
                concept=title(subject),
            )
        )
    return sources


def mine(
    bench: Bench, subject: Concept, sources: list[FirmSite], advance: Callable[[int], None], longest: int = LONGEST
) -> MinedPhrases:
    """The phrases of the sites, counted there and in other trades' sites."""
    spared = keys_of(bench.vocabulary.official(subject.iri).label) - keys_of(french.DATA["spared_nowhere"])
    found = count_phrases(bench.opened(sources), longest, spared, advance)
    return MinedPhrases(found, Contrast.of(_other_texts(bench, subject, sources), found))


def select(bench: Bench, subject: Concept, mined: MinedPhrases, kind: Kind, limit: int) -> list[SuggestedPhrase]:
    """The best phrases that nobody has decided on."""
    scheme = _SCHEMES.get(kind, subject.scheme)
    proposer = Proposer(bench.vocabulary, subject, scheme)
    ranked = scores(mined.found, mined.contrast, kind, matching_key(subject.label))
    ranked = {key: score * (EXTENDS_KNOWN if proposer.extends_known(key) else 1.0) for key, score in ranked.items()}
    chosen: list[SuggestedPhrase] = []
    for key in sorted(ranked, key=lambda key: (-ranked[key], key)):
        if len(chosen) == limit:
            break
        usage, concept = mined.found.phrases[key], proposer.concept(key)
        if not proposer.is_settled(key, concept):
            phrase, *variants = usage.variants
            counts = usage.sites, usage.occurrences, mined.contrast.counts[key]
            chosen.append(SuggestedPhrase(phrase, round(ranked[key], 5), concept, *counts, variants, usage.examples))
    return chosen


def _other_texts(bench: Bench, subject: Concept, sources: list[FirmSite]) -> Iterator[str]:
    """A sample of the other trades' sites. Those of the same NAF class speak too much alike to count."""
    trades = [bench.vocabulary.concepts[iri] for iri in bench.trades(subject)]
    classes = [parent for trade in trades if trade.is_leaf for parent in trade.parents]
    kin = bench.declared.filter(pl.col("concept").is_in(classes))
    others = bench.sites.join(kin, on="siren", how="anti").filter(~pl.col("digest").is_in([s.digest for s in sources]))
    sirens = others.sort("siren").unique("digest", keep="first", maintain_order=True)["siren"]
    texts = bench.snapshot.tables.read("texts", sirens.sample(min(CONTRASTED_SITES, len(sirens)), seed=0))
    yield from texts.group_by("siren").agg(pl.col("text").str.join("\n"))["text"]


class Need(NamedTuple):
    concept: Concept
    sites: int
    missed: int  # sites in which the firm's registered activity was not recognised
    phrases: int  # beyond the official labels, its specialities' included

    @property
    def minable(self) -> bool:
        return self.sites >= FEWEST_SITES

    @property
    def urgency(self) -> float:
        """Each missed site counts one; the others count too while the activity has few phrases."""
        return self.missed + (self.sites - self.missed) / (2 + self.phrases)


def needs(bench: Bench) -> list[Need]:
    """The subclasses that have sites: those that can be mined first, the most urgent at their head."""
    vocabulary = bench.vocabulary
    named = (term for term in vocabulary.terms() if term.origin != "official" and term.kind in ("name", "ambiguous"))
    phrases = Counter(vocabulary.official(term.concept).iri for term in named)
    rows = bench.declared.join(bench.sites, on="siren")
    rows = rows.join(bench.observed.with_columns(seen=True), on=["siren", "concept"], how="left")
    counts = rows.group_by("concept").agg(
        sites=pl.col("digest").n_unique(), missed=pl.col("digest").filter(pl.col("seen").is_null()).n_unique()
    )
    found = [
        Need(concept, sites, missed, phrases[iri])
        for iri, sites, missed in counts.iter_rows()
        if (concept := vocabulary.concept(iri)) and concept.is_leaf and concept.scheme == "naf"  # as sites are read
    ]
    return sorted(found, key=lambda need: (not need.minable, -need.urgency, need.concept.code))
