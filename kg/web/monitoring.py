"""Access logs and Prometheus metrics."""

import logging
import time

from flask import Flask, Response, request
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from kg.web.service import Service

access_log = logging.getLogger("enseigne.access")
BUCKETS = (0.005, 0.025, 0.1, 0.5, 2, 10, 60)


def monitor(app: Flask, service: Service) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    ProcessCollector(registry=registry)
    requests = Counter("enseigne_requests", "Requests answered.", ["route", "status"], registry=registry)
    seconds = Histogram("enseigne_request_seconds", "Time to answer.", ["route"], buckets=BUCKETS, registry=registry)
    gauges = {
        "queries_running": ("Queries in a worker.", lambda: len(service.pool.busy)),
        "queries_waiting": ("Queries that wait for a worker.", lambda: service.pool.waiting),
        "snapshot_timestamp_seconds": ("When the served snapshot was built.", lambda: service.edition().built),
    }
    for name, (description, read) in gauges.items():
        Gauge(f"enseigne_{name}", description, registry=registry).set_function(read)

    @app.after_request
    def record(response: Response) -> Response:
        elapsed = time.perf_counter() - request.environ["enseigne.started"]
        route, status = request.url_rule.rule if request.url_rule else "unknown", response.status_code
        requests.labels(route, status).inc()
        seconds.labels(route).observe(elapsed)
        if service.settings.access_log:
            # Without the query string, which tells what a person looked for.
            line = ascii(f"{request.method} {request.script_root}{request.path}"[:300])
            when, size = time.strftime("%Y-%m-%dT%H:%M:%S%z"), response.content_length or 0
            access_log.info("%s %s %s %d %d %.1fms", when, request.remote_addr, line, status, size, elapsed * 1000)
        return response
