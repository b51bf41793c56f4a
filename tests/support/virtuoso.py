"""A private Virtuoso on loopback, loaded from an export."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

GRAPH = "urn:enseigne:graph"
INI = """
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = ., {data}
NumberOfBuffers = {buffers}
MaxDirtyBuffers = {dirty}
CaseMode = 2
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 20
MaxKeepAlives = 20
[SPARQL]
ResultSetMaxRows = {max_rows}
MaxQueryExecutionTime = {seconds}
"""


def installed():
    return bool(shutil.which("virtuoso-t") and shutil.which("isql-vt"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_port(port, process, seconds=600):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args[0]} did not start")


@contextmanager
def virtuoso(folder, data, *, max_rows=1_000_000, buffers=10_000, seconds=60):
    """Yields the URL of its endpoint; the files of `data` are in `GRAPH`."""
    sql, http = free_port(), free_port()
    folder.mkdir(parents=True, exist_ok=True)
    values = {"data": data, "max_rows": max_rows, "buffers": buffers, "dirty": buffers * 3 // 4, "seconds": seconds}
    (folder / "virtuoso.ini").write_text(INI.format(sql=sql, http=http, **values), encoding="utf-8")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"], cwd=folder, **quiet)
    try:
        wait_for_port(sql, server)
        load = f"exec=ld_dir('{data}', '*.nq.gz', '{GRAPH}'); rdf_loader_run(); checkpoint;"
        subprocess.run(["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", load], check=True, **quiet)
        wait_for_port(http, server)
        yield f"http://127.0.0.1:{http}/sparql"
    finally:
        server.kill()
        server.wait()
