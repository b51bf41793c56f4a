import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings as hypothesis_settings
from werkzeug.serving import WSGIRequestHandler, make_server

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Child processes escape the socket guard, so they inherit offline mode; and no test sees the user's cache."""
    for name in [name for name in os.environ if name.startswith("ENSEIGNE_")]:
        del os.environ[name]
    os.environ.update(
        ENSEIGNE_OFFLINE="1", ENSEIGNE_SERVICE_BACKOFF="0", ENSEIGNE_CACHE_DIR=str(tmp_path_factory.mktemp("cache"))
    )


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared is absent")
    return folder


class QuietHandler(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@pytest.fixture
def loopback():
    """`loopback(wsgi_app, host="127.0.0.1")` serves it until the test ends, and returns its URL."""
    servers = []

    def start(app, host="127.0.0.1"):
        server = make_server(host, 0, app, threaded=True, request_handler=QuietHandler)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        servers.append(server)
        return f"http://{host}:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture(scope="session")
def cli():
    """`cli("status", "-w", folder)` runs the real command, and expects success unless `ok=False`."""

    def run(*arguments, ok=True, cwd=None, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "kg", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env={**os.environ, **environment},
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def demo_workspace(isolated, tmp_path_factory):
    """The built demo town. Tests only read it; those that change it take `demo_copy`."""
    from kg import Enseigne
    from kg.demo.tour import build_demo

    folder = tmp_path_factory.getbasetemp()
    graph = Enseigne((folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "demo-town")
    with FileLock(f"{graph.root}.lock"):
        if not (graph.root / "recipe.json").exists():
            build_demo(graph)
    return graph.workspace


@pytest.fixture
def demo_copy(demo_workspace, tmp_path):
    from kg.pipeline.opening import open_workspace

    return open_workspace(shutil.copytree(demo_workspace.root, tmp_path / "demo-town"))
