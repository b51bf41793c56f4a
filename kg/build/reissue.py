"""Publishes a snapshot's own tables again, edited. It needs no page, file or service, so nothing can hold it up."""

from kg.build.publishing import publish_frames
from kg.build.timing import Stopwatch
from kg.corrections import corrections
from kg.corrections.applying import corrected, without_rejected_sites
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Frames
from kg.settings import Settings
from kg.workspace import Workspace
from ontologies.vocabulary import Vocabulary


def reissue(workspace: Workspace, settings: Settings, source: Snapshot, frames: Frames) -> Snapshot:
    """The copy takes the source's place in history. Its stores are new, with no trace of what was edited out."""
    manifest = source.manifest | {"origin": source.origin, "previous": source.manifest.get("previous")}
    return publish_frames(
        workspace,
        frames,
        source.vocabulary(),
        manifest,
        previous=source,
        settings=settings,
        afresh=True,
        watch=Stopwatch(),
    )


def with_corrections(frames: Frames, workspace: Workspace, vocabulary: Vocabulary) -> Frames:
    """Published tables under today's corrections, with no page read."""
    decided = corrections(workspace, vocabulary)
    frames = frames | {"sites": without_rejected_sites(frames["sites"], decided)}
    return frames | corrected(frames, decided, vocabulary)
