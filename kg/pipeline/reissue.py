"""Publishes a snapshot's own tables again, edited. It needs no page, file or service, so nothing can hold it up."""

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals, keeps_originals
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Frames
from kg.pipeline.stages.publish import publish_frames
from kg.pipeline.timing import Stopwatch


def reissue(
    workspace: Workspace, settings: Settings, source: Snapshot, frames: Frames, originals: Originals
) -> Snapshot:
    """The copy takes the source's place in history. Its stores are new, with no trace of what was edited out."""
    manifest = source.manifest | {"origin": source.origin, "previous": source.manifest.get("previous")}
    return publish_frames(
        workspace,
        frames,
        source.vocabulary(),
        manifest,
        originals=originals if keeps_originals(source) else None,
        previous=source,
        settings=settings,
        afresh=True,
        watch=Stopwatch(),
    )
