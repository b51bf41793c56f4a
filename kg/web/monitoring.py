"""Access logs and Prometheus metrics."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from flask import Flask, Response, request
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from kg.pipeline.attempt import OUTCOMES, age_in_seconds, last_attempt
from kg.web.service import Service

access_log = logging.getLogger("enseigne.access")
LONGEST_LINE = 300
BUCKETS = (0.005, 0.025, 0.1, 0.5, 2, 10, 60)


@dataclass(frozen=True)
class ServiceCollector(Collector):
    service: Service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        snapshot, pool = self.service.served().snapshot, self.service.pool
        yield GaugeMetricFamily("enseigne_queries_running", "Queries in a worker.", len(pool.busy))
        yield GaugeMetricFamily("enseigne_queries_waiting", "Queries that wait for a worker.", pool.waiting)
        built = datetime.fromisoformat(snapshot.manifest["built"]).timestamp()
        yield GaugeMetricFamily("enseigne_snapshot_timestamp_seconds", "When the served snapshot was built.", built)
        yield GaugeMetricFamily("enseigne_graph_age_seconds", "Since its sources were read.", age_in_seconds(snapshot))
        for name, count in snapshot.manifest["counts"].items():
            yield GaugeMetricFamily(f"enseigne_graph_{name}", "As the build's summary counts them.", count)
        if attempt := last_attempt(self.service.workspace):
            ended = datetime.fromisoformat(attempt.time).timestamp()
            yield GaugeMetricFamily("enseigne_last_attempt_timestamp_seconds", "When the last build ended.", ended)
            outcomes = GaugeMetricFamily("enseigne_last_attempt", "1 for the last build's outcome.", labels=["outcome"])
            for outcome in OUTCOMES:
                outcomes.add_metric([outcome], outcome == attempt.outcome)
            yield outcomes


def monitor(app: Flask, service: Service) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    ProcessCollector(registry=registry)
    requests = Counter("enseigne_requests", "Requests answered.", ["route", "status"], registry=registry)
    seconds = Histogram("enseigne_request_seconds", "Time to answer.", ["route"], buckets=BUCKETS, registry=registry)
    registry.register(ServiceCollector(service))

    @app.after_request
    def record(response: Response) -> Response:
        elapsed = time.perf_counter() - request.environ["enseigne.started"]
        route, status = request.url_rule.rule if request.url_rule else "unknown", response.status_code
        requests.labels(route, status).inc()
        seconds.labels(route).observe(elapsed)
        if service.settings.access_log:
            # Without the query string, which tells what a person looked for.
            line = ascii(f"{request.method} {request.script_root}{request.path}"[:LONGEST_LINE])
            when, size = time.strftime("%Y-%m-%dT%H:%M:%S%z"), response.content_length or 0
            access_log.info("%s %s %s %d %d %.1fms", when, request.remote_addr, line, status, size, elapsed * 1000)
        return response
