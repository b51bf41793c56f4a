"""The dataset as a whole: its description, its dump, and the sitemap."""

import io
import threading
from collections.abc import Iterable
from xml.sax.saxutils import escape

from flask import Blueprint, Response, abort, request
from werkzeug.wsgi import wrap_file

from kg.sparql.jobs import BusyError
from kg.web import context
from kg.web.catalogue import DUMP_PATH, dataset_description
from kg.web.context import site_root
from kg.web.dump import Dump, DumpReader
from kg.web.resources import document
from ontologies.errors import Message

blueprint = Blueprint("dataset", __name__)
SITEMAP_SIZE = 50_000  # the protocol's limit
FIRST_BYTE_SECONDS = 5
MOST_FOLLOWERS = 4
followers = threading.BoundedSemaphore(MOST_FOLLOWERS)


@blueprint.get("/.well-known/void")
def void() -> Response:
    return document(dataset_description())


@blueprint.get(f"/{DUMP_PATH}")
def dump() -> Response:
    snapshot, personal = context.snapshot(), context.settings().publish_personal
    tag = f"{snapshot.id}-{personal:d}"
    if request.if_none_match.contains_weak(tag):
        response = Response(status=304)
    else:
        response = _download(context.served().dump()) if request.method == "GET" else Response(iter(()))
        response.mimetype = "application/gzip"
    response.headers["Content-Disposition"] = f'attachment; filename="enseigne-{snapshot.id}.nt.gz"'
    response.set_etag(tag, weak=True)
    return response


def _download(dump: Dump) -> Response:
    """A large dump is sent as it is rendered, which takes a thread, so to a few clients only. The others come back."""
    dump.wait(FIRST_BYTE_SECONDS)
    if dump.complete:
        body = wrap_file(request.environ, io.BufferedReader(DumpReader(dump)))
        return Response(body, headers={"Content-Length": str(dump.size)}, direct_passthrough=True)
    if not followers.acquire(blocking=False):
        raise BusyError(Message("The dump is being prepared. Try again shortly."))
    response = Response(dump.follow())
    response.call_on_close(followers.release)
    return response


@blueprint.get("/robots.txt")
def robots() -> Response:
    closed = "".join(f"Disallow: {request.script_root}/{path}\n" for path in ("sparql?", "search", "api/", "dumps/"))
    return Response(f"User-agent: *\n{closed}\nSitemap: {site_root()}sitemap.xml\n", mimetype="text/plain")


@blueprint.get("/sitemap.xml")
def sitemap_index() -> Response:
    pages = range(0, max(1, context.snapshot().manifest["counts"]["firms"]), SITEMAP_SIZE)
    return _sitemap("sitemapindex", "sitemap", (f"sitemap-{start // SITEMAP_SIZE + 1}.xml" for start in pages))


@blueprint.get("/sitemap-<int(min=1, max=100000):number>.xml")
def sitemap(number: int) -> Response:
    """Firms that asked not to be disclosed are not offered to search engines."""
    table = context.snapshot().table("firms").select("siren", "restricted")
    firms = table.slice((number - 1) * SITEMAP_SIZE, SITEMAP_SIZE).collect()
    if firms.is_empty() and number > 1:
        abort(404, Message("There is no such sitemap."))
    return _sitemap("urlset", "url", (f"doc/company/{siren}" for siren, hidden in firms.iter_rows() if not hidden))


def _sitemap(root: str, entry: str, paths: Iterable[str]) -> Response:
    site, built = escape(site_root()), context.snapshot().manifest["built"][:10]
    entries = "".join(f"<{entry}><loc>{site}{path}</loc><lastmod>{built}</lastmod></{entry}>\n" for path in paths)
    opening = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return Response(f"{opening}\n{entries}</{root}>\n", mimetype="application/xml")
