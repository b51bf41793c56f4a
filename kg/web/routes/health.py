"""Access logs, and what load balancers and Prometheus ask. Neither of those waits for a query worker."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from threading import Thread

from flask import Blueprint, Flask, Response, current_app, jsonify, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from kg.graph.snapshots import RemovalPendingError, is_withheld
from kg.pipeline.attempt import OUTCOMES, age_in_seconds, last_attempt
from kg.pipeline.opening import finish_interrupted_removal
from kg.web import context
from kg.web.service import Service

blueprint = Blueprint("health", __name__)


@blueprint.before_app_request
def withhold_during_a_removal() -> None:
    """If the removal was killed, the first request finishes it."""
    workspace = context.workspace()
    if request.endpoint in ("static", "health.healthz", "health.metrics") or not workspace.pending_removal.exists():
        return
    finish_interrupted_removal(workspace)
    request.environ[context.SERVED] = context.service().served()
    if is_withheld(workspace, context.snapshot().id):
        raise RemovalPendingError


@blueprint.get("/healthz")
def healthz() -> tuple[Response, int]:
    """A build that failed leaves a graph that answers, so it shows in `last_attempt` alone."""
    snapshot, attempt = context.snapshot(), last_attempt(context.workspace())
    if is_withheld(context.workspace(), snapshot.id):
        # A load balancer sends no other request now, so this one sees to a removal that was killed.
        Thread(target=finish_interrupted_removal, args=[context.workspace()], daemon=True).start()
        status = "removal-pending"
    else:
        status = "search-unavailable" if context.served().search_fault() else "ok"
    report = jsonify(
        status=status,
        snapshot=snapshot.id,
        built=snapshot.manifest["built"],
        age_seconds=age_in_seconds(snapshot),
        counts=snapshot.manifest["counts"],
        last_attempt=attempt and attempt.shown(public=True),
    )
    return report, 200 if status == "ok" else 503


@blueprint.get("/metrics")
def metrics() -> Response:
    return Response(generate_latest(current_app.extensions["metrics"]), content_type=CONTENT_TYPE_LATEST)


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
