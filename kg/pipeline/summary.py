"""What a snapshot and a workspace hold, for people."""

from collections import Counter
from typing import Any

from kg.core.workspace import FORMAT, Workspace
from kg.graph.snapshots import NoSnapshotError, Snapshot, all_snapshots, current_snapshot, pins
from kg.pipeline.attempt import BUILD_STARTED, age_in_seconds, last_attempt

SECONDS_A_DAY = 86_400


def snapshot_lines(snapshot: Snapshot) -> list[str]:
    manifest = snapshot.manifest
    counts = manifest["counts"]
    lines = [
        f"Snapshot {snapshot.id}, built in {sum(manifest['seconds'].values()):.1f} s",
        f"  {counts['firms']:,} firms, {counts['establishments']:,} establishments, {counts['placed']:,} located",
        f"  {counts['websites']:,} websites ({counts['websites_read']:,} read), {counts['facts']:,} evidenced facts",
    ]
    if stale := counts.get("websites_stale"):
        lines.append(
            f"  stale websites: {stale:,}, the oldest since {manifest['stale_since']}; see `enseigne websites stale`"
        )
    if withheld := counts.get("websites_withheld"):
        lines.append(
            f"  websites withheld, as parked or someone else's: {withheld:,}; see `enseigne websites withheld`"
        )
    if others := {status: number for status, number in manifest["statuses"].items() if status != "found"}:
        lines.append("  without a website: " + ", ".join(f"{number:,} {status}" for status, number in others.items()))
    if waiting := counts.get("waiting"):
        lines.append(f"  firms still to be searched: {waiting:,}; `enseigne build` goes on with them")
    lines.append(f"  {counts['triples']:,} triples under {snapshot.base_uri}")
    lines += _change_lines(manifest["changes"], manifest.get("differences") or []) if manifest["changes"] else []
    return lines + [f"  outage, to be tried again next build: {outage}" for outage in manifest["outages"]]


def _change_lines(changes: dict[str, int], differences: list[dict[str, Any]]) -> list[str]:
    if not (differences or any(changes.values())):
        return ["  since the previous one: no change"]
    counted = [
        f"{what} +{changes[f'{what}_added']:,} -{changes[f'{what}_removed']:,}"
        for what in ("firms", "websites", "facts")
    ]
    if records := changes.get("records_changed"):
        counted.append(f"changed firms with no establishment: {records:,}")
    lines = [f"  since the previous one: {', '.join(counted)}"]
    for title, real in (("real", True), ("not real", False)):
        kinds, causes = Counter[str](), Counter[str]()
        for row in (row for row in differences if row["real"] == real):
            kinds[row["change"]] += row["count"]
            causes[row["cause"].replace(", ", " and ")] += row["count"]
        if kinds:
            by_cause = ", ".join(f"{cause} {number:,}" for cause, number in causes.most_common())
            lines.append(f"  in `diff`, {title}: {tally(kinds)} ({by_cause})")
    return lines


def tally(kinds: Counter[str]) -> str:
    return ", ".join(f"{kinds[kind]:,} {kind}s" for kind in ("arrival", "departure", "change"))


def status(workspace: Workspace) -> dict[str, Any]:
    attempt = last_attempt(workspace)
    held = {
        "workspace": str(workspace.root),
        "format": FORMAT,
        "interrupted": (workspace.root / BUILD_STARTED).exists(),
        "last_attempt": attempt and attempt.shown(public=False),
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
    held |= {"snapshot": snapshot.id, "age_seconds": age_in_seconds(snapshot)}
    return held | {key: value for key, value in snapshot.manifest.items() if key != "files"}


def status_lines(workspace: Workspace) -> list[str]:
    held = status(workspace)
    lines = [f"Workspace {held['workspace']} (format {held['format']})"]
    if held["snapshot"]:
        lines += snapshot_lines(current_snapshot(workspace))
        lines += [
            f"Published on {held['built']}; its sources were read {held['age_seconds'] / SECONDS_A_DAY:.1f} days ago",
            "Recipe",
        ]
        lines += [f"  {name}: {_listed(value)}" for name, value in held["recipe"].items()]
        rows = held["registry"]
        fates = ", ".join(f"{rows[fate]:,} {fate}" for fate in ("kept", "closed", "outside", "duplicate", "rejected"))
        lines.append(f"Registry rows: {rows['read']:,} read: {fates}")
        lines.append(f"Snapshots kept: {len(held['snapshots'])}; pinned: {_listed(list(held['pinned']))}")
        lines += [f"  {name}{' (published)' if name == held['snapshot'] else ''}" for name in held["snapshots"]]
    else:
        lines.append("No graph yet: run `enseigne build`.")
    lines.append(f"Decisions: {_listed(held['decisions'])}")
    if attempt := held["last_attempt"]:
        lines.append(f"Last build: {attempt['outcome']}, {attempt['time']}. {attempt['reason'] or ''}".rstrip())
    if held["interrupted"]:
        lines.append("A build is running, or did not finish. `enseigne build` resumes it.")
    return lines


def _listed(value: object) -> str:
    return (", ".join(value) or "none") if isinstance(value, list) else str(value)
