"""Which activities most need an ontologist's time."""

from collections import Counter
from typing import NamedTuple

import polars as pl

from kg.tools.workbench.bench import Bench
from kg.tools.workbench.suggestions import FEWEST_SITES
from ontologies.vocabulary import Concept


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
