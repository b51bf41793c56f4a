"""The snapshots that a workspace keeps: which of them can be used, and what changed from one to the next."""

from contextlib import suppress

import polars as pl

from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.graph.snapshots import DamagedSnapshotError, Snapshot, all_snapshots, pointed_snapshot, prune, snapshot_before
from kg.graph.tables import SCHEMAS, Tables
from kg.search.territory.comparison import SCHEMA, compare
from ontologies.errors import InputError


def sound_snapshot(workspace: Workspace) -> Snapshot | None:
    """The published snapshot, if there is one and its files are whole."""
    snapshot = pointed_snapshot(workspace)
    return snapshot if snapshot and is_intact(snapshot) else None


def is_intact(snapshot: Snapshot) -> bool:
    """Whether all of its files are whole."""
    try:
        snapshot.check_intact()
    except DamagedSnapshotError as error:
        log.warning("Snapshot %s is damaged, so its stores are not reused. %s", snapshot.id, error)
        return False
    return True


def is_readable(snapshot: Snapshot) -> bool:
    """Whether its tables are, whatever became of its stores."""
    try:
        for name in SCHEMAS:
            snapshot.table(name).select(pl.len()).collect()
        Originals.of(snapshot)
        size: int = snapshot.manifest["files"][snapshot.vocabulary_path.name]
        return snapshot.vocabulary_path.stat().st_size == size
    except (FileNotFoundError, DamagedSnapshotError, pl.exceptions.PolarsError):
        return False


def is_interim(snapshot: Snapshot | None) -> bool:
    """Whether a build published it on its way."""
    with suppress(DamagedSnapshotError):
        return snapshot is not None and bool(snapshot.manifest.get("interim"))
    return False


def prune_history(workspace: Workspace, settings: Settings) -> None:
    """Interim snapshots take the place of none that the user counts on."""
    prune(workspace, settings.keep_snapshots + sum(map(is_interim, all_snapshots(workspace))))


def readable_snapshots(workspace: Workspace) -> list[Snapshot]:
    return list(filter(is_readable, all_snapshots(workspace)))


def record_changes(
    workspace: Workspace,
    settings: Settings,
    snapshot: Snapshot,
    *,
    known: tuple[Snapshot | None, pl.Series] | None = None,
) -> Snapshot:
    """The snapshot, with its manifest counting what changed since the one before it, as `diff` does.

    `known` is an earlier snapshot and the firms that differ from it, if the caller has compared them already.
    """
    before = snapshot_before(workspace, snapshot)
    is_copy = snapshot.origin != snapshot.id  # its counts are of what was edited out of its source
    manifest = snapshot.manifest | {"differences": None} | ({"changes": None} if is_copy else {})
    if before and is_readable(before):
        changed = known[1] if known and known[0] == before else changed_firms(before.tables, snapshot.tables)
        with suppress(InputError):  # a faulty file of corrections must not hold up a removal
            rows = compare(workspace, settings, before, snapshot, sirens=changed) if len(changed) else SCHEMA.to_frame()
            tally = rows.group_by("real", "cause", "change").len("count").sort("cause", "change")
            manifest["differences"] = tally.to_dicts()
        if manifest["changes"] is None:
            manifest["changes"] = count_changes(before.tables, snapshot.tables, changed)
    snapshot.amend(manifest)
    return Snapshot(snapshot.folder)


def changed_firms(before: Tables, after: Tables) -> pl.Series:
    """The firms that any row differs for: new, gone or changed."""
    differing = []
    for name in SCHEMAS:
        if name == "texts":  # large, and follows from the digest and the managers
            continue
        old, new = (_hashed(tables.read(name)) for tables in (before, after))
        differing += [_only_in(old, new)["siren"], _only_in(new, old)["siren"]]
    return pl.concat(differing).unique().sort()


def count_changes(before: Tables, after: Tables, sirens: pl.Series) -> dict[str, int]:
    """For a manifest: the firms, websites and facts that were added and removed, given the firms that differ."""
    firms = [tables.read("firms", sirens).select("siren") for tables in (before, after)]
    facts = [tables.read("facts", sirens).select("siren", "kind", "value").unique() for tables in (before, after)]
    websites = [rows.filter(kind="website") for rows in facts]
    counts: dict[str, int] = {}
    for what, (old, new) in {"firms": firms, "websites": websites, "facts": facts}.items():
        counts |= {f"{what}_added": len(_only_in(new, old)), f"{what}_removed": len(_only_in(old, new))}
    return counts | {"records_changed": _records(before, after, sirens)}


def _records(before: Tables, after: Tables, sirens: pl.Series) -> int:
    """The changed firms that have no establishment, which `diff` does not list."""
    alone = after.read("firms", sirens).join(after.read("establishments", sirens), on="siren", how="anti")
    both = alone.join(before.read("firms", sirens), on="siren", suffix="_before")

    def differs(column: str) -> pl.Expr:
        return pl.col(column).ne_missing(pl.col(f"{column}_before"))

    other_trade = differs("activity_code") & ~differs("activity_scheme")
    return len(both.filter(differs("name") | differs("staff_band") | other_trade))


def _hashed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select("siren", hash=rows.hash_rows())


def _only_in(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return rows.join(others, on=rows.columns, how="anti")
