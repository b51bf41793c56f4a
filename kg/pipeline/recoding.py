"""A build's two editions of NAF: how `--naf` was read, and the counterparts of observed activities."""

from collections.abc import Iterable, Iterator

import polars as pl

from kg.graph.concepts import declared_activities, has_other_edition
from kg.vocabularies.descriptions import crossing_notes, homonym_note, title
from kg.vocabularies.recoding import counterpart_shown
from ontologies.codes.naf import read_code
from ontologies.vocabulary import Vocabulary


def selection_notes(naf: Iterable[str], firms: pl.DataFrame, vocabulary: Vocabulary) -> Iterator[str]:
    """The firms that were kept tell whether the other edition came into it; if there is none, it may be why."""
    for given in naf:
        if concept := vocabulary.by_code(*read_code(given)):
            yield f"--naf {given} is read as {title(concept)}."
            if ":" not in given:
                yield from homonym_note(vocabulary, concept)
            if firms.is_empty() or has_other_edition(declared_activities(firms, "siren"), concept.scheme):
                yield from crossing_notes(vocabulary, concept)


def with_presumed_counterparts(facts: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """For the activities that were certified or added by hand, and so have no site to choose by."""
    activities = facts.filter(pl.col("counterpart").is_null(), kind="activity")["value"].unique()
    usual = {iri: found for iri in activities if (found := counterpart_shown(vocabulary, iri, "", ()))}
    presumed = pl.col("value").replace_strict(usual, default=None, return_dtype=pl.String)
    return facts.with_columns(pl.col("counterpart").fill_null(presumed))
