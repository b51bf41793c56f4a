"""Goes back to an earlier snapshot, but never to something that was removed since."""

from importlib.metadata import version

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import DamagedSnapshotError, Snapshot, current_snapshot, find_snapshot, publish, snapshot_before
from kg.graph.tables import DISCLOSURE_VERSION, Frames
from kg.pipeline.comparison import record_changes
from kg.pipeline.reissue import reissue
from kg.pipeline.removal.copies import Cleaning, frames_of, is_readable
from kg.pipeline.removal.run import finish
from kg.pipeline.undoing import with_corrections
from ontologies.errors import InputError


def rollback(workspace: Workspace, settings: Settings, name: str | None = None) -> Snapshot:
    with workspace.building():
        if workspace.pending_removal.exists():
            finish(workspace, settings)
        current = current_snapshot(workspace)
        target = find_snapshot(workspace, name) if name else snapshot_before(workspace, current)
        if target is None:
            raise InputError("There is no earlier snapshot to go back to.")
        if target.origin == current.origin:
            raise InputError(f"{name} is the published graph already.")
        if not is_readable(target):
            raise InputError(f"Snapshot {target.id} is damaged. Name another: `enseigne status` lists them.")
        stored = frames_of(target)
        cleaning = Cleaning(Forgotten.of(workspace), Restrictions())
        frames, originals = with_corrections(stored, Originals.of(target), workspace, target.vocabulary())
        frames = cleaning.frames(frames)
        workspace.archive_ahead.touch()
        if _can_be_served(target) and _alike(frames, stored):
            publish(workspace, target)
            return target
        del stored
        copy = reissue(workspace, settings, target, frames, cleaning.originals(originals))
        return record_changes(workspace, settings, copy, recount=True)


def _can_be_served(snapshot: Snapshot) -> bool:
    try:
        snapshot.check_intact()
    except DamagedSnapshotError:
        return False
    made_alike = (snapshot.manifest["release"], snapshot.manifest.get("disclosure"))
    return snapshot.has_stores and made_alike == (version("enseigne"), DISCLOSURE_VERSION)


def _alike(frames: Frames, others: Frames) -> bool:
    return all(rows.hash_rows().sort().equals(others[name].hash_rows().sort()) for name, rows in frames.items())
