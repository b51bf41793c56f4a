"""Runs a checkout's `enseigne build` on the simulated web, and says what it cost and what it found."""

import asyncio
import json
import os
import re
import resource
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.simulated_web import lists
from benchmarks.simulated_web.hosts import WITNESS, World
from benchmarks.simulated_web.pages import phone_of
from benchmarks.simulated_web.servers import Internet, Traffic
from kg.core.urls import bare_host

MONTH = 31 * 24 * 3600
# The clock is moved, so that what the build remembers is as old as it would be.
LAUNCHER = """
import sys, time, time_machine
from kg.cli.main import main
if __name__ == "__main__":
    time_machine.travel(time.time() + float(sys.argv.pop(1))).start()
    main()
"""
PASSED_ON = ("PATH", "HOME", "LANG", "TMPDIR", "POLARS_MAX_THREADS")
Figures = dict[str, object]


@dataclass(frozen=True)
class Checkout:
    code: Path
    folder: Path  # for its workspace, cache and logs
    settings: dict[str, str]  # the user's, as environment variables

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    async def build(self, registry: Path, internet: Internet, seconds: float) -> Figures:
        world, environment = internet.world, await self._environment(internet)
        internet.traffic, started, cpu = Traffic(), time.monotonic(), _children_cpu()
        command = ["build", "--allow-private", "-v", "-w", self.workspace, "--registry", registry]
        with (log := self.folder / f"month-{world.month}.log").open("wb") as output:
            process = await self._start(world.month * MONTH, command, environment, stdout=output, stderr=output)
            try:
                await asyncio.wait_for(process.wait(), seconds)
            except TimeoutError:
                process.kill()
                await process.wait()
        figures: Figures = {"Seconds": time.monotonic() - started, "Seconds of CPU": _children_cpu() - cpu}
        figures["Load on each core, as it ended"] = os.getloadavg()[1] / os.cpu_count()  # past 1, times mean little
        figures |= _costs(internet.traffic, world)
        _write_requests(internet.traffic, world, log.with_suffix(".requests.csv"))
        figures["Workspace, MB"] = _megabytes(self.workspace)
        figures["Archive, MB"] = _megabytes(self.workspace / "archive")
        if process.returncode:
            print(f"The build ended with {process.returncode}: see {log}.", file=sys.stderr)
            return figures
        return figures | _findings(self.workspace, world, log.with_suffix(".csv"))

    async def _start(self, shift: float, command: list, environment: dict[str, str], **pipes: object):
        arguments = ["-c", LAUNCHER, str(shift), *map(str, command)]
        return await asyncio.create_subprocess_exec(
            sys.executable, *arguments, cwd=self.folder, env=environment, **pipes
        )

    async def _environment(self, internet: Internet) -> dict[str, str]:
        """Each service that this checkout knows is sent to the lists' server, which answers 404 for most."""
        self.folder.mkdir(parents=True, exist_ok=True)
        internet.authority.cert_pem.write_to_path(authority := self.folder / "authority.pem")
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        environment |= {"PYTHONPATH": str(self.code), "SSL_CERT_FILE": str(authority)}
        process = await self._start(0, ["settings"], environment, stdout=asyncio.subprocess.PIPE)
        known = (await process.communicate())[0].decode()
        services = set(re.findall(r"`ENSEIGNE_(\w+)_URL` \| `http", known))
        sources = [source for source in lists.SOURCES if source != "afnic" or "AFNIC" in services]
        return (
            environment
            | {f"ENSEIGNE_{name}_URL": f"{lists.URL}/{name.lower()}" for name in services}
            | {"ENSEIGNE_LEAD_SOURCES": json.dumps(sources), "ENSEIGNE_CACHE_DIR": str(self.folder / "cache")}
            | {"ENSEIGNE_RENDER": "false"}
            | self.settings
        )


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _megabytes(folder: Path) -> float:
    """Snapshots share files, which count once."""
    return sum({(status := file.stat()).st_ino: status.st_size for file in folder.rglob("*")}.values()) / 1e6


def _costs(traffic: Traffic, world: World) -> Figures:
    asked = traffic.names - {WITNESS}
    strangers = [count for domain, count in traffic.requests.items() if domain not in world.owners]
    own = [count for domain, count in traffic.requests.items() if domain in world.owners]
    return {
        "DNS queries": traffic.queries.total(),
        "  a firm": traffic.queries.total() / len(world.firms),
        "  in the busiest second": max(traffic.queries.values(), default=0),
        "  names that are a stranger's, %": 100 * sum(map(world.is_strangers, asked)) / max(len(asked), 1),
        "Requests": traffic.requests.total(),
        "  to the firms' sites": sum(own),
        "  to strangers": sum(strangers),
        "  strangers asked": len(strangers),
        "  to one stranger, mean": sum(strangers) / max(len(strangers), 1),
        "  to one stranger, most": max(strangers, default=0),
        "  to one server, at once": traffic.most_open,
        "  to one server, in a second": max(traffic.by_server.values(), default=0),
        "Received, MB": traffic.sent / 1e6,
    }


def _write_requests(traffic: Traffic, world: World, path: Path) -> None:
    hosts = ((world.host(domain), count) for domain, count in traffic.requests.most_common())
    rows = [(host.domain, count, host.is_stranger, host.behaviour) for host, count in hosts]
    pl.DataFrame(rows, schema=["domain", "requests", "stranger", "behaviour"], orient="row").write_csv(path)


def _findings(workspace: Path, world: World, details: Path) -> Figures:
    """Also writes a row for each firm that has a site or was given one."""
    tables = workspace / "snapshots" / (workspace / "snapshots" / "CURRENT").read_text().strip() / "tables"
    phones = set(pl.read_parquet(tables / "facts.parquet").filter(kind="phone").select("siren", "value").iter_rows())
    truth, rows, statuses = {host.owner.siren: host for host in world.sites()}, [], Counter[str]()
    for verdict in pl.read_parquet(tables / "sites.parquet").iter_rows(named=True):
        host, found = truth.get(verdict["siren"]), verdict["status"] == "found" and bare_host(verdict["url"])
        statuses[verdict["status"]] += 1
        if host or found:
            phone = host and "+33" + phone_of(host, world.month)[1:].replace(" ", "")
            rows.append(
                {"outcome": "missed" if not found else "right" if host and found == host.domain else "wrong"}
                | {name: verdict[name] for name in ("siren", "status", "url", "source")}
                | {"name": host and host.owner.name, "domain": host and host.domain}
                | {"habit": host and world.habits[host.domain], "behaviour": host and host.behaviour}
                | {"phone": (verdict["siren"], phone) in phones}
                | {"reasons": "; ".join([*(verdict["reasons"] or ()), *(verdict["rejected"] or ())])}
            )
    pl.DataFrame(rows, infer_schema_length=None).write_csv(details)
    right = [row for row in rows if row["outcome"] == "right"]
    return {
        "Firms with a site": len(truth),
        "Right sites": len(right),
        "  with today's phone": sum(row["phone"] for row in right),
        "Wrong sites": sum(row["outcome"] == "wrong" for row in rows),
    } | {f"Status {status}": count for status, count in sorted(statuses.items())}
