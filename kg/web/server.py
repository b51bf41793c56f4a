"""Runs the application behind Waitress, with sockets that notice a port in use and downloads that time out."""

import errno
import logging
import signal
import socket
import threading
import time
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import WSGIApplication

from flask import Flask
from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.trigger import trigger

from kg.core.http import is_loopback
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.sparql.jobs import QueryJob
from kg.web.app import MAX_UPLOAD, close_app, create_app
from kg.web.service import ServedSnapshot, Service
from ontologies.errors import InputError

DEFAULT_PORT = 8000
CONNECTIONS = 500
SPARE_THREADS = 16


def serve(workspace: Workspace, settings: Settings) -> None:
    """Serves until interrupted."""
    app = create_app(workspace, settings, bound_to_host=True)
    try:
        service: Service = app.extensions["enseigne"]
        served = service.served()
        service.pool.run(QueryJob(served.sources[not served.public], "SELECT * { ?s ?p ?o } LIMIT 1", trusted=True))
        port = default_port(served.snapshot.base_uri) if settings.port is None else settings.port
        sockets = bind(settings.host, port)
        server = waitress_server(app, sockets, settings)
        _announce(app, served, settings, sockets[0].getsockname()[1])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()
    finally:
        close_app(app)


def default_port(base_uri: str) -> int:
    base = urlsplit(base_uri)
    return base.port if base.port and is_loopback(base.hostname or "") else DEFAULT_PORT


def _announce(app: Flask, served: ServedSnapshot, settings: Settings, port: int) -> None:
    base = urlsplit(base_uri := served.snapshot.base_uri)
    at_home = is_loopback(base.hostname or "") and (base.scheme, base.port or 80) == ("http", port)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    url = base_uri if at_home else f"http://{host}:{port}{served.path_prefix}/"
    log.info("Serving on %s (SPARQL at %ssparql). Stop with Ctrl-C.", url, url)
    if not at_home and not settings.proxies:
        log.warning(
            "Warning: the graph's IRIs start with %s, which is not this address, so they will not lead here. "
            "Rebuild with `enseigne build --base-uri %s`, or declare your proxy with --proxies.",
            base_uri,
            url,
        )
    if served.public:
        log.info("Public server: personal data is %s.", "published" if settings.publish_personal else "left out")
        if not settings.removal_contact:
            log.warning("Warning: set ENSEIGNE_REMOVAL_CONTACT, so that people know whom to ask for a removal.")
    if settings.edit:
        token = "ENSEIGNE_EDIT_TOKEN" if settings.edit_token else app.config["EDIT_TOKEN"]
        log.info("Editing is on. Sign in at %ssign-in with the token %s", url, token)


def bind(host: str, port: int) -> list[socket.socket]:
    """Listening sockets. Waitress would bind with SO_REUSEADDR, which on Windows shares a port in use."""
    try:
        addresses: Any = Adjustments(host=host, port=port).listen
        with ExitStack() as opened:
            sockets = [
                opened.enter_context(socket.create_server(address, family=family)) for family, *_, address in addresses
            ]
            opened.pop_all()
            return sockets
    except (OSError, ValueError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "the port is in use. Pick another with --port." if taken else error
        raise InputError(f"Cannot listen on {host}:{port}: {cause}") from None


def waitress_server(app: WSGIApplication, sockets: list[socket.socket], settings: Settings) -> Any:
    channels: dict[int, Any] = {}
    server = create_server(
        app,
        map=channels,
        sockets=sockets,
        # More than the pool can hold running and waiting, so that /healthz always finds one.
        threads=3 * settings.query_workers + SPARE_THREADS,
        connection_limit=CONNECTIONS,
        max_request_body_size=MAX_UPLOAD,
        clear_untrusted_proxy_headers=False,  # the application decides whether to believe them
        ident="Enseigne",
    )
    StallWatch(channels, settings.download_timeout)
    return server


class StallWatch(trigger):
    """Waitress closes an idle connection only once it can write to it, which a paused download never allows."""

    def __init__(self, channels: dict[int, Any], seconds: float) -> None:
        super().__init__(channels)
        self._channels, self._seconds = channels, seconds

    def readable(self) -> bool:
        """The server's loop asks this at least once a second, as it lists its sockets: too early to close one."""
        cutoff = time.time() - self._seconds
        for channel in list(self._channels.values()):
            if isinstance(channel, HTTPChannel) and channel.total_outbufs_len and channel.last_activity < cutoff:
                self.pull_trigger(channel.handle_close)
        return True
