"""A real Dask cluster and a real S3 server, bound to loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

HOST = "127.0.0.1"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def daemon(command, folder, environment=None):
    with (folder / "daemons.log").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stdout=log, stderr=log, env=os.environ | (environment or {})
        )
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def eventually(attempt, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := attempt():
                return result
        time.sleep(0.05)
    raise TimeoutError


def listening(port):
    with socket.create_connection((HOST, port)):
        return True


@contextmanager
def s3_server(folder):
    """Yields the environment that points s3fs at it."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    identity = {
        "name": "test",
        "credentials": [{"accessKey": "key", "secretKey": "secret"}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [
        "weed",
        "server",
        f"-dir={folder}",
        f"-ip={HOST}",
        f"-ip.bind={HOST}",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=32",
    ]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", *(f"-{name}={port}" for name, port in ports.items())]
    with daemon(command, folder):
        eventually(lambda: listening(ports["s3.port"]))
        yield {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "key",
            "AWS_SECRET_ACCESS_KEY": "secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def dask_cluster(folder, environment=None):
    """Yields the scheduler's address and its two worker processes."""
    (port,) = free_ports(1)
    address = f"tcp://{HOST}:{port}"
    # Without an explicit host, Dask looks for its own address by routing towards a public one.
    local = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    dask = [sys.executable, "-m", "dask"]
    with ExitStack() as stack:
        stack.enter_context(daemon([*dask, "scheduler", "--port", port, *local], folder))
        worker = [*dask, "worker", address, "--no-nanny", "--nthreads", 1, *local]
        workers = [stack.enter_context(daemon(worker, folder, environment)) for _ in range(2)]
        eventually(lambda: (folder / "daemons.log").read_text().count("Registered to") == 2)
        yield address, workers
