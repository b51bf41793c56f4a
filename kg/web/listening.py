"""Waitress, with sockets that notice a port in use and connections that do not wait for ever."""

import errno
import socket
import time
from contextlib import ExitStack
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.trigger import trigger

from kg.core.settings import Settings
from ontologies.errors import InputError

CONNECTIONS = 500
SPARE_THREADS = 16


def bind(host: str, port: int) -> list[socket.socket]:
    """Waitress would bind with SO_REUSEADDR, which on Windows shares a port in use. `create_server` does not."""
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


def waitress_server(app: WSGIApplication, sockets: list[socket.socket], settings: Settings, largest_body: int) -> Any:
    channels: dict[int, Any] = {}
    server = create_server(
        app,
        map=channels,
        sockets=sockets,
        # More than the pool can hold running and waiting, so that /healthz always finds one.
        threads=3 * settings.query_workers + SPARE_THREADS,
        connection_limit=CONNECTIONS,
        max_request_body_size=largest_body,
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
