"""What a whole build costs on a simulated web, and what it finds: a first build, then the next month's.

    python -m benchmarks.simulated_web --firms 200 PATH/TO/AN/EARLIER/CHECKOUT .

Each checkout's `enseigne build` runs with its default politeness, against real DNS, TLS and HTTP servers on loopback.
`assumptions.toml` holds every share, size and delay. It needs Linux: the run has a network namespace of its own, in
which nothing but loopback exists, and its own view of /etc/resolv.conf. A small town does without AFNIC's list, unless
`--set afnic_download_from=1` stands for a copy that an earlier build left.
"""

import argparse
import asyncio
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.generator import write_csv
from benchmarks.simulated_web.builds import Checkout, Figures
from benchmarks.simulated_web.firms import registry_row
from benchmarks.simulated_web.hosts import SMALL, World
from benchmarks.simulated_web.lists import OpenLists, guessable_names
from benchmarks.simulated_web.servers import RESOLVER, Internet
from kg.core.files import allow_open_files

WORK = Path(__file__).parents[1] / "work" / "simulated-web"
RESOLVER_FILES = {"resolv.conf": f"nameserver {RESOLVER}\n", "nsswitch.conf": "hosts: files dns\n"}
# Without a second address, the C library takes the machine for one that has no IPv4.
ISOLATED = """ip link set lo up && ip address add 127.0.0.2/8 dev lo &&
mount --bind "$0/resolv.conf" /etc/resolv.conf && mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf &&
exec "$@" --isolated"""


def isolate(folder: Path) -> int:
    """Runs this command again in namespaces of its own. Their mounts are seen by no other process."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in RESOLVER_FILES.items():
        (folder / name).write_text(text, encoding="ascii")
    namespaces = ["unshare", "--map-root-user", "--net", "--mount", "--propagation", "private"]
    return subprocess.run([*namespaces, "sh", "-c", ISOLATED, folder, *sys.orig_argv], check=False).returncode


async def measure(options: argparse.Namespace) -> dict[str, Figures]:
    allow_open_files(4 * len(SMALL))
    world, folder = World(options.firms, options.seed), options.folder.absolute()
    registry = write_csv(folder / "registry.csv", map(registry_row, world.firms))
    internet, lists = Internet(world), OpenLists(world, guessable_names(world, folder))
    await asyncio.gather(internet.start(), lists.start())
    settings = {f"ENSEIGNE_{name.upper()}": value for name, _, value in (each.partition("=") for each in options.set)}
    columns = {}
    for number, code in enumerate(options.checkouts, 1):
        checkout = Checkout(code.resolve(), folder / f"checkout-{number}", settings)
        shutil.rmtree(checkout.folder, ignore_errors=True)
        for world.month in range(options.builds):
            cpu = time.process_time()
            figures = await checkout.build(registry, internet, options.timeout)
            unlisted = {name for name in internet.traffic.names - lists.fr_names if name.endswith(".fr")}
            figures["Strangers in DNS that AFNIC's list lacks"] = sum(map(world.is_strangers, unlisted))
            figures["Seconds of CPU, the servers'"] = time.process_time() - cpu
            columns[f"{number}. {checkout.code.name}, month {world.month}"] = figures
            (folder / "figures.json").write_text(json.dumps(columns, indent=1), encoding="utf-8")
    return columns


def table(columns: dict[str, Figures]) -> str:
    def cell(figure: object) -> str:
        return f"{figure:,.1f}" if isinstance(figure, float) else "" if figure is None else f"{figure:,}"

    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(cell(figures.get(name)) for figures in columns.values())] for name in names]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="*", type=Path, default=[Path(__file__).parents[2]])
    parser.add_argument("--firms", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--builds", type=int, default=2, help="a month apart")
    parser.add_argument("--timeout", type=float, default=24 * 3600, help="seconds after which a build is killed")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting, for all builds")
    parser.add_argument("--folder", type=Path, default=WORK, help="for workspaces, logs and each firm's outcome")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        sys.exit(isolate(options.folder))
    print(table(asyncio.run(measure(options))))


if __name__ == "__main__":
    main()
