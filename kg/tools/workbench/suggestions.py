"""Phrases worth adding to the vocabulary, mined from the sites of one trade, and the trades that most need them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from extractors.text.morphology import keys_of
from extractors.text.phrase_matcher import matching_key
from kg.core.progress import progress
from kg.tools.workbench.bench import Bench, FirmSite, reference
from kg.tools.workbench.mining import french
from kg.tools.workbench.mining.counting import Example, PhraseCounts, count_phrases
from kg.tools.workbench.mining.proposals import Proposer
from kg.tools.workbench.mining.ranking import Contrast, Kind, scores
from kg.vocabularies.descriptions import title
from ontologies.errors import InputError, Message
from ontologies.vocabulary import Concept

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
