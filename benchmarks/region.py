"""A whole region from archived pages: time, peak memory and disk by stage; then a rebuild after 1% of sites changed.

python -m benchmarks.region [--scale 1.0] [--folder benchmarks/work]

Scale 1 is the paper's Aquitaine. The crawl is left out: the build resumes one that has just ended.
"""

import argparse
import random
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from loky import get_reusable_executor

from benchmarks import generator
from kg.core.clock import instant
from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot
from kg.pipeline.opening import open_workspace

MB = 1e6


def prepare(folder: Path, scale: float) -> tuple[Workspace, list[generator.Firm]]:
    """Generates the inputs, or keeps those of an earlier run and clears all that was built from them."""
    workspace = open_workspace(folder, create=True)
    region = generator.firms(round(generator.FIRMS * scale))
    owners = region[:10] + random.Random(3).sample(region[10:], round(generator.SITES * scale) - 10)
    if not (described := folder / "inputs.txt").exists():
        (folder / "crawl.started").write_text(instant())
        generator.write_registry(folder / "registry.csv", region)
        generator.write_csv(folder / "websites.csv", ({"siren": firm.siren, "site": firm.url} for firm in owners))
        batches = [owners[start : start + 100] for start in range(0, len(owners), 100)]
        pool = get_reusable_executor()
        pages, size = map(sum, zip(*pool.map(partial(generator.archive_sites, workspace.root), batches), strict=True))
        pool.shutdown()
        described.write_text(
            f"{len(region):,} firms, {len(owners):,} sites, {pages:,} pages of {size // pages:,} bytes"
        )
    for stage in folder.glob("*/"):
        if stage.name != "archive":
            shutil.rmtree(stage)
    generator.archive_sites(workspace.root, one_percent(owners))
    print(described.read_text())
    return workspace, owners


def one_percent(owners: list[generator.Firm]) -> list[generator.Firm]:
    return owners[-max(1, len(owners) // 100) :]


def measured_build(workspace: Workspace) -> float:
    """Prints each stage's time and the peak memory of the build with its workers; returns the whole time."""
    root = workspace.root
    shutil.copy(root / "crawl.started", root / "build.started")
    command = [sys.executable, "-m", "kg", "build", "--offline", "--verbose", "-w", str(root)]
    command += ["--registry", str(root / "registry.csv"), "--websites", str(root / "websites.csv")]
    start, stage, peaks, processor = time.perf_counter(), ["start"], defaultdict(int), {}
    build = subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)

    def follow() -> None:
        for line in build.stderr:
            if line.startswith("Stage: "):
                stage[0] = line.split()[1]
            elif "Error" in line:
                print(line, end="", file=sys.stderr)

    threading.Thread(target=follow, daemon=True).start()
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [psutil.Process(build.pid), *psutil.Process(build.pid).children(recursive=True)]
            peaks[stage[0]] = max(peaks[stage[0]], sum(member.memory_info().rss for member in family))
            processor.update((member.pid, sum(member.cpu_times()[:2])) for member in family)
        time.sleep(0.2)
    if build.returncode:
        sys.exit("The build failed.")
    seconds, manifest = time.perf_counter() - start, current_snapshot(workspace).manifest
    for name, spent in manifest["seconds"].items():
        print(f"  {name:12} {spent:8.1f} s {peaks[name] / MB:8,.0f} MB")
    print(
        f"  {'whole':12} {seconds:8.1f} s {max(peaks.values()) / MB:8,.0f} MB, {sum(processor.values()):.0f} s of CPU"
    )
    print(f"  {manifest['counts']}", flush=True)
    return seconds


def print_disk(workspace: Workspace) -> None:
    snapshot = current_snapshot(workspace)
    stages = [workspace.root / name for name in ("archive", "readings", "observed", "registry")]
    for folder in [*stages, snapshot.tables.folder, snapshot.store_path(), snapshot.index_path]:
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        print(f"  {folder.name:12} {size / MB:8,.0f} MB on disk")


def run(folder: Path, scale: float) -> tuple[Workspace, float]:
    workspace, owners = prepare(folder / f"region-{scale:g}", scale)
    print("Full build", flush=True)
    full = measured_build(workspace)
    print_disk(workspace)
    generator.archive_sites(workspace.root, one_percent(owners), edition=1)
    print("Rebuild after 1% of sites changed", flush=True)
    print(f"  {measured_build(workspace) / full:.3f} of the full build")
    return workspace, full


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--folder", type=Path, default=Path("benchmarks/work"))
    arguments = parser.parse_args()
    run(arguments.folder, arguments.scale)
