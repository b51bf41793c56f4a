"""Completes a build's tables with what the sites say and what people decided."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.core.workspace import Workspace
from kg.curation.corrections import Correction, corrections
from kg.curation.corrections.applying import corrected, scrubbed, unjudged
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.hosts import without_hosts
from kg.curation.site_pins import Decisions
from kg.graph.concepts import declared_activities
from kg.graph.snapshots import Snapshot
from kg.graph.tables import FACTS, Frames, conformed, empty
from kg.pipeline.imported_facts import carried_over
from kg.pipeline.observed import confirmed, observe
from kg.pipeline.recipe import Recipe
from kg.pipeline.recoding import with_presumed_counterparts
from kg.pipeline.sites import Sites
from kg.pipeline.stages.decide import decide_sites
from kg.pipeline.timing import Stopwatch
from kg.pipeline.undoing import corrected_firms, original_rows
from kg.sources.geocode import geocode
from ontologies.relations import Relations
from ontologies.vocabulary import Vocabulary


def annotate(
    frames: Frames,
    sites: Sites,
    vocabulary: Vocabulary,
    workspace: Workspace,
    recipe: Recipe,
    watch: Stopwatch,
    previous: Snapshot | None = None,
) -> Originals:
    """`frames` holds the registry, the verdicts and the given facts; it is completed in place.

    Returns what the snapshot must keep for its corrections to be undone.
    """
    decided = corrections(workspace, vocabulary)
    originals = attach_facts(frames, sites, vocabulary, workspace, decided, watch, previous)
    with watch("geocode"):
        # A listed address that is rejected is placed all the same, so that it comes back with its point.
        addresses = pl.concat([originals.frames["addresses"], frames["addresses"]])
        addresses = addresses.unique(["siren", "value"], keep="first", maintain_order=True)
        known = frames["establishments"].select("commune", "lon", "lat")
        placed = geocode(addresses, recipe.ban, workspace.geocode, sites.job.settings, known=known)
        placed = conformed("addresses", placed)
        originals.frames["addresses"] = carried_over(originals.frames["facts"], placed)["addresses"]
        shown = placed.join(frames["facts"], on=["siren", "value"], how="semi", maintain_order="left")
        frames.update(confirmed(frames["facts"], shown))
    with watch("facts"):
        frames["facts"] = pl.concat([frames["facts"], unjudged(_defined_classes(frames, vocabulary), decided)])
    return originals


def attach_facts(
    frames: Frames,
    sites: Sites,
    vocabulary: Vocabulary,
    workspace: Workspace,
    decided: list[Correction],
    watch: Stopwatch,
    previous: Snapshot | None = None,
) -> Originals:
    """Adds the sites' facts and texts to `frames`, as corrected, and less what is forgotten."""
    forgotten, decisions, earlier = sites.job.forgotten, Decisions.of(workspace), Originals.of(previous)
    frames.update({name: forgotten.removed_from(name, rows) for name, rows in frames.items()})
    frames.update(without_hosts(frames))
    firms = corrected_firms(frames["firms"], decided, decisions)
    with watch("websites"):
        sirens = frames["firms"].filter(pl.col("siren").is_in([*firms, *earlier.firms]), ~pl.col("restricted"))["siren"]
        before = earlier.laid_over("sites", previous.tables.read("sites", sirens) if previous else empty("sites"))
        before = forgotten.removed_from("sites", before)
        chosen = decide_sites(frames, before, sirens, decisions, sites, workspace, Relations(vocabulary))
        frames["sites"] = _with_digests(chosen.main, sites)
    with watch("facts"):
        links = forgotten.removed_from("facts", _website_facts(previous, earlier))
        frames["texts"] = empty("texts")
        _observe(frames, frames["sites"], links, sites, vocabulary, workspace.observed)
        for verdicts in chosen.seconds:
            with TemporaryDirectory() as folder:
                _observe(frames, _with_digests(verdicts, sites), links, sites, vocabulary, Path(folder))
        frames.update(without_hosts(frames))
        seconds = [pair for verdicts in chosen.seconds for pair in verdicts.select("siren", "site").iter_rows()]
        uncorrected = frames | {"sites": chosen.originals, "facts": pl.concat([frames["facts"], links])}
        originals = Originals(firms, original_rows(uncorrected, firms), seconds)
        frames["facts"] = with_presumed_counterparts(frames["facts"], vocabulary)  # a correction may use either edition
        frames.update(corrected(frames, chosen.allowed(decided), vocabulary))
        frames["facts"] = with_presumed_counterparts(frames["facts"], vocabulary)
        frames.update(scrubbed(frames, decided))
        frames.update({name: forgotten.removed_from(name, frames[name]) for name in ("facts", "texts")})
    return originals


def _website_facts(previous: Snapshot | None, earlier: Originals) -> pl.DataFrame:
    links = previous.table("facts").filter(kind="website").collect() if previous else empty("facts")
    return earlier.laid_over("facts", links).filter(kind="website").unique(["siren", "value"], keep="first")


def _observe(
    frames: Frames, verdicts: pl.DataFrame, links: pl.DataFrame, sites: Sites, vocabulary: Vocabulary, cache: Path
) -> None:
    """A site that could not be read has no page to date its fact, which keeps the date that it has in `links`."""
    observed = observe(frames | {"sites": verdicts}, sites.job.readings, vocabulary, cache, sites.job.settings)
    unread = links.join(verdicts.filter(pl.col("digest").is_null()), on="siren", how="semi")
    observed["facts"] = observed["facts"].update(
        unread.select("siren", "kind", "value", "date"), on=["siren", "kind", "value"]
    )
    for name, rows in observed.items():
        frames[name] = pl.concat([frames[name], rows])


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
