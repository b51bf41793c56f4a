"""Maps between IRIs and this server's paths."""

from urllib.parse import quote, urlencode, urlsplit

from flask import request
from pyoxigraph import NamedNode

from kg.core.http import is_loopback
from kg.web import context
from ontologies.namespaces import W3ID

WEB_SCHEMES = ("http://", "https://")
DESCRIBED_HERE = ("http://id.insee.fr/codes/", W3ID)


def site_root() -> str:
    """This server's address as its clients write it."""
    base = context.snapshot().base_uri
    if context.settings().proxies and not is_loopback(urlsplit(base).hostname or ""):
        return base
    try:
        return NamedNode(request.url_root).value
    except ValueError:
        return base


def href(iri: str) -> str | None:
    """Where a link to this IRI leads: our page about it, or itself on the web. None if it is not safe to follow."""
    own = context.snapshot().base_uri + "id/"
    if iri.startswith(own):
        return f"{request.script_root}/doc/{quote(iri.removeprefix(own), safe='/#%')}"
    if iri.startswith(DESCRIBED_HERE):
        return f"{request.script_root}/resource?{urlencode({'iri': iri})}"
    return iri if iri.lower().startswith(WEB_SCHEMES) else None
