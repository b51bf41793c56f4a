"""The example queries over HTTP from 8 clients: Enseigne beside oxigraph serve, rdflib-endpoint and Virtuoso.

python -m benchmarks.queries WORKSPACE [--seconds 10] [--peers DIR] [--only NAME ...]

DIR is the `bin` of another environment with `oxigraph` and `rdflib-endpoint[cli]`; a missing peer is left out.
Each peer and Enseigne take turns on the examples to which both give as many rows. No server keeps results.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
from pyoxigraph import RdfFormat, parse

from kg.core.files import data_folder
from kg.graph.export import dump, export
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.pipeline.opening import open_workspace
from tests.support import virtuoso
from tests.support.endpoint import serving

CLIENTS = 8
TURNS = 3
PEERS = ("oxigraph", "rdflib-endpoint", "virtuoso-t")


class Client:
    def __init__(self, url: str) -> None:
        self.url = urlsplit(url)
        self.connection = HTTPConnection(self.url.netloc, timeout=600)

    def ask(self, query: str) -> bytes:
        accept = "text/turtle" if "CONSTRUCT {" in query else "application/sparql-results+json"
        target = f"{self.url.path}?{urlencode({'query': query})}&{self.url.query}".rstrip("&")
        self.connection.request("GET", target, headers={"Accept": accept})
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise HTTPException(f"{response.status} {body[:200]!r}")
        return body

    def rows(self, query: str) -> int | None:
        with suppress(HTTPException, OSError, SyntaxError, ValueError):
            body = self.ask(query)
            if "CONSTRUCT {" in query:
                return len(set(parse(body, RdfFormat.TURTLE)))
            answer = json.loads(body)
            return int(answer["boolean"]) if "boolean" in answer else len(answer["results"]["bindings"])
        return None


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children(recursive=True)))


def load(url: str, server: psutil.Process, queries: list[str], seconds: float) -> tuple[int, float, float]:
    """Queries answered, seconds, and the server's CPU seconds. Each client ends the round that it has begun."""

    def rounds(offset: int) -> int:
        client, done = Client(url), 0
        while not done or time.perf_counter() < started + seconds:
            done += len([client.ask(query) for query in queries[offset:] + queries[:offset]])
        return done

    cpu, started = cpu_seconds(server), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        answered = sum(clients.map(rounds, range(CLIENTS)))
    return answered, time.perf_counter() - started, cpu_seconds(server) - cpu


@contextmanager
def peer(program: str, snapshot: Snapshot) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, port = Path(name), virtuoso.free_port()
        if "virtuoso" in Path(program).name:
            export(snapshot, folder / "export")
            url = stack.enter_context(virtuoso.virtuoso(folder / "server", folder / "export", buffers=200_000))
            yield f"{url}?default-graph-uri={virtuoso.GRAPH}"
            return
        if "oxigraph" in Path(program).name:
            options, path = ["serve-read-only", "-l", str(snapshot.store_path()), "-b", f"127.0.0.1:{port}"], "query"
        else:
            with (folder / "graph.nt").open("wb") as file:
                file.writelines(dump(snapshot))
            options, path = ["serve", "--host", "127.0.0.1", "--port", str(port), file.name], ""
        process = subprocess.Popen([program, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.kill)
        virtuoso.wait_for_port(port, process, seconds=3600)
        yield f"http://127.0.0.1:{port}/{path}"


def compare(servers: dict[str, tuple[str, psutil.Process]], examples: dict[str, str], seconds: float) -> None:
    clients = [Client(url) for url, _ in servers.values()]
    agreed = {name: text for name, text in examples.items() if len({client.rows(text) for client in clients}) == 1}
    queries = list(agreed.values())
    for _ in range(TURNS):
        load(*servers["enseigne"], queries, 1)  # starts its workers; the peer was warmed by the count above
    totals = dict.fromkeys(servers, (0.0, 0.0, 0.0))
    for _ in range(TURNS):
        for name, server in servers.items():
            if totals[name][1] < seconds:
                measured = load(*server, queries, seconds / TURNS)
                totals[name] = tuple(map(sum, zip(totals[name], measured, strict=True)))
    print(f"\n{len(agreed)} examples; left out: {', '.join(sorted(examples.keys() - agreed.keys())) or 'none'}")
    for name, (answered, elapsed, cpu) in totals.items():
        print(f"{name:16} {answered / elapsed:9.1f} queries/s {1000 * cpu / answered:9.2f} ms of CPU each", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="for each server, in each comparison")
    parser.add_argument("--peers", metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=PEERS)
    arguments = parser.parse_args()
    workspace = open_workspace(arguments.workspace)
    snapshot = current_snapshot(workspace)
    files = sorted((data_folder("sparql") / "examples").glob("*.rq"))
    examples = {path.stem: path.read_text(encoding="utf-8") for path in files}
    print(f"{snapshot.manifest['counts']['triples']:,} triples, {CLIENTS} clients")
    with serving(workspace, "--port", "0", "--public", ENSEIGNE_RATE_LIMIT="0") as ours:
        for name in arguments.only:
            if not (program := shutil.which(name, path=arguments.peers) or shutil.which(name)):
                print(f"\n{name} is not installed")
                continue
            with peer(program, snapshot) as url:
                newest = max(psutil.Process().children(), key=lambda child: child.create_time())
                servers = {"enseigne": (f"{ours.url}sparql", psutil.Process(ours.process.pid)), name: (url, newest)}
                compare(servers, examples, arguments.seconds)


if __name__ == "__main__":
    main()
