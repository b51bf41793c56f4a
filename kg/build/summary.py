"""What a snapshot and a workspace hold, for people."""

from typing import Any

from kg.graph.snapshots import NoSnapshotError, Snapshot, all_snapshots, current_snapshot, pins
from kg.workspace import FORMAT, Workspace


def snapshot_lines(snapshot: Snapshot) -> list[str]:
    manifest = snapshot.manifest
    counts = manifest["counts"]
    lines = [
        f"Snapshot {snapshot.id}, built in {sum(manifest['seconds'].values()):.1f} s",
        f"  {counts['firms']:,} firms, {counts['establishments']:,} establishments, {counts['placed']:,} located",
        f"  {counts['websites']:,} websites ({counts['websites_read']:,} read), {counts['facts']:,} evidenced facts",
        f"  {counts['triples']:,} triples under {snapshot.base_uri}",
    ]
    if others := {status: number for status, number in manifest["statuses"].items() if status != "found"}:
        lines.insert(
            3, "  without a website: " + ", ".join(f"{number:,} {status}" for status, number in others.items())
        )
    if changes := manifest["changes"]:
        changed = [
            f"{what} +{changes[f'{what}_added']:,} -{changes[f'{what}_removed']:,}"
            for what in ("firms", "websites", "facts")
        ]
        lines.append(f"  since the previous one: {', '.join(changed) if any(changes.values()) else 'no change'}")
    return lines + [f"  outage, to be tried again next build: {outage}" for outage in manifest["outages"]]


def status(workspace: Workspace) -> dict[str, Any]:
    held = {
        "workspace": str(workspace.root),
        "format": FORMAT,
        "interrupted": (workspace.root / "build.started").exists(),
        "snapshots": [snapshot.id for snapshot in all_snapshots(workspace)],
        "pinned": pins(workspace),
        "decisions": sorted(path.name for path in workspace.decisions.glob("[!.]*")),
        "snapshot": None,
    }
    try:
        snapshot = current_snapshot(workspace)
    except NoSnapshotError:
        return held
    snapshot.check_intact()
    return held | {"snapshot": snapshot.id} | {key: value for key, value in snapshot.manifest.items() if key != "files"}


def status_lines(workspace: Workspace) -> list[str]:
    held = status(workspace)
    lines = [f"Workspace {held['workspace']} (format {held['format']})"]
    if held["snapshot"]:
        lines += snapshot_lines(current_snapshot(workspace))
        lines += [f"Published on {held['built']}", "Recipe"]
        lines += [f"  {name}: {_listed(value)}" for name, value in held["recipe"].items()]
        rows = held["registry"]
        fates = ", ".join(f"{rows[fate]:,} {fate}" for fate in ("kept", "closed", "outside", "duplicate", "rejected"))
        lines.append(f"Registry rows: {rows['read']:,} read: {fates}")
        lines.append(f"Snapshots kept: {len(held['snapshots'])}; pinned: {_listed(list(held['pinned']))}")
    else:
        lines.append("No graph yet: run `enseigne build`.")
    lines.append(f"Decisions: {_listed(held['decisions'])}")
    if held["interrupted"]:
        lines.append("A build is running, or did not finish. `enseigne build` resumes it.")
    return lines


def _listed(value: object) -> str:
    return (", ".join(value) or "none") if isinstance(value, list) else str(value)
