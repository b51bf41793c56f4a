"""Every speed and memory benchmark, each beside its peer, in one run: `python -m benchmarks [--full]`.

The peers are installed in `benchmarks/work/`, each in an environment of its own, since their pins clash with ours.
Without --full, the regional build stops at a tenth of its size and the national stock at a tenth of its rows.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks import loading, region

WORK = Path(__file__).parent / "work"
PEERS = {"morph": ["morph-kgc"], "scrapy": ["scrapy"], "sparql": ["oxigraph", "rdflib-endpoint[cli]"]}


def peer(name: str) -> Path:
    """The folder of its programs."""
    programs, ready = WORK / name / "bin", WORK / name / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        ready.touch()
    return programs


def measure(module: str, *arguments: object) -> None:
    print(f"\n== {module}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--sites", type=Path, help="a folder of real sites, for the extraction benchmark")
    arguments = parser.parse_args()
    print("== loading", flush=True)
    loading.run(100_000, str(peer("morph") / "python"))
    measure("stock", "--rows", 40_000_000 if arguments.full else 4_000_000)
    measure("crawling", "--scrapy", peer("scrapy") / "python")
    measure("simulated_web", "--firms", 20_000 if arguments.full else 200)
    if arguments.sites:
        measure("extraction", arguments.sites)
    print("\n== region", flush=True)
    workspace, tenth = region.run(WORK, 0.1)
    measure("queries", workspace.root, "--peers", peer("sparql"))  # rdflib holds no more than this in memory
    if arguments.full:
        workspace, whole = region.run(WORK, 1.0)
        print(f"Ten times the input took {whole / tenth:.1f} times as long.")
    measure("query_orders", workspace.root)
    measure("search_speed", workspace.root)
    measure("pages", workspace.root)


if __name__ == "__main__":
    main()
