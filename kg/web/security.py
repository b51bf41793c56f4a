"""Headers that keep untrusted text inert, open the data to other sites, and limit each client's rate."""

import math
import time
from urllib.parse import urlsplit

from flask import Flask, Response, request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter
from werkzeug.exceptions import TooManyRequests

from kg.core.settings import Settings
from kg.web import context
from ontologies.errors import Message

PUBLIC_RATE = 600
UNLIMITED = ("static", "libraries.file", "health.healthz")
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "ETag, Link, Location, Retry-After"}
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST, OPTIONS",
    "Access-Control-Allow-Headers": "Accept, Authorization, Content-Type, If-None-Match, *",
    "Access-Control-Max-Age": "86400",
}


def content_security_policy(settings: Settings) -> str:
    tiles = urlsplit(settings.map_tiles.replace("{s}", "*"))
    images = f" {tiles.scheme}://{tiles.netloc}" if tiles.scheme and tiles.netloc else ""
    return (
        f"default-src 'self'; img-src 'self' data:{images}; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    )


def secure(app: Flask, settings: Settings) -> None:
    policy = content_security_policy(settings)
    limiter = SlidingWindowCounterRateLimiter(MemoryStorage())

    @app.before_request
    def limit_rate() -> None:
        rate = PUBLIC_RATE * context.served().public if settings.rate_limit is None else settings.rate_limit
        if rate and request.endpoint not in UNLIMITED:
            limit, client = RateLimitItemPerMinute(rate), request.remote_addr or ""
            if not limiter.hit(limit, client):
                wait = math.ceil(limiter.get_window_stats(limit, client).reset_time - time.time())
                why = Message("More than %(most)s requests a minute. Slow down.", most=rate)
                raise TooManyRequests(why, retry_after=max(1, wait))

    @app.after_request
    def add_headers(response: Response) -> Response:
        headers = response.headers
        headers.setdefault("Content-Security-Policy", policy)
        headers["X-Content-Type-Options"] = "nosniff"
        if request.environ.get("enseigne.private"):
            headers["Cache-Control"] = "no-store"
        else:
            headers.update(CORS | PREFLIGHT if request.method == "OPTIONS" else CORS)
        return response
