"""Goes back to an earlier snapshot, but never to something that was removed since."""

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.forgotten import Forgotten
from kg.graph.snapshots import DamagedSnapshotError, Snapshot, current_snapshot, find_snapshot, publish, snapshot_before
from kg.pipeline.context import CorrectedTables, TableSet
from kg.pipeline.history import is_readable, record_changes
from kg.pipeline.removal.copies import Cleaning
from kg.pipeline.removal.run import finish
from kg.pipeline.stages.correct import recorrect
from kg.pipeline.stages.publish import Draft, draft_copy, publish_draft, rendering_rules
from ontologies.errors import InputError


def rollback(workspace: Workspace, settings: Settings, name: str | None = None) -> Snapshot:
    """Publishes again the snapshot of that name, or the previous one."""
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
        if (draft := _draft_if_needed(workspace, settings, target)) is None:
            publish(workspace, target)
            return target
        return record_changes(workspace, settings, publish_draft(workspace, settings, draft))


def _draft_if_needed(workspace: Workspace, settings: Settings, target: Snapshot) -> Draft | None:
    """A copy under today's corrections and removals; None if the snapshot can be served as it is."""
    stored, cleaning = TableSet.of(target), Cleaning(Forgotten.of(workspace))
    graph = recorrect(CorrectedTables(stored, Originals.of(target)), workspace, target.vocabulary())
    tables = cleaning.tables(graph.tables)
    workspace.archive_ahead.touch()
    if _can_be_served(target) and _alike(tables, stored):
        return None
    return draft_copy(workspace, settings, target, CorrectedTables(tables, cleaning.originals(graph.originals)))


def _can_be_served(snapshot: Snapshot) -> bool:
    try:
        snapshot.check_intact()
    except DamagedSnapshotError:
        return False
    return snapshot.has_stores and snapshot.manifest.get("rendering_rules") == rendering_rules()


def _alike(tables: TableSet, others: TableSet) -> bool:
    pairs = zip(tables.by_name().values(), others.by_name().values(), strict=True)
    return all(rows.hash_rows().sort().equals(other.hash_rows().sort()) for rows, other in pairs)
