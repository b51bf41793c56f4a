"""A workspace that this process may read and not write, as on a read-only mount or under a service account."""

import gzip
import os
import shutil
import subprocess
import sys

import httpx
import pytest

from kg import Enseigne
from kg.graph.snapshots import current_snapshot
from kg.search.index import DOCUMENTS
from tests.support.endpoint import application, serving

ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# Root obeys permissions only without this capability.
BOUND = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if ROOT else []


@pytest.fixture(scope="module")
def workspace(demo_workspace, tmp_path_factory):
    if sys.platform == "win32" or (ROOT and not shutil.which("setpriv")):
        pytest.skip("permissions cannot be enforced here")
    graph = Enseigne(shutil.copytree(demo_workspace.root, tmp_path_factory.mktemp("read-only") / "town"))
    graph.establishments("couvreur", save="roofs")
    subprocess.run(["chmod", "-R", "a-w", graph.root], check=True)
    assert subprocess.run([*BOUND, "touch", graph.root / "probe"], capture_output=True).returncode != 0
    yield graph.workspace
    subprocess.run(["chmod", "-R", "u+w", graph.root], check=True)


@pytest.fixture(scope="module")
def siren(workspace):
    return current_snapshot(workspace).tables.read("sites").filter(status="found")["siren"][0]


def test_every_page_is_served(workspace, siren):
    pages = ["healthz", "metrics", "", "search?q=couvreur", "overview", f"doc/company/{siren}", "sitemap-1.xml"]
    with serving(workspace, "--port", "0", launcher=BOUND) as server, httpx.Client(base_url=server.url) as client:
        client.timeout = 120
        statuses = {page: client.get(page, headers={"Accept": "text/html"}).status_code for page in pages}
        assert statuses == dict.fromkeys(pages, 200)
        assert client.get("search?q=couvreur&format=json").json()["total"] > 0
        assert client.get("sparql", params={"query": f"ASK {{ ?firm ens:siren '{siren}' }}"}).json()["boolean"]
        assert siren.encode() in gzip.decompress(client.get("dumps/graph.nt.gz").content)


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "search couvreur",
        "list couvreur",
        "diff roofs",
        "explain {siren}",
        "query zinc-work-in-pujols",
        "export --format parquet -o {out}",
        "vocab show 43.91B",
    ],
)
def test_commands_that_only_read_work(workspace, siren, tmp_path, command):
    arguments = [word.format(siren=siren, out=tmp_path) for word in command.split()]
    done = subprocess.run([*BOUND, sys.executable, "-m", "kg", *arguments, "-w", workspace.root], capture_output=True)
    assert done.returncode == 0 and done.stdout, done.stderr


def test_a_server_knows_when_search_cannot_work(demo_copy):
    meta = current_snapshot(demo_copy).index_path / DOCUMENTS / "meta.json"
    meta.write_bytes(b"?" * meta.stat().st_size)
    with application(demo_copy) as app:
        assert app.test_client().get("/search?q=couvreur").status_code == 500
        health = app.test_client().get("/healthz")
        assert (health.status_code, health.json["status"]) == (503, "search-unavailable")
