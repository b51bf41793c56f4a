"""The Flask application."""

import importlib
import pkgutil
import secrets
import time
import zlib
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Request, Response, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_compress import Compress
from werkzeug.middleware.proxy_fix import ProxyFix

from kg.core.settings import Settings, load_settings
from kg.core.workspace import Workspace
from kg.sparql.formats import DOCUMENTS, TABLES
from kg.web import context, display, routes
from kg.web.editing import csrf_token, editor, require_editor
from kg.web.errors import handle_errors
from kg.web.language import localise
from kg.web.routes.health import monitor
from kg.web.security import secure
from kg.web.service import Service
from ontologies.namespaces import shorten

MAX_UPLOAD = 16_000_000
EDITORS_ROUTES = ("corrections", "discover", "workbench")  # slow to import, so they are only under `serve --edit`


class Sessions(SecureCookieSessionInterface):
    """Spares the many requests that carry no cookie the making of a signer, and voids a cookie that signed out."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        session = super().open_session(app, request) if "HTTP_COOKIE" in request.environ else None
        if session and ("editor" not in session or session.get("id") in app.extensions["enseigne"].signed_in):
            return session
        return self.session_class()


def create_app(workspace: Workspace, settings: Settings | None = None, *, bound_to_host: bool = False) -> Flask:
    """A WSGI application for one threaded process. `close_app` ends its query workers.

    It serves the public graph to everyone, unless `bound_to_host` vouches that it listens on `settings.host` alone.
    """
    settings = settings or load_settings(workspace.root)
    service = Service(workspace, settings, bound_to_host)
    app = Flask(__name__)
    app.extensions["enseigne"] = service
    app.session_interface = Sessions()
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        EDIT_TOKEN=settings.edit_token or secrets.token_urlsafe(18),
        SESSION_COOKIE_NAME="enseigne",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings.proxies > 0 and service.served().snapshot.base_uri.startswith("https:"),
        MAX_CONTENT_LENGTH=MAX_UPLOAD,
        MAX_FORM_MEMORY_SIZE=MAX_UPLOAD,
        COMPRESS_LEVEL=3,
    )
    _equip_templates(app, settings)
    # Flask runs after-request hooks last to first.
    monitor(app, service)
    Compress(app).compress_mimetypes_set |= {*TABLES, *DOCUMENTS, "application/geo+json"}
    app.after_request(_add_etag)
    secure(app, settings)
    handle_errors(app)
    localise(app)
    _add_routes(app, settings)
    mounted, hops = _mount(app.wsgi_app, service), settings.proxies
    app.wsgi_app = ProxyFix(mounted, hops, 1, 1, 1, 1) if hops else mounted  # type: ignore[method-assign, assignment]
    return app


def close_app(app: Flask) -> None:
    app.extensions["enseigne"].pool.close()


def _add_routes(app: Flask, settings: Settings) -> None:
    for _, name, _ in pkgutil.iter_modules(routes.__path__):
        if settings.edit or name not in EDITORS_ROUTES:
            app.register_blueprint(importlib.import_module(f"{routes.__name__}.{name}").blueprint)
        else:
            for rule in (f"/{name}", f"/{name}/<path:rest>"):
                app.add_url_rule(rule, rule, lambda **path: require_editor() or "", methods=["GET", "POST"])


def _equip_templates(app: Flask, settings: Settings) -> None:
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.globals.update(
        csrf_token=csrf_token,
        display=display,
        editor=editor,
        href=context.href,
        settings=settings,
        shorten=shorten,
        site_root=context.site_root,
        snapshot=context.snapshot,
        varied=display.varied,
    )


def _mount(app: WSGIApplication, service: Service) -> WSGIApplication:
    """Pins the request's snapshot, and serves under its base's path whether or not a proxy stripped that."""

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["enseigne.started"] = time.perf_counter()
        served = environ[context.SERVED] = service.served()
        if prefix := environ.get("SCRIPT_NAME") or served.path_prefix:
            environ["SCRIPT_NAME"] = prefix
            if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        return app(environ, start_response)

    return mounted


def _add_etag(response: Response) -> Response:
    """A digest of the body, so it stays right for `NOW()`, `SERVICE` and external stores."""
    if request.method in ("GET", "HEAD") and response.status_code == 200 and response.is_sequence:
        body = response.get_data()
        response.set_etag(f"{len(body):x}-{zlib.crc32(body):08x}{zlib.adler32(body):08x}", weak=True)
        response.headers.setdefault("Cache-Control", "no-cache")
        if "HTTP_IF_NONE_MATCH" in request.environ:
            response.make_conditional(request)
    return response
