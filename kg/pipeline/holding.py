"""Keeps a crawl that was refused or rolled back out of the editions that only read the archive again."""

import polars as pl

from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Frames
from kg.pipeline.removal.copies import Cleaning, frames_of
from kg.pipeline.sites import SiteJob
from kg.pipeline.undoing import with_corrections
from ontologies.vocabulary import Vocabulary


def set_aside(
    frames: Frames, published: Snapshot | None, job: SiteJob, workspace: Workspace, vocabulary: Vocabulary
) -> tuple[Frames, Originals]:
    """Takes out of `frames` the firms whose archived pages are not those published; gives their published rows."""
    if not (published and job.since is None and workspace.archive_ahead.exists()):
        return {}, Originals()
    read = published.tables.read("sites").drop_nulls("digest").select("siren", "site", "digest")
    sirens = {
        siren
        for siren, site, digest in read.iter_rows()
        if (visit := job.archive.visit(site)) is None or visit.digest != digest
    }
    theirs = pl.col("siren").is_in(list(sirens))
    frames.update({name: rows.filter(~theirs) for name, rows in frames.items()})
    held = {name: rows.filter(theirs) for name, rows in frames_of(published).items()}
    cleaning, originals = Cleaning(job.forgotten, Restrictions()), Originals.of(published)
    originals = originals.cleaned(cleaning.table, gone=originals.firms.keys() - sirens)
    held, originals = with_corrections(held, originals, workspace, vocabulary)
    return cleaning.frames(held), originals
