"""Completes a build's tables with what the sites say and what people decided."""

from datetime import date

import polars as pl

from extractors.triples import CONCEPT_KINDS
from kg.build.observed import confirmed, observe
from kg.build.recipe import Recipe
from kg.build.recoding import with_sole_counterparts
from kg.build.sites import Sites
from kg.build.timing import Stopwatch
from kg.corrections import corrections
from kg.corrections.applying import corrected, without_rejected_sites
from kg.geocode import geocode
from kg.graph.concepts import declared_activities
from kg.graph.tables import FACTS, Frames, conformed
from kg.workspace import Workspace
from ontologies.vocabulary import Vocabulary


def annotate(
    frames: Frames, sites: Sites, vocabulary: Vocabulary, workspace: Workspace, recipe: Recipe, watch: Stopwatch
) -> None:
    """`frames` holds the registry, the verdicts and the given facts; it is completed in place."""
    forgotten, decided = sites.job.forgotten, corrections(workspace, vocabulary)
    frames.update({name: forgotten.removed_from(name, rows) for name, rows in frames.items()})
    with watch("websites"):
        frames["sites"] = _with_digests(without_rejected_sites(frames["sites"], decided), sites)
    with watch("facts"):
        observed = observe(frames, sites.job.readings, vocabulary, workspace.observed)
        frames["texts"] = observed["texts"]
        for name in ("facts", "addresses"):
            frames[name] = pl.concat([frames[name], observed[name]])
        frames.update(corrected(frames, decided, vocabulary))
    with watch("geocode"):
        addresses = frames["addresses"].unique(["siren", "value"], keep="first", maintain_order=True)
        known = frames["establishments"].select("commune", "lon", "lat")
        placed = geocode(addresses, recipe.ban, workspace.geocode, sites.job.settings, known=known)
        frames.update(confirmed(frames["facts"], conformed("addresses", placed)))
    with watch("facts"):
        frames["facts"] = with_sole_counterparts(frames["facts"], vocabulary)
        frames["facts"] = pl.concat([frames["facts"], _defined_classes(frames, vocabulary)])
        frames.update({name: forgotten.removed_from(name, frames[name]) for name in ("facts", "texts")})


def _with_digests(verdicts: pl.DataFrame, sites: Sites) -> pl.DataFrame:
    visits = sites.read(verdicts.filter(status="found")["site"].drop_nulls()).visits
    digests = {site: visit.digest for site, visit in visits.items()}
    digest = pl.col("site").replace_strict(digests, default=None, return_dtype=pl.String)
    return verdicts.with_columns(digest=pl.when(pl.col("status") == "found").then(digest))


def _defined_classes(frames: Frames, vocabulary: Vocabulary) -> pl.DataFrame:
    """The classes that an ontologist defined and a firm's concepts satisfy, dated as the latest of those."""
    if not vocabulary.definitions:
        return FACTS.to_frame()
    certified = pl.col("basis") == "certified"
    found = (
        frames["facts"]
        .filter(pl.col("kind").is_in(CONCEPT_KINDS))
        .group_by("siren")
        .agg(
            pl.col("date").max(),
            observed=pl.col("value").filter(~certified).append(pl.col("counterpart").filter(~certified)).drop_nulls(),
            certified=pl.col("value").filter(certified),
        )
    )
    declared = declared_activities(frames["firms"], "siren").select(
        "siren", declared=pl.concat_list("concept", "counterpart").list.drop_nulls()
    )
    firms = (
        frames["firms"]
        .select("siren", "created")
        .join(declared, on="siren", how="left")
        .join(found, on="siren", how="left")
    )
    rows = [
        {
            "siren": firm["siren"],
            "kind": "topic",
            "value": concept,
            "basis": "observed",
            "date": firm["date"] or f"{firm['created'] or date.today()}T00:00:00Z",
            "extractor": "defined-class",
            "author": "the class's definition",
            "confidence": 1.0,
            "personal": False,
        }
        for firm in firms.iter_rows(named=True)
        for concept in vocabulary.classify(*(firm[basis] or () for basis in ("observed", "declared", "certified")))
    ]
    return pl.DataFrame(rows, schema=FACTS)
