"""What a snapshot changed, counted as `diff` counts it, for its manifest."""

from contextlib import suppress
from dataclasses import asdict

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph.changes import changed_firms, count_changes
from kg.graph.snapshots import Snapshot, snapshot_before
from kg.pipeline.removal.copies import is_readable
from kg.tools.territory.differences import SCHEMA, compare
from kg.tools.territory.searches import Search
from ontologies.errors import InputError

NO_ROWS = SCHEMA.to_frame()


def record_changes(workspace: Workspace, settings: Settings, snapshot: Snapshot, *, recount: bool = False) -> Snapshot:
    """Once it is published, and the one before it cleaned. `recount` is for a copy, whose counts are its source's."""
    before = snapshot_before(workspace, snapshot)
    manifest = snapshot.manifest | {"differences": None} | ({"changes": None} if recount else {})
    if before and is_readable(before):
        changed = changed_firms(before.tables, snapshot.tables)
        with suppress(InputError):  # a faulty file of corrections must not hold up a removal
            rows = compare(workspace, settings, before, snapshot, Search(), changed) if len(changed) else NO_ROWS
            tally = rows.group_by("real", "cause", "change").len("count").sort("cause", "change")
            manifest["differences"] = tally.to_dicts()
        if recount:
            manifest["changes"] = asdict(count_changes(before.tables, snapshot.tables, changed))
    snapshot.amend(manifest)
    return Snapshot(snapshot.folder)
