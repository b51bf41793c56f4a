"""`diff`: what changed in a saved search, or in the whole graph, since an earlier snapshot."""

from collections import Counter

from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot, find_snapshot, snapshot_before
from kg.pipeline.summary import tally
from kg.search.territory.comparison import compare
from kg.tools.territory.searches import Listing, Search
from ontologies.errors import InputError


def differences(workspace: Workspace, settings: Settings, name: str | None, since: str | None) -> Listing:
    """From the snapshot named `since`, else the one pinned with the search `name`, else the previous one."""
    search, new = Search.saved(workspace, name) if name else Search(), current_snapshot(workspace)
    before = snapshot_before(workspace, new)
    if not (start := since or name or (before and before.id)):
        raise InputError("There is no earlier snapshot to compare with. Pin this one, and come back after a build.")
    old = find_snapshot(workspace, start)
    rows = compare(workspace, settings, old, new, search.condition(new.vocabulary()), search.commune_codes())
    notes = [f"From {old.manifest['built']} to {new.manifest['built']}."]
    unreal = rows.filter(real=False)
    title = "From the vocabulary or corrections"
    if not set(unreal["cause"].str.split(", ").explode().drop_nulls()) <= {"vocabulary", "correction"}:
        title = "Not real"
    notes += [
        f"Real: {tally(Counter(rows.filter('real')['change']))}.",
        f"{title}: {tally(Counter(unreal['change']))}.",
    ]
    return Listing(rows, notes)
