import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kg.graph.snapshots import current_snapshot, prune
from tests.support.endpoint import GRAPH, RUNAWAY, application, publish_graph


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return publish_graph(tmp_path_factory.mktemp("limits"))


def ask(app, query):
    return app.test_client().post("/sparql", data={"query": query})


def busy_workers(app, count):
    pool = app.extensions["enseigne"].pool
    deadline = time.monotonic() + 60
    while sum(worker.slow for worker in list(pool.busy)) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return pool, [worker.process for worker in list(pool.busy)]


def test_ten_runaway_queries_are_killed_while_look_ups_keep_answering(workspace):
    with ThreadPoolExecutor(10) as clients, application(workspace, query_timeout=300) as app:
        runaways = [clients.submit(ask, app, RUNAWAY) for _ in range(10)]
        pool, processes = busy_workers(app, 10)
        assert app.test_client().get("/healthz").json["status"] == "ok"
        assert app.test_client().get("/doc/company/000900001.ttl").status_code == 200
        assert ask(app, "ASK { ?firm ens:siren '000900001' }").json["boolean"]
        assert not any(runaway.done() for runaway in runaways)
        pool.timeout = 0.9
        assert {runaway.result().status_code for runaway in runaways} == {504}
        assert not any(psutil.pid_exists(process.pid) for process in processes)
        assert ask(app, "ASK {}").status_code == 200


def test_long_queries_never_take_every_worker(workspace):
    with ThreadPoolExecutor(1) as clients, application(workspace, query_workers=2) as app:
        clients.submit(ask, app, RUNAWAY)
        busy_workers(app, 1)
        refused = ask(app, RUNAWAY)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert ask(app, "ASK {}").status_code == 200


def test_a_crashed_worker_costs_one_query(workspace):
    with application(workspace) as app, ThreadPoolExecutor(1) as clients:
        doomed = clients.submit(ask, app, RUNAWAY)
        busy_workers(app, 1)[1][0].kill()
        assert (doomed.result().status_code, ask(app, "ASK {}").status_code) == (500, 200)
        idle = app.extensions["enseigne"].pool.idle[0].process
        idle.kill()
        idle.wait()
        assert ask(app, "ASK {}").status_code == 200


@pytest.mark.parametrize(
    ("setting", "query", "status", "message"),
    [
        ({"query_timeout": 0.3}, RUNAWAY, 504, "time limit of 0.3 s"),
        ({"query_memory": 128}, RUNAWAY.replace("(COUNT(*) AS ?n)", "*") + " ORDER BY ?a", 507, "128 MB"),
        ({"result_size": 0.05}, RUNAWAY.replace("(COUNT(*) AS ?n)", "*"), 422, "larger than 0.05 MB"),
        ({"query_size": 100}, "ASK {}" + " " * 100, 413, "100 characters"),
    ],
)
def test_each_limit_has_its_status_and_sends_no_partial_result(workspace, setting, query, status, message):
    with application(workspace, **setting) as app:
        response = ask(app, query)
        assert (response.status_code, response.mimetype) == (status, "text/plain")
        assert message in response.text
        assert ask(app, "ASK {}").status_code == 200


def test_the_rate_is_limited_for_each_client_behind_a_proxy(workspace):
    with application(workspace, rate_limit=3, proxies=1) as app:

        def get(path, client):
            return app.test_client().get(path, headers={"X-Forwarded-For": client})

        responses = [get("/robots.txt", "127.0.0.2") for _ in range(6)]
        assert (responses[2].status_code, responses[5].status_code) == (200, 429)
        assert int(responses[5].headers["Retry-After"]) >= 1
        assert get("/healthz", "127.0.0.2").status_code == get("/robots.txt", "127.0.0.3").status_code == 200


def test_new_snapshots_are_picked_up_under_load_with_no_failed_request(tmp_path):
    workspace, stop = publish_graph(tmp_path, GRAPH + "<x> <edition> 0 ."), threading.Event()

    def edition(app):
        return int(ask(app, "SELECT ?n { <x> <edition> ?n }").json["results"]["bindings"][0]["n"]["value"])

    def hammer(app):
        seen = []
        while not stop.is_set():
            seen.append(edition(app))
        return seen

    with application(workspace) as app, ThreadPoolExecutor(3) as clients:
        loads = [clients.submit(hammer, app) for _ in range(3)]
        try:
            for number in range(1, 4):
                prune(publish_graph(tmp_path, f"{GRAPH} <x> <edition> {number} ."), keep=3)
                assert edition(app) == number
        finally:
            stop.set()
        assert all(load.result() and load.result() == sorted(load.result()) for load in loads)


def test_a_damaged_snapshot_leaves_the_last_one_serving(tmp_path, caplog):
    with application(publish_graph(tmp_path)) as app:
        served = app.test_client().get("/healthz").json["snapshot"]
        next(current_snapshot(publish_graph(tmp_path)).store_path().glob("*.sst")).write_bytes(b"cut")
        assert app.test_client().get("/healthz").json["snapshot"] == served
        assert ask(app, "ASK { ?s ?p ?o }").json["boolean"]
    assert "is missing or cut" in caplog.text


def test_requests_are_logged_and_counted(workspace, caplog):
    caplog.set_level("INFO", "enseigne.access")
    with application(workspace) as app:
        ask(app, "nonsense")
        app.test_client().get("/nowhere%0Aforged")
        metrics = app.test_client().get("/metrics").text
    assert 'enseigne_requests_total{route="/sparql",status="400"} 1.0' in metrics
    assert "127.0.0.1 'POST /sparql' 400" in caplog.text
    assert "\nforged" not in caplog.text
