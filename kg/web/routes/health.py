"""For load balancers and Prometheus. Neither waits for a query worker."""

from threading import Thread

from flask import Blueprint, Response, current_app, jsonify, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from kg.graph.snapshots import RemovalPendingError, is_withheld
from kg.pipeline.attempt import age_in_seconds, last_attempt
from kg.pipeline.opening import finish_interrupted_removal
from kg.web import context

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
