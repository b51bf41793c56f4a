import gzip
import random
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from waitress.channel import HTTPChannel
from waitress.wasyncore import close_all

from kg.graph import export
from kg.web.routes import dataset
from kg.web.server import bind, waitress_server
from ontologies.errors import InputError
from tests.support.endpoint import application, publish_graph

DUMP = "/dumps/graph.nt.gz"
CONTENT = random.Random(1).randbytes(20_000_000)  # more than the sockets' buffers hold


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return publish_graph(tmp_path_factory.mktemp("downloads"))


@contextmanager
def waitress(workspace, **settings):
    with application(workspace, query_workers=2, **settings) as app:
        server = waitress_server(app, bind("127.0.0.1", 0), app.extensions["enseigne"].settings)
        (loop := threading.Thread(target=server.run)).start()
        try:
            yield server
        finally:
            server.trigger.pull_trigger(lambda: close_all(server._map))
            loop.join()
            server.task_dispatcher.shutdown()


def paused_download(server):
    client = socket.create_connection(("127.0.0.1", int(server.effective_port)))
    client.sendall(f"GET {DUMP} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    assert client.recv(12) == b"HTTP/1.1 200"
    return client


def test_more_paused_downloads_than_threads_block_nobody(workspace, monkeypatch):
    renderings = []
    monkeypatch.setattr(export, "dump", lambda *_: renderings.append(1) or [CONTENT])
    monkeypatch.setattr(dataset, "FIRST_BYTE_SECONDS", None)
    with waitress(workspace) as server, ExitStack() as clients:
        for _ in range(server.adj.threads + 1):
            clients.enter_context(paused_download(server))
        whole = httpx.get(f"http://127.0.0.1:{server.effective_port}{DUMP}", timeout=60)
    assert gzip.decompress(whole.content) == CONTENT and len(renderings) == 1


@pytest.mark.parametrize("wait", [0, None], ids=["while it is rendered", "once it is rendered"])
def test_a_paused_download_is_cut(workspace, monkeypatch, wait):
    monkeypatch.setattr(export, "dump", lambda *_: [CONTENT, CONTENT])
    monkeypatch.setattr(dataset, "FIRST_BYTE_SECONDS", wait)
    with waitress(workspace, download_timeout=1) as server, paused_download(server) as client:
        deadline = time.monotonic() + 60
        while any(isinstance(channel, HTTPChannel) for channel in list(server._map.values())):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert sum(map(len, iter(lambda: client.recv(2**20), b""))) < len(CONTENT)


def test_those_who_follow_the_rendering_block_others_only_until_it_ends(workspace, monkeypatch):
    go_on = threading.Event()

    def slowly(*_):
        yield CONTENT[:100_000]
        go_on.wait()
        yield b"end"

    monkeypatch.setattr(export, "dump", slowly)
    monkeypatch.setattr(dataset, "FIRST_BYTE_SECONDS", 0)
    with application(workspace) as app, ExitStack() as paused:
        first = [paused.enter_context(app.test_client().get(DUMP)) for _ in range(dataset.MOST_FOLLOWERS)]
        assert app.test_client().get(DUMP).status_code == 503
        go_on.set()
        app.extensions["enseigne"].served().dump().wait()
        assert gzip.decompress(app.test_client().get(DUMP).data) == CONTENT[:100_000] + b"end"
        assert gzip.decompress(first[0].data) == CONTENT[:100_000] + b"end"


def test_a_failed_rendering_is_an_error_and_is_tried_again(workspace, monkeypatch):
    def failing(*_):
        yield b"half"
        raise OSError("No space left on device")

    with application(workspace) as app:
        monkeypatch.setattr(export, "dump", failing)
        assert app.test_client().get(DUMP).status_code == 500
        monkeypatch.setattr(export, "dump", lambda *_: [b"whole"])
        assert gzip.decompress(app.test_client().get(DUMP).data) == b"whole"


def test_a_port_in_use_is_noticed():
    with bind("127.0.0.1", 0)[0] as taken, pytest.raises(InputError, match="the port is in use"):
        bind(*taken.getsockname())
